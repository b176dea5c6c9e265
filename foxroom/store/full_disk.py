"""Reading on a full disk. Even a read brings the index up to date, so there it does that in memory."""

import errno
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NoReturn

from foxroom.store.index import Index
from foxroom.store.local import LocalState


@contextmanager
def unsaved_index(path: str) -> Iterator[Index]:
    with closing(_UnsavedIndex(path)) as index:
        index.prepare()
        yield index


class _UnsavedIndex(Index):
    def _set_up(self, durably: bool) -> None:
        super()._set_up(durably)
        self._db.execute("PRAGMA journal_mode = MEMORY")
        self._db.execute("PRAGMA cache_spill = OFF")

    def commit(self) -> None:
        pass

    def purge(self) -> None:
        refuse()


class UnsavedState(LocalState):
    """Local state on a full disk.

    It refuses writes, since a position that the journal lacks may yet go to another event.
    """

    def put(self, *key: str, value: dict[str, Any]) -> None:
        refuse()


def refuse() -> NoReturn:
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
