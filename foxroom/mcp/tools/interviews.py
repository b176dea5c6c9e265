"""Interviews."""

from foxroom import Interview, Interviews
from foxroom.api.operations import calling
from foxroom.features.messages.api import DEFAULT_LIMIT
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, page, paged
from foxroom.mcp.tool import IDS, Tool


def show(call: Call, interview: str | None = None) -> Interview | Data:
    if interview is None:
        return page(call.room.interviews.list(everything=True), DEFAULT_LIMIT)
    return call.room.interviews.show(interview)


TOOLS = [
    Tool(
        "room_interview",
        "Check what a spec means, one question at a time; next gives your step. "
        "interview, question and answer are ids.",
        {
            "start": calling(Interviews.start),
            "ask": calling(Interviews.ask, id="interview"),
            "answer": calling(Interviews.answer),
            "verify": calling(Interviews.verify),
            "next": calling(Interviews.next),
            "show": show,
            "list": paged(Interviews.list),
        },
        spellings={"id": IDS, "session": ("interview",)},
    )
]
