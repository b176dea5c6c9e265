"""Sleeping until something may have changed."""

import os
import queue
import sys
import threading
import time
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from foxroom.features.members.presence import ACTIVITY
from foxroom.features.panes.bindings import BINDINGS
from foxroom.store import layout
from foxroom.store.store import Store

SLOW_POLL = 5.0  # seconds: the safety net for file events that never come
_BLIND_POLL = 0.5  # for when a folder cannot be watched
_AFTER_DELETION = 0.3  # seconds of quiet: to look during an `rm -r` would put files back and make it fail
_WATCHES_FILES = sys.platform == "linux"  # elsewhere only a folder can be watched

# Not opening or closing: our own reads would wake us.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]
# Git's index changes with every pull or switch, also one that brings `.foxroom` for the first time.
_TELLING_NAMES = {layout.JOURNAL, f"{BINDINGS}.json", "stop.json", layout.FOLDER, "index"}


class Watcher(events.FileSystemEventHandler):
    def __init__(
        self, store: Store, *, events_only: bool = False, of_presence: bool = False, for_a_server: bool = False
    ) -> None:
        """With `events_only`, it does not watch git. Each watch takes one of the few that a user may have."""
        self._store, self._events_only, self._of_presence = store, events_only, of_presence
        # Each write changes the index in dozens of places, and hearing of those slows a server or a waiter.
        self._of_journal_alone = (for_a_server or (events_only and not of_presence)) and _WATCHES_FILES
        self._woken: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._observer = Observer()
        self._watches: dict[tuple[str, bool, int], ObservedWatch | None] = {}
        self._quiet_until = 0.0
        self._left = threading.Event()

    def __enter__(self) -> "Watcher":
        self._observer.start()
        if self._events_only:  # Linux takes some 15 ms to close a watch, and a waiter then has its message to show
            threading.Thread(target=self._close_once_left, daemon=True).start()
        self.keep_up()
        return self

    def __exit__(self, *_: object) -> None:
        self._left.set()
        if not self._events_only:
            self._close_once_left()

    def _close_once_left(self) -> None:
        self._left.wait()
        self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        path = os.fsdecode(event.dest_path or event.src_path)
        in_foxroom = event.is_directory and (f"/{layout.FOLDER}/" in path or path == self._store.folder)
        branch_moved = (
            "/refs/heads/" in path or "/refs/remotes/" in path
        ) and event.event_type == events.EVENT_TYPE_MOVED
        if (
            in_foxroom
            or branch_moved
            or path.endswith((".jsonl", ".yaml", ".yml"))
            or os.path.basename(path) in _TELLING_NAMES
            or os.path.basename(path).startswith((f"{ACTIVITY}=", "waiter="))
            or path.startswith(f"{self._store.folder}/{layout.TOKENS}")  # a stream must end with its token
        ):
            if event.event_type == events.EVENT_TYPE_DELETED:
                self._quiet_until = time.monotonic() + _AFTER_DELETION
            self._woken.put(path)

    def wake(self) -> None:
        """End the wait. It is safe in a signal handler, and from any thread."""
        self._woken.put("")

    def wait(self, seconds: float = SLOW_POLL) -> set[str]:
        """Return the paths that are said to have changed."""
        paths, longest = set(), _BLIND_POLL if None in self._watches.values() else SLOW_POLL
        with suppress(queue.Empty):
            paths.add(self._woken.get(timeout=max(0, min(seconds, longest))))
            self.wait_for_quiet()
            while True:
                paths.add(self._woken.get_nowait())
        self.keep_up()
        return paths

    def wait_for_quiet(self) -> None:
        """Wait until nothing has been deleted for a moment."""
        while (rest := self._quiet_until - time.monotonic()) > 0:
            time.sleep(rest)

    def keep_up(self) -> None:
        """Renew the watches.

        Worktrees and their `.foxroom` come and go. A folder that is made again needs a new watch.
        """
        wanted = set()
        for folder, recursive in self._folders():
            with suppress(OSError):
                wanted.add((folder, recursive, os.stat(folder).st_ino))
        alive = {emitter.watch for emitter in self._observer.emitters if emitter.is_alive()}
        for key, watch in list(self._watches.items()):
            if key not in wanted or (watch and watch not in alive):
                del self._watches[key]
                with suppress(KeyError, OSError):
                    if watch:
                        self._observer.unschedule(watch)
        for key in wanted - self._watches.keys():
            self._watches[key] = self._watch(*key[:2])

    def _folders(self) -> list[tuple[str, bool]]:
        common = self._store.checkout.common_dir
        of_git = [(common, False), (f"{common}/worktrees", True), (f"{common}/refs", True)]
        of_state = [(self._store.folder, self._of_presence or not self._events_only)]
        if self._of_journal_alone:
            tokens = layout.private_folder(self._store.folder, layout.TOKENS)
            of_state = [(f"{self._store.folder}/{layout.JOURNAL}", False), (tokens, False)]
        folders = of_state + ([] if self._events_only else of_git)
        return folders + [(os.path.join(checkout.root, layout.FOLDER), True) for checkout in self._store.checkouts()]

    def _watch(self, folder: str, recursive: bool) -> ObservedWatch | None:
        try:
            return self._observer.schedule(self, folder, recursive=recursive, event_filter=_CHANGES)
        except OSError as error:
            if os.path.isdir(folder):
                self._store.warn(f"Cannot watch {folder} ({error}), so it is looked at every {_BLIND_POLL} s.")
            return None
