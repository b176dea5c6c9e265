"""Reading a file of events."""

from collections.abc import Container, Iterator
from operator import itemgetter
from typing import NamedTuple

from foxroom.core.event import DamagedLine, Event, parse
from foxroom.core.files import LARGEST_SEGMENT, LONGEST_LINE, MOST_DAMAGED_LINES, TOO_LARGE, too_large
from foxroom.core.names import is_room_name
from foxroom.store import layout

PART = 1 << 21  # bytes that are parsed at a time
_SHORTEST_EVENT = len('{"at":"","sender":"a","type":"a","id":"a","clock":0}')
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Lines(NamedTuple):
    room: str
    events: list[Event]
    damage: str | None  # where and why, for the first line that is not an event


class Reader:
    """Gives a file's events part by part, so that a large file costs little more memory than its bytes."""

    def __init__(self, room: str, data: bytes, forgiven: Container[bytes] = ()) -> None:
        """The damage that it reports leaves out lines that are `forgiven`."""
        self.room, self._data, self._forgiven = room, data, forgiven
        self._start, self._lines_read = len(_BYTE_ORDER_MARK) * data.startswith(_BYTE_ORDER_MARK), 0
        self._first_damage, self._damaged, self._reported = "", 0, 0
        if data == TOO_LARGE or not is_room_name(room):
            why = too_large(LARGEST_SEGMENT) if data == TOO_LARGE else f"{room!r} cannot name a room"
            self._first_damage, self._start = f"1: {why}", len(data)

    @property
    def has_more(self) -> bool:
        return self._start < len(self._data) and self._damaged < MOST_DAMAGED_LINES

    @property
    def damage(self) -> str | None:
        """Describe the damage that has been found so far."""
        if self._first_damage and self._damaged >= MOST_DAMAGED_LINES:
            return f"{self._first_damage} (after {MOST_DAMAGED_LINES:,} damaged lines, {layout.REST_UNREAD})"
        others = f" (and {self._reported - 1} more below it)" if self._reported > 1 else ""
        return self._first_damage + others or None

    def next_part(self) -> list[Event]:
        (part, end), events, room = _part_at(self._data, self._start), [], self.room
        for number, line in _numbered(part, self._lines_read + 1):
            try:
                events.append(parse(line, room))
            except DamagedLine as why:
                if line not in self._forgiven:
                    self._first_damage, self._reported = self._first_damage or f"{number}: {why}", self._reported + 1
                self._damaged += 1
                if self._damaged >= MOST_DAMAGED_LINES:
                    break
        self._start, self._lines_read = end, self._lines_read + part.count(b"\n")
        return events


def parse_segment(path: str, data: bytes, forgiven: Container[bytes] = ()) -> Lines:
    return parse_lines(layout.locate(path)[0], data, forgiven)


def parse_lines(room: str, data: bytes, forgiven: Container[bytes] = ()) -> Lines:
    reader, events = Reader(room, data, forgiven), []
    while reader.has_more:
        events += reader.next_part()
    return Lines(room, events, reader.damage)


def split_lines(data: bytes) -> Iterator[bytes]:
    """Yield the lines that are not blank, unparsed.

    It too gives up on a file with a great many that can be no events.
    """
    start, hopeless = len(_BYTE_ORDER_MARK) * data.startswith(_BYTE_ORDER_MARK), 0
    while start < len(data):
        part, start = _part_at(data, start)
        for _, line in _numbered(part, 0):
            yield line
            if len(line) < _SHORTEST_EVENT and (hopeless := hopeless + 1) >= MOST_DAMAGED_LINES:
                return


def _part_at(data: bytes, start: int) -> tuple[bytes, int]:
    """Return whole lines, and where they end.

    Of a last one that is far too long, it copies only enough to show that.
    """
    end = data.find(b"\n", start + PART) + 1 or len(data)
    most = start + PART + LONGEST_LINE + 1
    return data[start:end] if end <= most + 1 else data[start:most] + b"\0\n", end


def _numbered(part: bytes, first: int) -> Iterator[tuple[int, bytes]]:
    """Yield the lines that are not blank."""
    return filter(itemgetter(1), enumerate(map(bytes.strip, [] if part.isspace() else part.split(b"\n")), first))
