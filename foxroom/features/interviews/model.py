"""An interview, folded into its rounds and whose turn it is."""

from typing import Any, NamedTuple

from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.messages.model import INTERVIEW
from foxroom.features.rooms.model import UNREAD
from foxroom.store.folding import Folded, Notice

STARTED, ASKED, ANSWERED, VERIFIED_EVENT = (
    f"interview.{verb}" for verb in ("started", "asked", "answered", "verified")
)
QUESTIONING, AWAITING_ANSWER, AWAITING_VERIFICATION = "questioning", "awaiting_answer", "awaiting_verification"
VERIFIED, REJECTED, NEEDS_CLARIFICATION = "verified", "rejected", "needs_clarification"
VERDICTS = {"accept": VERIFIED, "clarify": NEEDS_CLARIFICATION, "reject": REJECTED}
ROLES = ("submitter", "questioner", "respondent", "verifier")
OPEN, SETTLED = "interview", "past interview"  # shelves


class Step(NamedTuple):
    type: str
    role: str
    statuses: tuple[str, ...]


STEPS = {
    "ask": Step(ASKED, "questioner", (QUESTIONING, NEEDS_CLARIFICATION, VERIFIED, REJECTED)),
    "answer": Step(ANSWERED, "respondent", (AWAITING_ANSWER, NEEDS_CLARIFICATION)),
    "verify": Step(VERIFIED_EVENT, "verifier", (AWAITING_VERIFICATION,)),
}
# The steps that an interview waits for. An answer is clarified by another, or by a further question.
DUE = {
    QUESTIONING: ("ask",),
    AWAITING_ANSWER: ("answer",),
    AWAITING_VERIFICATION: ("verify",),
    NEEDS_CLARIFICATION: ("answer", "ask"),
}


class Round(NamedTuple):
    question_id: str
    question: str
    answer_id: str | None = None
    answer: str | None = None
    verdict: str | None = None  # accept, clarify or reject
    notes: str | None = None


class Interview(NamedTuple):
    id: str
    room: str
    topic: str
    spec: str
    submitter: str
    questioner: str
    respondent: str
    verifier: str
    created_at: str
    last: str  # the id of the entry that made it as it is
    status: str = QUESTIONING
    rounds: tuple[Round, ...] = ()

    def target_of(self, step: str) -> str:
        """Return the id that a step's command takes."""
        if step == "ask" or not self.rounds:
            return self.id
        return self.rounds[-1].question_id if step == "answer" else self.rounds[-1].answer_id or ""


def interview_entity(id: str) -> str:
    return f"interview:{id}"


def fits(interview: Interview, step: str, target: str | None) -> bool:
    return interview.status in STEPS[step].statuses and target == interview.target_of(step)


def fold_interview(events: list[Event]) -> Folded:
    if (last := next((event for event in events if event.type == STARTED), None)) is None:
        return Folded()
    given: dict[str, Any] = {role: last.text(role) or last.sender for role in ROLES}
    given |= {"topic": last.text("topic") or "", "spec": last.text("description") or ""}
    interview, superseded = Interview(last.id, last.room, created_at=last.at, last=last.id, **given), []
    step_of, seen = {step.type: name for name, step in STEPS.items()}, {event.id for event in events}
    for event in (event for event in events if event.type in step_of):
        target, moves_on = event.ref("follows"), event.type == ASKED and event.ref("drops") == interview.last
        if moves_on or fits(interview, step_of[event.type], target):
            interview, last = _after(interview, event), event
        elif target in seen:  # else it waits for what it follows
            superseded.append((event, f"the interview had moved on, to {interview.status}"))
    due = [getattr(interview, STEPS[step].role) for step in DUE.get(interview.status, ())]
    told = due or [interview.submitter, interview.questioner, interview.respondent]
    notices = [Notice(name, UNREAD, last) for name in told if not same_name(name, last.sender)]
    notices += [Notice(name, INTERVIEW, last) for name in due[:1]]
    return Folded(interview._asdict(), OPEN if due else SETTLED, notices, superseded)


def describe(event: Event) -> str | None:
    interview = f"interview {event.ref('interview') or event.id}"
    if event.type == STARTED:
        return f'started {interview} "{event.text("topic")}": {event.text("description") or "no spec"}'
    if event.type in (ASKED, ANSWERED):
        return f"{event.type.removeprefix('interview.')} in {interview}: {event.text('body')}"
    if event.type == VERIFIED_EVENT:
        line = f"said {event.text('verdict')} to answer {event.ref('follows')} in {interview}"
        return ": ".join(filter(None, (line, event.text("notes"))))
    return None


def _after(interview: Interview, event: Event) -> Interview:
    rounds, text = list(interview.rounds), event.text("body") or ""
    if event.type == ASKED:
        status, rounds = AWAITING_ANSWER, [*rounds, Round(event.id, text)]
    elif event.type == ANSWERED:
        answered = Round(rounds[-1].question_id, rounds[-1].question, event.id, text)
        status, rounds = AWAITING_VERIFICATION, [*(rounds if rounds[-1].answer_id else rounds[:-1]), answered]
    else:
        verdict = event.text("verdict") or ""
        status = VERDICTS.get(verdict, NEEDS_CLARIFICATION)
        rounds[-1] = rounds[-1]._replace(verdict=verdict, notes=event.text("notes"))
    return interview._replace(status=status, rounds=tuple(rounds), last=event.id)
