"""The two ends of a delivery, which hold the lock: taking what waits, and recording what became of it."""

from typing import Any, NamedTuple

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM, same_name
from foxroom.features.delivery import outbox, wake_policy
from foxroom.features.delivery.parcels import DELIVERED, NO_TARGETS, Attempt, Parcel
from foxroom.features.delivery.wording import Letter
from foxroom.features.members.admission import VISITING
from foxroom.features.members.agent_records import agent_record, launch_of, waiter_of
from foxroom.features.members.identity import git_user_of
from foxroom.features.members.presence import activity_of, is_starting, silent_for
from foxroom.features.messages.model import priority_of
from foxroom.features.messages.needs import needs_of
from foxroom.features.panes.bindings import Binding, DeliveryBinding, routes
from foxroom.features.rooms.model import PERSON, Room
from foxroom.features.rooms.queries import get_room, membership
from foxroom.features.timeline.entries import entry_of
from foxroom.store.session import Session

_MOST_AT_ONCE = 200
_AFTER_ALL = 6  # priorities


class Trace(NamedTuple):
    at: str
    room: str
    message_id: str | None  # None for a count of unread entries
    recipient: str | None
    binding: DeliveryBinding | None
    fallback_attempted: bool
    outcome: str
    reason: str | None
    cursor_before: int  # all that arrived before this position has been delivered
    cursor_after: int


def trace_if_no_target(session: Session, event: Event, bound_members: list[str]) -> Trace | None:
    bound = (wake_policy.member_of(session, event.room, name) for name in bound_members)
    if event.type != "message" or any(wake_policy.how_it_goes(session, event, member) for member in bound):
        return None
    recipient = event.text("to")
    reason = (
        f"{recipient} has no pane in this clone" if recipient else "nobody who should get it has a pane in this clone"
    )
    return _keep(
        session,
        Trace(_now(), event.room, event.id, recipient, None, False, NO_TARGETS, reason, event.seq, event.seq + 1),
    )


def parcel_for(
    session: Session, binding: Binding, *, turn_ends: bool = False, wakes: bool = True, turn_begins: bool = False
) -> Parcel | None:
    """Return what is due. What only rides along is added if this `wakes` the agent, or its turn begins anyway."""
    if binding not in routes(session.local) or not is_present(session, binding):
        return None
    local, member, now = session.local, binding.member, clock.now_ms()
    letters, queue = _due_letters(session, binding.room, member, turn_ends, wakes, turn_begins)
    if not letters and not queue.unread:
        return None
    return Parcel(
        binding=binding,
        unread=queue.unread,
        letters=letters,
        announced=queue.announced,
        project=session.checkout.root if local.get(VISITING, member) else None,
        agent=agent_record(local, member),
        activity=activity_of(local, member, now),
        silent_for=silent_for(local, member, now),
        waiter=waiter_of(local, member),
        why=queue.why,
        is_starting=is_starting(local, member, now),
        has_a_host=bool((launch := launch_of(local, member)) and launch.acp and launch.endpoint == binding.endpoint),
    )


def urgency_of(letter: Letter) -> int:
    """Rank an entry for delivery. The lowest goes first."""
    return letter.entry.priority if letter.entry.needs else _AFTER_ALL


def urgent_first(session: Session, due: dict[Binding, wake_policy.Due]) -> dict[Binding, object]:
    """Order what is due, the most urgent first. A pane that serves several rooms takes them in this order."""

    def urgency(binding: Binding) -> tuple[int, int]:
        events = session.timeline.at_positions(due[binding].positions)
        return min(((priority_of(event), event.seq) for event in events), default=(_AFTER_ALL, 0))

    shared = len({binding.pane for binding in due}) < len(due)
    now = clock.now_ms()
    return {
        one: (due[one].positions, due[one].unread, activity_of(session.local, one.member, now))
        for one in (sorted(due, key=urgency) if shared else due)
    }


