"""Finding the parts of a plan."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from foxroom.core.errors import BadInput, NotFound
from foxroom.core.ids import is_id
from foxroom.features.drafted import take_up_draft, take_up_new_file
from foxroom.features.plans import model
from foxroom.features.plans.model import EPIC, MILESTONE, STORY, Plan, Proposal, Question
from foxroom.features.plans.replay import shelf_of
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import MOST_CANDIDATES, no_such_id, unambiguous
from foxroom.features.tasks.links import plan_entity
from foxroom.features.tasks.model import COMPLETED, OPEN, facet
from foxroom.store.session import Session
from foxroom.store.states import Facets

_TO_DO = (*OPEN, *(shelf_of(STORY, status) for status in model.UNFINISHED if status != model.PROPOSED))
_DONE = (COMPLETED, *(shelf_of(STORY, status) for status in model.DELIVERED))


class Progress(NamedTuple):
    """Of stories and tasks. What is proposed, deferred or canceled does not count, and nor do chores."""

    done: int
    total: int


def find_plan(session: Session, room: str, id: str) -> Plan | None:
    state = session.states.get(room, plan_entity(id))
    return plan_of(state) if state else None


def plans_with_prefix(session: Session, room: str, prefix: str) -> list[Plan]:
    states = session.states.with_prefix(room, plan_entity(prefix), 3 * MOST_CANDIDATES) if is_id(prefix) else []
    return list(map(plan_of, states))


def get_plan(session: Session, room: Room, kind: str, prefix: str) -> Plan:
    def find(start: str) -> list[tuple[str, Plan]]:
        found = plans_with_prefix(session, room.id, start)
        return [(plan.id, plan) for plan in found if plan.kind == kind][:MOST_CANDIDATES]

    what, listing = f"{kind} in {room.id}", f"foxroom {kind} list {room.id}"
    if found := find(prefix):
        return unambiguous(found, prefix, what)
    if is_id(prefix) and take_up_new_file(session, room.id, plan_entity(prefix)):
        return get_plan(session, room, kind, prefix)
    for other in plans_with_prefix(session, room.id, prefix):
        raise NotFound("unknown_id", f"{other.id} is no {kind}, but {_a(other.kind)}.", f"Look it up: {listing}")
    raise no_such_id(find, prefix, what, listing)


def get_current_plan(session: Session, room: Room, kind: str, prefix: str) -> Plan:
    """With any edit that its file has had. A command that acts records that edit."""
    plan = get_plan(session, room, kind, prefix)
    is_edited = session.look_at([plan.file]) | take_up_draft(session, room.id, plan_entity(plan.id))
    return get_plan(session, room, kind, plan.id) if is_edited else plan


def get_epic(session: Session, room: Room, prefix: str | None) -> Plan:
    """With no id, the only open one."""
    if prefix is not None:
        return get_current_plan(session, room, EPIC, prefix)
    match epics(session, room):
        case [only]:
            return get_current_plan(session, room, EPIC, only.id)
        case []:
            raise NotFound(
                "unknown_id", f"{room.id} has no open epic.", f"Start one: foxroom epic start {room.id} TITLE"
            )
    raise BadInput("which_epic", f"{room.id} has several open epics.", f"Name one: foxroom epic list {room.id}")


def epics(session: Session, room: Room, *, everything: bool = False) -> list[Plan]:
    """Oldest first."""
    return list(map(plan_of, session.states.on_shelves(room.id, [EPIC, *([f"closed {EPIC}"] * everything)])))


def milestones_of(session: Session, epic: Plan) -> list[Plan]:
    """Oldest first, and the chores last."""
    found = map(plan_of, session.states.with_facet(epic.room, facet(EPIC, epic.id)))
    return sorted(found, key=lambda milestone: milestone.is_chores)


def stories(
    session: Session, room: str, statuses: Iterable[str], having: Facets = (), limit: int | None = None
) -> list[Plan]:
    """Oldest first."""
    shelves = [shelf_of(STORY, status) for status in statuses]
    return list(map(plan_of, session.states.on_shelves(room, shelves, limit, having)))


def count_unfinished_stories(session: Session, room: Room) -> dict[str, int]:
    return {state: session.states.count(room.id, shelf_of(STORY, state)) for state in model.UNFINISHED}


def within(milestones: Iterable[Plan]) -> Facets:
    return [[facet(MILESTONE, milestone.id) for milestone in milestones]]


def counts_in(session: Session, milestone: Plan) -> dict[str, int]:
    """Of its tasks and stories, by shelf."""
    return session.states.count_by_shelf(milestone.room, within([milestone]))


def progress_in(counts: Iterable[Mapping[str, int]]) -> Progress:
    every = list(counts)
    done, to_do = (sum(one.get(shelf, 0) for one in every for shelf in shelves) for shelves in (_DONE, _TO_DO))
    return Progress(done, done + to_do)


def progress_of(session: Session, epic: Plan) -> Progress:
    return progress_in(counts_in(session, one) for one in milestones_of(session, epic) if not one.is_chores)


def is_shelved(session: Session, story: Plan) -> bool:
    """Whether its milestone has passed or its epic is closed, so that it is no longer handed out."""
    around = (find_plan(session, story.room, id) for id in (story.milestone, story.epic) if id)
    return any(plan and plan.status in (model.PASSED, model.CLOSED) for plan in around)


def plan_of(state: Mapping[str, Any]) -> Plan:
    plan = Plan(**state)
    proposals = (Proposal(*fields) for fields in state["proposals"])
    return plan._replace(
        scopes=tuple(plan.scopes),
        criteria=tuple(plan.criteria),
        questions=tuple(Question(*fields) for fields in state["questions"]),
        proposals=tuple(proposal._replace(criteria=tuple(proposal.criteria)) for proposal in proposals),
    )


def _a(kind: str) -> str:
    return f"an {kind}" if kind == EPIC else f"a {kind}"
