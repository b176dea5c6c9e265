"""reserve and release."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command, secret_option
from foxroom.cli.render import reservation_text
from foxroom.core.errors import NotFound
from foxroom.core.text import in_brief, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Reservation
    from foxroom.features.reservations.api import Reservations


@command("reserve", "reserve dev 'src/retry/**' docs/retry.md --ttl 30m")
@click.argument("words", nargs=-1, required=True, metavar="[ROOM] GLOB...")
@click.option("--ttl", metavar="TIME", help="How long it lasts (default 2h).")
@click.option("--task", metavar="ID", help="End with this task. By default, with the only one that you are working on.")
@click.option("--reason", metavar="TEXT", help="What you are doing there.")
@secret_option
def reserve(
    call: Call, words: tuple[str, ...], ttl: str | None, task: str | None, reason: str | None, allow_secret: bool
) -> None:
    """Tell the others that you are editing some files.

    It is refused if someone else holds any of them. A folder means all that is below it. Quote a pattern, so that
    it also covers files that are not there yet. To reserve again renews.
    """
    reservations, globs = _room_and_rest(call, words)
    call.show(
        reservations.reserve(*globs, ttl=ttl, task=task, reason=reason, allow_secret=allow_secret), reservation_text
    )


@command("release", "release dev")
@click.argument("words", nargs=-1, metavar="[ROOM] [GLOB|ID]...")
@click.option("--all", hidden=True, is_flag=True, expose_value=False)
def release(call: Call, words: tuple[str, ...]) -> None:
    """Give up some reserved files, or all of yours."""
    reservations, named = _room_and_rest(call, words)
    call.show(reservations.release(*named), _released_lines)


def _room_and_rest(call: Call, words: tuple[str, ...]) -> tuple[Reservations, tuple[str, ...]]:
    """Split the arguments into a room's reservations and the patterns.

    The room is left out only before what is clearly a path or an id, so that a mistyped one is never reserved.
    """
    folder = None if call.visiting else call.workspace
    room = call.project.room(words[0] if words else None)
    try:
        room.info()
    except NotFound:
        first = words[0] if words else ""
        is_path = not set("*?[{").isdisjoint(first) or os.path.lexists(os.path.join(call.workspace, first))
        if first and is_path:
            return call.project.room().reservations(folder), words
        for known in call.project.rooms():
            reservations = call.project.room(known.id).reservations(folder)
            if any(held.id == first and held.room == known.id for held in reservations.list()):
                return reservations, words
        raise
    return room.reservations(folder), words[1:]


def _released_lines(released: list[Reservation]) -> Iterator[str]:
    yield from (one_line(f"Released {in_brief(held.globs)}") for held in released)
    if not released:
        yield "You hold no files."
