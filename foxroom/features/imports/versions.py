"""The events that bring a task up to one version of its record.

A line follows from the record and the task's events alone, never from who imports or when, and its id follows from
the line. So two clones that import the same thing write the same events.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from foxroom.core.clock import from_iso, to_iso
from foxroom.core.event import Event, parse, spell
from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM
from foxroom.core.text import to_json
from foxroom.features.entities import IMPORTED, IMPORTED_COMMENT
from foxroom.features.fields.forms import LISTS, list_change
from foxroom.features.imports.records import Record
from foxroom.features.tasks.actions import ACTIONS, is_creation
from foxroom.features.tasks.imported import in_order_of_versions, place_of
from foxroom.features.tasks.model import PENDING
from foxroom.features.tasks.task_workflow import TASKS

Values = dict[str, Any]

_DETAILS: Values = {"reason": None, "closed_at": None, "notes": None, "related": (), "dangling": (), "key": ()}
DEFAULTS: Values = {name: slot.default for name, slot in TASKS.slots.items()} | {"status": PENDING} | _DETAILS
_PROGRESS = {"status", "owner", "assignee"}  # a change to one can make any action misfit


class Writer(NamedTuple):
    room: str
    source: str
    task: str
    now_ms: int  # only to tell a date in the future, which must not push the room's clock

    def creation(self, record: Record, values: Values) -> Event:
        said = {name: value for name, value in values.items() if value != DEFAULTS[name]}
        created = record.updated_ms if record.created_ms is None else record.created_ms
        fields = {"title": values["title"], "source": self.source, "old_id": record.old_id, **said}
        fields |= {"changed": [name for name in TASKS.slots if name in said], "first": True}
        known_by = {"also_known_as": record.also_known_as, "updated_at": self._version(record)}
        fields |= {name: value for name, value in known_by.items() if value}
        if record.created_ms is not None:
            fields["created_at"] = to_iso(record.created_ms)
        return self._event(record.author, IMPORTED, fields, created or 0, self._past(created) + _serial(record))

    def change(self, record: Record, values: Values, said: Values, events: Sequence[Event]) -> Event | None:
        """Make the event for a record's changes.

        It follows all that it overrides, whatever the source's date. Other local work leaves its line alone.
        """
        if not (news := {name: value for name, value in values.items() if value != said[name]}):
            return None
        if news.get("status") == PENDING:  # that also ends a claim made here, and a file's tag must say so
            news["owner"] = None
        fields = {"title": (said | news)["title"], "source": self.source, "old_id": record.old_id, **news}
        if "status" in news:
            fields |= {name: text for name in ("reason", "closed_at") if (text := values.get(name))}
        for name in TASKS.slots:
            if name in news and TASKS.slots[name].holds in LISTS:
                fields |= list_change(name, said[name], news[name])
        fields["changed"] = [name for name in TASKS.slots if name in news]
        fields["updated_at"] = self._version(record) or said["updated_at"]
        overridden = (place_of(event) for event in events if event.type == IMPORTED or _is_about(event, set(news)))
        clock = max(self._past(record.updated_ms), max(overridden) + 1)
        return self._event(None, IMPORTED, fields, record.updated_ms or record.created_ms or 0, clock)

    def comments(self, record: Record, title: str) -> Iterator[Event]:
        """Yield the events for a record's comments. The id of each leaves out the task's title, which may change."""
        clock, seen = self._past(record.created_ms) + _serial(record), Counter[object]()
        for comment in record.comments:
            seen[comment] += 1
            id = derived_id("imported comment", self.task, to_json([*comment, seen[comment]]))
            clock = max(clock + 1, self._past(comment.at_ms))
            at_ms = comment.at_ms or record.created_ms or 0
            yield self._event(
                comment.author, IMPORTED_COMMENT, {"title": title, "notes": comment.text}, at_ms, clock, id
            )

    def _event(
        self, sender: str | None, type: str, fields: Mapping[str, object], at_ms: int, clock: int, id: str | None = None
    ) -> Event:
        at, sender, fields = to_iso(at_ms), sender or SYSTEM, {**fields, "task": self.task}
        id = id or derived_id(type, at, sender, to_json(fields), str(clock))
        return parse(spell(at=at, sender=sender, type=type, fields=fields, id=id, clock=clock), self.room)

    def _past(self, ms: int | None) -> int:
        return ms if ms and ms <= self.now_ms else 1

    def _version(self, record: Record) -> str | None:
        return to_iso(record.updated_ms) if record.updated_ms and record.updated_ms <= self.now_ms else None


def last_said(events: Sequence[Event]) -> Values | None:
    """Return what imports have said of a task so far, with the `updated_at` of the latest.

    None if it was never imported.
    """
    said: Values | None = None
    for event in in_order_of_versions([event for event in events if event.type == IMPORTED]):
        if is_creation(event):
            said = dict(DEFAULTS)
        if said is not None:
            said |= TASKS.effects(event) | {"updated_at": event.text("updated_at")}
            for name in _DETAILS.keys() & event.fields.keys():
                said[name] = tuple(event.texts(name)) if _DETAILS[name] == () else event.text(name)
    return said


def is_outdated(record: Record, said: Values) -> bool:
    return record.updated_ms is not None and record.updated_ms < (from_iso(said["updated_at"] or "") or 0)


def _is_about(event: Event, names: set[str]) -> bool:
    about = {"status"} if event.type == ACTIONS["touch"].type else set(TASKS.effects(event))
    return not about.isdisjoint(names | _PROGRESS if names & _PROGRESS else names)


def _serial(record: Record) -> int:
    """Return milliseconds that keep records with one date, or with none, in the order of their numbers."""
    number = re.search(r"(?:^|-)(\d{1,9})(?:\.\d+)*$", record.key.id)
    return (int(number[1]) % 1000 if record.created_ms else int(number[1])) if number else 0
