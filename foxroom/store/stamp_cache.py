"""Remembering an answer in the index for as long as a stamp stays the same.

A stamp is cheap to take, such as the size and time of some files. The answer would take a git process or a parser.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from foxroom.store.index import Index

T = TypeVar("T")


class StampCache:
    """One cached answer. Stamps and answers must come back from JSON as they were, so use lists and not tuples."""

    def __init__(self, index: Index, key: str) -> None:
        self._index, self._key = index, key
        kept: list[Any] = index.recall(key) or [None, None]
        self._stamp, self.answer = kept  # the last answer, also if it is out of date

    def is_current(self, stamp: object) -> bool:
        return self._stamp is not None and self._stamp == stamp

    def keep(self, stamp: object, answer: Any = None) -> None:
        """Remember an answer. Take its stamp before you work it out, so that no change in between is missed."""
        self._stamp, self.answer = stamp, answer
        self._index.remember(self._key, (stamp, answer))

    def get(self, stamp: object, work_out: Callable[[], T]) -> T:
        if not self.is_current(stamp):
            self.keep(stamp, work_out())
        answer: T = self.answer
        return answer