def is_present(session: Session, binding: Binding) -> bool:
    """Say whether a binding's member is still in the room.

    A member who was removed on another machine is still bound on this one.
    """
    if Room(binding.room).admits_anyone:
        return True
    known = membership(session, get_room(session, binding.room), binding.member)
    return known is not None and known.present


def _due_letters(
    session: Session, room: str, member: str, turn_ends: bool, wakes: bool, turn_begins: bool
) -> tuple[list[Letter], outbox.Outbox]:
    """Return the due letters, the member's own and the most urgent first, and the outbox with the count that is due."""
    queue = outbox.collect(session, room, member)
    due = wake_policy.due(session, room, member, queue, clock.now_ms(), turn_ends=turn_ends, wakes=wakes)
    letters = [_letter(session, event, member) for event in session.timeline.at_positions(due.positions)]
    if settled := {letter.seq for letter in letters if letter.seq in queue.addressed and not letter.entry.needs}:
        queue = outbox.save(session, room, member, outbox.without(queue, settled))
    letters = [letter for letter in letters if letter.seq not in settled]
    unread = due.unread
    if queue.riding and (turn_begins or (wakes and letters)):
        letters += [_letter(session, event, member) for event in session.timeline.at_positions(queue.riding)]
        unread += queue.passed_over
    letters.sort(key=lambda letter: (urgency_of(letter), letter.seq))
    return letters[:_MOST_AT_ONCE], queue._replace(unread=unread)


def record(session: Session, parcel: Parcel, attempt: Attempt) -> Trace | None:
    """Record an attempt to deliver. There is no trace for an attempt that only repeats the last."""
    room, member = parcel.binding.room, parcel.binding.member
    if (before := outbox.load(session, room, member)) is None:  # they left meanwhile
        return None
    if attempt.outcome == DELIVERED:
        after = outbox.without(before, {letter.seq for letter in attempt.covered})
        after = (
            after._replace(unread=0, passed_over=0, announced=[]) if attempt.counted else after._replace(announced=[])
        )
    else:
        after = before._replace(why=attempt.reason, announced=list(attempt.announced) or before.announced)
    if after == before:
        return None
    outbox.save(session, room, member, after)
    concerned = attempt.covered if attempt.outcome == DELIVERED else parcel.letters
    message_id = concerned[-1].entry.id if concerned else None
    binding = parcel.binding.described(attempt.health)
    cursors = (min(queue.waiting, default=queue.cursor + 1) for queue in (before, after))
    return _keep(
        session,
        Trace(_now(), room, message_id, member, binding, attempt.fell_back, attempt.outcome, attempt.reason, *cursors),
    )


def _letter(session: Session, event: Event, member: str) -> Letter:
    sender = membership(session, get_room(session, event.room), event.sender)
    kind = "automatic" if event.sender == SYSTEM else sender.member.kind if sender else "not a member"
    across = event.text("project") or session.local.get(VISITING, member)
    entry = entry_of(session, event, needs_of(session, event, member))
    is_its_user = kind == PERSON and _is_by_its_user(session, event, member)
    return Letter(event.seq, entry, kind, session.checkout.root if across else None, is_its_user)


def _is_by_its_user(session: Session, event: Event, member: str) -> bool:
    """Say whether whoever started an agent wrote this, in this clone. Through git, anyone can send under any name."""
    if event.type != "message" or not session.ledger.placements.is_from_this_clone(event.seq):
        return False
    if (launch := launch_of(session.local, member)) is not None:
        return same_name(launch.started_by, event.sender)
    user = git_user_of(session) if agent_record(session.local, member) else None
    return user is not None and same_name(user.id, event.sender)


def _keep(session: Session, trace: Trace) -> Trace:
    saved: dict[str, Any] = {**trace._asdict(), "binding": trace.binding and trace.binding._asdict()}
    session.local.put(outbox.TRACE, trace.room, value=saved)
    return trace


def _now() -> str:
    return clock.to_iso(clock.now_ms())
