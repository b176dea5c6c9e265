"""The entries that wait for the reader, each with the command and the remedies that settle it."""

from collections.abc import Iterator
from itertools import islice
from shlex import quote
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM, same_name
from foxroom.features.entities import READY_TYPES, task_id_of
from foxroom.features.interviews.queries import obligations
from foxroom.features.members.admission import member_for
from foxroom.features.members.identity import Actor
from foxroom.features.messages.addresses import HUMAN
from foxroom.features.messages.model import ACK, ASSIGNED, INTERVIEW, LOST_RACE, REPLY
from foxroom.features.messages.needs import all_needs, most_pressing
from foxroom.features.rooms.model import MAIL, UNREAD, Room
from foxroom.features.shifts.model import ENDED
from foxroom.features.shifts.queries import latest_shift
from foxroom.features.tasks.queries import find_task
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.store.session import Session

_MOST = 50  # in a room
_MOST_LOOKED_AT = 1000  # of an inbox
_OF_A_STEP = {"ask": ("ask",), "answer": ("answer_interview",), "verify": ("verify", "clarify", "reject")}


class Request(NamedTuple):
    entry: Entry
    kind: str  # the most pressing of its `needs`
    target: str  # the id that its remedies act on
    command: str
    remedies: tuple[str, ...]
    reader: str  # you, or `human` for the mail that any person may answer


def requests_of(session: Session, room: Room, actor: Actor) -> Iterator[Request]:
    if (reader := member_for(session, room, actor) or (actor if room.admits_anyone else None)) is None:
        return
    own, is_human = all_needs(session, room, reader.id, _MOST_LOOKED_AT), room.admits_anyone and actor.person
    needs = dict(own)
    if is_human:  # to the mail, any person is also `human`
        for place, reasons in all_needs(session, room, HUMAN, _MOST).items():
            if reasons != [UNREAD] or session.states.has_notice(MAIL, HUMAN, UNREAD, place[1]):
                needs.setdefault(place, reasons)

    def is_for_them(event: Event) -> bool:
        if event.type == ENDED and (latest := latest_shift(session, room.id, clock.now_ms())):
            return latest.id == event.ref("shift")  # or what it says no longer holds
        if event.type in READY_TYPES:  # its author is told too, but has nothing to do about it
            task = find_task(session, room.id, task_id_of(event) or "")
            return task is not None and same_name(task.owner or task.assignee, reader.id)
        return not (is_human and same_name(event.sender, HUMAN)) or same_name(event.text("to"), actor.id)

    theirs = (pair for pair in most_pressing(session, needs, _MOST_LOOKED_AT) if is_for_them(pair[0]))
    own_positions = {seq for _, seq in own}
    for event, its_needs in islice(theirs, _MOST):
        entry, name = entry_of(session, event, its_needs), reader.id if event.seq in own_positions else HUMAN
        kind, target, command, remedies = _how_to_settle(session, room, entry, name)
        acting = "" if name == reader.id else f" --as {quote(name)}"
        yield Request(entry, kind, target, f"foxroom {command}{acting}", remedies, name)


def _how_to_settle(session: Session, room: Room, entry: Entry, reader: str) -> tuple[str, str, str, tuple[str, ...]]:
    id, needs = entry.id, entry.needs
    if INTERVIEW in needs:
        interview = entry.fields.get("interview") or id
        for step in obligations(session, room):
            if step.interview == interview and same_name(step.member, reader):
                return INTERVIEW, step.id, step.command_hint.removeprefix("foxroom "), _OF_A_STEP[step.type]
    if REPLY in needs and entry.type == "epic.asked":
        return REPLY, id, f"epic answer {room.id} {id} TEXT", ("answer",)
    if REPLY in needs:
        return REPLY, id, f"send {room.id} TEXT --reply-to {id}", ("reply", "ack")
    if ASSIGNED in needs and entry.task:
        return ASSIGNED, entry.task, f"task claim {room.id} {entry.task}", ("claim", "abandon")
    can_reply = ("reply",) if entry.type == "message" and entry.sender != SYSTEM else ()
    if owed := next((need for need in (LOST_RACE, ACK) if need in needs), None):
        return owed, id, f"ack {room.id} {id}", ("ack", *can_reply)
    return UNREAD, id, f"read {room.id} --thread {id}", ("read", *can_reply)
