"""A shift, folded from what began it, each turn that it has paid for, and its offers."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.features.messages.flood_guards import SHIFT_UNDER_WAY
from foxroom.features.rooms.model import UNREAD
from foxroom.store.folding import Folded, Notice
from foxroom.store.timeline import END

STARTED, ENDED, TURN = "shift.started", "shift.ended", "shift.turn"
OFFERED, PASSED, PRODDED = "shift.offered", "shift.passed", "shift.prodded"
LOST, RELEASED, RESTORED = "shift.lost", "shift.released", "shift.restored"
# Why a shift ended.
OUT_OF_TIME, OUT_OF_TURNS, DONE, BY_REQUEST, REPLACED = WHYS = ("time", "turns", "done", "request", "replaced")
UNCLOSED = "shift unclosed"  # the shelf of one that has used its turns, until its end is recorded
PATIENCE = 30_000  # milliseconds for which an offer stands; the other waits are multiples of it


class Terms(NamedTuple):
    until: int | None = None
    max_turns: int | None = None
    epic: str | None = None
    lead: str | None = None
    patience: int = PATIENCE
    until_given: str | None = None  # as it was written, since 8h is another time whenever it is said


class Offer(NamedTuple):
    id: str
    task: str
    at: int
    unchanged_since: str | None  # the task's last change then; any later one makes the offer void
    passed_at: int | None = None


class Shift(NamedTuple):
    id: str
    room: str
    terms: Terms
    started_by: str
    started_at: int
    clock: int
    relieved: str | None  # who coordinated before its lead
    absent: list[str]  # agents that had ended before it began
    closed: bool  # its end is recorded
    ended_at: int | None
    why: str | None
    # These are keyed by the member's name, in folded case.
    turns: Mapping[str, int]
    woken_at: Mapping[str, int]
    offers: Mapping[str, Offer]  # the latest
    ignored: Mapping[str, int]  # offers, in a row, as far as the shift has seen

    @property
    def turns_used(self) -> int:
        return sum(self.turns.values())

    @property
    def is_over(self) -> bool:
        return self.ended_at is not None


def shift_entity(id: str) -> str:
    return f"shift:{id}"


def shift_from(state: Mapping[str, Any], now: int) -> Shift:
    """Return a shift as it stands now. Its time runs out whether or not a loop is there to say so."""
    offers = {member: Offer(*offer) for member, offer in state["offers"].items()}
    shift = Shift(**{**state, "terms": Terms(*state["terms"]), "offers": offers})
    until = shift.terms.until
    if until is not None and until <= now and (shift.ended_at is None or until < shift.ended_at):
        return shift._replace(ended_at=until, why=OUT_OF_TIME)
    if until is not None and not shift.is_over and clock.is_far_ahead(shift.started_at, now):  # it would run for years
        return shift._replace(ended_at=shift.started_at, why=OUT_OF_TIME)
    return shift


def fold_shift(events: list[Event]) -> Folded:
    if (start := next((event for event in events if event.type == STARTED), None)) is None:
        return Folded()
    terms, turns = _terms_in(start), [event for event in events if event.type == TURN]
    end = next((event for event in events if event.type == ENDED), None)
    ended_at, why = (end.ms, end.text("why") if end.text("why") in WHYS else BY_REQUEST) if end else (None, None)
    if end is None and terms.max_turns and len(turns) >= terms.max_turns:
        ended_at, why = turns[terms.max_turns - 1].ms, OUT_OF_TURNS
    offers, ignored = _offers_in(events)
    shift = Shift(
        id=start.id,
        room=start.room,
        terms=terms,
        started_by=start.sender,
        started_at=start.ms,
        clock=start.clock,
        relieved=start.text("relieved"),
        absent=start.texts("absent"),
        closed=end is not None,
        ended_at=ended_at,
        why=why,
        turns=Counter(map(_member_in, turns)),
        woken_at={_member_in(turn): turn.ms for turn in turns},
        offers=offers,
        ignored=ignored,
    )
    shelf = "shift closed" if end else UNCLOSED if shift.is_over else SHIFT_UNDER_WAY
    return Folded(shift._asdict(), shelf, _notices([end] if end else events), rank=terms.until or END)


def _terms_in(start: Event) -> Terms:
    def number(name: str) -> int | None:
        value = start.fields.get(name)
        return value if type(value) is int and 0 < value < END else None

    until = clock.from_iso(start.text("until") or "")
    patience = number("patience") or PATIENCE
    return Terms(until, number("max_turns"), start.ref("epic"), start.text("to"), patience, start.text("until_given"))


def _offers_in(events: list[Event]) -> tuple[dict[str, Offer], dict[str, int]]:
    offers: dict[str, Offer] = {}
    ignored: dict[str, int] = {}
    for event in events:
        last = offers.get(member := _member_in(event))
        if event.type == OFFERED and (task := event.ref("task")):
            offers[member] = Offer(event.id, task, event.ms, event.text("unchanged_since"))
        elif event.type == PASSED and last and last.id == event.ref("offer"):
            offers[member] = last._replace(passed_at=event.ms)
            ignored[member] = ignored.get(member, 0) + 1
        if event.type == RESTORED or (event.type == OFFERED and not event.flag("ignored_the_last")):
            ignored.pop(member, None)
    return offers, ignored


def _notices(events: list[Event]) -> list[Notice]:
    """Return the latest of each kind about each member, and no offer that has passed on or prod about work that went
    back.
    """
    passed = {event.ref("offer") for event in events if event.type == PASSED}
    latest: dict[tuple[str, str], Event] = {}
    for event in events:
        if event.type in (LOST, RELEASED):
            latest.pop((PRODDED, _member_in(event)), None)
        if event.text("to"):
            latest[event.type, _member_in(event)] = event
    return [Notice(event.text("to") or "", UNREAD, event) for event in latest.values() if event.id not in passed]


def _member_in(event: Event) -> str:
    return (event.text("member") or event.text("to") or "").casefold()


class Hand(NamedTuple):
    id: str
    can_work: bool  # it is there, can be woken and may write
    is_out: bool  # it has exited, or is at its usage limit
    in_a_turn: bool
    rests: bool  # it is known to be idle; of one that reports no turns, that cannot be known
    has_letters: bool  # something is on its way to it
    woken_at: int  # by this shift; 0 if never
    finished_its_turn: bool  # since then
    quiet_since: int

    @property
    def is_free(self) -> bool:
        return self.can_work and not (self.in_a_turn or self.has_letters)
