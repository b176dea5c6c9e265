"""Mail as work: a worker leases a message, and settles it with an answer."""

from collections.abc import Container, Iterator, Mapping
from typing import Any, NamedTuple

from foxroom.core.errors import Refused
from foxroom.core.event import Event
from foxroom.core.ids import random_id
from foxroom.core.names import SYSTEM, same_name
from foxroom.features.mail import queries as mailbox
from foxroom.features.members.admission import admit, require_open
from foxroom.features.members.directory import directory
from foxroom.features.members.identity import Actor
from foxroom.features.messages.addresses import HUMAN, OVERSEER
from foxroom.features.messages.flood_guards import is_paused
from foxroom.features.messages.model import asked_by, is_for_everyone, named_in
from foxroom.features.messages.needs import all_needs
from foxroom.features.messages.operations import acknowledge, root_of, thread_events
from foxroom.features.rooms.model import MAIL, PERSON, UNREAD
from foxroom.features.rooms.queries import get_room
from foxroom.features.shifts.budget import take_turn
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.store.redactions import REDACTED
from foxroom.store.session import Session
from foxroom.store.timeline import END
from foxroom.terminals.processes import is_running

_TRIES = "tries"  # local state, by worker: for each message, its `count`, `holder`, `ticket` and `error`
_WORK = "work"  # local state, by worker: the position `from` which mail may still be for it to do
_PAGE, _MOST_EARLIER = 50, 20


class Job(NamedTuple):
    entry: Entry
    earlier: list[Entry]  # the latest of its thread
    attempt: int
    last_error: str | None
    ticket: str  # of this lease


def begin(session: Session, name: str) -> None:
    """Refuse a worker whose answers could not be stored. A new one leaves alone what its name has already read."""
    if session.provisional:
        hint = "Run it outside the sandbox."
        raise Refused("read_only", "The git folder is read-only, so no lease can be kept.", hint)
    people = (member.id for member, _ in directory(session) if member.kind == PERSON)
    if any(same_name(name, person) for person in (HUMAN, *people)):
        raise Refused("is_a_person", f"{name} is a person, whose mail is their own.", "Give the worker another name.")
    require_open(get_room(session, MAIL))
    _first_position(session, name)


def take(session: Session, name: str, holder: str, until: int, now: int) -> tuple[Job | None, bool]:
    """Lease the most pressing job that nobody holds, and whether any waits.

    A dead worker's lease counts for nothing.
    """
    room, tries = get_room(session, MAIL), session.local.get(_TRIES, name)
    leased = mailbox.leases_of(session, name, now)
    held = {id for id in leased if not tries.get(id, {}).get("holder") or is_running(tries[id]["holder"])}
    in_hand = {  # a conversation goes one message at a time
        root_of(event)
        for id in held
        if (event := session.timeline.get(MAIL, id)) and session.states.has_notice(MAIL, name, UNREAD, event.seq)
    }
    waits = False
    for event in () if room.closed else _unanswered(session, name):
        # Two commands that mail each other would never end.
        if event.flag("paused") and session.bookmark(_WORK, event.sender) and is_paused(session, room):
            continue
        if root_of(event) not in in_hand:
            if not take_turn(session, [MAIL], name, "mail"):
                break
            return _lease(session, name, event, holder, until, now), True
        waits = True
    return None, waits


def holds(session: Session, name: str, job: Job) -> bool:
    return bool(session.local.get(_TRIES, name).get(job.entry.id, {}).get("ticket") == job.ticket)


def forget_errors(session: Session, requests: Container[str]) -> None:
    """Forget the errors of requests that are redacted, since what a worker said of one may quote it."""
    for name in session.local.keys_under(_TRIES):
        for id, note in session.local.get(_TRIES, name).items():
            if id in requests and note.get("error"):
                _note(session, name, id, {**note, "error": REDACTED})


