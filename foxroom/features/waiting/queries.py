"""What a member who waits is waiting for."""

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM, same_name
from foxroom.features.messages.flood_guards import is_paused
from foxroom.features.messages.model import ASSIGNED, asked_by, entity_of, named_in, thread_of
from foxroom.features.messages.needs import owed
from foxroom.features.messages.read_marks import addressed_in, is_addressed, is_unread, mark_read, unread_spans
from foxroom.features.rooms.model import HEARS_THE_ROOM, PERSON, Member, Room
from foxroom.features.turns.model import STARTED
from foxroom.features.turns.operations import is_over
from foxroom.store.session import Session

_MOST_LOOKED_AT = 200


def oldest_unread(session: Session, room: Room, member: Member, waking: bool) -> Event | None:
    """Return a message from someone else, or else another entry for the member, such as a reminder or their turn.

    What the loop guard has paused is given to an agent that asks, but is no reason for `waking` one.
    """
    spans, held = unread_spans(session, room.id, member.id), waking and holds_back(session, room, member)
    if member.notify in HEARS_THE_ROOM and room.has_an_audience:
        firsts = (session.timeline.first_arrival(room.id, "message", span, member.id) for span in spans)
        if (message := next(filter(None, firsts), None)) and not (held and message.flag("paused")):
            return message
    seqs = [seq for _, seq in addressed_in(session, room.id, member.id, spans, _MOST_LOOKED_AT)]
    assigned = (seq for _, seq in owed(session, room, member.id, [ASSIGNED], _MOST_LOOKED_AT))
    seqs += [seq for seq in assigned if is_unread(spans, seq)]
    events = session.timeline.at_positions(sorted(seqs)[:_MOST_LOOKED_AT])
    missed = [e.seq for e in events if e.type == STARTED and is_over(session, room, e, clock.now_ms())]
    mark_read(session, room.id, member.id, missed)
    others = (e for e in events if not same_name(e.sender, member.id) and e.seq not in missed)
    wanted = (event for event in others if not (held and event.flag("paused")))
    return min(wanted, key=lambda event: (event.type != "message", event.seq), default=None)


def first_answer(session: Session, room: Room, member: Member, question: Event) -> Event | None:
    held = holds_back(session, room, member)
    # The answer may have arrived first. But what was written before the question is no answer.
    candidates = session.timeline.arrived_after(room.id, question.seq)
    candidates += [e for e in session.timeline.of_entity(room.id, entity_of(question)) if e.seq < question.seq]
    for event in sorted(candidates):
        is_others = event.sender != SYSTEM and not same_name(event.sender, member.id)
        if (
            event.clock > question.clock
            and is_others
            and not (held and event.flag("paused"))
            and _answers(session, event, question)
        ):
            return event
    return None


def holds_back(session: Session, room: Room, member: Member) -> bool:
    return member.kind != PERSON and is_paused(session, room)


def _answers(session: Session, event: Event, question: Event) -> bool:
    """Say whether an entry answers a question.

    Where someone was asked, only they can answer: in the thread, or in a new message to the asker.
    """
    asked, thread = asked_by(question) or named_in(question), thread_of(event)
    if asked and not any(same_name(event.sender, name) for name in asked):
        return False
    if event.type != "message":
        wants_only_an_ack = question.flag("ack_required") and not question.flag("reply_expected")
        return wants_only_an_ack and event.type == "ack" and event.ref("target") == question.id
    if "outcome" in event.fields:  # a worker's answer is to one message only
        return event.ref("reply_to") == question.id
    if thread is not None:
        return thread == (thread_of(question) or question.id)
    if asked:
        return any(same_name(name, question.sender) for name in asked_by(event) or named_in(event))
    return not event.text("to") or is_addressed(session, event, question.sender)
