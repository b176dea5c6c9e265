"""The work that waits for nothing, and the best of it for a member."""

from collections.abc import Iterator
from itertools import islice

from foxroom.core.errors import Refused, suggest
from foxroom.core.text import in_brief
from foxroom.features.entities import task_entity
from foxroom.features.plans.model import CLOSED, PASSED
from foxroom.features.plans.queries import find_plan
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.cycles import cycles_in
from foxroom.features.tasks.model import (
    ACCEPTED,
    DEFERRED,
    IN_PROGRESS,
    OPEN,
    PENDING,
    TASK,
    UNSTARTED,
    Task,
    shelves_for,
)
from foxroom.features.tasks.queries import find_task, list_stories, task_of, unmerged_tasks
from foxroom.features.tasks.selection import Selection, facets_of
from foxroom.store.graph import BY_A_MERGE, BY_ITS_PARTS, NEEDS, Graph, id_of
from foxroom.store.index import Facets
from foxroom.store.session import Session

_FIRST_PAGE, _ANYTHING = 8, Selection()
_FREE_SOMEWHERE = [0, BY_A_MERGE]  # work that waits only for a landing is ready in a checkout that has that code


def ready_tasks(
    session: Session, room: Room, having: Facets, limit: int | None, after: Task | None = None
) -> list[Task]:
    """List the pending tasks and accepted stories that wait for no other: by priority, then oldest first."""
    holds = [held + parts for held in _FREE_SOMEWHERE for parts in (0, BY_ITS_PARTS)]
    graph, page = Graph(session.ledger.index, room.id), None if limit is None or after else limit
    ready = list(
        islice((task for task in _in_order(session, graph, holds, None, having, page) if not task.waiting_for), page)
    )
    start = next((place + 1 for place, task in enumerate(ready) if after and task.id == after.id), 0)
    return ready[start:][:limit]


def count_ready(session: Session, room: Room, having: Facets) -> int:
    """Count what `ready_tasks` lists. Only the work that waits for a landing has to be read for that."""
    graph = Graph(session.ledger.index, room.id)
    unlanded = _in_order(session, graph, [BY_A_MERGE, BY_A_MERGE + BY_ITS_PARTS], None, having, None)
    return graph.count_on_offer([0, BY_ITS_PARTS], having) + sum(not task.waiting_for for task in unlanded)


def tasks_leading_to(session: Session, task: Task, kind: str) -> list[str]:
    """Return the ids of the work that depends on this one, or is part of it."""
    return list(map(id_of, Graph(session.ledger.index, task.room).leading_to([task.entity], kind)))


def ready_work(session: Session, room: Room, member: str | None, wanted: Selection = _ANYTHING) -> Iterator[Task]:
    """Yield the ready work, best first: what is assigned to the member, then what nobody has.

    With no member, everybody's counts alike.
    A task with open subtasks is passed over, since they are the work. If one of them waits for it, it comes last.
    """
    having, free = facets_of(session, room, wanted), _FREE_SOMEWHERE
    graph = Graph(session.ledger.index, room.id)
    for holder in (None,) if member is None else dict.fromkeys((member.casefold(), "")):
        yield from _on_offer(session, graph, free, holder, having)
        wholes = _on_offer(session, graph, [held + BY_ITS_PARTS for held in free], holder, having)
        yield from (task for task in wholes if graph.is_needed_by_a_part(task.entity))


def next_work(session: Session, room: Room, member: str | None, wanted: Selection) -> Task:
    best = next(ready_work(session, room, member, wanted), None)
    while best and session.look_at([best.file]):
        best = next(ready_work(session, room, member, wanted), None)
    if best is None:
        raise Refused("nothing_ready", f"Nothing in {room.id} is ready for you.", _why_not(session, room))
    return best


def _on_offer(session: Session, graph: Graph, holds: list[int], holder: str | None, having: Facets) -> Iterator[Task]:
    found = _in_order(session, graph, holds, holder, having, _FIRST_PAGE)
    return (task for task in found if not task.waiting_for and _can_be_handed_out(session, task))


def _in_order(
    session: Session, graph: Graph, holds: list[int], holder: str | None, having: Facets, page: int | None
) -> Iterator[Task]:
    """Yield the work on offer, best first. It is read in ever longer pages, or with no `page` all at once."""
    seen, limit = 0, page or -1
    while True:
        states = graph.on_offer(holds, holder, having, limit)
        yield from (task_of(session, state) for state in states[seen:])
        if (seen := len(states)) != limit:
            return
        limit *= 4


def _can_be_handed_out(session: Session, task: Task) -> bool:
    """Say whether work may be offered.

    Files made by hand may give a task the id of a story, and a claim of that id would take the task.
    """
    if task.type == TASK:
        return True
    return not is_shelved(session, task) and session.states.get(task.room, task_entity(task.id)) is None


def is_shelved(session: Session, story: Task) -> bool:
    """Say whether the story's milestone has passed or its epic is closed."""
    around = (find_plan(session, story.room, id) for id in (story.milestone, story.epic) if id)
    return any(plan and plan.status in (PASSED, CLOSED) for plan in around)


def warn_if_stuck(session: Session, story: Task) -> None:
    """Warn of a story that is accepted where nothing is handed out, or deferred while other work waits for it."""
    if story.status == ACCEPTED and is_shelved(session, story):
        move = suggest("story edit", story.room, story.id, milestone="ID")
        session.warn(f"Story {story.id} is not handed out, since its milestone has passed. Move it: " + move)
    dependents = (find_task(session, story.room, id) for id in tasks_leading_to(session, story, NEEDS))
    if story.status == DEFERRED and (stuck := [task.id for task in dependents if task and task.is_open]):
        free = suggest("task edit", story.room, stuck[0], remove_depends_on=story.id)
        session.warn(f"Story {story.id} is deferred, and still holds back {in_brief(stuck)}. To free that: " + free)


def _why_not(session: Session, room: Room) -> str:
    if cycles := cycles_in(session, room):
        return f"{cycles[0].cause[0].upper()}{cycles[0].cause[1:]}. Break it: " + cycles[0].fix
    counts = {stage: sum(session.states.count(room.id, one) for one in shelves_for([stage])) for stage in OPEN}
    if not session.states.count(room.id, PENDING):
        if list_stories(session, room.id, UNSTARTED, limit=1):
            why = "The stories that are left are proposed, wait for other work, or are others'."
            return f"{why} See them: " + suggest("story list", room.id)
        return "No task is pending. Add one: " + suggest("task add", room.id, title="TEXT")
    unmerged = [] if room.unblock_unmerged else [task.id for task in unmerged_tasks(session, room)]
    facts = f"{counts[PENDING]} pending, {counts[IN_PROGRESS]} in progress"
    facts += f", and not landed yet: {in_brief(unmerged, 3)}" if unmerged else ""
    return f"Tasks: {facts}. See what they wait for: " + suggest("task tree", room.id)
