"""Indexing a long history: saying how far it is, and keeping what is done in case it is interrupted."""

import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foxroom.store.ledger import Ledger

_LONG = 1 << 22  # bytes
_SAVE_EVERY = 8.0  # seconds; each save writes most of the index's random keys anew


class Meter:
    """Reports the progress of reading so many bytes."""

    def __init__(self, ledger: "Ledger", total: int) -> None:
        self._ledger, self._total, self._done = ledger, total, 0
        self._is_long = False

    def __enter__(self) -> "Meter":
        self._saved_at = time.monotonic()
        if self._total > _LONG:
            self._ledger.index.set_cache(large=True)
        return self

    def __exit__(self, *failure: object) -> None:
        if self._total > _LONG and not any(failure):
            self._ledger.index.set_cache(large=False)
        if self._is_long and not any(failure):
            self._ledger.on_progress(self._total, self._total)

    def skip(self, size: int) -> None:
        self._done += size

    def advance(self, size: int, *, indexed_to: int | None = None) -> None:
        """Report progress. `indexed_to` is a position in the journal, if the index is still behind its end."""
        self._done += size
        if self._total > _LONG and self._done < self._total:
            self._is_long = True
            self._ledger.on_progress(self._done, self._total)
            if time.monotonic() - self._saved_at > _SAVE_EVERY:
                self._ledger.checkpoint(indexed_to)
                self._saved_at = time.monotonic()
