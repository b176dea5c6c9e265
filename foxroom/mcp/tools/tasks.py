"""Tasks."""

from collections.abc import Callable
from typing import Annotated

from foxroom import Task, TaskHistory, Tasks
from foxroom.api.talk import DEFAULT_LIMIT
from foxroom.mcp.arguments import Limit, Priority, Texts, one_of
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, page
from foxroom.mcp.tool import Function, Tool


def add(
    call: Call,
    title: str,
    description: str | None = None,
    priority: Priority = None,
    labels: Texts = None,
    parent: str | None = None,
    depends_on: Texts = None,
    criteria: Texts = None,
    milestone: str | None = None,
) -> Task:
    return _tasks(call).add(
        title,
        description=description,
        priority=priority,
        labels=labels or (),
        parent=parent,
        depends_on=depends_on or (),
        criteria=criteria or (),
        milestone=milestone,
    )


def edit(
    call: Call,
    id: str,
    title: str | None = None,
    description: str | None = None,
    priority: Priority = None,
    parent: str | None = None,
    milestone: str | None = None,
    labels: Texts = None,
    depends_on: Texts = None,
    criteria: Texts = None,
    remove_labels: Texts = None,
    remove_depends_on: Texts = None,
    remove_criteria: Texts = None,
) -> Task:
    return _tasks(call).edit(
        id,
        title=title,
        description=description,
        priority=priority,
        parent=parent,
        milestone=milestone,
        labels=labels or (),
        depends_on=depends_on or (),
        criteria=criteria or (),
        remove_labels=remove_labels or (),
        remove_depends_on=remove_depends_on or (),
        remove_criteria=remove_criteria or (),
    )


def list_(
    call: Call,
    status: list[Annotated[str, one_of(Tasks.STATUSES)]] | None = None,
    all: bool = False,
    ready: bool = False,
    labels: Texts = None,
    priority: Priority = None,
    assignee: str | None = None,
    parent: str | None = None,
    milestone: str | None = None,
    epic: str | None = None,
    after: str | None = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Data:
    found = call.room.tasks.list(
        statuses=status or (Tasks.STATUSES if all else Tasks.OPEN),
        ready=ready,
        labels=labels or (),
        priority=priority,
        holder=assignee,
        parent=parent,
        milestone=milestone,
        epic=epic,
        after=after,
        limit=limit + 1,
    )
    return page(found, limit)


def next_(
    call: Call,
    claim: bool = False,
    labels: Texts = None,
    milestone: str | None = None,
    epic: str | None = None,
    sync: bool | None = None,
) -> Task:
    return call.room.tasks.next(claim=claim, labels=labels or (), milestone=milestone, epic=epic, sync=sync)


def tree(call: Call, id: str | None = None, all: bool = False, limit: Limit = DEFAULT_LIMIT) -> Data:
    return page(call.room.tasks.tree(id, everything=all), limit)


def show(call: Call, id: str) -> TaskHistory:
    return call.room.tasks.show(id)


def claim(call: Call, id: str, notes: str | None = None, sync: bool | None = None) -> Task:
    return _tasks(call).claim(id, notes=notes, sync=sync)


def assign(call: Call, id: str, to: str, notes: str | None = None) -> Task:
    return _tasks(call).assign(id, to, notes=notes)


def reassign(call: Call, id: str, to: str, reason: str | None = None, notes: str | None = None) -> Task:
    return _tasks(call).reassign(id, to, reason=reason, notes=notes)


def comment(call: Call, id: str, notes: str) -> Task:
    return _tasks(call).comment(id, notes)


def _with_notes(method: Callable[..., Task]) -> Function:
    def act(call: Call, id: str, notes: str | None = None) -> Task:
        return method(_tasks(call), id, notes=notes)

    return act


def _with_any_reason(method: Callable[..., Task]) -> Function:
    def act(call: Call, id: str, reason: str | None = None, notes: str | None = None) -> Task:
        return method(_tasks(call), id, reason=reason, notes=notes)

    return act


def _with_a_reason(method: Callable[..., Task]) -> Function:
    def act(call: Call, id: str, reason: str, notes: str | None = None) -> Task:
        return method(_tasks(call), id, reason, notes=notes)

    return act


def _tasks(call: Call) -> Tasks:
    return call.trusting(call.room.tasks)


TOOLS = [
    Tool(
        "room_task",
        "Shared tasks. Claim one before you work on it; next with claim=true takes the best that is ready.",
        {
            "add": add,
            "list": list_,
            "next": next_,
            "tree": tree,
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
        spellings={"task": ("id",), "text": ("notes",), "statuses": ("status",), "owner": ("assignee",)},
    )
]
