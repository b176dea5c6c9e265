"""Tasks and stories by state."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from foxroom.features.entities import task_id_of
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.model import (
    COMPLETED,
    DEFERRED,
    PENDING,
    PROPOSED,
    STATUSES,
    STORY,
    Task,
    shelf_of,
    shelves_for,
)
from foxroom.features.tasks.queries import dated, find_task, on_shelves
from foxroom.features.tasks.ready import ready_tasks
from foxroom.features.tasks.replay import WORKFLOWS
from foxroom.store.index import Facets
from foxroom.store.session import Session

_NOT_SHOWN = [shelf_of(STORY, status) for status in (PROPOSED, DEFERRED)]  # nobody has agreed to do these
_LATEST = 50


class Column(NamedTuple):
    id: str  # a status of tasks
    count: int  # type: ignore[assignment]  # it hides a tuple's method
    tasks: list[Task]  # the ready ones first, or the latest to be completed; it may be cut short


def board(session: Session, room: Room, having: Facets, limit: int | None) -> list[Column]:
    counts = session.states.count_by_shelf(room.id, having) if having else None
    columns = []
    for stage in STATUSES:
        shelves = [shelf for shelf in shelves_for([stage]) if shelf not in _NOT_SHOWN]
        first: Iterable[Task] = []
        if stage == PENDING:
            first = ready_tasks(session, room, having, limit)
        elif stage == COMPLETED:
            first = _just_completed(session, room, having)
        found = {task.entity: task for task in chain(first, on_shelves(session, room.id, shelves, limit, having))}
        count = sum(session.states.count(room.id, one) if counts is None else counts.get(one, 0) for one in shelves)
        columns.append(Column(stage, count, [dated(room, task) for task in islice(found.values(), limit)]))
    return columns


def _just_completed(session: Session, room: Room, having: Facets) -> Iterator[Task]:
    types = (workflow.actions["complete"].type for workflow in WORKFLOWS.values())
    latest = [event for type in types for event in session.timeline.of_type(room.id, type, limit=_LATEST)]
    for event in sorted(latest, reverse=True):
        task = find_task(session, room.id, task_id_of(event) or "")
        if task and task.stage == COMPLETED and session.states.has(room.id, task.entity, having):
            yield task
