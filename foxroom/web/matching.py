"""Finding the route of a path, in which a room's name may take any number of parts."""

from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from foxroom.web.answers import HttpError
from foxroom.web.table import Route


class Match(NamedTuple):
    route: Route
    room: str | None
    arguments: dict[str, str]


def matches(routes: list[Route], raw_path: str) -> list[Match]:
    """Return every way to read the path, that with the shortest name for the room first."""
    parts = [unquote(part) for part in raw_path.removesuffix("/").split("/")[1:]]
    return sorted(_readings(routes, parts), key=lambda match: len(match.room or ""))


def choose(found: list[Match], method: str, rooms: Collection[str]) -> Match:
    """Choose among the ways to read a path.

    With the rooms `ops` and `ops/status`, the second must be spelled `ops%2Fstatus`, as the first cannot.
    """
    here = [match for match in found if match.room is None or match.room in rooms]
    for match in here:
        if match.route.method == method:
            return match
    if allowed := ", ".join(dict.fromkeys(match.route.method for match in here)):
        raise HttpError(405, "bad_method", f"This path takes no {method}.", f"Use: {allowed}.", {"Allow": allowed})
    for match in found:
        if match.route.method == method and not any(str(match.room).startswith(f"{room}/") for room in rooms):
            return match  # for the library to say that the room is unknown
    raise HttpError(404, "unknown_route", "There is no such route or room.", "See /api/openapi.json and /api/rooms.")


def _readings(routes: list[Route], parts: list[str]) -> Iterator[Match]:
    for route in routes:
        if route.parts[-1][0] != "{" and route.parts[-1:] != parts[-1:]:
            continue  # as most do, and this is the cheap way to see it
        room, given = None, parts
        if route.parts[2:3] == ["{room}"] and (spare := len(parts) - len(route.parts)) >= 0:
            room = "/".join(parts[2 : 3 + spare])
            given = [*parts[:2], room, *parts[3 + spare :]]
        pairs = list(zip(route.parts, given, strict=True)) if len(given) == len(route.parts) else None
        if pairs and all(wanted == part or (part and wanted[0] == "{") for wanted, part in pairs):
            named = {wanted[1:-1]: part for wanted, part in pairs if wanted[0] == "{" and wanted != "{room}"}
            yield Match(route, room, named)
