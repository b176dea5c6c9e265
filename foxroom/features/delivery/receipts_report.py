"""How far a message has got with each of those it was for."""

from collections import defaultdict
from typing import NamedTuple

from foxroom.core.errors import BadInput, suggest
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.delivery import outbox
from foxroom.features.messages.model import asked_by, entity_of, named_in, thread_of
from foxroom.features.messages.read_marks import is_addressed, is_unread, unread_spans
from foxroom.features.messages.resolving import RESOLVED
from foxroom.features.rooms.model import SEEN, Room
from foxroom.features.rooms.queries import get_event, has_left, members, membership
from foxroom.store.session import Session
from foxroom.store.timeline import remarks_among

STORED, DELIVERED, READ, ANSWERED = _STATES = ("stored", "delivered", "read", "answered")


class Recipient(NamedTuple):
    id: str
    state: str  # stored, delivered, read or answered
    answer: str | None  # the id of their reply or acknowledgement


class Receipt(NamedTuple):
    id: str
    room: str
    state: str  # the least that holds for everyone who has not left
    resolved: bool
    recipients: list[Recipient]


def receipt(session: Session, room: Room, id: str) -> Receipt:
    """Answer count from any clone. Deliveries and reads are those of this one."""
    message = get_event(session, room, id)
    if message.type != "message":
        raise BadInput("not_a_message", f"{message.id} is no message.", "Find one: " + suggest("read", room.id))
    later = [event for event in session.timeline.of_entity(room.id, entity_of(message)) if event[:2] > message[:2]]
    by_sender = defaultdict(list)
    for event in later:
        by_sender[event.sender.casefold()].append(event)
    owing = set(map(str.casefold, asked_by(message) if message.flag("ack_required") else ()))
    recipients = [
        _recipient(session, message, name, by_sender[name.casefold()], owes_an_ack=name.casefold() in owing)
        for name in _audience(session, room, message)
    ]
    awaited = [one for one in recipients if not has_left(session, room, one.id)] or recipients
    state = min((recipient.state for recipient in awaited), key=_STATES.index, default=STORED)
    resolved = bool(remarks_among(later, message, RESOLVED))
    return Receipt(message.id, room.id, state, resolved, recipients)


def _audience(session: Session, room: Room, message: Event) -> list[str]:
    others = [member.id for member in members(session, room) if not same_name(member.id, message.sender)]
    addressed = [
        name
        for name in others
        if is_addressed(session, message, name) or session.states.has_notice(room.id, name, SEEN, message.seq)
    ]
    named = [*named_in(message), *asked_by(message)]
    if not named and not thread_of(message):  # it was for all who were there
        known = filter(None, (membership(session, room, name) for name in others))
        named = [one.member.id for one in known if one.joined_clock < message.clock]
    return list({name.casefold(): name for name in (*named, *addressed)}.values())


def _recipient(session: Session, message: Event, name: str, theirs: list[Event], *, owes_an_ack: bool) -> Recipient:
    acks = remarks_among(theirs, message, "ack")
    if answers := [event for event in theirs if event.type == "message" and not owes_an_ack] + acks:
        return Recipient(name, ANSWERED, answers[0].id)
    if not is_unread(unread_spans(session, message.room, name), message.seq):
        return Recipient(name, READ, None)
    return Recipient(name, DELIVERED if outbox.was_delivered(session, message, name) else STORED, None)
