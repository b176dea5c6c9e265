"""Quicker operations for a process that stays, such as a server.

It keeps the index open, and after a write it leaves flushing the index to the kernel for a while. The journal is
flushed at every write as ever. A killed process cannot damage an unflushed index, but a power cut can, so a file
says during which boot there was one, and the first operation of another boot rebuilds it.
"""

import os
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from foxroom.core import files
from foxroom.core.errors import FoxroomError
from foxroom.store import layout
from foxroom.store.index import UNFLUSHED, Index
from foxroom.store.journal import flush_path
from foxroom.store.lock import Lock

_UNFLUSHED_FOR = 30.0  # seconds
_PATIENCE = 2.0  # seconds, for the lock on leaving: its holder may be suspended


class Resident:
    """One clone's index, kept open. Call its methods under that clone's lock, except for `settle` and `leave`."""

    def __init__(self, state_folder: str, warn: Callable[[str], None]) -> None:
        self._folder, self._warn = state_folder, warn
        self._path = f"{state_folder}/{layout.INDEX}"
        self._index: Index | None = None
        self._stamp = ""
        self._timer: threading.Timer | None = None
        self._giving_up = threading.Event()

    def take(self) -> Index | None:
        """Return the open index, or None if anything has touched the file since, for it may have been replaced or
        damaged.
        """
        index, self._index = self._index, None
        if index and (self._stamp == files.MISSING or self._stamp != files.stamp(self._path)):
            index.close()
            return None
        return index

    def keep(self, index: Index) -> None:
        try:
            index.rollback()
        except sqlite3.Error:  # the operation's events are stored, so it must not fail now
            index.close()
        else:
            self._index, self._stamp = index, files.stamp(self._path)

    def defers_flushing(self) -> bool:
        return self._timer is not None and os.path.exists(self._path + UNFLUSHED)

    def note_write(self) -> None:
        """Note a write. More are likely to follow."""
        if self.defers_flushing() or (boot := _this_boot()) is None:
            return None
        try:
            files.replace(self._path + UNFLUSHED, boot, shared=True)
            _flush(self._path + UNFLUSHED, self._folder)
        except OSError:
            return self._stop_timer()
        if self._timer is None:
            self._timer = threading.Timer(_UNFLUSHED_FOR, self.settle)
            self._timer.daemon = True
            self._timer.start()
        return None

    def settle(self) -> None:
        """Flush the index. Should that fail, the file stays and the index is rebuilt after the next boot."""
        with suppress(OSError, FoxroomError), Lock(self._folder, self._warn, stopping=self._giving_up):
            self._stop_timer()
            if os.path.exists(self._path + UNFLUSHED) and not may_be_torn(self._path):
                _flush(self._path, f"{self._path}-journal")
                files.remove(self._path + UNFLUSHED)

    def leave(self) -> None:
        if self._timer:
            patience = threading.Timer(_PATIENCE, self._giving_up.set)
            patience.start()
            self.settle()
            patience.cancel()
        if index := self.take():
            index.close()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None


def may_be_torn(index_path: str) -> bool:
    """Say whether the machine went down while the index was unflushed."""
    return files.read(index_path + UNFLUSHED) not in (None, _this_boot())


@cache
def _this_boot() -> bytes | None:
    """Identify this boot. None where the system does not tell, and every write is then flushed."""
    with suppress(OSError):
        return files.read("/proc/sys/kernel/random/boot_id") or None
    return None


def _flush(*paths: str) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            flush_path(path)