def put_back(session: Session, name: str, job: Job, error: str | None, until: int, now: int) -> None:
    """Give a job back. With no `error`, the try does not count."""
    _note(session, name, job.entry.id, {"count": job.attempt - (error is None), "error": error or job.last_error})
    mailbox.lease(session, name, [job.entry], until, now)


def settle(session: Session, name: str, job: Job, text: str, now: int, *, parked: bool) -> Entry:
    """Answer a job. One message gets one answer, so no guard applies: it could only lose work that has been done."""
    room, request = get_room(session, MAIL), job.entry
    worker = admit(session, room, Actor(name, "the worker"))
    fields = {"to": request.sender, "body": text, "mentions": [], "thread": request.thread or request.id}
    outcome = {"outcome": "parked", "kind": "alert"} if parked else {"outcome": "done"}
    answer = session.add(MAIL, worker.id, "message", {**fields, "reply_to": request.id, **outcome}, mask=True)
    acknowledge(session, room, worker, request.id)
    _note(session, name, request.id, None)
    mailbox.lease(session, name, [request], now, now)
    return entry_of(session, answer)


def _unanswered(session: Session, name: str) -> Iterator[Event]:
    """Yield the unanswered mail, by priority, then oldest first.

    Once the worker has started, only an answer settles one, and not a `read`.
    """
    first, last = _first_position(session, name), session.timeline.last_arrival(MAIL)
    seqs = [seq for _, seq in session.states.noticed(MAIL, name, UNREAD, span=(first, END), limit=-1)]
    oldest = next((event.seq for event in _work_at(session, name, sorted(seqs))), last + 1)
    if oldest != first:
        session.set_bookmark(_WORK, name, value={"from": oldest})
    return _work_at(session, name, [seq for seq in seqs if seq >= oldest])


def _first_position(session: Session, name: str) -> int:
    if not session.bookmark(_WORK, name):
        unread = (seq for _, seq in all_needs(session, get_room(session, MAIL), name, -1))
        session.set_bookmark(_WORK, name, value={"from": min(unread, default=session.timeline.last_arrival(MAIL) + 1)})
    return int(session.bookmark(_WORK, name)["from"])


def _work_at(session: Session, name: str, seqs: list[int]) -> Iterator[Event]:
    for start in range(0, len(seqs), _PAGE):
        page = {event.seq: event for event in session.timeline.at_positions(seqs[start : start + _PAGE])}
        yield from (page[seq] for seq in seqs[start : start + _PAGE] if _is_work(page[seq], name))


def _is_work(event: Event, name: str) -> bool:
    """Say whether mail is a job.

    Another worker's answer is none, or the exchange would never end; nor is mail for anyone.
    """
    if event.type != "message" or event.sender == SYSTEM or "outcome" in event.fields:
        return False
    if same_name(event.text("to"), OVERSEER):
        return same_name(name, OVERSEER)
    asked = asked_by(event) if event.flag("reply_expected") and not is_for_everyone(event) else []
    return any(same_name(name, named) for named in (*named_in(event), *asked))


def _lease(session: Session, name: str, event: Event, holder: str, until: int, now: int) -> Job:
    before = session.local.get(_TRIES, name).get(event.id, {})
    thread = thread_events(session, get_room(session, MAIL), root_of(event))
    said = [one for one in thread if one.clock < event.clock or same_name(one.sender, name)]  # not what is still queued
    earlier = [entry_of(session, one) for one in said[-_MOST_EARLIER:] if one.id != event.id]
    job = Job(entry_of(session, event), earlier, before.get("count", 0) + 1, before.get("error"), random_id())
    _note(session, name, event.id, {"count": job.attempt, "holder": holder, "ticket": job.ticket})
    mailbox.lease(session, name, [job.entry], until, now)
    return job


def _note(session: Session, name: str, id: str, note: Mapping[str, Any] | None) -> None:
    tries = {**session.local.get(_TRIES, name), id: note}
    session.local.put(_TRIES, name, value={id: note for id, note in tries.items() if note})
