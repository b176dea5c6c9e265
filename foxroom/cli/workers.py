"""agent run, ask and cmd."""

from __future__ import annotations

import json
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import Call, Function, command, secret_option
from foxroom.core.durations import to_ms
from foxroom.core.errors import BadInput
from foxroom.core.text import visible

if TYPE_CHECKING:
    from foxroom.api.exports import Entry


def _request_options(function: Function) -> Function:
    for option in (
        secret_option,
        click.option("--timeout", default="5m", metavar="TIME", help="Wait this long, then exit with 4 (default 5m)."),
        click.option("--wait", is_flag=True, help="Wait for the answer, and print it."),
        click.option("--conversation-id", "conversation", metavar="ID", help="Keep all with this id in one thread."),
        click.argument("name"),
    ):
        option(function)
    return function


@command("run", "agent run shouter -- tr a-z A-Z")
@click.argument("name")
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--agent", metavar="CLI", help="Answer with this agent CLI. COMMAND is then further arguments for it.")
@click.option("--timeout", metavar="TIME", help="Count it as a failure when one message takes this long.")
@click.option(
    "--max-attempts", type=int, default=3, metavar="N", help="Park a message after so many failures (default 3)."
)
@click.option("--lease", default="1m", metavar="TIME", help="When a hung worker's message comes back (default 1m).")
@click.option("--once", is_flag=True, help="End when no mail waits.")
def run(call: Call, name: str, once: bool, **how: Any) -> None:
    """Answer the mail for NAME with a command, until Ctrl-C.

    It gets each message on standard input, and its output is the reply. Several workers may share a name.
    """
    worker = call.project.workers.worker(name, **how)
    for stopping in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopping, lambda *_: worker.stop())
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, lambda *_: worker.stop())

    def log(answer: Entry) -> None:
        with suppress(OSError):  # the work goes on when nobody reads the log any more
            call.show(answer, lambda _: f"{answer.fields['reply_to']} {answer.fields['outcome']}: {answer.id}")

    ready = {"state": "watching", "id": name}
    worker.run(lambda: call.show(ready, lambda _: f"watching the mail of {name}"), log, once=once)


@command("ask", 'agent ask shouter --question "What is the status?" --wait')
@_request_options
@click.argument("text", required=False, metavar="")
@click.option("--question", metavar="TEXT", help="Without it, or with -, standard input.")
def ask(call: Call, name: str, text: str | None, question: str | None, wait: bool, timeout: str, **how: Any) -> None:
    """Ask a worker or an agent, by mail."""
    if text is not None and question is not None:
        raise click.UsageError("Give one question, in quotes.", click.get_current_context())
    given = text if question is None else question
    asked = call.standard_input() if given is None or given == "-" else given
    _request(call, lambda: call.project.workers.ask(name, asked, **how), wait, timeout)


@command("cmd", """agent cmd shouter --command summarize --args '{"depth": 2}'""")
@_request_options
@click.option("--command", required=True, metavar="WORD", help="What it should do.")
@click.option("--args", metavar="JSON", help="The details.")
def cmd(call: Call, name: str, command: str, args: str | None, wait: bool, timeout: str, **how: Any) -> None:
    """Give a worker a command, by mail. The worker decides what it means."""
    try:
        details = None if args is None else json.loads(args)
        json.dumps(details, allow_nan=False)
    except (ValueError, RecursionError) as why:
        raise BadInput("bad_json", f"--args is not valid JSON: {why}.", """Write it like '{"depth": 2}'.""") from None
    _request(call, lambda: call.project.workers.command(name, command, details, **how), wait, timeout)


def _request(call: Call, send: Callable[[], Entry], wait: bool, timeout: str) -> None:
    to_ms(timeout, "--timeout", may_be_zero=True)  # before anything is sent
    sent = send()
    if wait:
        call.show(call.project.workers.answer_to(sent.id, timeout=timeout), lambda answer: visible(answer.body))
    else:
        call.show(sent, lambda _: f"Sent {sent.id} to {sent.to}")
