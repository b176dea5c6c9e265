"""Starting an interview, and taking its steps in turn."""

from collections.abc import Mapping

from foxroom.core.errors import BadInput, Refused, suggest, use_one_of
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.fields.checks import checked_texts
from foxroom.features.interviews.model import DUE, STARTED, STEPS, VERDICTS, Interview, fits
from foxroom.features.interviews.queries import get_interview, is_dropped, obligation
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import get_event, get_member, get_writer, oversees
from foxroom.store.session import Session

_HEARS_OF = {"ask": "respondent", "answer": "verifier", "verify": "respondent"}


def start(
    session: Session, room: Room, by: Member, topic: str, spec: str | None, roles: Mapping[str, str | None]
) -> Interview:
    """Start an interview. The submitter is whoever starts it, and asks and verifies too, unless others are named."""
    texts = checked_texts(room, {"title": topic, "description": spec or None})
    submitter = get_member(session, room, roles["submitter"] or by.id).id
    named = {step.role: get_writer(session, room, roles[step.role] or submitter).id for step in STEPS.values()}
    fields = {"topic": texts.pop("title"), **texts, "submitter": submitter, **named}
    return get_interview(session, room, session.add(room.id, by.id, STARTED, fields).id)


def ask(session: Session, room: Room, by: Member, id: str, text: str) -> Event:
    return _take(session, room, by, "ask", id, {"body": checked_texts(room, {"question": text})["question"]})


def answer(session: Session, room: Room, by: Member, id: str, text: str) -> Event:
    return _take(session, room, by, "answer", id, {"body": checked_texts(room, {"answer": text})["answer"]})


def verify(session: Session, room: Room, by: Member, id: str, verdict: str, notes: str | None) -> Event:
    if verdict not in VERDICTS:
        hint = use_one_of(VERDICTS, verdict)
        raise BadInput("bad_verdict", f"A verdict cannot be {verdict!r}.", hint)
    return _take(session, room, by, "verify", id, {"verdict": verdict, **checked_texts(room, {"notes": notes})})


def _take(session: Session, room: Room, by: Member, step: str, id: str, fields: Mapping[str, str]) -> Event:
    interview, role = get_interview(session, room, id), STEPS[step].role
    named = get_event(session, room, id).id
    target = interview.target_of(step) if named == interview.id else named
    due = obligation(session, room, interview, DUE.get(interview.status, ["ask"])[0])
    if not same_name(holder := getattr(interview, role), by.id) and not oversees(room, by):
        message = f"Only the {role} ({holder}) or the coordinator may {step} in interview {interview.id}."
        raise Refused("wrong_role", message, "See what is yours to do: " + suggest("interview next", room.id))
    drops = {"drops": interview.last} if step == "ask" and is_dropped(session, interview) else {}
    if not drops and not fits(interview, step, target):
        why = (
            f"it is {interview.status}"
            if interview.status not in STEPS[step].statuses
            else f"{named} is not what is due"
        )
        message = f"{by.id} cannot {step} in interview {interview.id}: {why}."
        raise Refused("out_of_order", message, f"First, by {due.member}: {due.command_hint}")
    links = {**drops, "follows": target, "interview": interview.id}
    return session.add(room.id, by.id, STEPS[step].type, {"to": getattr(interview, _HEARS_OF[step]), **fields, **links})
