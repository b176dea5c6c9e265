"""The commands that keep running: loop, relay and subscribe."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import click

from foxroom.api.data import to_data
from foxroom.cli.call import Call, Function, command, limit_from, limit_option
from foxroom.cli.panes import BACKENDS
from foxroom.cli.render import entry_text, local_time, time_since
from foxroom.cli.settings import loop_settings, setting_options
from foxroom.cli.status import trace_text
from foxroom.cli.sync import sync_text
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Entry, Loop, LoopStatus


def place_ignored(function: Function) -> Function:
    """Accept and ignore the options that name a multiplexer.

    Each binding knows its own backend and session, so one loop serves them all.
    """
    backend = click.option("--backend", type=BACKENDS, hidden=True, expose_value=False)
    return backend(click.option("--session", hidden=True, expose_value=False)(function))


def _loop_options(function: Function) -> Function:
    interval = click.option(
        "--sync-interval",
        type=click.FloatRange(0.1, 86_400),
        metavar="SECONDS",
        help="How often to ask the remote (default 10).",
    )
    sync = click.option(
        "--sync/--no-sync", default=None, help="Also sync with the remote. The default is in config.yaml."
    )
    return click.argument("room", required=False)(place_ignored(sync(interval(function))))


@command("run", "loop")
@_loop_options
def run(call: Call, room: str | None, sync: bool | None, sync_interval: float | None) -> None:
    """Deliver to panes, remind and nudge, until Ctrl-C.

    A clone runs one loop. With no ROOM, it serves every room and every worktree.
    """
    run_loop(call, room, call.project.loop(room, sync=sync, sync_interval=sync_interval))


@command("start", "loop start")
@_loop_options
def start(call: Call, room: str | None, sync: bool | None, sync_interval: float | None) -> None:
    """Run the loop in the background, with a log. Safe to repeat."""
    call.show(call.project.start_loop(room, sync=sync, sync_interval=sync_interval), _status_lines)


@command("stop", "loop stop")
@click.argument("room", required=False, expose_value=False)
def stop(call: Call) -> None:
    """End this clone's loop, however it was started."""
    was = call.project.stop_loop()
    ended = f"Stopped the loop (process {was.pid})." if was.running else "No loop was running."
    call.show(was._replace(running=False), lambda _: ended)


@command("status", "loop status dev")
@click.argument("room", required=False)
def status(call: Call, room: str | None) -> None:
    """Show whether the loop runs, and a room's settings for it."""
    from foxroom.features.loop.api import loop_of

    found = call.project.loop_status()
    if room is None:
        return call.show(found, _status_lines)
    target = call.project.room(room)
    return call.show(loop_of(target), lambda _: [*_status_lines(found), *loop_settings(target.info())])


@command("patch", "loop patch dev --reply-stale-after 30m --pulse-interval 1h")
@click.argument("room", required=False)
@setting_options(lambda setting: setting.of_loop)
def patch(call: Call, room: str | None, **settings: object) -> None:
    """Change when the loop reminds and nudges, as the coordinator.

    A running loop follows at once, on every machine that has the change.
    """
    if all(value is None for value in settings.values()):
        raise click.UsageError("Say what to change.", click.get_current_context())
    call.show(call.project.room(room).patch(members=None, roles=None, allow_secret=False, **settings), loop_settings)


def _status_lines(loop: LoopStatus) -> Iterator[str]:
    if not loop.running:
        yield "The loop is not running. Start it: foxroom loop start"
        return
    age = f", for {time_since(loop.started_at)}" if loop.started_at else ""
    what, syncing = "loop" if loop.duties else "relay", " and syncing" if loop.syncs else ""
    yield f"The {what} is running (process {loop.pid}{age}), watching {loop.room or 'all rooms'}{syncing}."
    if loop.log:
        yield f"Log: {one_line(loop.log)}"


T = TypeVar("T")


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
    """Describe an entry without users' text, which a redaction could not take out of a log."""
    about = f" to {entry.to}" if entry.to else f" about task {entry.task}" if entry.task else ""
    return f"{local_time(entry.at)} [{entry.room}] {entry.type} {entry.id}{about}"
