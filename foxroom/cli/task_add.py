"""task add, and the options that it shares. Apart from the actions, so that it need not build them all."""

from typing import Any

import click

from foxroom.cli.call import Call, Decorator, command, labels_option, listed, secret_option, trusting
from foxroom.cli.plan_arguments import texts_of
from foxroom.cli.render import task_line


def ids_option(name: str, help: str) -> Decorator:
    return click.option(name, metavar="IDS", multiple=True, callback=lambda _, __, values: listed(values), help=help)


DESCRIPTION = click.option("--description", metavar="TEXT", help="What is to be done, at length.")
PRIORITY = click.option("--priority", "-p", metavar="N", help="From 1 (urgent) to 5; by default 3.")
LABEL = labels_option("Give it these labels.")
PARENT = click.option("--parent", metavar="ID", help="Make it a subtask of this one.")
DEPENDS_ON = ids_option("--depends-on", "Have it wait for these tasks.")
CRITERION = click.option(
    "--criterion", "criteria", metavar="TEXT", multiple=True, help="What must hold when it is done."
)
MILESTONE = click.option("--milestone", metavar="ID", help="Its milestone; at first, the newest open epic's Chores.")


@command("add", 'task add dev --title "Add jitter" --priority 2 --label client --depends-on 7k2q')
@click.argument("room", required=False)
@click.option("--title", metavar="TEXT", required=True, help="What is to be done, in a line.")
@DESCRIPTION
@PRIORITY
@LABEL
@PARENT
@DEPENDS_ON
@CRITERION
@MILESTONE
@secret_option
def add(call: Call, room: str | None, title: str, allow_secret: bool, **given: Any) -> None:
    """Add a task."""
    target = call.project.room(room)
    call.show(trusting(target.tasks, allow_secret).add(title, **texts_of(call, target, given)), task_line)
