"""task add, and the options that it shares. Apart from the actions, so that it need not build them all."""

from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import Call, Decorator, command, labels_option, listed, secret_option, trusting
from foxroom.cli.plan_arguments import texts_of
from foxroom.cli.render import task_line

if TYPE_CHECKING:
    from foxroom.api.room import Room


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


def _room_and_title(call: Call, words: list[str], title: str | None) -> "tuple[Room, str]":
    """Reads `[ROOM] TITLE`, and `[ROOM] --title TITLE`."""
    if title is None and words:
        is_only_a_room = len(words) == 1 and any(room.id == words[0] for room in call.project.rooms())
        title = None if is_only_a_room else words.pop()
    if title is None or len(words) > 1:
        raise click.UsageError("Give the room and a title, with quotes around it.", click.get_current_context())
    return call.project.room(words[0] if words else None), title
