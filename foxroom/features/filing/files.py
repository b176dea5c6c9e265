"""Writing a task's YAML file."""

from collections.abc import Sequence
from contextlib import suppress

from foxroom.core.document import Document
from foxroom.core.event import Event
from foxroom.exchange.upkeep import after_storing
from foxroom.exchange.views import Tagged, View, ViewRules, write_view
from foxroom.features.filing.reading import Said, Unreadable, is_accounted_for, said_in
from foxroom.features.tasks.links import ADDED, task_entity
from foxroom.features.tasks.model import FILE_FIELDS, Task, effects, task_id_in
from foxroom.features.tasks.replay import Replay
from foxroom.store.redactions import REDACTED, REDACTION
from foxroom.store.session import Session
from foxroom.store.store import Store


def update_files(store: Store, tasks: Sequence[Task], *, create: bool = False, always: bool = False) -> None:
    """After the user's own command, whose events are stored by now."""

    def update(session: Session) -> None:
        if always or (session.writes_files and (create or session.config.task_files == "immediate")):
            for task in tasks:
                if view := _view_of(session, task.room, task_entity(task.id)):
                    write_view(session, view, create=create)

    if tasks:
        after_storing(store, "write the task's file", lambda: store.run(update))


def _view_of(session: Session, room: str, entity: str) -> View | None:
    events = session.timeline.fold_input(room, entity)
    if not (fields := _fields(events)):
        return None
    origin = next((event.id for event in events if event.type == ADDED), "")
    set_by = {event.id for event in events if effects(event) or event.type == REDACTION}
    return View(Replay(events).task.file, fields, origin, set_by)


def _fields(events: list[Event]) -> dict[str, Tagged]:
    if not any(event.type.startswith("task.") for event in events):
        return {}
    replay = Replay(events)
    fields = {
        name: Tagged(getattr(replay.task, name), replay.tags[name]) for name in FILE_FIELDS if name in replay.tags
    }
    # Under its old tag, a copy of the file that still has the text could not be told from an edit.
    redaction = next((event.id for event in events if event.type == REDACTION), None)
    return {
        name: field._replace(tag=redaction) if redaction and field.value == REDACTED else field
        for name, field in fields.items()
    }


def _unaccounted(path: str, document: Document, events: list[Event]) -> list[Said]:
    """What a file says that is in none of these events: edits, and the word of events that have not arrived."""
    by_id = {event.id: event for event in events}
    return [said for said in said_in(document, by_id) if not is_accounted_for(task_id_in(path), said, by_id)]


def _fields_for(path: str, document: Document, events: list[Event]) -> dict[str, Tagged]:
    with suppress(Unreadable):
        kept = {said.name for said in _unaccounted(path, document, events)}
        return {name: field for name, field in _fields(events).items() if name not in kept}
    return {}


def _edits_in(path: str, document: Document, events: list[Event]) -> set[str]:
    tags = {None, *(event.id for event in events)}
    with suppress(Unreadable):
        return {said.name for said in _unaccounted(path, document, events) if said.tag in tags}
    return set()


VIEW_RULES = ViewRules(_view_of, lambda path: task_entity(task_id_in(path)), _fields_for, _edits_in)
