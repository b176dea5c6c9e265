"""Taking typed values out of a record that anyone may have edited. What is not taken is kept as notes."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from foxroom.core.clock import from_iso, to_iso
from foxroom.core.text import first_line, is_utf8
from foxroom.features.fields.forms import status_named
from foxroom.features.imports.records import BadRecord, Problem
from foxroom.features.tasks.model import PENDING
from foxroom.features.tasks.task_workflow import TASKS

_EMPTY: tuple[object, ...] = (None, "", [], {})
_LONGEST_ID = 200
_LAST_MS = 253_402_300_799_999  # the end of the year 9999


class Fields:
    def __init__(self, raw: Mapping[str, Any], place: str, problems: list[Problem], old_id: str | None = None) -> None:
        self.place, self.old_id, self._problems = place, old_id, problems
        self._rest = dict(raw)
        self._notes: list[str] = []
        self.places: dict[str, str] = {}  # of those fields that have a line of their own

    def report(self, code: str, name: str, message: str) -> None:
        self._problems.append(Problem(code, self.places.get(name, self.place), self.old_id, message))

    def take(self, name: str) -> Any:
        value = self._rest.pop(name, None)
        return None if value in _EMPTY else value

    def reject(self, name: str, value: object, expected: str) -> None:
        self.report("bad_field", name, f"{name} must be {expected}; the task's notes have what it says")
        self.note(name, value)

    def id(self, name: str) -> str:
        id = self.text(name).strip()
        if not id or len(id) > _LONGEST_ID or not id.isprintable():
            raise BadRecord(f"it has no usable {name}")
        self.old_id = id
        return id

    def title(self) -> str:
        if title := " ".join(filter(None, map(str.strip, self.text("title").splitlines()))):
            return title
        raise BadRecord("it has no title")

    def text(self, name: str) -> str:
        return self._text(name, self.take(name))

    def person(self, name: str) -> str | None:
        return next(iter(self.people(name)), None)

    def people(self, name: str) -> list[str]:
        """Take a list of names. A name that starts with @ would pass for Foxroom's own."""
        return unique(word.lstrip("@ ") for word in self.words(name, "login"))

    def words(self, name: str, key: str = "name") -> list[str]:
        """Take one word or several. Each may be an object that has it under `key`."""
        items = (item.get(key, item) if isinstance(item, dict) else item for item in self.items(name))
        return unique(" ".join(self._text(name, item).split()) for item in items)

    def items(self, name: str) -> list[Any]:
        value = self.take(name)
        return value if isinstance(value, list) else [] if value is None else [value]

    def objects(self, name: str) -> list[dict[str, Any]]:
        items = self.items(name)
        if others := [item for item in items if not isinstance(item, dict)]:
            self.reject(name, others, "a list of objects")
        return [item for item in items if isinstance(item, dict)]

    def within(self, raw: Mapping[str, Any]) -> "Fields":
        """Return the fields of a part of the record, such as a comment."""
        part = Fields(raw, self.place, self._problems, self.old_id)
        part._notes = self._notes
        return part

    def date(self, name: str) -> int | None:
        value = self.take(name)
        if value is None or str(value).startswith("0001-01-01"):  # Go's way to write no date
            return None
        ms = from_iso(value.strip()) if isinstance(value, str) else None
        if ms is not None and 0 <= ms <= _LAST_MS:
            return ms
        self.reject(name, value, "a date such as 2026-01-31T09:30:00Z")
        return None

    def iso_date(self, name: str) -> str | None:
        ms = self.date(name)
        return None if ms is None else to_iso(ms)

    def unknown_status(self, word: str) -> str:
        """Choose a status for a state that is not one of the tracker's own."""
        status = common_status(word) or PENDING
        self.report("unknown_state", "status", f"the state {first_line(word, 60)!r} is unknown; the task is {status}")
        self.note("state", word)
        return status

    def note(self, name: str, value: object) -> None:
        if value not in _EMPTY and value is not False:
            self._notes.append(self._text(name, f"{name}: {_spelled(value)}"))

    def notes(self, *, besides: Iterable[str] = ()) -> str:
        """Return all that no field of a task holds. `besides` names the tracker's own bookkeeping."""
        for name in sorted(self._rest.keys() - set(besides)):
            self.note(name, self.take(name))
        return "\n".join(self._notes)

    def _text(self, name: str, value: object) -> str:
        if value is None:
            return ""
        if not isinstance(value, str | int | float) or isinstance(value, bool):
            self.reject(name, value, "text")
            return ""
        if not is_utf8(text := str(value)):
            self.report("bad_text", name, "some text is not valid Unicode; U+FFFD stands in its place")
            text = re.sub("[\ud800-\udfff]", "\ufffd", text)
        return text.replace("\r\n", "\n")


def common_status(word: str) -> str | None:
    return status_named(TASKS.statuses, word)


def unique(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, words)))


def _spelled(value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
