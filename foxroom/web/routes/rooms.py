"""Rooms, their settings and their coordinators."""

from typing import Any, NamedTuple

from foxroom.api.exports import SETTINGS, Entry, RoomInfo, Status
from foxroom.api.loops import loop_of
from foxroom.core.errors import BadInput
from foxroom.web.paging import LIMIT, Limit, Page, page_of
from foxroom.web.routes.common import Duration
from foxroom.web.table import ROOM, Call, route

_KINDS = {"text": str, "flag": bool, "count": int, "duration": Duration}
_SETTINGS = {name: _KINDS.get(setting.kind, str) for name, setting in SETTINGS.items()}


class Coordinator(NamedTuple):
    id: str  # the room's
    coordinator: str | None


def _room_now(call: Call, stored: list[Entry]) -> RoomInfo:
    return call.project.room(stored[0].room).info()


@route("GET", "/api/rooms")
def list_rooms(call: Call, mine: bool = False, limit: Limit = LIMIT, after: str | None = None) -> Page[RoomInfo]:
    """The rooms, by name."""
    return page_of(call.project.rooms(mine=mine), limit, after)


@route("POST", "/api/rooms", status=201, again=_room_now)
def create_room(
    call: Call, name: str, title: str | None = None, topic: str | None = None, allow_secret: bool = False
) -> RoomInfo:
    """Create a room, which you then coordinate."""
    return call.project.create_room(name, title=title, topic=topic, allow_secret=allow_secret).info()


@route("GET", ROOM)
def show_room(call: Call) -> RoomInfo:
    """The room's members and settings."""
    return call.room.info()


@route("PATCH", ROOM, more=_SETTINGS)
def patch_room(
    call: Call,
    members: list[str] | None = None,
    roles: dict[str, str | None] | None = None,
    allow_secret: bool = False,
    **settings: Any,
) -> RoomInfo:
    """Change settings or roles, or replace the other members, as the coordinator."""
    if members is None and not roles and all(value is None for value in settings.values()):
        raise BadInput("nothing_to_change", "Nothing to change was given.", "Name a setting in the body.")
    return call.room.patch(members=members, roles=roles, allow_secret=allow_secret, **settings)


@route("GET", f"{ROOM}/status")
def show_status(call: Call, only: list[str] | None = None, verbose: bool = False) -> Status:
    """The room at a glance: who is there, what is owed, and what has stalled."""
    return call.room.status(only=only or (), verbose=verbose)


@route("GET", f"{ROOM}/loop")
def show_loop(call: Call) -> dict[str, Any]:
    """Whether the loop runs, the room's settings, and its `last_delivery_trace`."""
    return loop_of(call.room)


@route("PATCH", f"{ROOM}/loop", more={name: kind for name, kind in _SETTINGS.items() if SETTINGS[name].of_loop})
def patch_loop(call: Call, **settings: Any) -> RoomInfo:
    """Change when the loop reminds and nudges, as the coordinator."""
    return patch_room(call, **settings)


@route("GET", f"{ROOM}/coordinator")
def show_coordinator(call: Call) -> Coordinator:
    """Who coordinates."""
    room = call.room.info()
    return Coordinator(room.id, room.coordinator)


@route("PUT POST", f"{ROOM}/coordinator", again=_room_now)
def set_coordinator(call: Call, name: str, force: bool = False) -> RoomInfo:
    """Hand the role on. A person may `force` it."""
    return call.room.set_coordinator(name, force=force)
