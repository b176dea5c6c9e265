"""Epics."""

from foxroom.api.exports import Entry, Epic, Question
from foxroom.api.operations import Limit, calling
from foxroom.features.plans.api import Epics
from foxroom.web.paging import LIMIT, Page, page_among
from foxroom.web.routes.common import of_type, offering
from foxroom.web.table import ROOM, Call, expose, route

_EPIC = f"{ROOM}/epics/{{id}}"


def _epic_now(call: Call, stored: list[Entry]) -> Epic:
    return call.room.epics.show(of_type(stored, "epic.").id)


@route("GET", f"{ROOM}/epics", command="epic list")
def list_epics(call: Call, all: bool = False, limit: Limit = LIMIT, after: str | None = None) -> Page[Epic]:
    """List the open epics, or `all`, oldest first, with their progress."""
    return page_among(lambda everything: call.room.epics.list(everything=everything), all, limit, after)


expose("start_epic", "POST", f"{ROOM}/epics", calling(Epics.start), status=201, again=_epic_now, command="epic start")


def _question_now(call: Call, stored: list[Entry]) -> Question:
    questions = call.room.epics.show(of_type(stored, "epic.").fields["epic"]).questions
    return next(question for question in questions if question.id.startswith(call.arguments["question"]))


expose(
    "answer_question", "POST", f"{ROOM}/epics/answer", calling(Epics.answer), again=_question_now, command="epic answer"
)
expose("show_epic", "GET", _EPIC, calling(Epics.show, epic="id"), command="epic show")
expose("list_answerable", "GET", f"{_EPIC}/answerable", offering(Epics.answerable, epic="id"))
expose("list_next_steps", "GET", f"{_EPIC}/next", calling(Epics.next, epic="id"), command="epic next")
expose("resume_epic", "GET", f"{_EPIC}/resume", calling(Epics.resume, epic="id"))
