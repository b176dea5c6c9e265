"""Telling those whose work a completion has unblocked."""

from collections.abc import Iterable

from foxroom.core.event import Event
from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM, same_name
from foxroom.features.entities import IMPORTED, READY_TYPES
from foxroom.features.rooms.queries import find_member, get_room
from foxroom.features.tasks.checked_out import checkout_of
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.queries import find_task, task_events, task_of
from foxroom.features.tasks.replay import WORKFLOWS, Replay
from foxroom.store.folding import PENDING
from foxroom.store.graph import NEEDS, Graph
from foxroom.store.session import Session


def tell_the_unblocked(session: Session, freed: Iterable[tuple[str, str]]) -> None:
    """Tell whoever has a task, or else its author, that it waits for nothing more. Every clone makes the same entry."""
    for room, entity in freed:
        task = task_of(session, session.states.get(room, entity))
        if task.is_open and session.states.unmerged(room):  # it is ready only for someone who has that code
            with session.seen_from(checkout_of(session, task.holder or task.author or "")):
                task = task_of(session, session.states.get(room, entity))
        if not task.is_open or task.waiting_for or (cause := _last_to_finish(session, task)) is None:
            continue
        to = task.holder or (None if same_name(task.author, cause.sender) else task.author)
        type = WORKFLOWS[task.type].ready
        id = derived_id(type, task.id, cause.id)
        if to and find_member(session, get_room(session, room), to) and session.timeline.get(room, id) is None:
            fields = {"to": to, "title": task.title, task.type: task.id}
            if session.timeline.pending_among([cause]):  # it comes and goes with that hand edit
                told = session.make(room, SYSTEM, type, fields, id, cause.ms, cause.clock + 1)
                session.ledger.accept([told], PENDING)
            elif session.added:
                session.add(room, SYSTEM, type, fields, id=id)
            else:  # a read writes no segment
                session.derive(room, SYSTEM, type, fields, id=id, at_ms=None, clock=None, seen_in=session.checkout)


def take_back_tellings(session: Session, changed: Iterable[tuple[str, str]]) -> None:
    """Take back the word to its dependents that has not left this clone, where what a commit had finished is open
    again.
    """
    for room, entity in changed:
        for dependent in Graph(session.ledger.index, room).leading_to([entity], NEEDS):
            if (state := session.states.get(room, dependent)) and task_of(session, state).waiting_for:
                told = [event for event in session.timeline.of_entity(room, dependent) if event.type in READY_TYPES]
                session.take_back(told)


def _last_to_finish(session: Session, task: Task) -> Event | None:
    """Return the completion that freed a task.

    None if it is no news: an import said it, or it predates the dependency.
    """
    needed = filter(None, (find_task(session, task.room, id) for id in task.depends_on))
    ends = [(end, other) for other in needed if (end := _setter(session, other, "status"))]
    if not ends:
        return None
    last, other = max(ends, key=lambda pair: pair[0])
    since = _setter(session, task, "depends_on") or last
    is_later = since <= last or (other.completion and since.type != IMPORTED)  # a commit ends it by its merge
    return last if is_later and last.type != IMPORTED else None


def _setter(session: Session, task: Task, field: str) -> Event | None:
    return session.timeline.get(task.room, Replay(task_events(session, task)).tags.get(field, ""))
