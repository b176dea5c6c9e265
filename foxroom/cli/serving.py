"""pane serve."""

import os
import resource
import signal
from contextlib import suppress

import click

from foxroom.cli.call import Call, command


@command("serve", "pane serve --room dev --as bob -- claude")
@click.argument("command", nargs=-1, metavar="-- COMMAND...")
@click.option("--room", metavar="ROOM", help="The room to join. It is also bound in those that it is in already.")
@click.option("--participant-id", hidden=True)
@click.option("--type-into", is_flag=True, help="Type messages into it, whatever it is doing.")
@click.option("--handover", hidden=True)
def serve(
    call: Call,
    command: tuple[str, ...],
    room: str | None,
    participant_id: str | None,
    type_into: bool,
    handover: str | None,
) -> None:
    """Run a program as a member, in any terminal.

    Keys, output, size, signals and the exit code pass through. The loop reaches it by a private socket.
    """
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:  # a stream that was closed would become one of our files
        os.set_inheritable(spare, True)
    os.close(spare)
    if handover:
        from foxroom.api.agents import serve_handover

        code = serve_handover(handover)
    elif command:
        call.actor = participant_id or call.actor
        code = call.project.agents.serve(command, room=room, type_into=type_into)
    else:
        raise click.UsageError("Give the command after --.", click.get_current_context())
    if code < 0:  # end as it did, but leave its core dump alone
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    raise click.exceptions.Exit(code if code >= 0 else 128 - code)


serve.context_settings["allow_interspersed_args"] = False
