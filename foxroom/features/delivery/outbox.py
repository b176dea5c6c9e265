"""What is still to be delivered to a member in this clone. Whatever delivers shares this record."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.features.delivery.wake_policy import (
    IN_A_DIGEST,
    IN_FULL,
    MOST_IN_A_DIGEST,
    MOST_RIDING,
    RIDING,
    how_it_goes,
    how_it_is_queued,
    member_of,
)
from foxroom.features.messages.model import LOST_RACE
from foxroom.features.messages.read_marks import MOST_COUNTED, addressed_in, count_unread, is_unread, unread_spans
from foxroom.features.panes.bindings import routes_to
from foxroom.features.rooms.model import Room
from foxroom.features.shifts.queries import running_shift
from foxroom.store.session import Session

TRACE = "trace"  # local state, by room: the last decision about a delivery
WITH_THE_PROMPT = "prompt"  # an occasion of delivery; the others are steps of the turn
_PAGE = 2000


class Outbox(NamedTuple):
    since: int  # what arrived up to this position was never queued
    cursor: int  # every arrival up to this position has been considered
    addressed: list[int]  # positions, delivered in full
    others: list[int]  # positions of other traffic
    paused: list[int]  # those of either that the loop guard marked
    gathering_since: int | None  # when the first of the others was queued
    unread: int  # to be mentioned as a count, and never replayed
    races: list[int]  # lost races that have been queued
    announced: list[str]  # shown without that counting as delivery
    why: str | None  # why the last try failed
    requeued: Sequence[int] = ()  # from before `since`, and queued after all
    unconfirmed: Mapping[str, list[int]] = {}  # by occasion: delivered, but lost if the agent's turn is cut short
    with_next_turn: Sequence[int] = ()  # those that wait, and do not wake the agent by themselves
    riding: Sequence[int] = ()  # traffic that nobody waits for; it comes when a turn begins anyway
    passed_over: int = 0  # how many older ones there were, which then come as a count

    @property
    def waiting(self) -> list[int]:
        return sorted(self.addressed + self.others)


def load(session: Session, room: str, member: str) -> Outbox | None:
    try:
        return Outbox(**session.bookmark("outbox", room, member))
    except TypeError:  # it is missing or damaged
        return None


def save(session: Session, room: str, member: str, outbox: Outbox) -> Outbox:
    session.set_bookmark("outbox", room, member, value=outbox._asdict())
    return outbox


def start(session: Session, room: str, member: str, *, after: int | None = None) -> Outbox:
    """Start an outbox for a new binding: what was waiting still waits, and the rest of what is unread becomes a count.

    What arrived `after` a position is queued as news.
    """
    if (known := load(session, room, member)) is None:
        cursor = session.timeline.last_arrival(room) if after is None else after
        known = Outbox(cursor, cursor, [], [], [], None, 0, _races(session, room, member), [], None)
    outbox = _collected(session, room, member, known)
    unread = _count(session, room, member, [*outbox.waiting, *outbox.riding]) if after is None else 0
    return save(session, room, member, outbox._replace(unread=unread, announced=[], why=None))


def close(session: Session, room: str, member: str) -> None:
    session.local.drop("outbox", room, member)


def collect(session: Session, room: str, name: str) -> Outbox:
    """Queue what has arrived, and drop what the member has since read by other means."""
    if (old := load(session, room, name)) is None:
        return start(session, room, name)
    new = _collected(session, room, name, old)
    return old if new == old else save(session, room, name, new)


def _collected(session: Session, room: str, name: str, old: Outbox) -> Outbox:
    cursor, paused = old.cursor, list(old.paused)
    queues = {IN_FULL: list(old.addressed), IN_A_DIGEST: list(old.others), RIDING: list(old.riding)}
    while events := session.timeline.arrived_after(room, cursor, _PAGE):
        member, shift = member_of(session, room, name), running_shift(session, room, clock.now_ms())
        for event in events:
            if how := how_it_is_queued(session, event, member, shift_runs=shift is not None):
                queues[how].append(event.seq)
                paused += [event.seq] if event.flag("paused") and how != RIDING else []
        cursor = events[-1].seq
    # A race is lost when the winner's event arrives, which is after the loser's own has been considered.
    races, spans = _races(session, room, name), unread_spans(session, room, name)
    addressed = sorted(
        {seq for seq in queues[IN_FULL] if is_unread(spans, seq) or seq in races} | (set(races) - set(old.races))
    )
    others = [seq for seq in queues[IN_A_DIGEST] if is_unread(spans, seq)]
    riding = [seq for seq in queues[RIDING] if is_unread(spans, seq)]
    unread = old.unread if old.unread and _count(session, room, name, addressed + others) else 0
    return old._replace(
        cursor=cursor,
        addressed=addressed,
        others=others[-MOST_IN_A_DIGEST:],
        paused=sorted(set(paused).intersection(addressed + others[-MOST_IN_A_DIGEST:])),
        gathering_since=(old.gathering_since or clock.now_ms()) if others else None,
        unread=unread + len(others[:-MOST_IN_A_DIGEST]),
        races=races,
        riding=riding[-MOST_RIDING:],
        passed_over=old.passed_over + len(riding[:-MOST_RIDING]) if riding else 0,
    )


def requeue(session: Session, room: str, name: str, events: Iterable[Event]) -> None:
    """Queue, once, those of them that were only ever counted."""
    outbox, spans = collect(session, room, name), unread_spans(session, room, name)
    fresh = [e for e in events if e.seq <= outbox.since and e.seq not in outbox.requeued and is_unread(spans, e.seq)]
    if seqs := [event.seq for event in fresh]:
        addressed = sorted({*outbox.addressed, *seqs})
        changed = outbox._replace(
            addressed=addressed,
            paused=outbox.paused + [event.seq for event in fresh if event.flag("paused")],
            requeued=[*outbox.requeued, *seqs][-_PAGE:],
            unread=outbox.unread and _count(session, room, name, addressed + outbox.others),
        )
        save(session, room, name, changed)


def put_back(session: Session, event: Event, name: str) -> None:
    """Queue an entry that is unread again. It may have been dropped from the queue while it was marked read."""
    outbox = load(session, event.room, name)
    if outbox and was_delivered(session, event, name):
        how = how_it_is_queued(session, event, member_of(session, event.room, name), shift_runs=False)
        field = {IN_FULL: "addressed", IN_A_DIGEST: "others"}.get(how or "", "riding")
        queued: dict[str, Any] = {field: sorted([*getattr(outbox, field), event.seq])}
        paused = [*outbox.paused, event.seq] if event.flag("paused") else outbox.paused
        changed = outbox._replace(paused=paused, **queued)
        save(session, event.room, name, changed)


def with_unconfirmed(outbox: Outbox, occasion: str, seqs: Sequence[int]) -> Outbox:
    if not seqs:
        return outbox
    return outbox._replace(unconfirmed={**outbox.unconfirmed, occasion: [*outbox.unconfirmed.get(occasion, ()), *seqs]})


def put_back_unconfirmed(session: Session, name: str) -> None:
    """Queue again what an agent was told in a turn that was cut short.

    What began that turn waits for the next one. Starting it again would undo the user's Escape, or fail as before.
    """
    for route in routes_to(session.local, name):
        if (outbox := load(session, route.room, name)) and outbox.unconfirmed:
            resting = [*outbox.with_next_turn, *outbox.unconfirmed.get(WITH_THE_PROMPT, ())]
            save(session, route.room, name, outbox._replace(unconfirmed={}, with_next_turn=resting))
            for event in session.timeline.at_positions({seq for seqs in outbox.unconfirmed.values() for seq in seqs}):
                put_back(session, event, name)


def without(outbox: Outbox, seqs: Collection[int]) -> Outbox:
    addressed, others = ([seq for seq in queue if seq not in seqs] for queue in (outbox.addressed, outbox.others))
    gathering_since = outbox.gathering_since if others else None
    resting = [seq for seq in outbox.with_next_turn if seq in addressed or seq in others]
    riding = [seq for seq in outbox.riding if seq not in seqs]
    return outbox._replace(
        addressed=addressed,
        others=others,
        gathering_since=gathering_since,
        why=None,
        with_next_turn=resting,
        riding=riding,
    )


def was_delivered(session: Session, event: Event, name: str) -> bool:
    outbox = load(session, event.room, name)
    if outbox is None or event.seq in outbox.waiting or event.seq in outbox.riding:
        return False
    passed = outbox.since < event.seq <= outbox.cursor or event.seq in outbox.requeued
    return passed and how_it_goes(session, event, member_of(session, event.room, name)) is not None


def _count(session: Session, room: str, member: str, besides: Collection[int]) -> int:
    """Count the member's unread entries. Other people's mail is not news."""
    if Room(room).has_an_audience:
        return count_unread(session, room, member, besides=besides)
    theirs = addressed_in(session, room, member, unread_spans(session, room, member), MOST_COUNTED + len(besides))
    return min(len({seq for _, seq in theirs}.difference(besides)), MOST_COUNTED)


def _races(session: Session, room: str, member: str) -> list[int]:
    return [seq for _, seq in session.states.noticed(room, member, LOST_RACE, limit=_PAGE)]
