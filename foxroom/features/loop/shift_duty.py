"""The loop's part in a shift: seeing who is idle, giving them work, and ending it."""

from collections.abc import Iterator, Sequence

from foxroom.core.names import same_name
from foxroom.features.delivery import outbox, wake_policy
from foxroom.features.follow_ups.prods import prod_the_idle
from foxroom.features.members import presence
from foxroom.features.members.admission import ALIVE
from foxroom.features.members.agent_conditions import AT_LIMIT, EXITED, condition_of, has_ended
from foxroom.features.members.agent_records import agent_record, launch_of
from foxroom.features.messages.needs import needs_of
from foxroom.features.panes.bindings import Binding, binding_of
from foxroom.features.rooms.model import PERSON, Member, Room, is_muted
from foxroom.features.rooms.queries import get_room, members
from foxroom.features.shifts import budget, work
from foxroom.features.shifts.model import BY_REQUEST, DONE, Hand, Shift
from foxroom.features.shifts.offers import offer_work, pass_on_the_ignored, withdraw_the_void
from foxroom.features.shifts.operations import close, close_those_over
from foxroom.features.shifts.queries import running_shift
from foxroom.store.local import LocalState
from foxroom.store.session import Session

_LAST_WORD = 6  # the patience, divided by this, is how long one that reports no turns has for adding work


def keep_shift(session: Session, room: Room, now: int) -> Iterator[int]:
    """Do what is due, and yield when more will be."""
    if running_shift(session, room.id, now):
        budget.count_orphans(session)
    close_those_over(session, room.id, now)
    if (shift := running_shift(session, room.id, now)) is None:
        return
    if room.closed:
        close(session, shift._replace(ended_at=now, why=BY_REQUEST))
        return
    yield from [shift.terms.until] if shift.terms.until else []
    withdraw_the_void(session, room, shift)
    hands = [_hand(session, room, shift, member, now) for member in _agents_here(session, room)]
    yield from pass_on_the_ignored(session, room, shift, hands, now)
    for hand in hands:
        yield from prod_the_idle(session, room, shift, hand, now)
    shift = running_shift(session, room.id, now) or shift
    yield from offer_work(session, room, shift, hands, now)
    if work.is_all_done(session, room, shift):
        yield from _end_once_quiet(session, room, shift, hands, now)


def signs_of_idleness(session: Session, room: str, now: int) -> object:
    """Return a value that changes when an agent goes idle, which it does without an event."""
    if running_shift(session, room, now) is None:
        return None
    local, names = session.local, [member.id for member in members(session, get_room(session, room))]
    return [(local.touched_ms(presence.ACTIVITY, name), _is_listening(local, name, now)) for name in names]


def _end_once_quiet(session: Session, room: Room, shift: Shift, hands: Sequence[Hand], now: int) -> Iterator[int]:
    """End a finished shift once its agents are quiet.

    The lead hears of the last completion, and may then start the next milestone.
    """
    able, grace = [hand for hand in hands if hand.can_work], shift.terms.patience // _LAST_WORD
    ends = max((hand.woken_at + grace for hand in able if not hand.finished_its_turn), default=0)
    if any(same_name(hand.id, room.coordinator) and _is_occupied(session, shift, hand, now) for hand in able):
        yield now + grace
    elif ends > now:
        yield ends
    else:
        close(session, shift._replace(ended_at=now, why=DONE))


def _is_occupied(session: Session, shift: Shift, hand: Hand, now: int) -> bool:
    """Say whether an agent is occupied with a turn, or with news that is about to reach it.

    What has waited long may never get there.
    """
    queue = outbox.load(session, shift.room, hand.id)
    news = session.timeline.at_positions(set(queue.waiting) - set(queue.paused)) if queue else []
    return hand.in_a_turn or any(0 <= now - event.ms < shift.terms.patience for event in news)


def _agents_here(session: Session, room: Room) -> list[Member]:
    local = session.local
    agents = (member for member in members(session, room) if member.kind != PERSON)
    return [one for one in agents if presence.is_here(local, one.id) or binding_of(local, room.id, one.id)]


def _hand(session: Session, room: Room, shift: Shift, member: Member, now: int) -> Hand:
    local, name = session.local, member.id
    binding, listens = binding_of(local, room.id, name), _is_listening(local, name, now)
    is_out = binding is not None and not listens and _is_out(local, binding)
    can_be_woken = listens or (binding is not None and _takes_letters(local, binding))
    activity, changed = presence.activity_of(local, name, now), local.touched_ms(presence.ACTIVITY, name) or 0
    woken_at, last_word = shift.woken_at.get(name.casefold(), 0), session.timeline.last_word(room.id, name)
    last_command = 0 if listens or activity else local.touched_ms(ALIVE, name) or 0
    return Hand(
        id=name,
        can_work=can_be_woken and not (is_out or member.read_only or is_muted(room, member)),
        is_out=is_out,
        in_a_turn=not (listens or is_out) and presence.is_in_a_turn(local, name, now),
        rests=listens or activity == presence.IDLE,
        has_letters=binding is not None and _has_letters(session, binding, now),
        woken_at=woken_at,
        finished_its_turn=listens or (activity == presence.IDLE and changed > woken_at),
        quiet_since=max(shift.started_at, woken_at, changed, last_command, min(last_word.ms, now) if last_word else 0),
    )


def _is_listening(local: LocalState, member: str, now: int) -> bool:
    return presence.engagement(None, local.touched_ms(presence.LISTENING, member), now) == presence.LISTENING


def _is_out(local: LocalState, binding: Binding) -> bool:
    agent, condition = agent_record(local, binding.member), condition_of(local, binding.member)
    is_seen = condition.trouble in (EXITED, AT_LIMIT) and condition.wrapper == binding.wrapper
    return bool((is_seen and not condition.has_passed) or (agent and agent.at_limit) or has_ended(local, binding))


def _takes_letters(local: LocalState, binding: Binding) -> bool:
    """Say whether letters can be typed into a pane. A shell, or a program that may not be typed into, does not."""
    launch = launch_of(local, binding.member)
    is_an_agent_cli = agent_record(local, binding.member) or condition_of(local, binding.member).process
    return bool(binding.type_into or is_an_agent_cli or (launch and launch.cli))


def _has_letters(session: Session, binding: Binding, now: int) -> bool:
    queue = outbox.collect(session, binding.room, binding.member)
    due = wake_policy.due(session, binding.room, binding.member, queue, now)
    letters = session.timeline.at_positions(set(queue.addressed).intersection(due.positions))
    return any(needs_of(session, letter, binding.member) for letter in letters)
