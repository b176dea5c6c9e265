"""Starting the loop in the background, and ending it."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from foxroom.core import files
from foxroom.core.errors import FoxroomError, Refused, TimedOut
from foxroom.features.loop.report import LOOP, LoopStatus, loop_status
from foxroom.features.watching.home import from_main_checkout
from foxroom.store import layout
from foxroom.store.store import Store
from foxroom.terminals.processes import start_detached

STOP = "stop"  # local state: the id of the loop that is asked to end
_LONGEST_LOG = 1 << 20  # bytes; then it becomes the one older log that is kept
_POLL, _STOP_PATIENCE = 0.02, 30.0  # seconds


def start(store: Store, room: str | None, sync: bool | None, sync_interval: float | None) -> LoopStatus:
    """Return once it runs. A loop that already does all that is asked will do."""
    if not loop_status(store).running:
        options = [] if sync is None else ["--sync" if sync else "--no-sync"]
        _spawn(store, room, options + (["--sync-interval", str(sync_interval)] if sync_interval else []))
    running = loop_status(store)
    if running.duties and running.room in (None, room) and sync in (None, running.syncs):
        return running
    raise already_running(running)


def stop(store: Store) -> LoopStatus:
    """Return the loop that ran. It is asked through a file: a process id may by now be another program's."""
    was, deadline = loop_status(store), time.monotonic() + _STOP_PATIENCE
    while loop_status(store).running:
        if time.monotonic() > deadline:
            raise TimedOut("timeout", f"The loop (process {was.pid}) does not end.", f"Is it suspended? kill {was.pid}")
        if store.local.get(STOP) != (request := {"id": store.local.get(LOOP).get("id")}):
            store.local.put(STOP, value=request)
        time.sleep(_POLL)
    if was.syncs and (count := store.run(lambda session: len(session.outgoing.unsynced()))):
        why = store.local.get(layout.SYNC_STATE).get("error") or "The remote did not answer in time."
        store.warn(f"Events that are not pushed: {count}. {why} To send them: foxroom sync")
    return was


def is_asked_to_stop(store: Store, loop_id: str) -> bool:
    return store.local.get(STOP).get("id") == loop_id


def already_running(other: LoopStatus) -> Refused:
    what = "a loop" if other.duties else "a relay"
    syncing = ", syncing" if other.syncs else ""
    return Refused(
        "loop_running",
        f"This clone has {what} already (process {other.pid}, for {other.room or 'all rooms'}{syncing}).",
        "Leave it running, or end it first: foxroom loop stop",
    )


def own_log(store: Store) -> str | None:
    """Return the path of the log, if that is where this process writes."""
    with suppress(OSError):
        if os.path.samestat(os.fstat(1), os.stat(_log(store))):
            return _log(store)
    return None


def trim_log(store: Store) -> None:
    """Shorten the log by copying, since the loop has the file open."""
    with suppress(OSError):
        if os.path.getsize(_log(store)) > _LONGEST_LOG:
            files.replace(f"{_log(store)}.1", files.read(_log(store)) or b"", shared=True)
            os.truncate(_log(store), 0)


def _spawn(store: Store, room: str | None, options: Sequence[str]) -> None:
    root = from_main_checkout(store).checkout.root
    command = [sys.executable, "-P", "-m", "foxroom", "loop", "run", "-C", root, *options, *([room] if room else [])]
    trim_log(store)
    with open(_log(store), "ab") as log:
        files.share(log.name)
        earlier = log.tell()
        child = start_detached(command, log)
    while child.returncode is None and loop_status(store).pid != child.pid:
        time.sleep(_POLL)
    if child.returncode is not None and not loop_status(store).running:
        said = (files.read(_log(store)) or b"")[earlier:].decode(errors="replace").strip().removeprefix("error: ")
        raise FoxroomError("loop_failed", f"The loop did not start: {said[-1000:]}", f"Its log is {_log(store)}.")


def _log(store: Store) -> str:
    return f"{store.folder}/{layout.LOOP_LOG}"
