"""Tasks and stories by state."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import NamedTuple

from foxroom.features.plans import model
from foxroom.features.plans.model import STORY, as_task
from foxroom.features.plans.queries import stories
from foxroom.features.plans.replay import shelf_of
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.links import task_entity, task_id_of
from foxroom.features.tasks.model import ACTIONS, BLOCKED, CANCELED, COMPLETED, IN_PROGRESS, PENDING, Task
from foxroom.features.tasks.queries import dated, find_task, list_tasks
from foxroom.features.tasks.ready import ready_tasks
from foxroom.store.session import Session
from foxroom.store.states import Facets

# Each column, with the stories that it takes.
_COLUMNS = {
    PENDING: (model.ACCEPTED,),
    IN_PROGRESS: (IN_PROGRESS, model.IN_REVIEW),
    BLOCKED: (BLOCKED,),
    COMPLETED: model.DELIVERED,
    CANCELED: (),
}
_LATEST = 50


class Column(NamedTuple):
    id: str  # a status of tasks
    count: int  # type: ignore[assignment]  # it hides a tuple's method
    tasks: list[Task]  # the ready ones first, or the latest to be completed; it may be cut short


def board(session: Session, room: Room, having: Facets, limit: int | None) -> list[Column]:
    counts = session.states.count_by_shelf(room.id, having) if having else None
    columns = []
    for status, of_stories in _COLUMNS.items():
        first = ready_tasks(session, room, having, limit) if status == PENDING else []
        first = first or list(_just_completed(session, room, having) if status == COMPLETED else ())
        its_stories = map(as_task, stories(session, room.id, of_stories, having, limit))
        found = {one.id: one for one in chain(first, its_stories, list_tasks(session, room, [status], limit, having))}
        shelves = (status, *(shelf_of(STORY, one) for one in of_stories))
        count = sum(session.states.count(room.id, one) if counts is None else counts.get(one, 0) for one in shelves)
        columns.append(Column(status, count, [dated(room, one) for one in islice(found.values(), limit)]))
    return columns


def _just_completed(session: Session, room: Room, having: Facets) -> Iterable[Task]:
    for event in session.timeline.of_type(room.id, ACTIONS["complete"].type, limit=_LATEST):
        task = find_task(session, room.id, task_id_of(event) or "")
        if task and task.status == COMPLETED and session.states.has(room.id, task_entity(task.id), having):
            yield task
