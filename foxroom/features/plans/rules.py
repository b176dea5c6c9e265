"""What all operations on a plan share: who leads, what may still change, and writing the event."""

from collections.abc import Mapping

from foxroom.core import ids
from foxroom.core.errors import BadInput, Refused, suggest
from foxroom.core.names import same_name
from foxroom.features.entities import plan_entity
from foxroom.features.fields.forms import builds_on, text_bases
from foxroom.features.plans.model import CLOSED, CREATED, EPIC, SLOTS, Plan
from foxroom.features.plans.queries import find_plan, get_plan
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import ask_the_coordinator, oversees
from foxroom.store.session import Session


def create(
    session: Session, room: Room, by: Member, kind: str, fields: Mapping[str, object], id: str | None = None
) -> Plan:
    event_id = ids.derived_id(kind, id) if id else ids.random_id()
    given = {name: value for name, value in fields.items() if value}
    session.add(room.id, by.id, CREATED[kind], {**given, kind: id or event_id}, id=event_id)
    return get_plan(session, room, kind, id or event_id)


def record(
    session: Session,
    plan: Plan,
    by: Member,
    type: str,
    sets: Mapping[str, object],
    more: Mapping[str, object] = {},
    id: str | None = None,
) -> str:
    """Return the event's id. A change of status names the one that it found, so that a lost race shows."""
    changed = [name for name in SLOTS[plan.kind] if name in sets]
    fields = {"title": plan.title, **sets, **{name: value for name, value in more.items() if value is not None}}
    fields |= {"changed": changed} if changed else {}
    fields |= {"was": plan.status} if "status" in sets else {}
    fields |= builds_on(session.timeline.fold_input(plan.room, plan_entity(plan.id)))
    return session.add(plan.room, by.id, type, {**fields, EPIC: plan.epic, plan.kind: plan.id}, id=id).id


def edit(session: Session, room: Room, by: Member, plan: Plan, sets: Mapping[str, object]) -> Plan:
    if not sets:
        hint = f"See what can be changed: foxroom {plan.kind} edit --help"
        raise BadInput("nothing_to_change", "Nothing to change was given.", hint)
    record(session, plan, by, f"{plan.kind}.edited", sets, text_bases(plan, sets))
    return get_plan(session, room, plan.kind, plan.id)


def leads(session: Session, room: Room, member: Member, epic: str | None) -> bool:
    """Say whether the member is the coordinator, a person, or the epic's owner or author."""
    found = find_plan(session, room.id, epic) if epic else None
    names = (found.owner, found.author) if found else ()
    return oversees(room, member) or any(same_name(name, member.id) for name in names)


def require_lead(session: Session, room: Room, member: Member, epic: str | None, to_do: str) -> None:
    if not leads(session, room, member, epic):
        raise Refused(
            "not_lead",
            f"Only the coordinator, the epic's owner or author, or a person may {to_do}.",
            ask_the_coordinator(room),
        )


def is_closed(session: Session, room: str, epic: str | None) -> bool:
    found = find_plan(session, room, epic) if epic else None
    return found is not None and found.status == CLOSED


def require_open_epic(session: Session, room: str, epic: str | None) -> None:
    if epic and is_closed(session, room, epic):
        raise out_of_order(f"Epic {epic} is closed.", suggest("epic reopen", room, epic))


def out_of_order(message: str, missing_step: str) -> Refused:
    return Refused("out_of_order", message, "First: " + missing_step)
