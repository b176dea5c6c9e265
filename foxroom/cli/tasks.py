"""The commands that look at tasks: list, show, next and tree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import (
    Call,
    Function,
    at_option,
    command,
    labels_option,
    limit_from,
    limit_option,
    listed,
    room_and_id_arguments,
    sync_option,
)
from foxroom.cli.plan_arguments import room_and_any_id, words_argument
from foxroom.cli.render import briefing_lines, details, entry_lines, moment, task_line
from foxroom.core.text import indented

if TYPE_CHECKING:
    from foxroom.api.exports import Task, TaskHistory, TreeNode


def selection_options(function: Function) -> Function:
    click.option("--epic", metavar="ID", help="Only those of this epic.")(function)
    click.option("--milestone", metavar="ID", help="Only those of this milestone.")(function)
    return labels_option("Only those with all of these labels.")(function)


@command("list", "task list dev --ready --label bug")
@click.argument("room", required=False)
@limit_option("tasks")
@click.option("--all", "everything", is_flag=True, help="Show every task, also completed and canceled ones.")
@click.option("--status", metavar="LIST", help="Only these of pending, in_progress, blocked, completed and canceled.")
@click.option("--ready", is_flag=True, help="Only pending tasks that wait for no other, the most urgent first.")
@selection_options
@click.option("--priority", metavar="N", help="Only those of this priority.")
@click.option("--assignee", "--owner", "holder", metavar="NAME", help="Only what this member owns or is assigned.")
@click.option("--parent", metavar="ID", help="Only this task's subtasks.")
@at_option
def list_tasks(
    call: Call, room: str | None, limit: int | None, everything: bool, status: str | None, **wanted: Any
) -> None:
    """List open tasks and stories, oldest first."""
    target = call.project.room(room)
    tasks, most = target.tasks, limit_from(limit, everything)
    usual = tasks.STATUSES if everything else tasks.OPEN
    found = tasks.list(statuses=listed([status]) if status else usual, limit=most and most + 1, **wanted)
    is_narrowed = status or any(value for name, value in wanted.items() if name != "at")
    nothing = "No such tasks." if is_narrowed else "No tasks." if everything else "No open tasks."
    call.show(found[:most], lambda shown: map(task_line, shown) if shown else nothing)
    if most and len(found) > most:
        call.aside(f"There are more: foxroom task list {target.name} --limit N (or --all)")


@command("show", "task show dev 7k2q")
@room_and_id_arguments
def show(call: Call, words: tuple[str, ...], id: str | None) -> None:
    """Show a task and its history."""
    room, id = call.room_and_id(words, id)
    call.show(room.tasks.show(id), _lines)


def brief_lines(task: Task) -> Iterator[str]:
    """Yield the lines that someone needs to start on a task."""
    yield task_line(task)
    yield from details({"description": task.description})
    yield from (f"  criterion: {indented(criterion)}" for criterion in task.criteria)


def _lines(shown: TaskHistory) -> Iterator[str]:
    task = shown.task
    yield from brief_lines(task)
    yield from details(
        {
            "author": task.author,
            "assignee": task.assignee,
            "milestone": task.milestone,
            "parent": task.parent,
            "subtasks": " ".join(shown.subtasks),
            "depends on": " ".join(task.depends_on),
            "needed by": " ".join(shown.needed_by),
            "imported": task.old_id and f"{task.old_id} of {task.source}",
            "related": ", ".join(task.related),
            "blocked": task.blocked_reason,
            "heartbeat": task.heartbeat_at and moment(task.heartbeat_at),
            "branch": task.branch,
            "commit": task.commit,
            "outcome": task.outcome,
            "notes": None if task.note_fields else task.notes,
            **task.note_fields,
        }
    )
    yield from (f"  named by commit {commit.id[:12]}: {indented(commit.subject)}" for commit in shown.commits)
    yield "History:"
    yield from entry_lines(shown.history)


_DEEPEST = 20  # levels that are indented


@command("next", "task next dev --claim")
@click.argument("room", required=False)
@click.option("--claim", is_flag=True, help="Take it too. No two who ask get the same.")
@selection_options
@sync_option
def next_task(call: Call, room: str | None, **how: Any) -> None:
    """Show the best ready task or accepted story.

    Your assignments come first, and then what nobody has: by priority, then oldest first. With nothing ready, it exits
    with 3.
    """
    task = call.project.room(room).tasks.next(**how)
    call.show(task, lambda _: [task_line(task), *briefing_lines(task.briefing)] if how["claim"] else brief_lines(task))


@command("tree", "task tree dev")
@words_argument("[ROOM] [ID]")
@click.option("--all", "everything", is_flag=True, help="Also completed and canceled tasks.")
def tree(call: Call, words: tuple[str, ...], id: str | None, everything: bool) -> None:
    """Show tasks with their subtasks and what they wait for."""
    room, id = room_and_any_id(call, words, id)
    call.show(
        room.tasks.tree(id, everything=everything), lambda found: map(_line, found) if found else "No open tasks."
    )


def _line(node: TreeNode) -> str:
    indent = "  " * min(node.depth, _DEEPEST) + (f"({node.depth}) " if node.depth > _DEEPEST else "")
    relation = {"subtask": "part: ", "dependency": "needs: "}.get(node.relation or "", "")
    remark = " (cycle)" if node.cycle else " (see above)" if node.repeated else ""
    return f"{indent}{relation}{task_line(node.task._replace(waiting_for=()))}{remark}"
