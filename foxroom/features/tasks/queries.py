"""Finding tasks."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from foxroom.core import clock
from foxroom.core.errors import BadInput, NotFound, use_one_of
from foxroom.core.event import Event
from foxroom.core.ids import is_id
from foxroom.core.text import is_utf8
from foxroom.features.drafted import take_up_draft, take_up_new_file
from foxroom.features.rooms.model import SYSTEM, Room
from foxroom.features.rooms.queries import MOST_CANDIDATES, get_room, no_such_id, unambiguous
from foxroom.features.tasks.links import READY, plan_entity, task_entity
from foxroom.features.tasks.model import IN_PROGRESS, OPEN, STATUSES, Task, facet
from foxroom.store import layout, scan
from foxroom.store.session import Session
from foxroom.store.states import Facets

_MOST_UNLISTED_FILES = 200


def find_task(session: Session, room: str, id: str) -> Task | None:
    state = session.states.get(room, task_entity(id))
    return task_of(session, state) if state else None


def tasks_with_prefix(session: Session, room: str, prefix: str) -> list[tuple[str, Task]]:
    states = session.states.with_prefix(room, task_entity(prefix), MOST_CANDIDATES) if is_id(prefix) else []
    return [(state["id"], task_of(session, state)) for state in states]


def tasks_named(session: Session, room: str, name: str) -> list[tuple[str, Task]]:
    """By their id, else the one that they were imported with, else the start of their id."""
    found = tasks_with_prefix(session, room, name)
    if (found and found[0][0] == name) or not is_utf8(name):
        return found
    imported = session.states.with_facet(room, facet("old id", name))
    return [(state["id"], task_of(session, state)) for state in imported] or found


def get_task(session: Session, room: Room, prefix: str) -> Task:
    find, what = partial(tasks_named, session, room.id), f"task in {room.id}"
    if found := find(prefix):
        return unambiguous(found, prefix, what)
    if is_id(prefix) and take_up_new_file(session, room.id, task_entity(prefix)):
        return get_task(session, room, prefix)
    for plan in session.states.with_prefix(room.id, plan_entity(prefix), 1) if is_id(prefix) else ():
        hint = f"See what can be done with that: foxroom {plan['kind']} --help"
        raise NotFound("unknown_id", f"{plan['id']} is no task: its kind is {plan['kind']}.", hint)
    raise no_such_id(find, prefix, what, f"foxroom task list {room.id} --all")


def get_current_task(session: Session, room: Room, prefix: str) -> Task:
    """With any edit that its file has had. A command that acts records that edit."""
    task = get_task(session, room, prefix)
    is_edited = session.look_at([task.file]) | take_up_draft(session, room.id, task_entity(task.id))
    return dated(room, get_task(session, room, task.id) if is_edited else task)


def list_tasks(
    session: Session,
    room: Room,
    statuses: Sequence[str],
    limit: int | None,
    having: Facets = (),
    after: str | None = None,
) -> list[Task]:
    """Oldest first."""
    for status in statuses:
        if status not in STATUSES:
            raise BadInput("bad_status", f"There is no status {status!r}.", use_one_of(STATUSES, status))
    states = session.states.on_shelves(room.id, set(statuses), limit, having, after and task_entity(after))
    return [task_of(session, state) for state in states]


def current(session: Session, room: Room, find: Callable[[], list[Task]]) -> list[Task]:
    """What is found once edits of the files have been read. One may also bring a task into the list."""
    tasks, folder = find(), f"{layout.ROOMS}/{room.id}/tasks"
    others = scan.files_in(session.ledger.index, session.checkout, folder, _MOST_UNLISTED_FILES)
    edited = session.look_at({*others, *(task.file for task in tasks)})
    return [dated(room, task) for task in (find() if edited else tasks)]


def unmerged_tasks(session: Session, room: Room) -> list[Task]:
    return [task_of(session, state) for state in session.states.unmerged(room.id)]


def count_tasks(session: Session, room: Room) -> dict[str, int]:
    return {status: session.states.count(room.id, status) for status in STATUSES}


def entity_of_work(work: Task) -> str:
    return task_entity(work.id) if work.type == "task" else plan_entity(work.id)


def history(session: Session, task: Task) -> list[Event]:
    """With the messages that were sent about it."""
    own = session.timeline.of_entity(task.room, entity_of_work(task))
    said = session.timeline.linked_to(task.room, task_entity(task.id))
    return sorted(event for event in own + said if event.type != "ack" and not _is_a_prompt(event))


def task_events(session: Session, task: Task) -> list[Event]:
    """What its state, or a story's, is folded from."""
    return session.timeline.fold_input(task.room, entity_of_work(task))


def _is_a_prompt(event: Event) -> bool:
    return event.sender == SYSTEM and (event.type == READY or not event.type.startswith(("task.", "story.")))


def dated(room: Room, task: Task) -> Task:
    beat = clock.from_iso(task.heartbeat_at or task.updated_at or "") if task.status == IN_PROGRESS else None
    return task._replace(stale=True) if beat and clock.is_overdue(beat, room.task_stale_after, clock.now_ms()) else task


def task_of(session: Session, state: Mapping[str, Any]) -> Task:
    fields: dict[str, Any] = {name: tuple(one) if isinstance(one, list) else one for name, one in state.items()}
    task = Task(**fields)
    if task.completion and not session.states.is_merged(task.completion):
        return task._replace(unmerged=True)
    return task._replace(waiting_for=_waiting_for(session, task)) if task.depends_on and task.status in OPEN else task


def _waiting_for(session: Session, task: Task) -> tuple[str, ...]:
    from foxroom.store.graph import BY_A_MERGE, BY_OPEN_WORK, Graph

    least = BY_OPEN_WORK if get_room(session, task.room).unblock_unmerged else BY_A_MERGE
    holding = set(Graph(session.ledger.index, task.room).holding(task_entity(task.id), least))
    return tuple(id for id in task.depends_on if task_entity(id) in holding)
