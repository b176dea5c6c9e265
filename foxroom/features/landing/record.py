"""The record that a landing carries: its work's events in one timeline file, and the files of that work."""

from collections.abc import Sequence
from typing import NamedTuple

from foxroom.core.document import BrokenDocument, Document
from foxroom.core.event import Event
from foxroom.core.files import LARGEST_DOCUMENT
from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM
from foxroom.features.entities import plan_entity
from foxroom.features.landing import events
from foxroom.features.plans.queries import find_plan
from foxroom.features.rooms.model import ROOM
from foxroom.features.task_files.writing import VIEW_RULES, view_of
from foxroom.features.tasks.actions import LANDED
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.queries import history
from foxroom.git import merging, trees
from foxroom.store import layout
from foxroom.store.lines import parse_segment
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.history import homeless_events
from foxroom.sync.views import spelled, updated

_UNDER_WAY = "landing"  # local state: the commit and timeline file of a landing whose events may not be stored yet


class Merged(NamedTuple):
    task: Task
    commit: str  # the merge
    diffstat: str


class Record(NamedTuple):
    events: list[Event]  # one for each piece of work; they are stored once the base has moved
    segment: str | None  # None where the rooms do not travel with the code
    files: dict[str, bytes]


def record_of(session: Session, room: str, merged: Sequence[Merged], base: str, *, checked: bool) -> Record:
    """Work out the record. Call it within `with_history`."""
    segment = layout.new_segment_path(room) if session.config.history == layout.WITH_CODE else None
    landings = []
    for task, commit, diffstat in merged:
        fields = events.about(session, task) | {"as": commit, "base": base, "diffstat": diffstat, "file": segment}
        fields = events.without_none(fields | {"checked": checked or None})
        event = session.make(
            room, SYSTEM, f"{task.type}.{LANDED}", fields, derived_id(LANDED, task.id, commit), None, None
        )
        landings.append(session.screened(event, mask=True))
    if segment is None:
        return Record(landings, None, {})
    tasks, tip = [one.task for one in merged], merged[-1].commit
    entities = list(dict.fromkeys(entity for task in tasks for entity in (task.entity, *_plan_of(session, task))))
    earlier = {event.seq: event for entity in (ROOM, *entities) for event in session.timeline.of_entity(room, entity)}
    earlier |= {event.seq: event for task in tasks for event in history(session, task)}
    for its_room, entity in _carried_in_part(session, f"{merged[0].commit}^", tip):
        earlier |= {event.seq: event for event in session.timeline.of_entity(room, entity) if its_room == room}
    lines = [event.line + b"\n" for event in (*_not_in(session, tip, list(earlier.values())), *landings)]
    return Record(landings, segment, {segment: b"".join(lines), **_files_of(session, room, entities, tip)})


def _carried_in_part(session: Session, old: str, new: str) -> set[tuple[str, str]]:
    """Return the rooms and entities of the events that came with the work's own commits, as by `git add -A`.

    The record completes them, or a pull request would show a question without its answer.
    """
    changed = trees.changes_between(session.checkout, old, new, layout.ROOMS)
    paths = [one.path for one in changed if one.new and layout.is_segment(one.path)]
    contents = trees.read_blobs(session.checkout, [f"{new}:{path}" for path in paths])
    carried = (
        event for path, content in zip(paths, contents, strict=True) for event in parse_segment(path, content).events
    )
    return {(event.room, entity) for event in carried if (entity := session.ledger.rules.entity_of(event))}


def _plan_of(session: Session, task: Task) -> list[str]:
    milestone = find_plan(session, task.room, task.milestone) if task.milestone else None
    return [plan_entity(milestone.id), plan_entity(milestone.epic)] if milestone else []


def _not_in(session: Session, commit: str, wanted: list[Event]) -> list[Event]:
    """Return those of the events that a commit lacks, but for any whose file has vanished: that stays out."""
    holders = {event.seq: session.ledger.placements.holders(event.seq) for event in wanted}
    held = merging.existing(session.checkout, {f"{commit}:{path}" for paths in holders.values() for path in paths})
    left_out = homeless_events(session).all | {
        seq for seq, paths in holders.items() if any(f"{commit}:{path}" in held for path in paths)
    }
    return sorted(event for event in wanted if event.seq not in left_out)


def _files_of(session: Session, room: str, entities: list[str], commit: str) -> dict[str, bytes]:
    """Refresh the files that the commit has, and add those that this clone has made, without their empty fields."""
    views = {entity: view for entity in entities if (view := view_of(session, room, entity))}
    contents = trees.read_blobs(
        session.checkout, [f"{commit}:{view.path}" for view in views.values()], LARGEST_DOCUMENT
    )
    found = {}
    for (entity, view), old in zip(views.items(), contents, strict=True):
        origin = session.timeline.get(room, view.origin)
        if old:
            try:
                document, known = Document.parse(old), session.timeline.of_entity(room, entity)
            except BrokenDocument:
                continue
            fields = VIEW_RULES.fields_for(view.path, document, known)  # it leaves hand edits as they are
            fields = {
                name: field._replace(optional=field.optional or not field.value) for name, field in fields.items()
            }
            if (new := updated(document, fields, view.set_by).to_bytes()) != old:
                found[view.path] = new
        elif origin and session.ledger.placements.is_from_this_clone(origin.seq):
            found[view.path] = spelled({name: field for name, field in view.fields.items() if field.value})
    return found


def note_under_way(store: Store, commit: str, record: Record) -> None:
    store.local.put(_UNDER_WAY, value={"commit": commit, "segment": record.segment})


def note_stored(store: Store) -> None:
    store.local.drop(_UNDER_WAY)


def store_record(session: Session, record: Record) -> None:
    """Store a landing's events. Those that its commit holds need no other file."""
    if record.segment is None:
        session.adopt(record.events)
    else:
        _accept(session, record.segment, record.files[record.segment])


def store_interrupted(session: Session, tips: list[str]) -> None:
    """Store the events of a landing that was killed just after it had moved the base."""
    under_way = session.local.get(_UNDER_WAY)
    if under_way.get("segment") and merging.reached_from(session.checkout, tips, [under_way["commit"]]):
        content = next(trees.read_blobs(session.checkout, [f"{under_way['commit']}:{under_way['segment']}"]))
        _accept(session, under_way["segment"], content)


def _accept(session: Session, segment: str, content: bytes) -> None:
    held = parse_segment(segment, content).events
    positions = session.ledger.accept(held)
    session.ledger.record_segment(layout.locate(segment)[0], segment, {id: seq for (_, id), seq in positions.items()})
