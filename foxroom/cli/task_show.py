"""task show."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from foxroom.cli.call import Call, command, room_and_id_arguments
from foxroom.cli.render import details, entry_lines, moment, task_line
from foxroom.core.text import indented

if TYPE_CHECKING:
    from foxroom.api.exports import Task, TaskHistory


@command("show", "task show dev 7k2q")
@room_and_id_arguments
def show(call: Call, words: tuple[str, ...], id: str | None) -> None:
    """Show a task and its history."""
    room, id = call.room_and_id(words, id)
    call.show(room.tasks.show(id), _lines)


def brief_lines(task: Task) -> Iterator[str]:
    """What it takes to start on it."""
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
            "notes": None if task.note_fields else task.notes,
            **task.note_fields,
        }
    )
    yield from (f"  named by commit {commit.id[:12]}: {indented(commit.subject)}" for commit in shown.commits)
    yield "History:"
    yield from entry_lines(shown.history)
