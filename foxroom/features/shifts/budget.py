"""Paying for turns. Whatever wakes an agent asks here first, under the lock, so the team never has one too many."""

from collections.abc import Collection, Mapping

from foxroom.core import clock
from foxroom.core.errors import Refused, suggest
from foxroom.core.names import SYSTEM
from foxroom.features.members.costs import note_cost
from foxroom.features.members.liveness import in_a_sandbox
from foxroom.features.shifts.model import TURN, Shift, shift_entity, shift_from
from foxroom.features.shifts.queries import governing_shift
from foxroom.store.local import LocalState
from foxroom.store.session import Session
from foxroom.terminals.processes import is_running, own_identity

HELD = "the shift is over, so no agent is woken until a person posts or starts another"
_SET_ASIDE = "turns set aside"  # local state, by member: the `room`, `shift` and `process`
_SETTING_ASIDE = "setting turns aside"  # local state: the members for whom that has been done


def is_held(session: Session, room: str, member: str, now: int) -> bool:
    shift = governing_shift(session, room, member, now)
    return shift is not None and shift.is_over


def take_turn(session: Session, rooms: Collection[str], member: str, how: str) -> bool:
    """Say whether the member may be woken now, with news from these rooms. If so, the turn is counted."""
    now = clock.now_ms()
    shifts = {shift.id: shift for room in rooms if (shift := governing_shift(session, room, member, now))}
    if not all(_has_a_turn(session, shift) for shift in shifts.values()):
        return False
    for shift in shifts.values():
        _count(session, shift.room, shift.id, member, how)
    note_cost(session.local, member, wakes=1)
    return True


def refuse_if_held(session: Session, room: str, starter: str) -> None:
    """Refuse to let an agent start another once the shift is over."""
    if is_held(session, room, starter, clock.now_ms()):
        hint = "Leave it to a person, and say what is left: " + suggest("send", room, "TEXT")
        raise Refused("shift_over", f"No agent was started: {HELD}.", hint)


def set_aside(session: Session, room: str, member: str) -> bool:
    """Reserve a turn for typing, which takes long and may fail.

    Nobody else gets it until it is counted or given back.
    """
    if (shift := governing_shift(session, room, member, clock.now_ms())) is None:
        return True
    if not _has_a_turn(session, shift):
        return False
    if member not in (known := session.local.get(_SETTING_ASIDE)):
        session.local.put(_SETTING_ASIDE, value={**known, member: True})
    session.local.put(_SET_ASIDE, member, value={"room": shift.room, "shift": shift.id, "process": own_identity()})
    return True


def count_set_aside(session: Session, member: str, how: str) -> None:
    if turn := session.local.get(_SET_ASIDE, member):
        _count(session, turn["room"], turn["shift"], member, how)


def clear_set_aside(local: LocalState, member: str) -> None:
    """Give up a reserved turn, once the turn is stored, or was not needed. It takes no lock."""
    local.drop(_SET_ASIDE, member)


def count_orphans(session: Session) -> None:
    """Count the turns that a dead loop had reserved. A loop that died while typing may have woken the agent."""
    for member, turn in _turns_set_aside(session.local).items():
        if not is_running(turn["process"]) and not in_a_sandbox(session.local):
            count_set_aside(session, member, "a loop that died while typing")
            clear_set_aside(session.local, member)


def _has_a_turn(session: Session, shift: Shift) -> bool:
    if shift.is_over or shift.terms.max_turns is None:
        return not shift.is_over
    count_orphans(session)
    set_aside = sum(turn["shift"] == shift.id for turn in _turns_set_aside(session.local).values())
    return _turns_used(session, shift.room, shift.id) + set_aside < shift.terms.max_turns


def _turns_set_aside(local: LocalState) -> dict[str, Mapping[str, str]]:
    return {member: turn for member in local.get(_SETTING_ASIDE) if (turn := local.get(_SET_ASIDE, member))}


def _turns_used(session: Session, room: str, shift: str) -> int:
    state = session.states.get(room, shift_entity(shift))
    return shift_from(state, clock.now_ms()).turns_used if state else 0


def _count(session: Session, room: str, shift: str, member: str, how: str) -> None:
    body = f"turn {_turns_used(session, room, shift) + 1}: woke {member}"
    session.add(room, SYSTEM, TURN, {"body": body, "member": member, "how": how, "shift": shift})
