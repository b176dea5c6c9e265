"""The commands that send, read and settle messages."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import (
    Call,
    at_option,
    command,
    limit_from,
    limit_option,
    listed,
    only_one,
    room_and_id_arguments,
    secret_option,
)
from foxroom.cli.render import counted, entry_lines, same_options, sentence, turn_text
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Entry, Receipt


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


_AWAIT_FOR = "5m"


@command("send", 'send dev "Is the retry path safe?" --to bob --reply-expected')
@click.argument("room")
@click.argument("text", required=False)
@click.option(
    "--to",
    metavar="NAME",
    multiple=True,
    callback=only_one,
    help="A member, @coordinator or @all. Without it, the room and those whom TEXT mentions.",
)
@click.option("--reply-to", metavar="ID", help="Answer this entry, in its thread.")
@click.option("--reply-expected", is_flag=True, help="Stay in their inbox until they reply.")
@click.option("--ack-required", is_flag=True, help="Stay in their inbox until they acknowledge.")
@click.option("--await-reply", is_flag=True, help="Wait for an answer, and show it.")
@click.option("--timeout", metavar="TIME", help=f"Wait this long, then exit with 4 (default {_AWAIT_FOR}).")
@click.option("--subject", metavar="TEXT", help="A heading.")
@click.option("-p", "--priority", metavar="N", help="From 1 (urgent) to 5, or high, normal or low.")
@click.option("--kind", metavar="KIND", help="Such as question, instruction, info, alert, status or review_request.")
@click.option("--stream", metavar="NAME", help="A label by which to filter.")
@click.option("--task", metavar="ID", help="The task that it is about.")
@secret_option
def send(call: Call, room: str, text: str | None, await_reply: bool, timeout: str | None, **details: Any) -> None:
    """Send a message.

    With no TEXT, or -, it comes from standard input. Use a quoted here-document (<<'EOF') for text with
    backticks, $ or quotes. @name addresses a member. [DECISION], [TODO], [STATUS] and [RESULT] mark a message
    for `minutes` and `read --marker`.
    """
    if timeout is not None:
        from foxroom.core.durations import to_ms

        if not await_reply:
            raise click.UsageError("--timeout goes with --await-reply.", click.get_current_context())
        to_ms(timeout, "--timeout", may_be_zero=True)  # before anything is sent
    target = call.project.room(room)
    entry = target.send(call.text(target, text), **details)
    if not await_reply:
        return call.show(entry, _sent_text)
    from foxroom.cli.waiting import wait_and_show

    call.aside(_sent_text(entry))
    return wait_and_show(call, lambda: target.await_reply(entry.id, timeout=timeout or _AWAIT_FOR))


@command("forward", "forward dev 7k2q --to lead")
@click.argument("room")
@click.argument("id")
@click.option("--from", "source", metavar="ROOM", default="mail", help="The room that has it (default mail).")
@click.option("--to", metavar="NAME", multiple=True, callback=only_one, help="A member, @coordinator or @all.")
def forward(call: Call, room: str, id: str, source: str, to: str | None) -> None:
    """Pass a message on to a room, such as a child agent's report."""
    call.show(call.project.room(room).forward(id, source=source, to=to), _sent_text)


def _sent_text(sent: Entry) -> str:
    recipients = ", ".join(dict.fromkeys(filter(None, (sent.to, *sent.mentions))))
    paused = " (paused: it wakes no agent until a person posts)" if sent.paused else ""
    return f"Sent {sent.id}{f' to {recipients}' if recipients else ''}{paused}"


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
