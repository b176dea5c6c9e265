"""up and down."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import Call, command
from foxroom.cli.panes import SKIP_PERMISSIONS, TAKE_OVER, agent_text, outlive_the_pane, place_options
from foxroom.cli.shifts import headline, shift_options

if TYPE_CHECKING:
    from foxroom.api.exports import Team


@command("up", "up api=claude ui=claude codex --worktrees")
@click.argument("wanted", nargs=-1, metavar="[NAME=]AGENT...")
@click.option("--room", metavar="ROOM", help="By default the only room, or a new one called dev.")
@click.option("--worktrees", is_flag=True, help="Give each agent a worktree and a branch of its own.")
@click.option("--prompt", metavar="TEXT", help="What to tell each agent that it starts.")
@click.option("--land/--no-land", default=None, help="Have the loop land finished work.")
@click.option("--base", metavar="BRANCH", help="Where it lands; at first the default branch.")
@click.option("--check", metavar="COMMAND", help="What must pass before it does.")
@click.option("--setup", metavar="COMMAND", help="What prepares each new worktree.")
@shift_options
@place_options
@SKIP_PERMISSIONS
@TAKE_OVER
@click.option("--top/--no-top", default=None, help="Open `foxroom top` beside them; by default, at a terminal.")
@click.option("--detach", "--no-attach", "detach", is_flag=True, help="Do not show the panes.")
def up(call: Call, wanted: tuple[str, ...], detach: bool, top: bool | None, **how: Any) -> None:
    """Start a room, a pane for each agent, and the loop.

    An AGENT is claude, codex, gemini, droid, opencode, copilot, cursor, goose, qwen or acp:COMMAND;
    quote it to add arguments: 'ui=claude --model opus'. Run it again,
    with or without names, to restore whoever is missing.

    With --until or --max-turns they work a shift: the loop offers ready work to idle agents, and wakes none once
    the budget is used.
    """
    at_a_terminal = bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty() and not call.json
    team = call.project.agents.up(*wanted, **how, top=at_a_terminal if top is None else top, on_progress=call.note)
    attach = _attach_command(team)
    call.show(team, lambda _: _up_lines(team, attach))
    if attach and at_a_terminal and not detach:
        if call.has_warned:  # the panes would cover it at once
            click.pause("Press a key to see the team.")
        os.execvp(attach[0], attach)


@command("down", "down")
@click.argument("room", required=False)
@click.option("--room", "room_option", hidden=True)
def down(call: Call, room: str | None, room_option: str | None) -> None:
    """End the agents that were started here, and the loop of `up`.

    Rooms, tasks and worktrees stay, and `up` resumes each agent's session. A shift that was started here ends.
    """
    outlive_the_pane()
    call.show(call.project.agents.down(room or room_option), _down_lines)


def _attach_command(team: Team) -> list[str]:
    bindings = (agent.delivery_binding for agent in team.agents if agent.state == "running")
    if (binding := next((one for one in bindings if one and one.mux_session), None)) is None:
        return []
    if binding.mux_backend == "zellij":
        return [] if "ZELLIJ" in os.environ else ["zellij", "attach", binding.mux_session or ""]
    return ["tmux", "switch-client" if "TMUX" in os.environ else "attach", "-t", team.top or binding.mux_session or ""]


def _up_lines(team: Team, attach: list[str]) -> Iterator[str]:
    yield from map(agent_text, team.agents)
    yield f"The loop is running. Talk to them: foxroom send {team.id} '@all TEXT'"
    if team.shift:
        yield f"{headline(team.shift)} Afterwards: foxroom catchup"
    if attach:
        yield f"See them, and answer what they ask on first start: {' '.join(attach)}"


def _down_lines(team: Team) -> Iterator[str]:
    yield f"Ended {', '.join(team.changed)}." if team.changed else "No agent was running."
    if team.loop.running:
        yield "The loop goes on. To end it: foxroom loop stop"
