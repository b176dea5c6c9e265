"""Tasks."""

from collections.abc import Callable
from typing import Annotated

from foxroom import Task, TaskHistory, Tasks
from foxroom.api.choices import STATUSES
from foxroom.api.talk import DEFAULT_LIMIT
from foxroom.mcp.arguments import Limit, one_of
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, page
from foxroom.mcp.tool import Function, Tool


def add(call: Call, title: str, description: str | None = None, allow_secret: bool = False) -> Task:
    return _tasks(call, allow_secret).add(title, description=description)


def list_(
    call: Call,
    status: list[Annotated[str, one_of(STATUSES)]] | None = None,
    all: bool = False,
    ready: bool = False,
    limit: Limit = DEFAULT_LIMIT,
) -> Data:
    statuses = status or (Tasks.STATUSES if all else Tasks.OPEN)
    return page(call.room.tasks.list(statuses=statuses, ready=ready, limit=limit + 1), limit)


def show(call: Call, id: str) -> TaskHistory:
    return call.room.tasks.show(id)


def claim(call: Call, id: str, notes: str | None = None, sync: bool | None = None, allow_secret: bool = False) -> Task:
    return _tasks(call, allow_secret).claim(id, notes=notes, sync=sync)


def assign(call: Call, id: str, to: str, notes: str | None = None, allow_secret: bool = False) -> Task:
    return _tasks(call, allow_secret).assign(id, to, notes=notes)


def reassign(
    call: Call, id: str, to: str, reason: str | None = None, notes: str | None = None, allow_secret: bool = False
) -> Task:
    return _tasks(call, allow_secret).reassign(id, to, reason=reason, notes=notes)


def edit(
    call: Call, id: str, title: str | None = None, description: str | None = None, allow_secret: bool = False
) -> Task:
    return _tasks(call, allow_secret).edit(id, title=title, description=description)


def comment(call: Call, id: str, notes: str, allow_secret: bool = False) -> Task:
    return _tasks(call, allow_secret).comment(id, notes)


def _with_notes(method: Callable[..., Task]) -> Function:
    def act(call: Call, id: str, notes: str | None = None, allow_secret: bool = False) -> Task:
        return method(_tasks(call, allow_secret), id, notes=notes)

    return act


def _with_any_reason(method: Callable[..., Task]) -> Function:
    def act(
        call: Call, id: str, reason: str | None = None, notes: str | None = None, allow_secret: bool = False
    ) -> Task:
        return method(_tasks(call, allow_secret), id, reason=reason, notes=notes)

    return act


def _with_a_reason(method: Callable[..., Task]) -> Function:
    def act(call: Call, id: str, reason: str, notes: str | None = None, allow_secret: bool = False) -> Task:
        return method(_tasks(call, allow_secret), id, reason, notes=notes)

    return act


def _tasks(call: Call, allow_secret: bool) -> Tasks:
    return call.room.tasks.allowing_secrets() if allow_secret else call.room.tasks


TOOLS = [
    Tool(
        "room_task",
        "Shared tasks. Claim one before you work on it, and complete it with notes.",
        {
            "add": add,
            "list": list_,
            "show": show,
            "claim": claim,
            **{method.__name__: _with_notes(method) for method in (Tasks.touch, Tasks.unblock, Tasks.complete)},
            **{method.__name__: _with_any_reason(method) for method in (Tasks.abandon, Tasks.cancel, Tasks.reopen)},
            **{method.__name__: _with_a_reason(method) for method in (Tasks.block, Tasks.reclaim)},
            "assign": assign,
            "reassign": reassign,
            "edit": edit,
            "comment": comment,
        },
        spellings={"task": ("id",), "text": ("notes",), "statuses": ("status",)},
    )
]
