"""The commands that add a task and act on one."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import (
    Call,
    Decorator,
    command,
    labels_option,
    listed,
    only_one,
    room_and_id_arguments,
    secret_option,
    sync_option,
    trusting,
)
from foxroom.cli.plan_arguments import texts_of
from foxroom.cli.render import briefing_lines, task_line
from foxroom.core.errors import Refused

if TYPE_CHECKING:
    from foxroom.api.exports import Room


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


_TO = click.option(
    "--to", metavar="NAME", required=True, multiple=True, callback=only_one, help="The member who should do it."
)
NO_CODE = click.option("--no-code", is_flag=True, help="It has nothing to land, whatever its worktree holds.")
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
        task = getattr(trusting(room.tasks, allow_secret), name)(id, **texts_of(call, room, given))
        call.show(task, lambda _: [task_line(task), *briefing_lines(task.briefing)])
        if name == "complete" and not call.json:
            _suggest_next(call, room)
        if given.get("provision_pane") or given.get("pane_agent"):
            from foxroom.cli.panes import mention_the_loop

            mention_the_loop(call)

    act.__doc__ = help
    for option in (secret_option, *reversed(options), room_and_id_arguments):
        option(act)
    return command(name, f"task {name} dev 7k2q {example}".strip())(act)


claim = _action(
    "claim",
    "Take a pending task, before you work on it.\n\nIt brings an agent's worktree up to date, and says what you need "
    "to start. Claim it again to go back to work that was returned.",
    sync_option,
    _NOTES,
)
touch = _action("touch", "Show that you are still on your task.", _NOTES)
block = _action("block", "Say that your task cannot go on.", _NEEDED_REASON, _NOTES, example='--reason "No test data"')
unblock = _action("unblock", "Go on with your blocked task.", _NOTES)
complete = _action(
    "complete",
    "Finish your task, once its code is committed.\n\nLines of the notes that start with changed:, verified:, "
    "remaining:, result:, findings: or scope: are shown as fields. With --notes -, they come from standard input.",
    _NOTES,
    NO_CODE,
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
