"""The work that a member could take now: ready tasks and accepted stories."""

from collections.abc import Iterator, Mapping
from typing import Any

from foxroom.core.errors import NotFound, Refused
from foxroom.core.text import in_brief
from foxroom.features.drafted import take_up_new_file
from foxroom.features.plans.model import STORY, UNSTARTED, Plan, as_task
from foxroom.features.plans.queries import find_plan, get_current_plan, is_shelved, plan_of, plans_with_prefix, stories
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.links import plan_entity, task_entity
from foxroom.features.tasks.model import IN_PROGRESS, PENDING, Task
from foxroom.features.tasks.queries import find_task, get_current_task, task_of, unmerged_tasks
from foxroom.features.tasks.ready import harmless_holds
from foxroom.features.work.cycles import cycles_in
from foxroom.features.work.selection import Selection, facets_of
from foxroom.store.graph import BY_ITS_PARTS, Graph
from foxroom.store.session import Session
from foxroom.store.states import Facets

_FIRST_PAGE, _ANYTHING = 8, Selection()


def find_work(session: Session, room: str, id: str) -> Task | None:
    if task := find_task(session, room, id):
        return task
    story = find_plan(session, room, id)
    return as_task(story) if story and story.kind == STORY else None


def work_of(session: Session, state: Mapping[str, Any]) -> Task:
    return as_task(plan_of(state)) if state.get("kind") == STORY else task_of(session, state)


def get_work(session: Session, room: Room, prefix: str) -> Task:
    """With any edit that its file has had."""
    try:
        return get_current_task(session, room, prefix)
    except NotFound:
        take_up_new_file(session, room.id, plan_entity(prefix))
        if any(plan.kind == STORY for plan in plans_with_prefix(session, room.id, prefix)):
            return as_task(get_current_plan(session, room, STORY, prefix))
        raise


def ready_work(session: Session, room: Room, member: str | None, wanted: Selection = _ANYTHING) -> Iterator[Task]:
    """Best first: what is assigned to the member, then what nobody has; with no member, everybody's alike.

    A task with open subtasks is passed over, since they are the work. If one of them waits for it, it comes last.
    """
    having, free = facets_of(session, room, wanted), harmless_holds(room)
    graph = Graph(session.ledger.index, room.id)
    for holder in (None,) if member is None else dict.fromkeys((member.casefold(), "")):
        yield from _on_offer(session, graph, free, holder, having)
        wholes = _on_offer(session, graph, [held + BY_ITS_PARTS for held in free], holder, having)
        yield from (task for task in wholes if graph.is_needed_by_a_part(task_entity(task.id)))


def next_work(session: Session, room: Room, member: str | None, wanted: Selection) -> Task:
    best = next(ready_work(session, room, member, wanted), None)
    while best and session.look_at([best.file]):
        best = next(ready_work(session, room, member, wanted), None)
    if best is None:
        raise Refused("nothing_ready", f"Nothing in {room.id} is ready for you.", _why_not(session, room))
    return best


def _on_offer(session: Session, graph: Graph, holds: list[int], holder: str | None, having: Facets) -> Iterator[Task]:
    seen, limit = set[str](), _FIRST_PAGE
    while True:
        states = graph.on_offer(holds, "", holder, having, limit)
        for state in (state for state in states if state["id"] not in seen):
            if state.get("kind") != STORY or not _is_out_of_reach(session, plan_of(state)):
                yield work_of(session, state)
        seen = {state["id"] for state in states}
        if len(states) < limit:
            return
        limit *= 4


def _is_out_of_reach(session: Session, story: Plan) -> bool:
    """Files made by hand may give a task the same id, and the commands for work would act on that."""
    return is_shelved(session, story) or find_task(session, story.room, story.id) is not None


def _why_not(session: Session, room: Room) -> str:
    if cycles := cycles_in(session, room):
        return f"{cycles[0].cause[0].upper()}{cycles[0].cause[1:]}. Break it: {cycles[0].fix}"
    if not (pending := session.states.count(room.id, PENDING)):
        if stories(session, room.id, UNSTARTED, limit=1):
            return f"The stories that are left are proposed, or are others'. See them: foxroom story list {room.id}"
        return f"No task is pending. Add one: foxroom task add {room.id} --title TEXT"
    unmerged = [] if room.unblock_unmerged else [task.id for task in unmerged_tasks(session, room)]
    facts = f"{pending} pending, {session.states.count(room.id, IN_PROGRESS)} in progress"
    facts += f", and not merged yet: {in_brief(unmerged, 3)}" if unmerged else ""
    return f"Tasks: {facts}. See what they wait for: foxroom task tree {room.id}"
