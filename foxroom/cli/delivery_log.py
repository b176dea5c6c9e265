"""log."""

from typing import Any

import click

from foxroom.cli.call import Call, command, limit_from, limit_option, secret_option, trusting
from foxroom.cli.plan_arguments import room_and_any_id, room_and_words, texts_of, words_argument
from foxroom.cli.plan_text import log_lines


@command("append", 'log append dev 7k2q "Day one" --completed "The cap" --next "Add jitter"')
@words_argument("ROOM EPIC [TITLE]")
@click.option("--completed", multiple=True, metavar="TEXT", help="What got done. Each of these may be repeated.")
@click.option("--in-flight", multiple=True, metavar="TEXT", help="What is under way.")
@click.option("--blocker", "blockers", multiple=True, metavar="TEXT", help="What is in the way.")
@click.option("--next", multiple=True, metavar="TEXT", help="What whoever comes next should do.")
@click.option("--notes", metavar="TEXT", help="Anything else.")
@secret_option
def append(call: Call, words: tuple[str, ...], id: str | None, allow_secret: bool, **given: Any) -> None:
    """Write down how far an epic has got, for `epic resume`."""
    room, (epic,), (title,) = room_and_words(call, words, id, 1)
    entry = trusting(room.log, allow_secret).append(epic, call.text(room, title), **texts_of(call, room, given))
    call.show(entry, log_lines)


@command("show", "log show dev 7k2q")
@words_argument("[ROOM] [EPIC]")
@limit_option("entries")
@click.option("--all", "everything", is_flag=True, help="Show every entry.")
def show(call: Call, words: tuple[str, ...], id: str | None, limit: int | None, everything: bool) -> None:
    """Show the latest of an epic's log, oldest first."""
    room, epic = room_and_any_id(call, words, id)
    entries = room.log.show(epic, limit=limit_from(limit, everything))
    call.show(entries, lambda _: [line for entry in entries for line in log_lines(entry)] or "The log is empty.")
