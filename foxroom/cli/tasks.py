"""The `task` commands."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import (
    Call,
    Decorator,
    Function,
    at_option,
    command,
    labels_option,
    limit_from,
    limit_option,
    listed,
    only_one,
    room_and_id_arguments,
    secret_option,
    sync_option,
    trusting,
)
from foxroom.cli.plan_arguments import room_and_any_id, texts_of, words_argument
from foxroom.cli.render import details, entry_lines, moment, task_line
from foxroom.core.errors import Refused
from foxroom.core.text import indented

if TYPE_CHECKING:
    from foxroom.api.exports import Room, Task, TaskHistory, TreeNode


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
            "notes": None if task.note_fields else task.notes,
            **task.note_fields,
        }
    )
    yield from (f"  named by commit {commit.id[:12]}: {indented(commit.subject)}" for commit in shown.commits)
    yield "History:"
    yield from entry_lines(shown.history)


def ids_option(name: str, help: str) -> Decorator:
    return click.option(name, metavar="IDS", multiple=True, callback=lambda _, __, values: listed(values), help=help)


DESCRIPTION = click.option("--description", metavar="TEXT", help="What is to be done, at length.")
PRIORITY = click.option("--priority", "-p", metavar="N", help="From 1 (urgent) to 5; by default 3.")
LABEL = labels_option("Give it these labels.")
PARENT = click.option("--parent", metavar="ID", help="Make it a subtask of this one.")
DEPENDS_ON = ids_option("--depends-on", "Have it wait for these tasks or stories.")
CRITERION = click.option(
    "--criterion", "criteria", metavar="TEXT", multiple=True, help="What must hold when it is done."
)
MILESTONE = click.option("--milestone", metavar="ID", help="Its milestone; at first, the newest open epic's Chores.")


@command("add", 'task add dev "Add jitter" --priority 2 --label client --depends-on 7k2q')
@click.argument("words", nargs=-1, metavar="[ROOM] [TITLE]")
@click.option("--title", metavar="TEXT", help="The title, in place of the argument.")
@DESCRIPTION
@PRIORITY
@LABEL
@PARENT
@DEPENDS_ON
@CRITERION
@MILESTONE
@secret_option
def add(call: Call, words: tuple[str, ...], title: str | None, allow_secret: bool, **given: Any) -> None:
    """Add a task."""
    target, title = _room_and_title(call, list(words), title)
    call.show(trusting(target.tasks, allow_secret).add(title, **texts_of(call, target, given)), task_line)


def _room_and_title(call: Call, words: list[str], title: str | None) -> tuple[Room, str]:
    """Read `[ROOM] TITLE`, and `[ROOM] --title TITLE`."""
    if title is None and words:
        is_only_a_room = len(words) == 1 and any(room.id == words[0] for room in call.project.rooms())
        title = None if is_only_a_room else words.pop()
    if title is None or len(words) > 1:
        raise click.UsageError("Give the room and a title, with quotes around it.", click.get_current_context())
    return call.project.room(words[0] if words else None), title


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
    call.show(call.project.room(room).tasks.next(**how), brief_lines)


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


_TO = click.option(
    "--to", metavar="NAME", required=True, multiple=True, callback=only_one, help="The member who should do it."
)
_NOTES = click.option("--notes", metavar="TEXT", help="Notes for the history.")
_REASON = click.option("--reason", metavar="TEXT", help="Why.")
_NEEDED_REASON = click.option("--reason", metavar="TEXT", required=True, help="Why.")
_NEW_TITLE = click.option("--title", metavar="TEXT", help="A new title.")


@command("comment", 'task comment dev 7k2q "The flaky test is unrelated"')
@click.argument("room")
@click.argument("words", nargs=-1, metavar="ID [TEXT]")
@click.option("--id", hidden=True)
@click.option("--notes", hidden=True)
@secret_option
def comment(
    call: Call, room: str, words: tuple[str, ...], id: str | None, notes: str | None, allow_secret: bool
) -> None:
    """Add a comment to a task's history.

    With no TEXT, or -, it comes from standard input.
    """
    given = [word for word in (id, *words, notes) if word is not None]
    if len(given) not in (1, 2):
        raise click.UsageError("Give the room, one id and one text.", click.get_current_context())
    target = call.project.room(room)
    call.show(
        trusting(target.tasks, allow_secret).comment(given[0], call.text(target, given[1] if given[1:] else None)),
        task_line,
    )


def _suggest_next(call: Call, room: Room) -> None:
    with suppress(Refused):
        call.aside(f"Ready next (foxroom task next {room.name} --claim): {task_line(room.tasks.next())}")


def _action(name: str, help: str, *options: Decorator, example: str = "") -> click.Command:
    """Return a command for the method of `Tasks` that has its name, and takes its options as arguments."""

    def act(call: Call, words: tuple[str, ...], id: str | None, allow_secret: bool, **given: Any) -> None:
        room, id = call.room_and_id(words, id)
        call.show(getattr(trusting(room.tasks, allow_secret), name)(id, **texts_of(call, room, given)), task_line)
        if name == "complete" and not call.json:
            _suggest_next(call, room)
        if given.get("provision_pane") or given.get("pane_agent"):
            from foxroom.cli.panes import mention_the_loop

            mention_the_loop(call)

    act.__doc__ = help
    for option in (secret_option, *reversed(options), room_and_id_arguments):
        option(act)
    return command(name, f"task {name} dev 7k2q {example}".strip())(act)


claim = _action("claim", "Take a pending task, before you work on it.", sync_option, _NOTES)
touch = _action("touch", "Show that you are still on your task.", _NOTES)
block = _action("block", "Say that your task cannot go on.", _NEEDED_REASON, _NOTES, example='--reason "No test data"')
unblock = _action("unblock", "Go on with your blocked task.", _NOTES)
complete = _action(
    "complete",
    "Finish your task.\n\nLines of the notes that start with changed:, verified:, remaining:, result:, findings: "
    "or scope: are shown as fields. With --notes -, they come from standard input.",
    _NOTES,
    example='--notes "changed: capped the backoff"',
)
abandon = _action("abandon", "Give back a task that you own or were assigned.", _REASON, _NOTES)
edit = _action(
    "edit",
    "Change what a task says, or its place among the others.\n\nA --parent or --milestone of none takes that away.",
    _NEW_TITLE,
    DESCRIPTION,
    PRIORITY,
    LABEL,
    labels_option("Take these away.", "--remove-label", "remove_labels"),
    PARENT,
    DEPENDS_ON,
    ids_option("--remove-depends-on", "Have it no longer wait for these."),
    CRITERION,
    click.option("--remove-criterion", "remove_criteria", metavar="TEXT", multiple=True, help="Take this one away."),
    MILESTONE,
    example="--depends-on p81m",
)
assign = _action(
    "assign",
    "Ask a member to claim a task that nobody has.",
    _TO,
    _NOTES,
    click.option("--provision-pane", is_flag=True, help="Start an agent for them in a pane, if they have none."),
    click.option("--pane-agent", metavar="CLI", help="Which: claude, codex, gemini or droid."),
    example="--to bob",
)
reassign = _action(
    "reassign", "Move an owned or assigned task to another member.", _TO, _REASON, _NOTES, example="--to ann"
)
reclaim = _action(
    "reclaim",
    "Take a task back, so that anyone may claim it.",
    _NEEDED_REASON,
    _NOTES,
    example='--reason "bob has stopped"',
)
cancel = _action("cancel", "Drop an open task (its author may too).", _REASON, _NOTES)
reopen = _action("reopen", "Make a finished task pending again (any person may too).", _REASON, _NOTES)
