"""Tasks."""

import inspect
from typing import Any

from foxroom.api.exports import Entry, Task, TaskHistory, Tasks
from foxroom.core.errors import BadInput, NotFound, did_you_mean
from foxroom.web.paging import LIMIT, Limit, Page, page_from
from foxroom.web.routes.messages import of_type
from foxroom.web.table import ROOM, Call, route

_WORK = ("claim", "touch", "block", "unblock", "complete", "abandon", "edit", "comment")
ACTIONS = (*_WORK, "assign", "reassign", "reclaim", "cancel", "reopen")  # each is a method of `Tasks`
_DETAILS = {"description": str}
# All that a request may pass to an action. What would start an agent is left out.
_ARGUMENTS = dict.fromkeys(("to", "reason", "notes", "text", "title"), str) | {"sync": bool} | _DETAILS


def _task_now(call: Call, stored: list[Entry]) -> Task:
    return call.room.tasks.show(of_type(stored, "task.").task or "").task


@route("GET", f"{ROOM}/tasks")
def list_tasks(
    call: Call,
    status: list[str] | None = None,
    all: bool = False,
    ready: bool = False,
    limit: Limit = LIMIT,
    after: str | None = None,
) -> Page[Task]:
    """The open tasks, those of some statuses, or `all`."""
    statuses = status or (Tasks.STATUSES if all else Tasks.OPEN)
    return page_from(lambda most: call.room.tasks.list(statuses=statuses, ready=ready, limit=most), limit, after)


@route("POST", f"{ROOM}/tasks", status=201, more=_DETAILS, again=_task_now)
def add_task(call: Call, title: str, allow_secret: bool = False, **details: Any) -> Task:
    """Add a task."""
    return _tasks(call, allow_secret).add(title, **details)


@route("GET", f"{ROOM}/tasks/{{id}}")
def show_task(call: Call, id: str) -> TaskHistory:
    """A task, with its history and commits."""
    return call.room.tasks.show(id)


@route("POST", f"{ROOM}/tasks/{{id}}/{{action}}", more=_ARGUMENTS, again=_task_now)
def act_on_task(call: Call, id: str, action: str, allow_secret: bool = False, **given: Any) -> Task:
    """Do what `foxroom task ACTION` does. The body has that command's options."""
    if action not in ACTIONS:
        hint = f"{did_you_mean(action, ACTIONS)}Use one of: {', '.join(ACTIONS)}."
        raise NotFound("unknown_action", f"There is no action {action!r}.", hint)
    if action == "comment" and "text" not in given and "notes" in given:
        given["text"] = given.pop("notes")
    method = getattr(_tasks(call, allow_secret), action)
    taken = {name: one for name, one in inspect.signature(method).parameters.items() if name in _ARGUMENTS}
    hint = f"`{action}` takes: {', '.join(taken)}."
    if spare := given.keys() - taken.keys():
        raise BadInput("unknown_field", f"`{min(spare)}` does not go with `{action}`.", hint)
    if missing := [name for name, one in taken.items() if one.default is one.empty and name not in given]:
        raise BadInput("missing_field", f"`{missing[0]}` is missing.", hint)
    task: Task = method(id, **given)
    return task


def _tasks(call: Call, allow_secret: bool) -> Tasks:
    return call.room.tasks.allowing_secrets() if allow_secret else call.room.tasks
