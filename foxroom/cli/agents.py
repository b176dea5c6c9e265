"""agent spawn, list, watch, wait and stop, and restore."""

import sys
import time
from contextlib import suppress
from typing import Any

import click

from foxroom.cli.call import Call, command, room_and_name_arguments
from foxroom.cli.panes import SKIP_PERMISSIONS, TAKE_OVER, agent_text, mention_the_loop, outlive_the_pane, place_options
from foxroom.core.text import one_line

_REDRAW_EVERY = 0.5  # seconds
_CLEAR = "\x1b[H\x1b[2J"


@command("spawn", 'agent spawn --agent codex --room dev --spawn-in-pane --prompt "Review the retry path"')
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--agent", metavar="CLI", help="As for `up`. By default, the first that is installed.")
@click.option("--room", metavar="ROOM", help="The room to join. With none, it is reached by mail.")
@click.option("--participant-id", "--name", "name", metavar="NAME", help="Its name.")
@click.option("--role", metavar="LABEL", help="Such as reviewer.")
@click.option("--prompt", metavar="TEXT", help="What to tell it first.")
@click.option("--spawn-in-pane", "in_pane", is_flag=True, help="In a pane. Without this, in the background.")
@place_options
@click.option("--worktree", is_flag=True, help="Give it a worktree and a branch of its own.")
@click.option(
    "--exec-mode", metavar="MODE", help="reactive (the default) waits for messages; autonomous is told to go on."
)
@click.option("--max-auto-turns", type=int, metavar="N", help="How often it is told to go on (default 3).")
@click.option("--peer", is_flag=True, help="Not private to you: it may write in any room, and outlives you.")
@SKIP_PERMISSIONS
@TAKE_OVER
@click.option("--acp", is_flag=True, help="It speaks the Agent Client Protocol.")
@click.option("--type-into", is_flag=True, help="Type messages into COMMAND, whatever it is doing.")
def spawn(call: Call, **how: Any) -> None:
    """Start an agent, or any COMMAND, as a member.

    With --agent, COMMAND is further arguments for it. One that an agent starts with no room is private to that one.
    """
    call.show(call.project.agents.spawn(**how, on_progress=call.note), agent_text)
    mention_the_loop(call)


@command("list", "agent list")
def list_agents(call: Call) -> None:
    """List the agents of this clone."""
    none = "No agents. Start some: foxroom up claude codex"
    call.show(call.project.agents.list(), lambda found: map(agent_text, found) if found else none)


@command("watch", "agent watch api")
@click.argument("name")
@click.option("--lines", type=click.IntRange(1, 100_000), default=50, metavar="N", help="How many (default 50).")
@click.option("--follow/--once", default=None, help="Go on until it ends or Ctrl-C. The default on a terminal.")
def watch(call: Call, name: str, lines: int, follow: bool | None) -> None:
    """Show an agent's screen, or the last that it showed."""
    agents, shown, on_a_terminal = call.project.agents, None, sys.stdout.isatty() and not call.json
    with suppress(KeyboardInterrupt):
        while True:
            agent = agents.get(name)
            if (now := agents.screen(name, lines=lines)) != shown:
                shown = now
                sys.stdout.write(_CLEAR if on_a_terminal and follow is not False else "")
                call.show(
                    {"id": agent.id, "state": agent.state, "lines": now}, lambda data: map(one_line, data["lines"])
                )
            if agent.state in ("stopped", "exited") or not (on_a_terminal if follow is None else follow):
                return
            time.sleep(_REDRAW_EVERY)


@command("wait", "agent wait api --timeout 10m")
@click.argument("name")
@click.option("--timeout", metavar="TIME", help="Give up after this long, with exit code 4.")
def wait(call: Call, name: str, timeout: str | None) -> None:
    """Wait until an agent's turn is over, or its program has ended.

    For scripts. An agent should use `notify-idle` and end its own turn.
    """
    call.show(call.project.agents.wait(name, timeout=timeout), agent_text)


@command("stop", "agent stop api --remove-worktree")
@click.argument("name")
@click.option("--remove-worktree", is_flag=True, help="Remove its worktree too. Its events and its branch are kept.")
@click.option("--force", is_flag=True, help="Even if the worktree has uncommitted work.")
def stop(call: Call, name: str, remove_worktree: bool, force: bool) -> None:
    """End an agent and its private children. Its tasks stay its own."""
    outlive_the_pane()
    call.show(call.project.agents.stop(name, remove_worktree=remove_worktree, force=force), agent_text)


@command("restore", "restore dev api")
@room_and_name_arguments
@click.option("--agent", metavar="CLI", help="By default, the one that it last ran.")
@click.option("--agent-session-id", "agent_session", metavar="ID", help="By default, its last session here.")
@place_options
@SKIP_PERMISSIONS
def restore(call: Call, words: tuple[str, ...], **how: Any) -> None:
    """Start a member's agent again, in its own session.

    For one that is in no room, ROOM is mail.
    """
    room, name = call.room_and_name(words)
    call.show(call.project.agents.restore(room.name, name, **how), agent_text)
    mention_the_loop(call)


@command("acp-host", "acp-host")
@click.option("--resume", metavar="ID", help="The session to go on with.")
@click.option("--prompt", metavar="TEXT", help="What to tell it first.")
def acp_host(call: Call, resume: str | None, prompt: str | None) -> None:
    """Run the agent of this pane over the Agent Client Protocol. `up` and `agent spawn` start it."""
    from foxroom.features.acp.api import host

    host(call.project, resume, prompt)
