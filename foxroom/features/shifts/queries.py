"""Finding a room's shifts, and the one that decides whether an agent may be woken."""

from foxroom.core import clock
from foxroom.core.clock import is_far_ahead
from foxroom.core.event import Event
from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM
from foxroom.features.messages.flood_guards import SHIFT_UNDER_WAY
from foxroom.features.rooms.model import PERSON, Member
from foxroom.features.rooms.queries import get_room, is_person, members, membership
from foxroom.features.shifts.model import STARTED, UNCLOSED, Shift, shift_entity, shift_from
from foxroom.store.session import Session


def latest_shift(session: Session, room: str, now: int) -> Shift | None:
    """Return a room's last shift. If two clones have each begun one, the later counts."""
    starts = session.timeline.of_type(room, STARTED, limit=1)
    state = session.states.get(room, shift_entity(starts[0].id)) if starts else None
    return shift_from(state, now) if state else None


def running_shift(session: Session, room: str, now: int) -> Shift | None:
    shift = latest_shift(session, room, now)
    return shift if shift and not shift.is_over else None


def epic_set_for(session: Session, room: str, member: Member | None) -> str | None:
    """Return the epic that a running shift keeps its agents to."""
    shift = running_shift(session, room, clock.now_ms()) if member and member.kind != PERSON else None
    return shift.terms.epic if shift else None


def unclosed_shifts(session: Session, room: str, now: int) -> list[Shift]:
    return [shift_from(state, now) for state in session.states.on_shelves(room, [SHIFT_UNDER_WAY, UNCLOSED])]


def holding_shift(session: Session, room: str, now: int) -> Shift | None:
    """Return the room's last shift, from its end until a person posts."""
    shift = latest_shift(session, room, now)
    return shift if shift and _holds(session, shift, room) else None


def governing_shift(session: Session, room: str, member: str, now: int) -> Shift | None:
    """Return the shift that pays for waking a member with a room's news, or that is over and forbids it.

    Mail would be a way round the budget, so a shift follows its agents into other rooms.
    """
    own = latest_shift(session, room, now)
    if own and (not own.is_over or _holds(session, own, room)):
        return None if is_person(session, get_room(session, room), member) else own
    others = (latest_shift(session, other, now) for other in session.timeline.rooms() if other != room)
    in_force = [
        shift
        for shift in others
        if shift
        and _works_in(session, shift.room, member)
        and (not shift.is_over or (_holds(session, shift, shift.room) and _holds(session, shift, room)))
    ]
    return min(in_force, key=lambda shift: shift.is_over, default=None)


def series(session: Session, shift: Shift, *cause: str) -> tuple[list[Event], str]:
    """Return what the shift has said for a cause, and the id for the next, so that two machines' loops say each thing
    once.
    """
    said: list[Event] = []
    while event := session.timeline.get(shift.room, id := derived_id(shift.id, *cause, str(len(said)))):
        said.append(event)
    return said, id


def events_of(session: Session, shift: Shift, type: str) -> list[Event]:
    """List a shift's events, oldest first."""
    events = session.timeline.of_type(shift.room, type, after_clock=shift.clock)
    return [event for event in reversed(events) if event.sender == SYSTEM and event.ref("shift") == shift.id]


def _holds(session: Session, shift: Shift, room: str) -> bool:
    """Say whether it is over, and no person has posted in a room since."""
    if shift.ended_at is None:
        return False
    since = max(shift.ended_at - 1, shift.clock)
    for member in members(session, get_room(session, room)):
        word = session.timeline.last_word(room, member.id) if member.kind == PERSON else None
        if word and word.clock > since:
            posts = session.timeline.of_type(room, "message", after_clock=since, sender=member.id, limit=1)
            # An event's clock may run ahead of the time, and the time may since have been put back.
            if posts and (posts[0].ms >= shift.ended_at or is_far_ahead(shift.ended_at, posts[0].ms)):
                return False
    return True


def _works_in(session: Session, name: str, member: str) -> bool:
    known = membership(session, room := get_room(session, name), member)
    return known is not None and known.present and known.member.kind != PERSON and not room.closed
