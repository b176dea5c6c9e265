"""The arguments that the commands for plans and interviews share."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import Call, Decorator, Function

if TYPE_CHECKING:
    from foxroom.features.rooms.api import Room


def words_argument(metavar: str) -> Decorator:
    """Declare a command's words, with `--id` as another way to give the first id."""

    def decorate(function: Function) -> Function:
        return click.argument("words", nargs=-1, metavar=metavar)(click.option("--id", hidden=True)(function))

    return decorate


def room_and_any_id(call: Call, words: Sequence[str], id: str | None) -> "tuple[Room, str | None]":
    """Read `[ROOM] [ID]`."""
    if id is None and (not words or (len(words) == 1 and any(room.id == words[0] for room in call.project.rooms()))):
        return call.project.room(words[0] if words else None), None
    return call.room_and_id(words, id)


def room_and_words(
    call: Call, words: Sequence[str], id: str | None, needed: int, optional: int = 1
) -> "tuple[Room, list[str], list[str | None]]":
    """Read `ROOM`, then so many words that are needed, and so many that may be left out."""
    given = [*([] if id is None else [id]), *words[1:]]
    if not words or not needed <= len(given) <= needed + optional:
        context = click.get_current_context()
        usage = " ".join(context.command.collect_usage_pieces(context)[1:])
        raise click.UsageError(f"Give {usage}, with quotes around a text.", context)
    rest: list[str | None] = [*given[needed:], *[None] * optional]
    return call.project.room(words[0]), given[:needed], rest[:optional]


def texts_of(call: Call, room: "Room", given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options' values, with standard input in place of a -."""
    return {name: call.text(room, "-") if value == "-" else value for name, value in given.items()}
