"""Reminders."""

from typing import Any

from foxroom import Reminder
from foxroom.api.operations import calling, extending
from foxroom.features.reminders.api import Reminders
from foxroom.mcp.connection import Call
from foxroom.mcp.results import paged
from foxroom.mcp.tool import Tool


@extending(Reminders.add)
def add(call: Call, **given: Any) -> Reminder:
    reminder = call.room.reminders.add(**given)
    if not call.project.loop_status().looks_after(reminder.room):
        call.connection.warn("It is repeated only while the loop runs: foxroom loop start")
    return reminder


TOOLS = [
    Tool(
        "room_remind",
        "Send a request now and repeat it until it is answered, or its task, story or milestone is done.",
        {"add": add, "list": paged(Reminders.list), "cancel": calling(Reminders.cancel)},
        spellings={"name": ("to",)},
    )
]
