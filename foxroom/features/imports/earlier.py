"""The tasks that a room already has from a tracker, and which of them each record is."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

from foxroom.core.clock import from_iso
from foxroom.core.event import Event
from foxroom.core.ids import derived_id
from foxroom.features.entities import IMPORTED, task_id_of
from foxroom.features.imports.records import Key, Problem, Record
from foxroom.features.imports.versions import Values, last_said
from foxroom.features.tasks.actions import is_creation
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.store.timeline import END

_PAGE = 1000  # events for each hold of the lock
_LONG_TEXTS = ("description", "notes", "criteria", "labels")


class Earlier(NamedTuple):
    old_id: str
    key: Key
    created_ms: int | None
    said: Values  # without its long texts


def earlier_tasks(store: Store, room: str, source: str) -> dict[str, Earlier]:
    by_task: dict[str, list[Event]] = defaultdict(list)
    before = END
    while page := store.run(partial(_page, room, before)):
        before = page[-1].seq
        for event in page:
            if event.type == IMPORTED and event.text("source") == source and (task := task_id_of(event)):
                fields = {name: value for name, value in event.fields.items() if name not in _LONG_TEXTS}
                by_task[task].append(event._replace(line=b"", fields=fields))
    found = {}
    for task in sorted(by_task):
        events = sorted(by_task.pop(task))
        first = next(filter(is_creation, events), None)
        if first and (said := last_said(events)) and len(said["key"]) == len(Key._fields):
            created = from_iso(first.text("created_at") or "")
            found[task] = Earlier(first.text("old_id") or "", Key(*said["key"]), created, said)
    return found


def identify(
    source: str, records: Sequence[Record], earlier: dict[str, Earlier], problems: list[Problem]
) -> dict[str, Record]:
    """Return the records by the id of their task, oldest first."""
    namesakes: dict[str, list[str]] = defaultdict(list)
    for task, known in earlier.items():
        namesakes[known.key.id].append(task)
    distinct = _without_copies(records, problems)
    distinct.sort(key=lambda record: (record.created_ms or 0, record.key, not record.retired))
    matches = [
        (-likeness, number, task)
        for number, record in enumerate(distinct)
        for task in namesakes.get(record.key.id, ())
        if (likeness := _likeness(record, earlier[task]))
    ]
    task_of: dict[int, str] = {}
    by_task: dict[str, Record] = {}
    for _, number, task in sorted(matches):
        if number not in task_of and task not in by_task:
            task_of[number], by_task[task] = task, distinct[number]
    for number, record in enumerate(distinct):
        if number not in task_of:
            ids = (derived_id("imported task", source, *record.key, str(turn)) for turn in count())
            turn, task = next((turn, id) for turn, id in enumerate(ids) if id not in by_task and id not in earlier)
            task_of[number], by_task[task] = task, record
            if turn:
                problems.append(record.problem("duplicate_id", f"another record has had its id; this one is {task}"))
    return {task_of[number]: record for number, record in enumerate(distinct)}


def _page(room: str, before: int, session: Session) -> list[Event]:
    return session.timeline.containing(room, f'"{IMPORTED}"'.encode(), before, _PAGE)


def _without_copies(records: Sequence[Record], problems: list[Problem]) -> list[Record]:
    """Keep one version of each record. A merge can leave two versions of one record. The later stands."""
    kept: dict[tuple[Key, str], Record] = {}
    for record in sorted(records, key=lambda record: record.updated_ms or 0):
        identity = record.key, record.values["title"] if record.id_may_repeat else ""
        if copy := kept.get(identity):
            problems.append(copy.problem("duplicate_id", f"a later version is at {record.place}; skipped"))
        kept[identity] = record
    return list(kept.values())


def _likeness(record: Record, known: Earlier) -> int:
    """Rate how likely a record is to be an earlier task's.

    Zero for another record with the same id. A repository may be renamed, and an export may leave its name out.
    """
    dates = record.created_ms, known.created_ms
    same_date, same_title = None not in dates and dates[0] == dates[1], record.values["title"] == known.said["title"]
    alike = 2 * same_title + same_date
    if record.key == known.key:
        return 0 if record.id_may_repeat and None not in dates and not alike else 4 + alike
    return alike if (same_date and same_title) or not (record.key.scope and known.key.scope) else 0
