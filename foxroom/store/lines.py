"""Reading a file of events."""

from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from foxroom.core.event import DamagedLine, Event, parse
from foxroom.core.names import is_room_name
from foxroom.store import layout

PART = 1 << 21  # bytes that are parsed at a time
LARGEST_SEGMENT = 1 << 27
MOST_DAMAGED = 10_000  # lines; the rest of such a file is not read
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Lines(NamedTuple):
    room: str
    events: list[Event]
    damage: str | None  # where and why, for the first line that is not an event


class Reader:
    """Gives a file's events part by part, so that a large file costs little more memory than its bytes."""

    def __init__(self, room: str, data: bytes) -> None:
        self.room, self._data = room, data
        self._start, self._lines_read = len(_BYTE_ORDER_MARK) * data.startswith(_BYTE_ORDER_MARK), 0
        self._first_damage, self._damaged = "", 0
        if not is_room_name(room):
            self._first_damage, self._damaged, self._start = f"1: {room!r} cannot name a room", 1, len(data)

    @property
    def has_more(self) -> bool:
        return self._start < len(self._data) and self._damaged < MOST_DAMAGED

    @property
    def damage(self) -> str | None:
        """So far."""
        if self._damaged >= MOST_DAMAGED:
            return f"{self._first_damage} (after {MOST_DAMAGED:,} such lines, the rest of the file is not read)"
        others = f" (and {self._damaged - 1} more below it)" if self._damaged > 1 else ""
        return self._first_damage + others or None

    def next_part(self) -> list[Event]:
        end = self._data.find(b"\n", self._start + PART) + 1 or len(self._data)
        part, events, room = self._data[self._start : end], [], self.room
        for number, line in _numbered(part, self._lines_read + 1):
            try:
                events.append(parse(line, room))
            except DamagedLine as why:
                self._first_damage, self._damaged = self._first_damage or f"{number}: {why}", self._damaged + 1
                if self._damaged >= MOST_DAMAGED:
                    break
        self._start, self._lines_read = end, self._lines_read + part.count(b"\n")
        return events


def parse_segment(path: str, data: bytes) -> Lines:
    return parse_lines(layout.locate(path)[0], data)


def parse_lines(room: str, data: bytes) -> Lines:
    reader, events = Reader(room, data), []
    while reader.has_more:
        events += reader.next_part()
    return Lines(room, events, reader.damage)


def split_lines(data: bytes) -> list[bytes]:
    return [line.strip() for line in data.removeprefix(_BYTE_ORDER_MARK).split(b"\n")]


def _numbered(part: bytes, first: int) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank."""
    return filter(itemgetter(1), enumerate(map(bytes.strip, [] if part.isspace() else part.split(b"\n")), first))
