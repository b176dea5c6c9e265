"""Reminders."""

from typing import Annotated

from foxroom import Reminder
from foxroom.api.talk import DEFAULT_LIMIT
from foxroom.mcp.arguments import Limit, about, shown_as
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, page
from foxroom.mcp.tool import Tool


def add(
    call: Call,
    to: str,
    text: str,
    every: Annotated[str | float | None, shown_as("string"), about("Such as 15m")] = None,
    max_iterations: int | None = None,
    reply_expected: bool = False,
    ack_required: bool = False,
    task: str | None = None,
    story: str | None = None,
    milestone: str | None = None,
) -> Reminder:
    reminder = call.room.reminders.add(
        to,
        text,
        every=every,
        max_iterations=max_iterations,
        reply_expected=reply_expected,
        ack_required=ack_required,
        task=task,
        story=story,
        milestone=milestone,
        allow_secret=call.allow_secret,
    )
    if not call.project.loop_status().looks_after(reminder.room):
        call.connection.warn("It is repeated only while the loop runs: foxroom loop start")
    return reminder


def list_(call: Call, all: bool = False, limit: Limit = DEFAULT_LIMIT) -> Data:
    return page(call.room.reminders.list(everything=all), limit)


def cancel(call: Call, id: str) -> Reminder:
    return call.room.reminders.cancel(id)


TOOLS = [
    Tool(
        "room_remind",
        "Send a request now and repeat it until it is answered, or its task, story or milestone is done.",
        {"add": add, "list": list_, "cancel": cancel},
        spellings={"name": ("to",), "participant": ("to",), "recipient": ("to",), "reminder": ("id",)},
    )
]
