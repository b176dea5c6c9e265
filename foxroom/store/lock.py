"""The lock that each operation holds for its few milliseconds. The kernel frees it when its holder dies."""

import errno
import fcntl
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from foxroom.core import files
from foxroom.core.errors import FoxroomError
from foxroom.store import layout

_NOT_WRITABLE = (errno.EROFS, errno.EACCES, errno.EPERM)
_PATIENCE = 5.0
_WAITING = "Waiting for another foxroom process, which holds {}. Is one suspended?"


class Lock:
    """The index's lock.

    Setting `stopping` ends the wait. Loading filelock would take longer than a command's own work.
    """

    def __init__(
        self,
        state_folder: str,
        warn: Callable[[str], None],
        name: str = layout.LOCK,
        stopping: threading.Event | None = None,
    ) -> None:
        self._folder, self._path, self._warn, self._stopping = state_folder, f"{state_folder}/{name}", warn, stopping
        self.read_only = False  # as in an agent's sandbox

    def __enter__(self) -> "Lock":
        self._descriptor = self._open()
        try:
            self._acquire()
        except BaseException:
            os.close(self._descriptor)
            raise
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)

    def _open(self) -> int:
        path = self._path
        try:
            if not os.path.isdir(self._folder):
                from foxroom.store.permissions import make_state_folder

                make_state_folder(self._folder)
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
            files.share(path)
            return descriptor
        except OSError as error:
            if error.errno not in _NOT_WRITABLE:
                raise
        self.read_only = True
        return os.open(path if os.path.exists(path) else os.path.dirname(self._folder), os.O_RDONLY)

    def _acquire(self) -> None:
        if self._take_if_free():
            return
        notice = threading.Timer(_PATIENCE, self._warn, [_WAITING.format(self._path)])
        notice.start()
        try:
            if self._stopping is None:
                fcntl.flock(self._descriptor, fcntl.LOCK_EX)
            while self._stopping and not self._take_if_free():
                if self._stopping.wait(0.05):
                    raise FoxroomError("stopped", f"Stopped waiting for {self._path}.", "Try again.")
        finally:
            notice.cancel()

    def _take_if_free(self) -> bool:
        with suppress(BlockingIOError):
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        return False


def is_held(path: str) -> bool:
    """Say whether some process has locked this file."""
    try:
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


@contextmanager
def held_for_long(path: str, warn: Callable[[str], None], stopping: threading.Event | None = None) -> Iterator[None]:
    """Hold a lock for work that takes a while, such as a sync. Setting `stopping` ends the wait for it."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    cancelled = stopping.is_set if stopping else None
    try:
        try:
            lock.acquire(timeout=_PATIENCE, cancel_check=cancelled)
        except Timeout:
            if not (stopping and stopping.is_set()):
                warn(_WAITING.format(path))
            lock.acquire(cancel_check=cancelled)
    except Timeout:
        raise FoxroomError("stopped", f"Stopped waiting for {path}.", "Try again.") from None
    try:
        files.share(path)
        yield
    finally:
        lock.release()
