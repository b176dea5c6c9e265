"""Finding interviews, and the steps that they wait for."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from foxroom.core.errors import NotFound
from foxroom.features.interviews.model import DUE, OPEN, SETTLED, STEPS, Interview, Round, interview_entity
from foxroom.features.messages.resolving import RESOLVED
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import find_member, get_event
from foxroom.store.session import Session

_ARGUMENTS = {"ask": "QUESTION", "answer": "ANSWER", "verify": "accept|clarify|reject NOTES"}


class Obligation(NamedTuple):
    id: str  # what the command takes: the interview, the question or the answer
    type: str  # ask, answer or verify
    member: str
    interview: str
    topic: str
    status: str
    text: str  # the spec, the question or the answer, with what the verifier wants clarified
    command_hint: str


def get_interview(session: Session, room: Room, id: str) -> Interview:
    """Find an interview. The id of one of its questions or answers will do too."""
    event = get_event(session, room, id)
    if state := session.states.get(room.id, interview_entity(event.ref("interview") or event.id)):
        return _interview(state)
    raise NotFound("unknown_id", f"{event.id} is of no interview.", f"List them: foxroom interview list {room.id}")


def interviews(session: Session, room: Room, *, everything: bool) -> list[Interview]:
    """List a room's interviews, oldest first."""
    found = map(_interview, session.states.on_shelves(room.id, (OPEN, SETTLED) if everything else (OPEN,)))
    return [interview for interview in found if everything or not is_dropped(session, interview)]


def is_dropped(session: Session, interview: Interview) -> bool:
    """Say whether the coordinator has resolved the step that it waits for."""
    events = session.timeline.of_entity(interview.room, interview_entity(interview.id))
    return any(event.type == RESOLVED and event.ref("target") == interview.last for event in events)


def obligations(session: Session, room: Room) -> Iterator[Obligation]:
    for interview in interviews(session, room, everything=False):
        yield from (obligation(session, room, interview, step) for step in DUE[interview.status])


def obligation(session: Session, room: Room, interview: Interview, step: str) -> Obligation:
    """Return the step that an interview waits for. The step of someone who has left is the coordinator's."""
    target, member = interview.target_of(step), getattr(interview, STEPS[step].role)
    member = member if find_member(session, room, member) else room.coordinator or member
    command = f"foxroom interview {step} {interview.room} {target} {_ARGUMENTS[step]}"
    return Obligation(target, step, member, interview.id, interview.topic, interview.status, _text(interview), command)


def _text(interview: Interview) -> str:
    if not interview.rounds:
        return interview.spec
    last = interview.rounds[-1]
    lines = (last.question, last.answer and f"Answer: {last.answer}", last.notes and f"To clarify: {last.notes}")
    return "\n".join(filter(None, lines))


def _interview(state: Mapping[str, Any]) -> Interview:
    return Interview(**state)._replace(rounds=tuple(Round(*fields) for fields in state["rounds"]))
