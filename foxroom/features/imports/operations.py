"""An import, in batches: each holds the lock briefly and is stored whole, so it is safe to interrupt."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.event import DamagedLine, Event
from foxroom.features.entities import IMPORTED_COMMENT, task_entity
from foxroom.features.imports import screening
from foxroom.features.imports.earlier import earlier_tasks, identify
from foxroom.features.imports.files import write_files
from foxroom.features.imports.linking import Linker
from foxroom.features.imports.records import Problem, Record
from foxroom.features.imports.screening import Masks
from foxroom.features.imports.sources import Export, Progress
from foxroom.features.imports.versions import DEFAULTS, Values, Writer, is_outdated, last_said
from foxroom.features.tasks.model import PENDING
from foxroom.store.session import Session
from foxroom.store.store import Store

ADDED, UPDATED = "added", "updated"
_SHOWN_DETAILS = ("notes", "related", "reason", "closed_at")
_BATCH_EVENTS, _BATCH_CHARACTERS = 400, 400_000


class ImportedTask(NamedTuple):
    id: str
    old_id: str
    action: str  # added or updated
    title: str
    changed: list[str]  # for one that is updated: its fields that change, and `comments` if there are new ones


class Imported(NamedTuple):
    source: str
    room: str
    dry_run: bool
    added: int
    updated: int
    unchanged: int
    comments: int  # the new ones
    tasks: list[ImportedTask]  # those that are added or updated
    problems: list[Problem]
    files: int  # how many task files were made or rewritten


class Options(NamedTuple):
    dry_run: bool
    allow_secret: bool
    allow_older: bool
    progress: Progress


class _Outcome(NamedTuple):
    task: ImportedTask | None
    comments: int
    problems: list[Problem]


Write = Callable[[Callable[[Session], list[_Outcome]]], list[_Outcome]]


def run_import(store: Store, room: str, export: Export, options: Options, write: Write) -> Imported:
    """Run an import. `write` runs an operation as whoever imports."""
    records = _by_task(store, room, export)
    files = 0
    outcomes: list[_Outcome] = []
    for batch in _batches(records):
        masks = {task: {} if options.allow_secret else screening.masks_for(one) for task, one in batch.items()}
        done = (store.run if options.dry_run else write)(partial(_import, room, export.source, batch, masks, options))
        if not options.dry_run:
            changed = {outcome.task.id for outcome in done if outcome.task and outcome.task.changed != ["comments"]}
            files += write_files(store, room, batch, changed)
        outcomes += done
        options.progress("Importing", len(outcomes), len(records))
    tasks = [outcome.task for outcome in outcomes if outcome.task]
    actions = Counter(task.action for task in tasks)
    return Imported(
        export.source,
        room,
        options.dry_run,
        added=actions[ADDED],
        updated=actions[UPDATED],
        unchanged=len(records) - len(tasks),
        comments=sum(outcome.comments for outcome in outcomes),
        tasks=tasks,
        problems=sorted(
            [*export.problems, *(one for outcome in outcomes for one in outcome.problems)], key=_in_file_order
        ),
        files=files,
    )


def _by_task(store: Store, room: str, export: Export) -> dict[str, Record]:
    """Return the records by task, with their links among their values.

    An earlier task whose links change gets a record with only those.
    """
    earlier = earlier_tasks(store, room, export.source)
    fitted = [screening.fitted(record, export.problems) for record in export.records]
    records = identify(export.source, fitted, earlier, export.problems)
    for task, links in Linker(records, earlier, export.problems).links().items():
        if task not in records:
            known = earlier[task]
            records[task] = Record(f"task {task}", known.old_id, known.key, {}, None, known.created_ms, None)
        records[task].values.update(links)
    return records


def _batches(records: Mapping[str, Record]) -> Iterator[dict[str, Record]]:
    batch: dict[str, Record] = {}
    events = characters = 0
    for task, record in records.items():
        batch[task] = record
        events += 1 + len(record.comments)
        characters += len(record.values.get("description", "")) + sum(len(one.text) for one in record.comments)
        if events >= _BATCH_EVENTS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, events, characters = {}, 0, 0
    if batch:
        yield batch


def _import(
    room: str, source: str, batch: dict[str, Record], masks: dict[str, Masks], options: Options, session: Session
) -> list[_Outcome]:
    outcomes, new, now = [], [], clock.now_ms()
    for task, record in batch.items():
        problems: list[Problem] = []
        known = session.timeline.of_entity(room, task_entity(task))
        try:
            events = _events(Writer(room, source, task, now), record, known, masks[task], options, problems)
        except DamagedLine as why:
            events, problems = [], [record.problem("bad_record", f"it cannot be stored, as {why}; skipped")]
        new += events
        comments = sum(event.type == IMPORTED_COMMENT for event in events)
        outcomes.append(_Outcome(_summary(task, record, events) if events else None, comments, problems))
    if new and not options.dry_run:
        session.adopt(new)
    return outcomes


def _events(
    writer: Writer, record: Record, known: list[Event], masks: Masks, options: Options, problems: list[Problem]
) -> list[Event]:
    said = last_said(known)
    before = said or DEFAULTS
    values = screening.with_redactions(screening.comparable(_values_of(record, before)), before)
    values = screening.without_secrets(record, values, before, masks, problems)
    version = writer.creation(record, values) if said is None else writer.change(record, values, said, known)
    if version and said and is_outdated(record, said) and not options.allow_older:
        message = f"the room has a later version, of {said['updated_at']}; to go back to this one, add --allow-older"
        problems.append(record.problem("outdated", message))
        version = None
    events, stored = [version] if version else [], {event.id for event in known}
    title = (version and version.text("title")) or before["title"]
    for comment, masked in _comments(writer, record, title, masks):
        if comment.id not in stored and masked.id not in stored:
            events.append(masked)
            if masked.id != comment.id:
                problems.append(screening.was_masked(record, f"the comment by {comment.sender} of {comment.at}"))
    return events


def _comments(writer: Writer, record: Record, title: str, masks: Masks) -> list[tuple[Event, Event]]:
    """Return each comment's event twice: whole, as an earlier import may have been allowed to store it, and masked."""
    comments = list(writer.comments(record, title))
    if not masks:
        return [(comment, comment) for comment in comments]
    masked = [comment._replace(text=masks.get(comment.text, comment.text)) for comment in record.comments]
    return list(zip(comments, writer.comments(record._replace(comments=masked), title), strict=True))


def _values_of(record: Record, before: Values) -> Values:
    """Return a record's values as a task's.

    Trackers have only an assignee, who owns the task once work on it has begun.
    """
    status, assignee = (record.values.get(name, before[name]) for name in ("status", "assignee"))
    key = tuple(record.key) if record.key.scope or not before["key"] else before["key"]
    return record.values | {"owner": None if status == PENDING else assignee, "key": key}


def _summary(task: str, record: Record, events: list[Event]) -> ImportedTask:
    first, title = events[0], events[0].text("title") or ""
    if first.flag("first"):
        return ImportedTask(task, record.old_id, ADDED, title, [])
    details = [name for name in _SHOWN_DETAILS if name in first.fields and first.type != IMPORTED_COMMENT]
    comments = ["comments"] if events[-1].type == IMPORTED_COMMENT else []
    return ImportedTask(task, record.old_id, UPDATED, title, [*first.texts("changed"), *details, *comments])


def _in_file_order(problem: Problem) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", problem.place)]
