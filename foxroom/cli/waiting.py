"""next and notify-idle."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command, room_and_name_arguments
from foxroom.cli.render import entry_text, same_options, turn_text
from foxroom.core.errors import TimedOut
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Heard


@command("next", "next dev --timeout 60")
@click.argument("room", required=False)
@click.option("--timeout", metavar="TIME", help="Give up after this long, with exit code 4.")
@click.option(
    "--reply-to", metavar="ID", help="Wait only for the answer to this message, as `send --await-reply` does."
)
def next_message(call: Call, room: str | None, timeout: str | None, reply_to: str | None) -> None:
    """Show the oldest unread message, or wait for one.

    It is marked read. With no message unread, a reminder, an assignment or your turn counts too.
    """
    target = call.project.room(room)
    wait = target.next if reply_to is None else partial(target.await_reply, reply_to)
    wait_and_show(call, partial(wait, timeout=timeout))


@command("notify-idle", "notify-idle dev bob")
@room_and_name_arguments
def notify_idle(call: Call, words: tuple[str, ...]) -> None:
    """Be mentioned once, when a member's turn ends."""
    room, name = call.room_and_name(words)
    later = f"You will be mentioned when the turn of {one_line(name)} ends."
    call.show(room.notify_idle(name), lambda entry: entry_text(entry) if entry.type == "message" else later)


def wait_and_show(call: Call, wait: Callable[[], Heard]) -> None:
    try:
        heard = wait()
    except TimedOut as error:
        raise TimedOut(error.code, error.message, error.hint + same_options(call.visiting, call.actor)) from None
    try:
        call.show(heard, _heard_lines)
    except BaseException:  # it was marked read when it was taken, so that no other waiter would get it too
        call.project.room(heard.entry.room).mark_unread(heard.entry.id)
        raise


def _heard_lines(heard: Heard) -> Iterator[str]:
    yield entry_text(heard.entry)
    if heard.turn.mode != "open" or heard.turn.muted:
        yield turn_text(heard.turn)
