"""top."""

import sys

import click

from foxroom.cli.call import Call, command


@command("top", "top dev")
@click.argument("room", required=False)
def top(call: Call, room: str | None) -> None:
    """Run the team from one live screen.

    It shows each agent with its task and its code, what needs you, the landing queue and the timeline.
    """
    if call.json or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError("It needs a terminal. For a report: foxroom catchup", click.get_current_context())
    from foxroom.api.project import Project
    from foxroom.top.app import Top

    app = Top(lambda warn: Project(call.workspace, actor=call.actor, visiting=call.visiting, on_warning=warn), room)
    app.run()
    raise click.exceptions.Exit(app.return_code or 0)
