"""Tasks."""

from typing import Any

from foxroom.api.exports import Column, Entry, Task, Tasks
from foxroom.api.operations import Function, Limit, Operation, calling, extending, operation_of
from foxroom.api.validation import Arguments
from foxroom.core.errors import NotFound, use_one_of
from foxroom.features.tasks.actions_api import TASK_OPERATIONS
from foxroom.features.tasks.api import Statuses
from foxroom.web.paging import LIMIT, Page, first_of
from foxroom.web.routes.common import of_type, offering
from foxroom.web.table import ROOM, Call, expose, route

_TASK = f"{ROOM}/tasks/{{id}}"
_ARGUMENTS_OF = {action: Arguments(operation.parameters) for action, operation in TASK_OPERATIONS.items()}


def _task_now(call: Call, stored: list[Entry]) -> Task:
    entry = of_type(stored, "task.", "story.")
    return call.room.tasks.show(entry.task or entry.fields["story"]).task


@route("GET", f"{ROOM}/tasks", command="task list")
@extending(Tasks.list, without="at")
def list_tasks(
    call: Call, statuses: Statuses = (), all: bool = False, limit: Limit = LIMIT, **given: Any
) -> Page[Task]:
    """Return the open tasks, those of some statuses, or `all`; oldest first, or those that are `ready` by priority."""
    statuses = statuses or (Tasks.STATUSES if all else Tasks.OPEN)
    return first_of(call.room.tasks.list(statuses=statuses, limit=limit + 1, **given), limit)


@route("GET", f"{ROOM}/board")
@extending(Tasks.board)
def show_board(call: Call, limit: Limit = LIMIT, **given: Any) -> list[Column]:
    """Return the tasks and stories by status, with at most `limit` in each column."""
    return call.room.tasks.board(limit=limit, **given)


@route("POST", f"{ROOM}/tasks/next", again=_task_now)
@extending(Tasks.next)
def claim_next_task(call: Call, claim: bool = True, **given: Any) -> Task:
    """Claim the best ready task or story. No two who ask get the same one."""
    return call.room.tasks.next(claim=claim, **given)


expose("show_next_task", "GET", f"{ROOM}/tasks/next", calling(Tasks.next, without="claim sync"))
expose("look_up_tasks", "GET", f"{ROOM}/tasks/lookup", calling(Tasks.lookup))
expose("add_task", "POST", f"{ROOM}/tasks", calling(Tasks.add), status=201, again=_task_now, command="task add")
expose("show_task", "GET", _TASK, calling(Tasks.show), command="task show")
expose("show_diff", "GET", f"{_TASK}/diff", calling(Tasks.diff), command="task diff")
expose("land", "POST", f"{ROOM}/land", calling(Tasks.land, only="ids push"))
expose("edit_task", "PATCH", _TASK, TASK_OPERATIONS["edit"], takes_seen=True)
expose("list_actions", "GET", f"{_TASK}/actions", offering(Tasks.actions))


def _with_any_actions_arguments(handler: Function) -> Operation:
    """Decorate a handler that takes the arguments of every action. Which are required depends on the action."""
    own = operation_of(handler)
    of_any = {
        name: parameter._replace(default=None)
        for operation in TASK_OPERATIONS.values()
        for name, parameter in operation.parameters.items()
    }
    return own._replace(parameters={**of_any, **own.parameters})


@route("POST", f"{_TASK}/{{action}}", again=_task_now, takes_seen=True, command="task ACTION")
@_with_any_actions_arguments
def act_on_task(call: Call, action: str, **given: Any) -> Task:
    """Do what `foxroom task ACTION` does. The body has that command's options."""
    if action not in TASK_OPERATIONS:
        raise NotFound("unknown_action", f"There is no action {action!r}.", use_one_of(TASK_OPERATIONS, action))
    task: Task = TASK_OPERATIONS[action].run(call, _ARGUMENTS_OF[action].checked(given, f"`{action}`"))
    return task
