"""task list. It has a module to itself because agents run it all the time."""

from typing import Any

import click

from foxroom.cli.call import Call, Function, at_option, command, labels_option, limit_from, limit_option, listed
from foxroom.cli.render import task_line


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
