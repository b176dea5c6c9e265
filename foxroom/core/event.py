"""An event, and its line in a timeline."""

import json
import re
from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any, NamedTuple

from foxroom.core.clock import from_iso
from foxroom.core.files import DEEPEST, LONGEST_LINE, TOO_DEEP, is_too_deep
from foxroom.core.ids import is_id
from foxroom.core.text import is_utf8, to_json

CLOCK_LIMIT = 1 << 63  # what SQLite can hold


class DamagedLine(ValueError):
    """A line that is not an event. Its text says why."""


class Event(NamedTuple):
    # Sorting events puts them in timeline order.
    clock: int
    id: str
    line: bytes
    room: str
    seq: int  # its place in this clone's order of arrival
    type: str
    sender: str
    at: str
    fields: Mapping[str, Any]
    superseded: str | None = None  # why it has no effect, if it lost a race

    @property
    def ms(self) -> int:
        """Return the event's wall time. Its clock may run far ahead of that, and so only orders events."""
        return from_iso(self.at) or self.clock

    def at_position(self, seq: int) -> "Event":
        clock, id, line, room, _, type, sender, at, fields, superseded = self  # in a third of the time of `_replace`
        return Event(clock, id, line, room, seq, type, sender, at, fields, superseded)

    # Any program may have written the line, so each reader says what it expects and ignores the rest.

    def text(self, name: str) -> str | None:
        value = self.fields.get(name)
        return value if isinstance(value, str) else None

    def texts(self, name: str) -> list[str]:
        values = self.fields.get(name)
        return [value for value in values if isinstance(value, str)] if isinstance(values, list) else []

    def flag(self, name: str) -> bool:
        return self.fields.get(name) is True

    def ref(self, name: str) -> str | None:
        """Return a field that holds the id of another event, which may not have arrived."""
        value = self.fields.get(name)
        return value if isinstance(value, str) and is_id(value) else None


def in_timeline_order(events: Iterable[Event]) -> list[Event]:
    """Sort events that were read from files, where a line may stand twice and whole events could not be compared."""
    return sorted(events, key=itemgetter(0, 1, 2))


def spell(*, at: str, sender: str, type: str, fields: Mapping[str, object], id: str, clock: int) -> bytes:
    """Return an event's line: what a reader of the diff wants comes first, bookkeeping last."""
    return to_json({"at": at, "sender": sender, "type": type, **fields, "id": id, "clock": clock}).encode()


def parse(line: bytes, room: str, seq: int = 0) -> Event:
    fields = _decode(line)
    id, clock, kind, sender, at = map(fields.get, ("id", "clock", "type", "sender", "at"))
    if not (isinstance(kind, str) and isinstance(sender, str) and isinstance(at, str) and kind and sender):
        raise DamagedLine('it needs "at", "sender" and "type", each a string')
    if not (isinstance(id, str) and is_id(id)):
        raise DamagedLine('its "id" must be up to 64 letters and digits')
    if type(clock) is not int or not 0 <= clock < CLOCK_LIMIT:
        raise DamagedLine('its "clock" must be a whole number of milliseconds')
    if kind == "message" and not isinstance(fields.get("body"), str):
        raise DamagedLine('a message needs a "body"')
    return Event(clock, id, line, room, seq, kind, sender, at, fields)


def ids_in(line: bytes) -> list[str]:
    """Return what may be the line's id, far more cheaply than parsing it."""
    return [id.decode() for id in re.findall(rb'"id"\s*:\s*"([\w-]+)"', line)]


def _finite(spelled: str) -> float:
    number = float(spelled)
    if number - number != 0:
        raise ValueError(spelled)
    return number


_DECODER = json.JSONDecoder(parse_constant=_finite, parse_float=_finite)


def _decode(line: bytes) -> dict[str, Any]:
    if len(line) > LONGEST_LINE:
        raise DamagedLine(f"it is longer than {LONGEST_LINE:,} bytes")
    try:
        fields, end = _DECODER.raw_decode(text := line.decode().strip(" \t\r\n"))
        if end < len(text):
            raise ValueError
        if "\\u" in text and not is_utf8(json.dumps(fields, ensure_ascii=False)):
            raise UnicodeError
    except UnicodeError:
        raise DamagedLine("it is not UTF-8") from None
    except RecursionError:
        raise DamagedLine(TOO_DEEP) from None
    except ValueError:
        raise DamagedLine("it is not valid JSON") from None
    if not isinstance(fields, dict):
        raise DamagedLine("it is not a JSON object")
    # The first test is all that most lines cost.
    if ("[" in text or text.rfind("{")) and text.count("[") + text.count("{") > DEEPEST and is_too_deep(fields):
        raise DamagedLine(TOO_DEEP)
    return fields
