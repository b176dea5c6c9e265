"""Tasks."""

from typing import Any

from foxroom import Tasks
from foxroom.api.operations import Limit, calling, extending
from foxroom.features.messages.api import DEFAULT_LIMIT
from foxroom.features.tasks.actions_api import TASK_OPERATIONS
from foxroom.features.tasks.api import Statuses
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, page, paged
from foxroom.mcp.tool import Tool


@extending(Tasks.list, without="at text", holder="assignee")
def list_tasks(
    call: Call, statuses: Statuses = (), all: bool = False, limit: Limit = DEFAULT_LIMIT, **given: Any
) -> Data:
    statuses = statuses or (Tasks.STATUSES if all else Tasks.OPEN)
    return page(call.room.tasks.list(statuses=statuses, limit=limit + 1, **given), limit)


TOOLS = [
    Tool(
        "room_task",
        "Shared tasks. Claim one before you work on it; next with claim=true takes the best that is ready.",
        {
            "add": calling(Tasks.add),
            "list": list_tasks,
            "next": calling(Tasks.next),
            "tree": paged(Tasks.tree),
            "show": calling(Tasks.show),
            "diff": calling(Tasks.diff),
            **TASK_OPERATIONS,
            "comment": calling(Tasks.comment, text="notes"),
        },
    ),
    # It runs the project's check, so a client that lets room_task through can still ask about this.
    Tool("room_land", "Check and merge finished work.", calling(Tasks.land, only="ids push")),
]
