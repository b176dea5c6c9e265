"""read and inbox."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import (
    Call,
    at_option,
    command,
    limit_from,
    limit_option,
)
from foxroom.cli.render import entry_lines, same_options, turn_text

if TYPE_CHECKING:
    pass


@command("read", "read dev --limit 10")
@click.argument("room", required=False)
@limit_option("of the newest entries")
@click.option("--all", "everything", is_flag=True, help="Show every entry.")
@click.option("--after", metavar="ID", help="Show what reached this clone after that entry.")
@click.option("--thread", metavar="ID", help="Show the thread of that entry.")
@click.option("--unread", is_flag=True, help="Only what you have not read, from the oldest.")
@click.option("--from", "sender", metavar="NAME", help="Only what that member wrote.")
@click.option("--to", metavar="NAME", help="Only what is addressed to that member, or mentions them.")
@click.option("-p", "--priority", metavar="N", help="Only messages at least this urgent.")
@click.option("--kind", metavar="KIND", help="Only messages of this kind.")
@click.option("--subject", metavar="TEXT", help="Only messages with this in their subject.")
@click.option("--stream", metavar="NAME", help="Only messages of this stream.")
@click.option("--task", metavar="ID", help="Only what is about this task.")
@click.option("--marker", metavar="WORD", help="Only what is marked decision, todo, status or result.")
@at_option
def read(
    call: Call,
    room: str | None,
    limit: int | None,
    everything: bool,
    after: str | None,
    thread: str | None,
    at: str | None,
    **filters: Any,
) -> None:
    """Show the timeline, oldest first, and mark it read."""
    target, only = call.project.room(room, holding=thread or after), None
    if any(value is not None and value is not False for value in filters.values()):
        from foxroom.api.filters import Filter

        only = Filter(**filters)
    show = partial(call.show, render=entry_lines)
    _, turn = target.read_with_turn(
        limit=limit_from(limit, everything), after=after, thread=thread, only=only, at=at, show=show
    )
    if turn:
        call.aside(turn_text(turn))


@command("inbox", "inbox dev --as bob")
@click.argument("room", required=False)
@limit_option("entries")
@click.option("--all", "everything", is_flag=True, help="Show every entry that needs you.")
def inbox(call: Call, room: str | None, limit: int | None, everything: bool) -> None:
    """Show what needs you.

    That is unread messages to you, replies and acknowledgements that you owe, assignments and lost races.
    """
    target = call.project.room(room)
    found, there = target.inbox(limit=limit_from(limit, everything)), same_options(call.visiting, call.actor)
    call.show(found.entries, lambda entries: entry_lines(entries) if entries else "Nothing needs you.")
    if found.more:
        call.aside(f"There is more: foxroom inbox {target.name} --all{there}")
    if found.other_unread and not call.json:
        count = f"{found.other_unread}{'+' if found.other_unread_capped else ''}"
        call.aside(f"{count} other unread: foxroom read {target.name}{there}")
    if found.has_mail and not call.json:
        call.aside(f"You have mail: foxroom inbox mail{there}")
