"""Epics."""

from typing import Any

from foxroom.api.exports import Entry, Epic, NextAction, Question, Resume
from foxroom.web.paging import LIMIT, Limit, Page, page_among
from foxroom.web.routes.common import allowing, of_type
from foxroom.web.table import ROOM, Call, route


def _epic_now(call: Call, stored: list[Entry]) -> Epic:
    return call.room.epics.show(of_type(stored, "epic.").id)


@route("GET", f"{ROOM}/epics")
def list_epics(call: Call, all: bool = False, limit: Limit = LIMIT, after: str | None = None) -> Page[Epic]:
    """The open ones, or `all`, oldest first, with their progress."""
    return page_among(lambda everything: call.room.epics.list(everything=everything), all, limit, after)


@route("POST", f"{ROOM}/epics", status=201, more={"goal": str, "owner": str, "scopes": list[str]}, again=_epic_now)
def start_epic(call: Call, title: str, allow_secret: bool = False, **details: Any) -> Epic:
    """Start an epic."""
    return allowing(call.room.epics, allow_secret).start(title, **details)


def _question_now(call: Call, stored: list[Entry]) -> Question:
    questions = call.room.epics.show(of_type(stored, "epic.").fields["epic"]).questions
    return next(question for question in questions if question.id.startswith(call.arguments["question"]))


@route("POST", f"{ROOM}/epics/answer", again=_question_now)
def answer_question(call: Call, question: str, text: str, allow_secret: bool = False) -> Question:
    """Answer a question of an epic's intake."""
    return allowing(call.room.epics, allow_secret).answer(question, text)


@route("GET", f"{ROOM}/epics/{{id}}")
def show_epic(call: Call, id: str) -> Epic:
    """An epic, with its milestones and their stories."""
    return call.room.epics.show(id)


@route("GET", f"{ROOM}/epics/{{id}}/next")
def list_next_steps(call: Call, id: str) -> list[NextAction]:
    """What to do for an epic, the most pressing first."""
    return call.room.epics.next(id)


@route("GET", f"{ROOM}/epics/{{id}}/resume")
def resume_epic(call: Call, id: str) -> Resume:
    """What an agent with no memory needs to carry on."""
    return call.room.epics.resume(id)
