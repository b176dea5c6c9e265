"""Tasks."""

import inspect
from typing import Any

from foxroom.api.choices import TASK_ACTIONS
from foxroom.api.exports import Column, Entry, Task, TaskHistory, Tasks
from foxroom.core.errors import BadInput, NotFound, use_one_of
from foxroom.web.paging import LIMIT, Limit, Page, first_of
from foxroom.web.routes.common import allowing, of_type
from foxroom.web.table import ROOM, Call, route

_PRIORITY: dict[str, Any] = {"priority": int | str}
_LISTS = ("labels", "depends_on", "criteria")
_DETAILS = dict.fromkeys(("description", "parent", "milestone"), str) | dict.fromkeys(_LISTS, list[str]) | _PRIORITY
_EDITS = {"title": str, **_DETAILS, **{f"remove_{name}": list[str] for name in _LISTS}}
# All that a request may pass to an action. What would start an agent is left out.
_ARGUMENTS = {**dict.fromkeys(("to", "reason", "notes", "text"), str), **_EDITS, "sync": bool}
_SELECTION = {"labels": list[str], "milestone": str, "epic": str}


def _task_now(call: Call, stored: list[Entry]) -> Task:
    entry = of_type(stored, "task.", "story.")
    return call.room.tasks.show(entry.task or entry.fields["story"]).task


@route("GET", f"{ROOM}/tasks", more=_SELECTION | _PRIORITY | {"holder": str, "parent": str})
def list_tasks(
    call: Call,
    status: list[str] | None = None,
    all: bool = False,
    ready: bool = False,
    limit: Limit = LIMIT,
    after: str | None = None,
    **wanted: Any,
) -> Page[Task]:
    """The open tasks, those of some statuses, or `all`; oldest first, or those that are `ready` by priority."""
    statuses = status or (Tasks.STATUSES if all else Tasks.OPEN)
    return first_of(call.room.tasks.list(statuses=statuses, ready=ready, limit=limit + 1, after=after, **wanted), limit)


@route("GET", f"{ROOM}/board", more=_SELECTION)
def show_board(call: Call, limit: Limit = LIMIT, **wanted: Any) -> list[Column]:
    """Tasks and stories by status, with at most `limit` in each column."""
    return call.room.tasks.board(limit=limit, **wanted)


@route("GET", f"{ROOM}/tasks/next", more=_SELECTION)
def show_next_task(call: Call, **wanted: Any) -> Task:
    """The best ready task or accepted story for you."""
    return call.room.tasks.next(**wanted)


@route("POST", f"{ROOM}/tasks/next", more=_SELECTION | {"sync": bool}, again=_task_now)
def claim_next_task(call: Call, claim: bool = True, **wanted: Any) -> Task:
    """Claim it. No two who ask get the same one."""
    return call.room.tasks.next(claim=claim, **wanted)


@route("POST", f"{ROOM}/tasks", status=201, more=_DETAILS, again=_task_now)
def add_task(call: Call, title: str, allow_secret: bool = False, **details: Any) -> Task:
    """Add a task."""
    return allowing(call.room.tasks, allow_secret).add(title, **details)


@route("GET", f"{ROOM}/tasks/{{id}}")
def show_task(call: Call, id: str) -> TaskHistory:
    """A task, with its history and commits."""
    return call.room.tasks.show(id)


@route("GET", f"{ROOM}/tasks/{{id}}/actions")
def list_actions(call: Call, id: str) -> list[str]:
    """The actions that you could take on it now."""
    possible = call.room.tasks.actions(id)
    return [] if call.token.read_only else possible


@route("POST", f"{ROOM}/tasks/{{id}}/{{action}}", more=_ARGUMENTS, again=_task_now)
def act_on_task(call: Call, id: str, action: str, allow_secret: bool = False, **given: Any) -> Task:
    """Do what `foxroom task ACTION` does. The body has that command's options."""
    if action not in TASK_ACTIONS:
        hint = use_one_of(TASK_ACTIONS, action)
        raise NotFound("unknown_action", f"There is no action {action!r}.", hint)
    if action == "comment" and "text" not in given and "notes" in given:
        given["text"] = given.pop("notes")
    method = getattr(allowing(call.room.tasks, allow_secret), action)
    taken = {name: one for name, one in inspect.signature(method).parameters.items() if name in _ARGUMENTS}
    hint = f"`{action}` takes: {', '.join(taken)}."
    if spare := given.keys() - taken.keys():
        raise BadInput("unknown_field", f"`{min(spare)}` does not go with `{action}`.", hint)
    if missing := [name for name, one in taken.items() if one.default is one.empty and name not in given]:
        raise BadInput("missing_field", f"`{missing[0]}` is missing.", hint)
    task: Task = method(id, **given)
    return task


@route("PATCH", f"{ROOM}/tasks/{{id}}", more=_EDITS)
def edit_task(call: Call, id: str, allow_secret: bool = False, **given: Any) -> Task:
    """The same as the action `edit`."""
    return act_on_task(call, id, "edit", allow_secret, **given)
