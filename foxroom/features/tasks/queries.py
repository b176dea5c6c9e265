"""Finding tasks and stories."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import Any

from foxroom.core import clock
from foxroom.core.errors import BadInput, NotFound, suggest, use_one_of
from foxroom.core.event import Event
from foxroom.core.ids import is_id
from foxroom.core.names import SYSTEM
from foxroom.core.text import is_utf8
from foxroom.features.entities import READY_TYPES, plan_entity, task_entity
from foxroom.features.fields.hand_edits import take_up_draft, take_up_new_file
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import MOST_CANDIDATES, get_room, no_such_id, unambiguous
from foxroom.features.tasks.model import (
    IN_PROGRESS,
    IN_REVIEW,
    PROPOSED,
    STATUSES,
    STORY,
    STORY_STAGES,
    TASK,
    UNFINISHED,
    Task,
    shelf_of,
    shelves_for,
)
from foxroom.store import layout, scan
from foxroom.store.index import Facets
from foxroom.store.session import Session
from foxroom.store.states import facet

_MOST_UNLISTED_FILES = 200


def find_task(session: Session, room: str, id: str) -> Task | None:
    """Find a task or a story by its whole id. Files made by hand may give both the same id; the task then has it."""
    state = session.states.get(room, task_entity(id))
    return task_of(session, state) if state else find_story(session, room, id)


def find_story(session: Session, room: str, id: str) -> Task | None:
    state = session.states.get(room, plan_entity(id))
    return task_of(session, state) if state and state.get("type") == STORY else None


def stories_with_prefix(session: Session, room: str, prefix: str) -> list[tuple[str, Task]]:
    states = session.states.with_prefix(room, plan_entity(prefix), 3 * MOST_CANDIDATES) if is_id(prefix) else []
    return [(state["id"], task_of(session, state)) for state in states if state.get("type") == STORY][:MOST_CANDIDATES]


def tasks_named(session: Session, room: str, name: str) -> list[tuple[str, Task]]:
    """Find tasks and stories by their id, else by the id that they were imported with, else by a prefix."""
    states = session.states.with_prefix(room, task_entity(name), MOST_CANDIDATES) if is_id(name) else []
    found = [(state["id"], task_of(session, state)) for state in states] + stories_with_prefix(session, room, name)
    found.sort(key=lambda pair: pair[0])
    if (found and found[0][0] == name) or not is_utf8(name):
        return found
    imported = session.states.with_facet(room, facet("old id", name))
    return [(state["id"], task_of(session, state)) for state in imported] or found


def get_task(session: Session, room: Room, prefix: str, *, only_stories: bool = False) -> Task:
    """Return the task or story that a user names, or raise `NotFound`."""
    find = partial(stories_with_prefix if only_stories else tasks_named, session, room.id)
    type = STORY if only_stories else TASK
    if found := find(prefix):
        return unambiguous(found, prefix, f"{type} in {room.id}")
    families = [plan_entity] if only_stories else [task_entity, plan_entity]
    if is_id(prefix) and any(take_up_new_file(session, room.id, family(prefix)) for family in families):
        return get_task(session, room, prefix, only_stories=only_stories)
    for plan in session.states.with_prefix(room.id, plan_entity(prefix), 1) if is_id(prefix) else ():
        hint = f"See what can be done with that: foxroom {plan['kind']} --help"
        raise NotFound("unknown_id", f"{plan['id']} is no {type}: its kind is {plan['kind']}.", hint)
    raise no_such_id(find, prefix, f"{type} in {room.id}", suggest(f"{type} list", room.id, all=True))


def get_current_task(session: Session, room: Room, prefix: str, *, only_stories: bool = False) -> Task:
    """Do as `get_task`, with any hand edit of its file. A command that acts records that edit."""
    task = get_task(session, room, prefix, only_stories=only_stories)
    is_edited = session.look_at([task.file]) | take_up_draft(session, room.id, task.entity)
    return dated(room, get_task(session, room, task.id, only_stories=only_stories) if is_edited else task)


def reloaded(session: Session, task: Task) -> Task:
    """Return the work as it stands after this session's events."""
    return task_of(session, session.states.get(task.room, task.entity))._replace(provisional=session.provisional)


