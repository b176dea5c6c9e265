"""The commands that keep running: relay and subscribe, and what the loop shares with them."""

from __future__ import annotations

import signal
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import click

from foxroom.api.data import to_data
from foxroom.cli.call import Call, Function, command, limit_from, limit_option
from foxroom.cli.exchange import sync_text
from foxroom.cli.panes import BACKENDS
from foxroom.cli.render import entry_text, local_time
from foxroom.cli.status import trace_text
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Entry, Loop

T = TypeVar("T")


def place_ignored(function: Function) -> Function:
    """Each binding knows its own backend and session, so one loop serves them all."""
    backend = click.option("--backend", type=BACKENDS, hidden=True, expose_value=False)
    return backend(click.option("--session", hidden=True, expose_value=False)(function))


@command("relay", "relay dev")
@click.argument("room", required=False)
@place_ignored
def relay(call: Call, room: str | None) -> None:
    """Run the loop for delivery alone: no reminders, nudges or sync."""
    run_loop(call, room, call.project.loop(room, sync=False, duties=False))


@command("subscribe", "subscribe dev --follow")
@click.argument("room", required=False)
@click.option("--follow", "-f", is_flag=True, help="Go on, and show each entry as it arrives.")
@limit_option("earlier entries")
@click.option("--after", metavar="ID", help="Start after that entry.")
def subscribe(call: Call, room: str | None, follow: bool, limit: int | None, after: str | None) -> None:
    """Watch a room, without marking anything read."""
    for stopping in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopping, signal.default_int_handler)
    entries = call.project.room(room, holding=after).subscribe(
        limit=limit_from(limit, False), after=after, follow=follow
    )
    with suppress(KeyboardInterrupt), closing(entries):
        for entry in entries:
            call.show(entry, partial(entry_text, for_a_log=follow))


def run_loop(call: Call, room: str | None, running: Loop) -> None:
    for stopping in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopping, lambda *_: running.stop())
    ready = {"state": "watching", "room": room, "path": call.project.root}

    def log(value: T, render: Callable[[T], str]) -> None:
        with suppress(OSError):  # deliveries go on when nobody reads the log any more
            call.show(value, lambda shown: one_line(render(shown)))

    running.run(
        lambda: call.show(ready, lambda _: f"watching {room or 'all rooms'}; Ctrl-C ends it"),
        lambda trace: log(to_data(trace), lambda data: f"{local_time(data['at'])} [{data['room']}] {trace_text(data)}"),
        lambda synced: log(synced, sync_text),
        lambda entry: log(entry, _entry_line),
    )


def _entry_line(entry: Entry) -> str:
    """Without users' text, which a redaction could not take out of a log."""
    about = f" to {entry.to}" if entry.to else f" about task {entry.task}" if entry.task else ""
    return f"{local_time(entry.at)} [{entry.room}] {entry.type} {entry.id}{about}"
