"""Interviews."""

from typing import Annotated

from foxroom import Entry, Interview, Interviews, Obligation
from foxroom.api.choices import INTERVIEW_VERDICTS
from foxroom.api.talk import DEFAULT_LIMIT
from foxroom.mcp.arguments import Limit, one_of
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, page
from foxroom.mcp.tool import IDS, Tool


def start(
    call: Call,
    topic: str,
    spec: str | None = None,
    submitter: str | None = None,
    questioner: str | None = None,
    respondent: str | None = None,
    verifier: str | None = None,
) -> Interview:
    return _interviews(call).start(
        topic, spec=spec, submitter=submitter, questioner=questioner, respondent=respondent, verifier=verifier
    )


def ask(call: Call, interview: str, text: str) -> Entry:
    return _interviews(call).ask(interview, text)


def answer(call: Call, question: str, text: str) -> Entry:
    return _interviews(call).answer(question, text)


def verify(
    call: Call, answer: str, verdict: Annotated[str, one_of(INTERVIEW_VERDICTS)], notes: str | None = None
) -> Entry:
    return _interviews(call).verify(answer, verdict, notes)


def next_(call: Call) -> list[Obligation]:
    return call.room.interviews.next()


def show(call: Call, interview: str | None = None) -> Interview | Data:
    return list_(call, all=True) if interview is None else call.room.interviews.show(interview)


def list_(call: Call, all: bool = False, limit: Limit = DEFAULT_LIMIT) -> Data:
    return page(call.room.interviews.list(everything=all), limit)


def _interviews(call: Call) -> Interviews:
    return call.trusting(call.room.interviews)


TOOLS = [
    Tool(
        "room_interview",
        "Check what a spec means, one question at a time; next gives your step. "
        "interview, question and answer are ids.",
        {"start": start, "ask": ask, "answer": answer, "verify": verify, "next": next_, "show": show, "list": list_},
        spellings={
            "id": IDS,
            "session": ("interview",),
            "question": ("text",),
            "answer": ("text",),
            "text": ("notes",),
        },
    )
]
