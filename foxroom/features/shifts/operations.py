"""Beginning a shift, and ending it."""

from collections.abc import Mapping, Sequence

from foxroom.core import clock
from foxroom.core.errors import BadInput, Refused
from foxroom.core.event import Event
from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM, same_name
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.operations import set_coordinator
from foxroom.features.rooms.queries import find_member, get_member, get_room, is_person, require_coordinator
from foxroom.features.shifts import wording
from foxroom.features.shifts.model import BY_REQUEST, ENDED, REPLACED, STARTED, Shift, Terms
from foxroom.features.shifts.queries import holding_shift, latest_shift, running_shift, unclosed_shifts
from foxroom.features.shifts.work import open_epic
from foxroom.store.session import Session


def checked_for(session: Session, room: Room, by: Member, terms: Terms, now: int) -> Terms:
    """Return a shift's terms with the whole id of the epic.

    The lead, who may be about to join, is left to `lead_of`.
    """
    if not room.is_for_a_team:
        raise BadInput("bad_name", "The room mail is the mailbox, and has no shifts.", "Name another room.")
    terms = terms._replace(epic=None if terms.epic is None else open_epic(session, room, terms.epic))
    if running := running_shift(session, room.id, now):
        if not _are_the_same(running.terms, terms):
            message = f"{room.id} has a shift already, on other terms: {wording.terms_of(running.terms)}."
            raise Refused("shift_running", message, f"To begin another, first: foxroom shift end {room.id}")
    elif by.kind != PERSON:
        require_coordinator(room, by, "start a shift")
        if holding_shift(session, room.id, now):  # or no budget would bind its lead
            hint = "A person can start one, or post in the room."
            raise Refused("shift_over", "The last shift is over, and no person has been here since.", hint)
    return terms


def lead_of(session: Session, room: Room, name: str) -> str:
    lead = get_member(session, room, name)
    if lead.kind == PERSON or lead.read_only:
        why = "read-only" if lead.read_only else "a person"
        raise Refused(
            "bad_lead", f"{lead.id} is {why}, and cannot lead a shift.", "Name an agent, or leave out --lead."
        )
    return lead.id


def start(session: Session, room: Room, by: Member, terms: Terms, absent: Sequence[str], now: int) -> None:
    """Start a shift. Asking again for the one that runs changes nothing."""
    terms = terms._replace(lead=None if terms.lead is None else lead_of(session, room, terms.lead))
    terms = checked_for(session, room, by, terms, now)
    if running_shift(session, room.id, now):
        return
    close_those_over(session, room.id, now)
    room = get_room(session, room.id)
    fields = {
        "to": terms.lead,
        "body": wording.opening(room.id, terms),
        "until": terms.until and clock.to_iso(terms.until),
        "until_given": terms.until_given,
        "max_turns": terms.max_turns,
        "epic": terms.epic,
        "patience": terms.patience,
        "relieved": terms.lead and room.coordinator,
        "absent": list(absent),
    }
    session.add(room.id, by.id, STARTED, {name: value for name, value in fields.items() if value})
    if terms.lead:
        set_coordinator(session, room, by, terms.lead)


def end(session: Session, room: Room, by: Member, now: int) -> None:
    """End a shift. One that is over already stays as it ended."""
    if (shift := latest_shift(session, room.id, now)) is None:
        raise no_shift(room.id)
    if not shift.is_over:
        if by.kind != PERSON and not same_name(by.id, shift.started_by):
            require_coordinator(room, by, "end the shift")
        close(session, shift._replace(ended_at=now, why=BY_REQUEST), by.id)
    close_those_over(session, room.id, now)


def no_shift(room: str) -> Refused:
    return Refused("no_shift", f"{room} has had no shift.", f"Start one: foxroom shift start {room} --until 07:00")


def close_those_over(session: Session, room: str, now: int) -> None:
    """Record an end that follows from the budget, or from another clone's later shift."""
    for shift in unclosed_shifts(session, room, now):
        if shift.is_over:
            close(session, shift)
        elif (latest := latest_shift(session, room, now)) and latest.id != shift.id:
            close(session, shift._replace(ended_at=latest.started_at, why=REPLACED))


def close(session: Session, shift: Shift, by: str = SYSTEM) -> None:
    """Record a shift's end. It is dated when the shift ended, however much later a loop gets to say so."""
    is_told = is_person(session, get_room(session, shift.room), shift.started_by) and by != shift.started_by
    fields = {"body": wording.closing(shift), "why": shift.why, "shift": shift.id}
    fields |= {"to": shift.started_by} if is_told else {}
    session.add(shift.room, by, ENDED, fields, id=derived_id(ENDED, shift.id), at_ms=shift.ended_at)
    successor = running_shift(session, shift.room, clock.now_ms())
    if not (successor and same_name(successor.terms.lead, shift.terms.lead)):
        relieve_lead(session, shift)


def relieve_lead(session: Session, shift: Shift) -> None:
    """End the lead's term as coordinator.

    The role goes back, unless it has been handed on since or its former holder has left.
    """
    room, id = get_room(session, shift.room), derived_id("lead relieved", shift.id)
    former = find_member(session, room, shift.relieved) if shift.relieved else None
    can_go_back = shift.relieved is None or (former and not former.read_only and former.id != room.coordinator)
    if can_go_back and same_name(room.coordinator, shift.terms.lead) and not session.timeline.get(room.id, id):
        session.add(room.id, SYSTEM, "coordinator.changed", {"to": shift.relieved}, id=id)


def say(session: Session, shift: Shift, type: str, fields: Mapping[str, object], id: str | None = None) -> Event:
    given = {name: value for name, value in fields.items() if value is not None}
    return session.add(shift.room, SYSTEM, type, {**given, "shift": shift.id}, id=id)


def _are_the_same(running: Terms, asked: Terms) -> bool:
    same_time = running.until == asked.until or running.until_given == asked.until_given
    same_lead = running.lead == asked.lead or same_name(running.lead, asked.lead)
    rest = ((terms.max_turns, terms.epic, terms.patience) for terms in (running, asked))
    return same_time and same_lead and len(set(rest)) == 1
