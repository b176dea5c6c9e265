"""The tasks that wait for nothing."""

from foxroom.features.rooms.model import Room
from foxroom.features.tasks.links import task_entity
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.queries import task_of
from foxroom.store.graph import BY_A_MERGE, BY_ITS_PARTS, Graph
from foxroom.store.session import Session
from foxroom.store.states import Facets


def harmless_holds(room: Room) -> list[int]:
    return [0, BY_A_MERGE] if room.unblock_unmerged else [0]


def ready_tasks(
    session: Session, room: Room, having: Facets, limit: int | None, after: Task | None = None
) -> list[Task]:
    """The pending tasks that wait for no other: by priority, then oldest first."""
    holds = [held + parts for held in harmless_holds(room) for parts in (0, BY_ITS_PARTS)]
    most = -1 if limit is None or after else limit
    states = Graph(session.ledger.index, room.id).on_offer(holds, task_entity(""), None, having, most)
    start = next((place + 1 for place, state in enumerate(states) if after and state["id"] == after.id), 0)
    return [task_of(session, state) for state in states[start:][:limit]]


def tasks_leading_to(session: Session, task: Task, kind: str) -> list[str]:
    """The ids of those that need it, or are its parts."""
    entities = Graph(session.ledger.index, task.room).leading_to([task_entity(task.id)], kind)
    return [entity.removeprefix(task_entity("")) for entity in entities]
