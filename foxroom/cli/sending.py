"""send and forward."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import (
    Call,
    command,
    only_one,
    secret_option,
)

if TYPE_CHECKING:
    from foxroom.api.exports import Entry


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
