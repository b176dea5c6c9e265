"""A task's life cycle: one table of actions, which both the writer and the fold go by."""

from collections.abc import Mapping
from typing import NamedTuple

from foxroom.core.names import same_name
from foxroom.features.messages.model import NORMAL

PENDING, IN_PROGRESS, BLOCKED, COMPLETED, CANCELED = "pending", "in_progress", "blocked", "completed", "canceled"
OPEN = (PENDING, IN_PROGRESS, BLOCKED)
STATUSES = (*OPEN, COMPLETED, CANCELED)
CHORES = "chores-"  # and an epic's id make the id of its milestone for chores


class Task(NamedTuple):
    id: str
    room: str
    title: str
    status: str = PENDING
    assignee: str | None = None
    owner: str | None = None
    description: str = ""
    type: str = "task"  # or story, which has statuses of its own
    priority: int = NORMAL  # from 1, which is urgent, to 5
    labels: tuple[str, ...] = ()
    parent: str | None = None
    depends_on: tuple[str, ...] = ()
    waiting_for: tuple[str, ...] = ()  # those of them that still hold it back
    criteria: tuple[str, ...] = ()
    milestone: str | None = None
    author: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    heartbeat_at: str | None = None
    stale: bool = False  # in progress, with no heartbeat for the room's `task_stale_after`
    blocked_reason: str | None = None
    branch: str | None = None
    commit: str | None = None
    unmerged: bool = False  # completed by a commit that has not reached the default branch
    completion: str | None = None  # the id of the entry that names that commit
    completed_by: str | None = None
    notes: str | None = None  # the latest that came with an action
    note_fields: Mapping[str, str] = {}
    source: str | None = None  # the tracker that it was imported from
    old_id: str | None = None
    related: tuple[str, ...] = ()  # what else that tracker linked it to
    file: str = ""
    provisional: bool = False
    draft: bool = False  # it shows a hand edit that is not recorded yet


class Action(NamedTuple):
    type: str
    # owner and assignee depend on the task, so the fold checks them again. The others are authority, which only
    # the writer checks. Anyone may act if there is none.
    who: tuple[str, ...]
    statuses: tuple[str, ...]
    sets: Mapping[str, str | None] = {}


RELEASED = {"status": PENDING, "owner": None, "assignee": None}

ACTIONS = {
    "assign": Action("task.assigned", ("coordinator",), (PENDING,)),
    "claim": Action("task.claimed", (), (PENDING,), {"status": IN_PROGRESS}),
    "touch": Action("task.touched", ("owner",), (IN_PROGRESS, BLOCKED)),
    "block": Action("task.blocked", ("owner",), (IN_PROGRESS,), {"status": BLOCKED}),
    "unblock": Action("task.unblocked", ("owner",), (BLOCKED,), {"status": IN_PROGRESS}),
    "complete": Action("task.completed", ("owner",), (IN_PROGRESS,), {"status": COMPLETED}),
    "abandon": Action("task.abandoned", ("owner", "assignee"), OPEN, RELEASED),
    "reassign": Action("task.reassigned", ("coordinator",), OPEN, RELEASED),
    "reclaim": Action("task.reclaimed", ("coordinator",), OPEN, RELEASED),
    "cancel": Action("task.canceled", ("coordinator", "author"), OPEN, {"status": CANCELED}),
    "reopen": Action("task.reopened", ("coordinator", "person"), (COMPLETED, CANCELED), RELEASED),
    "edit": Action("task.edited", (), STATUSES),
    "comment": Action("task.commented", (), STATUSES),
}
ACTION_OF = {action.type: name for name, action in ACTIONS.items()}


class Misfit(NamedTuple):
    code: str
    why: str


def state_of(task: Task) -> dict[str, object]:
    """For the index. It leaves out the defaults, which would triple the time that a long list takes to load."""
    usual = Task._field_defaults
    return {name: value for name, value in task._asdict().items() if name not in usual or value != usual[name]}


def is_chore(task: Task) -> bool:
    return (task.milestone or "").startswith(CHORES)


def facet(name: str, value: object) -> str:
    """By which tasks and stories are found."""
    return f"{name}:{str(value).casefold()}"


def misfit(task: Task, action: str, member: str) -> Misfit | None:
    """Why the state of a task does not allow a member's action, if it does not."""
    rule = ACTIONS[action]
    if task.status not in rule.statuses:
        held = task.status in OPEN and task.owner
        code = "already_claimed" if action == "claim" and held else "wrong_state"
        return Misfit(code, f"it is {task.status}" + (f" and {task.owner} owns it" if held else ""))
    if "owner" in rule.who and not any(same_name(getattr(task, holder), member) for holder in rule.who):
        return Misfit("not_owner", _holder(task))
    if task.assignee and (action == "assign" or (action == "claim" and not same_name(task.assignee, member))):
        return Misfit("already_assigned", _holder(task))
    if action == "reassign" and not (task.owner or task.assignee):
        return Misfit("wrong_state", _holder(task))
    return None


def _holder(task: Task) -> str:
    if task.owner:
        return f"{task.owner} owns it"
    return f"it is assigned to {task.assignee}" if task.assignee else "nobody has it"
