"""Showing how far the indexing of a long history is."""

import sys

_WIDTH, _SAID_EVERY = 30, 25  # cells; and per cent, where each line stays


class Bar:
    def __init__(self) -> None:
        self._said = -_SAID_EVERY

    def show(self, done: int, total: int) -> None:
        percent = 100 * done // total
        if sys.stderr.isatty():
            filled = "#" * (_WIDTH * done // total)
            sys.stderr.write("\r\x1b[K" + ("" if done == total else f"Indexing [{filled:.<{_WIDTH}}] {percent}%"))
        elif done < total and not 0 <= percent - self._said < _SAID_EVERY:
            sys.stderr.write(f"Indexing this clone's history, once: {percent}%\n")
            self._said = percent
        sys.stderr.flush()
