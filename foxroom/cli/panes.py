"""pane serve, and what the commands that deal with panes share."""

from __future__ import annotations

import os
import resource
import signal
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, Function, command
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Agent


BACKENDS = click.Choice(["tmux", "zellij"])
SKIP_PERMISSIONS = click.option(
    "--skip-permissions", is_flag=True, help="Turn off the agent's permission prompts and sandbox, for this start."
)


TAKE_OVER = click.option("--take-over", is_flag=True, help="Use a name that an agent of another clone has had.")


def place_options(function: Function) -> Function:
    backend = click.option("--backend", type=BACKENDS, metavar="MUX", help="tmux (the default) or zellij.")
    return backend(click.option("--session", "mux_session", metavar="NAME", help="Its session.")(function))


def agent_text(agent: Agent) -> str:
    binding = agent.delivery_binding
    facts = (
        agent.activity,
        agent.rooms and f"in {', '.join(agent.rooms)}",
        not agent.rooms and agent.parent and f"private to {agent.parent}",
        binding and binding.mux_pane_id and agent.state == "running" and f"{binding.mux_session} {binding.mux_pane_id}",
    )
    return one_line(
        f"{agent.id} ({agent.agent or 'a program'}) {', '.join([agent.state, *(fact for fact in facts if fact)])}"
    )


def outlive_the_pane() -> None:
    """Ignore the hang-up signal, for a command that may end the very pane that it runs in."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)


def mention_the_loop(call: Call) -> None:
    if not call.project.loop_status().running:
        call.note("An idle agent may need the loop to wake it: foxroom loop start")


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
        from foxroom.features.agents.api import serve_handover

        code = serve_handover(handover, call.project_at)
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
