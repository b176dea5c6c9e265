"""Beginning a shift for the agents of this machine, also as a part of `up`, and ending it with `down`."""

from collections.abc import Mapping

from foxroom.core import clock
from foxroom.core.errors import NotFound, did_you_mean
from foxroom.core.names import same_name
from foxroom.features.agents.report import agents
from foxroom.features.members.admission import admit
from foxroom.features.members.identity import Actor
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import find_member, get_room
from foxroom.features.shifts import operations as shifts
from foxroom.features.shifts.model import BY_REQUEST, Terms
from foxroom.features.shifts.queries import running_shift
from foxroom.store.session import Session

_BEGUN_HERE = "shift"  # local state, by room


def begin(session: Session, room: Room, by: Member, terms: Terms) -> None:
    now = clock.now_ms()
    absent = [agent.id for agent in agents(session.local) if agent.state != "running"]
    is_new = running_shift(session, room.id, now) is None
    shifts.start(session, room, by, terms, [name for name in absent if find_member(session, room, name)], now)
    if is_new and (shift := running_shift(session, room.id, now)):
        session.local.put(_BEGUN_HERE, room.id, value={"id": shift.id})


def end_those_begun_here(session: Session, only: str | None) -> None:
    """End the shifts that were begun on this machine. Another machine's shift goes on, with its own agents."""
    now = clock.now_ms()
    for room in [only] if only else session.timeline.rooms():
        shift = running_shift(session, room, now)
        if shift and session.local.get(_BEGUN_HERE, room).get("id") == shift.id:
            shifts.close(session, shift._replace(ended_at=now, why=BY_REQUEST))
        shifts.close_those_over(session, room, now)


def checked_in(session: Session, name: str, actor: Actor, terms: Terms, crew: Mapping[str, str]) -> Terms:
    """Check a shift's terms before any of the `crew` is started.

    `crew` has their names, by what --lead may call them.
    """
    if name not in session.timeline.rooms():
        return checked_with_no_room(terms, crew)
    session.withdraw()  # nobody joins by being checked
    by, room = admit(session, get_room(session, name), actor), get_room(session, name)
    if terms.lead is not None:
        lead = _among(crew, terms.lead)
        is_new = lead and not find_member(session, room, lead)
        terms = terms._replace(lead=lead if is_new else shifts.lead_of(session, room, lead or terms.lead))
    return shifts.checked_for(session, room, by, terms, clock.now_ms())


def checked_with_no_room(terms: Terms, crew: Mapping[str, str]) -> Terms:
    if terms.epic is not None:
        hint = "Name its room with --room, or leave out --epic."
        raise NotFound("unknown_id", f"The room is not there yet, and so has no epic {terms.epic!r}.", hint)
    if terms.lead is not None and _among(crew, terms.lead) is None:
        hint = f"{did_you_mean(terms.lead, crew)}Name one of them, as in: foxroom up boss=claude codex --lead boss"
        raise NotFound("unknown_member", f"None of the agents is called {terms.lead!r}.", hint)
    return terms._replace(lead=terms.lead and _among(crew, terms.lead))


def _among(crew: Mapping[str, str], given: str) -> str | None:
    return next((name for called, name in crew.items() if same_name(called, given.removeprefix("@"))), None)
