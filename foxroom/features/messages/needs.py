"""What entries need of a member: debts, and being read."""

from collections import defaultdict
from collections.abc import Iterable

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.features.messages.model import ACK, CLAIMED, OWED, REPLY, asked_by
from foxroom.features.messages.read_marks import addressed_in, is_addressed, unread_spans
from foxroom.features.rooms.model import UNREAD, Room
from foxroom.features.rooms.queries import get_room, membership
from foxroom.store.session import Session

Needs = dict[tuple[int, int], list[str]]  # reasons, by priority and position


def owed(
    session: Session, room: Room, member: str, reasons: Iterable[str], most: int, *, oldest: bool = False
) -> Needs:
    """List what a member owes: at most `most` for each reason, the most urgent or the `oldest`; -1 for all."""
    needs: Needs = defaultdict(list)
    since = owes_since(session, room, member)
    for reason in reasons:
        for place in session.states.noticed(room.id, member, reason, after_clock=since, oldest=oldest, limit=most):
            needs[place].append(reason)
    return needs


def heartbeats(session: Session, room: Room, member: str) -> list[Event]:
    """Return the last heartbeat of each task or story that the member is working on."""
    return session.timeline.at_positions(seq for _, seq in session.states.noticed(room.id, member, CLAIMED, limit=-1))


def owes_since(session: Session, room: Room, member: str) -> int:
    """Return the clock from which a member's debts count. Leaving a room cancels what was owed."""
    known = membership(session, room, member)
    return known.left_clock if known else -1


def is_settled(session: Session, room: Room, request: Event) -> bool:
    """Say whether a message was asked of members, and none of them owes a reply or an acknowledgement any more."""
    asked = asked_by(request) if request.flag("reply_expected") or request.flag("ack_required") else []
    return bool(asked) and not any(
        session.states.has_notice(room.id, member, debt, request.seq)
        and request.clock > owes_since(session, room, member)
        for member in asked
        for debt in (REPLY, ACK)
    )


def all_needs(session: Session, room: Room, member: str, most: int) -> Needs:
    needs = owed(session, room, member, OWED, most)
    for place in addressed_in(session, room.id, member, unread_spans(session, room.id, member), most):
        needs[place].append(UNREAD)
    return needs


def most_pressing(session: Session, needs: Needs, limit: int | None) -> list[tuple[Event, tuple[str, ...]]]:
    """Order entries by priority, then oldest first."""
    chosen = {seq: (priority, tuple(needs[priority, seq])) for priority, seq in sorted(needs)[:limit]}
    events = sorted(session.timeline.at_positions(chosen), key=lambda event: chosen[event.seq][0])
    return [(event, chosen[event.seq][1]) for event in events]


def needs_of(session: Session, event: Event, member: str) -> tuple[str, ...]:
    """Say whether or not the member has read it in this clone."""
    if is_missed_turn(session, event):
        return ()
    debts = tuple(need for need in OWED if session.states.has_notice(event.room, member, need, event.seq))
    return (*debts, UNREAD) if is_addressed(session, event, member) else debts


def is_missed_turn(session: Session, event: Event) -> bool:
    if event.type != "turn.started":
        return False
    from foxroom.features.turns.operations import is_over

    return is_over(session, get_room(session, event.room), event, clock.now_ms())
