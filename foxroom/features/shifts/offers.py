"""Offering ready work to idle agents: one item to one agent, and on to the next if it is ignored."""

from collections.abc import Iterator, Sequence

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.core.ids import derived_id
from foxroom.core.names import same_name
from foxroom.features.entities import task_id_of
from foxroom.features.messages.read_marks import mark_read
from foxroom.features.rooms.model import Room
from foxroom.features.shifts import wording, work
from foxroom.features.shifts.model import OFFERED, PASSED, Hand, Offer, Shift
from foxroom.features.shifts.operations import say
from foxroom.features.shifts.queries import series
from foxroom.features.tasks.actions import ACTIONS
from foxroom.features.tasks.model import CLAIMABLE, Task
from foxroom.features.tasks.operations import take_back
from foxroom.features.tasks.queries import find_task
from foxroom.store.session import Session

MOST_IGNORED = 3  # in a row; then the agent is left alone
_MOST_TRIES = 2  # of one item with one agent
_SLOWER = 4  # times the patience: for an agent that is still in its turn, and for each rest after the last


def withdraw_the_void(session: Session, room: Room, shift: Shift) -> None:
    """Withdraw the offers of work that has been taken.

    An offer of what has been taken must neither wake its agent nor linger in its inbox.
    """
    for member, offer in shift.offers.items():
        if not _on_offer(session, room, member, offer) and (event := session.timeline.get(room.id, offer.id)):
            mark_read(session, room.id, member, [event.seq])


def pass_on_the_ignored(session: Session, room: Room, shift: Shift, hands: Sequence[Hand], now: int) -> Iterator[int]:
    """Yield when those that stand run out."""
    here = {hand.id.casefold(): hand for hand in hands}
    for member, offer in shift.offers.items():
        if (task := _on_offer(session, room, member, offer)) is None:
            continue
        if (lapses := _lapses_at(shift, offer, hand := here.get(member))) > now:
            yield lapses
        else:
            name = hand.id if hand else member
            fields = {"body": f"{name} did not take {task.type} {task.id}", "member": name, "task": task.id}
            say(session, shift, PASSED, {**fields, "offer": offer.id}, derived_id(PASSED, offer.id))
            is_last = len(_to(member, series(session, shift, OFFERED, task.id)[0])) >= _MOST_TRIES
            if task.assignee and (is_last or shift.ignored.get(member, 0) + 1 >= MOST_IGNORED):
                take_back(session, room, task, f"{name} did not take it up")


def offer_work(session: Session, room: Room, shift: Shift, hands: Sequence[Hand], now: int) -> Iterator[int]:
    """Offer work to idle agents, and yield when an agent's rest is over.

    The lead comes last, having the others to look after.
    """
    standing = {member: offer.task for member, offer in shift.offers.items() if _on_offer(session, room, member, offer)}
    ready = work.Ready(session, room, shift)

    free = {hand: ignored_by(session, shift, hand.id) for hand in hands if hand.is_free}
    for hand in sorted(free, key=lambda hand: (free[hand], same_name(hand.id, room.coordinator), hand.woken_at)):
        key, ignored = hand.id.casefold(), free[hand]
        if key in standing or ignored >= MOST_IGNORED or work.under_way(session, room, hand.id):
            continue
        rested = ignored and (shift.offers[key].passed_at or 0) + shift.terms.patience * _SLOWER ** (ignored - 1)
        if rested > now:
            yield rested
        else:
            yield from _offer_the_best(session, room, shift, hand, ready.for_member(hand.id), standing, now)


def ignored_by(session: Session, shift: Shift, member: str) -> int:
    """Count the offers in a row that an agent has ignored.

    One that has since claimed anything was only slow, or choosy.
    """
    offer = shift.offers.get(member.casefold())
    if offer is None or offer.passed_at is None or work.has_claimed(session, shift.room, member, offer.passed_at):
        return 0
    return shift.ignored.get(member.casefold(), 0)


def _offer_the_best(
    session: Session, room: Room, shift: Shift, hand: Hand, ready: list[Task], standing: dict[str, str], now: int
) -> Iterator[int]:
    for task in ready:
        earlier, id = series(session, shift, OFFERED, task.id)
        if task.id in standing.values() or len(tries := _to(hand.id, earlier)) >= _MOST_TRIES:
            continue
        changed = clock.from_iso(task.updated_at or "") or 0
        if task.assignee and hand.woken_at >= changed and (taken_by := changed + shift.terms.patience) > now:
            yield taken_by  # the assignment has woken it, and it needs no other work
            return
        if tries or _gave_up(session, hand, task):  # the others have their chance first
            again = max(changed, *(offer.ms for offer in tries), 0) + 2 * shift.terms.patience
            if again > now:
                yield again
                continue
        fields = {
            "to": hand.id,
            "body": wording.offer(room.id, task.type, task.id, hand.id),
            "task": task.id,
            "target": work.naming_event(session, task),
            "unchanged_since": task.updated_at,
            "ignored_the_last": ignored_by(session, shift, hand.id) > 0 or None,
        }
        say(session, shift, OFFERED, fields, id)
        standing[hand.id.casefold()] = task.id
        yield now + shift.terms.patience
        return


def _on_offer(session: Session, room: Room, member: str, offer: Offer) -> Task | None:
    with session.seen_from(work.judged_from(session, room, member)):
        task = None if offer.passed_at else find_task(session, room.id, offer.task)
    is_as_it_was = task and task.status in CLAIMABLE and task.updated_at == offer.unchanged_since
    return task if task and is_as_it_was and not task.waiting_for else None


def _lapses_at(shift: Shift, offer: Offer, hand: Hand | None) -> int:
    """Return when an offer lapses. With no `hand` it is another machine's agent, whose own loop knows better."""
    if hand and (hand.is_out or (hand.woken_at >= offer.at and hand.finished_its_turn and not hand.has_letters)):
        return offer.at
    return offer.at + shift.terms.patience * (_SLOWER if hand is None or hand.in_a_turn else 1)


def _gave_up(session: Session, hand: Hand, task: Task) -> bool:
    last = session.timeline.last_word(task.room, hand.id)
    if last is None or task_id_of(last) != task.id:
        return False
    return last.type == ACTIONS["abandon"].type or same_name(last.text("owner_was"), hand.id)  # the second, of a story


def _to(member: str, offers: Sequence[Event]) -> list[Event]:
    return [offer for offer in offers if same_name(offer.text("to"), member)]
