"""Finding epics and milestones."""

from collections.abc import Iterable, Mapping
from typing import Any

from foxroom.core.errors import BadInput, NotFound, suggest
from foxroom.core.ids import is_id
from foxroom.features.entities import plan_entity
from foxroom.features.fields.hand_edits import take_up_draft, take_up_new_file
from foxroom.features.plans.model import EPIC, MILESTONE, Plan, Proposal, Question
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import MOST_CANDIDATES, no_such_id, unambiguous
from foxroom.store.index import Facets
from foxroom.store.session import Session
from foxroom.store.states import facet


def find_plan(session: Session, room: str, id: str) -> Plan | None:
    state = session.states.get(room, plan_entity(id))
    return plan_of(state) if state and "kind" in state else None


def plans_with_prefix(session: Session, room: str, prefix: str) -> list[Plan]:
    states = session.states.with_prefix(room, plan_entity(prefix), 3 * MOST_CANDIDATES) if is_id(prefix) else []
    return [plan_of(state) for state in states if "kind" in state]  # the others are stories


def get_plan(session: Session, room: Room, kind: str, prefix: str) -> Plan:
    def find(start: str) -> list[tuple[str, Plan]]:
        found = plans_with_prefix(session, room.id, start)
        return [(plan.id, plan) for plan in found if plan.kind == kind][:MOST_CANDIDATES]

    what, listing = f"{kind} in {room.id}", suggest(f"{kind} list", room.id)
    if found := find(prefix):
        return unambiguous(found, prefix, what)
    if is_id(prefix) and take_up_new_file(session, room.id, plan_entity(prefix)):
        return get_plan(session, room, kind, prefix)
    for other in session.states.with_prefix(room.id, plan_entity(prefix), 1) if is_id(prefix) else ():
        its_kind = other.get("kind") or other["type"]
        message = f"{other['id']} is no {kind}, but {'an' if its_kind == EPIC else 'a'} {its_kind}."
        raise NotFound("unknown_id", message, "Look it up: " + listing)
    raise no_such_id(find, prefix, what, listing)


def get_current_plan(session: Session, room: Room, kind: str, prefix: str) -> Plan:
    """Find a plan, with any edit that its file has had. A command that acts records that edit."""
    plan = get_plan(session, room, kind, prefix)
    is_edited = session.look_at([plan.file]) | take_up_draft(session, room.id, plan_entity(plan.id))
    return get_plan(session, room, kind, plan.id) if is_edited else plan


def get_epic(session: Session, room: Room, prefix: str | None) -> Plan:
    """Find an epic or, with no id, the only open one."""
    if prefix is not None:
        return get_current_plan(session, room, EPIC, prefix)
    match epics(session, room):
        case [only]:
            return get_current_plan(session, room, EPIC, only.id)
        case []:
            raise NotFound(
                "unknown_id", f"{room.id} has no open epic.", "Start one: " + suggest("epic start", room.id, "TITLE")
            )
    raise BadInput("which_epic", f"{room.id} has several open epics.", "Name one: " + suggest("epic list", room.id))


def epics(session: Session, room: Room, *, everything: bool = False) -> list[Plan]:
    """List a room's epics, oldest first."""
    shelves = [EPIC, f"closed {EPIC}"] if everything else [EPIC]
    return list(map(plan_of, session.states.on_shelves(room.id, shelves)))


def milestones_of(session: Session, epic: Plan) -> list[Plan]:
    """List an epic's milestones, oldest first, and the chores last."""
    found = map(plan_of, session.states.with_facet(epic.room, facet(EPIC, epic.id)))
    return sorted(found, key=lambda milestone: milestone.is_chores)


def within(milestones: Iterable[Plan]) -> Facets:
    return [[facet(MILESTONE, milestone.id) for milestone in milestones]]


def plan_of(state: Mapping[str, Any]) -> Plan:
    plan = Plan(**state)
    proposals = (Proposal(*fields) for fields in state["proposals"])
    return plan._replace(
        scopes=tuple(plan.scopes),
        criteria=tuple(plan.criteria),
        questions=tuple(Question(*fields) for fields in state["questions"]),
        proposals=tuple(proposal._replace(criteria=tuple(proposal.criteria)) for proposal in proposals),
    )
