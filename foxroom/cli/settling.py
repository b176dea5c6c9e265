"""What becomes of a message: ack, receipt, resolve and redact."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import (
    Call,
    command,
    listed,
    room_and_id_arguments,
)
from foxroom.cli.render import sentence
from foxroom.core.text import counted, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Receipt


@command("ack", "ack dev 7k2q")
@room_and_id_arguments
def ack(call: Call, words: tuple[str, ...], id: str | None) -> None:
    """Acknowledge an entry, which takes it out of your inbox."""
    room, id = call.room_and_id(words, id)
    call.show(room.ack(id), sentence)


@command("receipt", "receipt dev 7k2q")
@room_and_id_arguments
def receipt(call: Call, words: tuple[str, ...], id: str | None) -> None:
    """Show whether a message is stored, delivered, read or answered.

    Answers count from every clone; deliveries and reads, from this one.
    """
    room, id = call.room_and_id(words, id)
    call.show(room.receipt(id), _receipt_lines)


@command("resolve", "resolve dev --all --only ack")
@room_and_id_arguments
@click.option("--mode", default="acked", metavar="HOW", help="Record it as acked (the default) or read.")
@click.option("--all", "everything", is_flag=True, help="Every open request, in place of an ID.")
@click.option("--only", multiple=True, metavar="LIST", help="With --all: ack, reply, direct or all (the default).")
def resolve(
    call: Call, words: tuple[str, ...], id: str | None, mode: str, everything: bool, only: tuple[str, ...]
) -> None:
    """Clear a request and its reminders, as the coordinator."""
    if (only and not everything) or (everything and (id or words[1:])):
        raise click.UsageError("Give either an ID, or --all with any --only.", click.get_current_context())
    if everything:
        resolved = call.project.room(*words).resolve_all(only=listed(only) or ["all"], mode=mode)
        call.show(resolved, lambda entries: f"Resolved {counted(len(entries), 'message')}.")
    else:
        room, id = call.room_and_id(words, id)
        call.show(room.resolve(id, mode=mode), sentence)


@command("redact", "redact dev 7k2q")
@room_and_id_arguments
def redact(call: Call, words: tuple[str, ...], id: str | None) -> None:
    """Hide an entry's text in every clone.

    If it was never committed or synced, it is also erased from this clone's files.
    """
    room, id = call.room_and_id(words, id)
    erased = "is hidden, and erased from this clone's files. It was never committed or synced."
    kept = (
        "is hidden, but git still has its text, and so may the remote and other clones. If it is a secret, revoke it."
    )
    call.show(room.redact(id), lambda done: f"{done.id} {erased if done.erased else kept}")


def _receipt_lines(found: Receipt) -> Iterator[str]:
    yield f"{found.id} is {found.state}{', and resolved by the coordinator' if found.resolved else ''}."
    for name, state, answer in found.recipients:
        yield one_line(f"  {name}: {state}{f' ({answer})' if answer else ''}")
