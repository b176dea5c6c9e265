"""Tasks and stories by state."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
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
from foxroom.features.tasks.ready import count_ready, ready_tasks
from foxroom.features.tasks.replay import WORKFLOWS
from foxroom.store.index import Among, Facets
from foxroom.store.session import Session

_NOT_SHOWN = [shelf_of(STORY, status) for status in (PROPOSED, DEFERRED)]  # nobody has agreed to do these
_LATEST = 50
_FEW = 500


class Column(NamedTuple):
    id: str  # a status of tasks
    count: int  # type: ignore[assignment]  # it hides a tuple's method
    tasks: list[Task]  # the ready ones first, or the latest to be completed; it may be cut short


def board(session: Session, room: Room, wanted: Facets, limit: int | None, *, only_ready: bool = False) -> list[Column]:
    having, counts = _narrowed(session, room, wanted)

    def column(stage: str) -> Column:
        shelves = [shelf for shelf in shelves_for([stage]) if counts.get(shelf) and shelf not in _NOT_SHOWN]
        if not shelves or (only_ready and stage != PENDING):
            return Column(stage, 0, [])
        if only_ready:
            return Column(stage, count_ready(session, room, having), ready_tasks(session, room, having, limit))
        first: Iterable[Task] = []
        if stage == PENDING:
            first = ready_tasks(session, room, having, limit)
        elif stage == COMPLETED:
            first = _just_completed(session, room, having)
        found = {task.entity: task for task in chain(first, on_shelves(session, room.id, shelves, limit, having))}
        tasks = [dated(room, task) for task in islice(found.values(), limit)]
        return Column(stage, sum(counts[shelf] for shelf in shelves), tasks)

    return [column(stage) for stage in STATUSES]


def _narrowed(session: Session, room: Room, wanted: Facets) -> tuple[Facets, Mapping[str, int]]:
    """Return what to look for, and how much of that is on each shelf.

    A few matches are named, since a column would otherwise check the facets of all its work to find them.
    """
    if not wanted:
        return wanted, {shelf: session.states.count(room.id, shelf) for shelf in shelves_for(STATUSES)}
    if len(shelves := session.states.shelves_of(room.id, wanted, _FEW + 1)) <= _FEW:
        return [Among(list(shelves))], Counter(shelves.values())
    return wanted, session.states.count_by_shelf(room.id, wanted)


def _just_completed(session: Session, room: Room, having: Facets) -> Iterator[Task]:
    types = (workflow.actions["complete"].type for workflow in WORKFLOWS.values())
    latest = [event for type in types for event in session.timeline.of_type(room.id, type, limit=_LATEST)]
    for event in sorted(latest, reverse=True):
        task = find_task(session, room.id, task_id_of(event) or "")
        if task and task.stage == COMPLETED and session.states.has(room.id, task.entity, having):
            yield task
