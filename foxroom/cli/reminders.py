"""remind."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import Call, command, room_and_id_arguments, secret_option
from foxroom.cli.render import time_until
from foxroom.core.text import first_line, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Reminder


@command("add", 'remind add dev bob "Check the build and report" --every 15m --reply-expected')
@click.argument("room")
@click.argument("name")
@click.argument("text", required=False)
@click.option("--every", metavar="TIME", help="How often (default 15m).")
@click.option("--max-iterations", type=int, metavar="N", help="How many times at most (default 3).")
@click.option("--reply-expected", is_flag=True, help="Stay in their inbox until they reply.")
@click.option("--ack-required", is_flag=True, help="Stay in their inbox until they acknowledge.")
@click.option("--task", metavar="ID", help="Stop when this task is done.")
@click.option("--story", metavar="ID", help="Stop when this story is done.")
@click.option("--milestone", metavar="ID", help="Stop when this milestone has passed.")
@secret_option
def add(call: Call, room: str, name: str, text: str | None, **details: Any) -> None:
    """Send a request now, and have the loop repeat it.

    It stops when they answer it, or after the last time.
    """
    target = call.project.room(room)
    call.show(target.reminders.add(name, call.text(target, text), **details), reminder_text)
    if not call.project.loop_status().looks_after(room):
        call.note("It is repeated only while the loop runs: foxroom loop start")


@command("list", "remind list dev")
@click.argument("room", required=False)
@click.option("--all", "everything", is_flag=True, help="Also those that have stopped.")
def list_reminders(call: Call, room: str | None, everything: bool) -> None:
    """List the reminders that still run."""
    found = call.project.room(room).reminders.list(everything=everything)
    call.show(found, lambda reminders: map(reminder_text, reminders) if reminders else "No reminders.")


@command("cancel", "remind cancel dev 7k2q")
@room_and_id_arguments
def cancel(call: Call, words: tuple[str, ...], id: str | None) -> None:
    """Stop a reminder. Its request stays."""
    room, id = call.room_and_id(words, id)
    call.show(room.reminders.cancel(id), reminder_text)


def reminder_text(reminder: Reminder) -> str:
    facts = f"every {reminder.every}, {reminder.fired} of {reminder.max_iterations} fired"
    facts += f", next in {time_until(reminder.next_at)}" if reminder.next_at else ""
    facts += f"; {reminder.reason}" if reminder.reason else ""
    head = f"{reminder.id} {reminder.status} {reminder.sender} → {reminder.to} ({facts})"
    return f"{one_line(head)}: {first_line(reminder.body, 100)}"