def list_tasks(
    session: Session,
    room: Room,
    statuses: Collection[str],
    limit: int | None,
    having: Facets = (),
    after: Task | None = None,
) -> list[Task]:
    """List the tasks and stories that have one of these statuses or stages, oldest first."""
    known = dict.fromkeys((*STATUSES, *STORY_STAGES))
    for status in statuses:
        if status not in known:
            raise BadInput("bad_status", f"There is no status {status!r}.", use_one_of(known, status))
    return on_shelves(session, room.id, shelves_for(statuses), limit, having, after)


def list_stories(
    session: Session, room: str, statuses: Iterable[str], having: Facets = (), limit: int | None = None
) -> list[Task]:
    """List the stories that have one of these statuses, oldest first."""
    return on_shelves(session, room, [shelf_of(STORY, status) for status in statuses], limit, having)


def on_shelves(
    session: Session, room: str, shelves: Iterable[str], limit: int | None, having: Facets, after: Task | None = None
) -> list[Task]:
    states = session.states.on_shelves(room, shelves, limit, having, after.entity if after else None)
    return [task_of(session, state) for state in states]


def held_by(session: Session, room: Room, name: str) -> list[Task]:
    """List the open tasks and stories that a member owns or is assigned, but for stories that wait for a verdict."""
    theirs = (task_of(session, state) for state in session.states.with_facet(room.id, facet("in the hands of", name)))
    return [task for task in theirs if task.status not in (PROPOSED, IN_REVIEW)]


def current(session: Session, room: Room, find: Callable[[], list[Task]]) -> list[Task]:
    """Return what is found once edits of the files have been read. One may also bring a task into the list."""
    tasks, folder = find(), f"{layout.ROOMS}/{room.id}/tasks"
    others = scan.files_in(session.ledger.index, session.checkout, folder, _MOST_UNLISTED_FILES)
    edited = session.look_at({*others, *(task.file for task in tasks)})
    return [dated(room, task) for task in (find() if edited else tasks)]


def unmerged_tasks(session: Session, room: Room) -> list[Task]:
    return [task_of(session, state) for state in session.states.unmerged(room.id)]


def count_tasks(session: Session, room: Room) -> dict[str, int]:
    return {status: session.states.count(room.id, status) for status in STATUSES}


def count_unfinished_stories(session: Session, room: Room) -> dict[str, int]:
    return {status: session.states.count(room.id, shelf_of(STORY, status)) for status in UNFINISHED}


def history(session: Session, task: Task) -> list[Event]:
    """Return a task's events, with the messages that were sent about it."""
    own = session.timeline.of_entity(task.room, task.entity)
    said = session.timeline.linked_to(task.room, task_entity(task.id))
    return sorted(event for event in own + said if event.type != "ack" and not _is_a_prompt(event))


def task_events(session: Session, task: Task) -> list[Event]:
    """Return the events from which a task or a story is folded."""
    return session.timeline.fold_input(task.room, task.entity)


def _is_a_prompt(event: Event) -> bool:
    return event.sender == SYSTEM and (event.type in READY_TYPES or not event.type.startswith(("task.", "story.")))


def dated(room: Room, task: Task) -> Task:
    beat = clock.from_iso(task.heartbeat_at or task.updated_at or "") if task.status == IN_PROGRESS else None
    return task._replace(stale=True) if beat and clock.is_overdue(beat, room.task_stale_after, clock.now_ms()) else task


def task_of(session: Session, state: Mapping[str, Any]) -> Task:
    fields: dict[str, Any] = {name: tuple(one) if isinstance(one, list) else one for name, one in state.items()}
    task = Task(**fields)
    if task.completion and not task.is_open and not session.states.is_merged(task.completion):
        return task._replace(unmerged=True)
    return task._replace(waiting_for=_waiting_for(session, task)) if task.depends_on and task.is_open else task


def _waiting_for(session: Session, task: Task) -> tuple[str, ...]:
    from foxroom.store.graph import BY_A_MERGE, BY_OPEN_WORK, Graph

    least = BY_OPEN_WORK if get_room(session, task.room).unblock_unmerged else BY_A_MERGE
    graph = Graph(session.ledger.index, task.room)
    holding = set(graph.holding(task.entity, least))
    if unlanded := holding and holding.difference(graph.holding(task.entity, BY_OPEN_WORK)):
        from foxroom.features.tasks.checked_out import has_commit

        needed = (find_task(session, task.room, id) for id in unlanded)
        holding -= {one.id for one in needed if one and has_commit(session, one.commit)}
    return tuple(id for id in task.depends_on if id in holding)
