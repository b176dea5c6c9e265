"""setup, prime, cadence, agent-hook, doctor and uninstall."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command
from foxroom.cli.panes import outlive_the_pane
from foxroom.core.extras import require_extra
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.exports import FileChange, Finding, Removal


@command("setup", "setup claude")
@click.argument("agent")
@click.option("--mcp", is_flag=True, help="Register Foxroom's MCP tools, in place of hooks and rules.")
@click.option("--allow", is_flag=True, help="Let it run the commands for talk and work without asking.")
@click.option("--remove", is_flag=True, help="Take everything out again; with --mcp or --allow, only that.")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
def setup(call: Call, agent: str, mcp: bool, allow: bool, remove: bool, dry_run: bool) -> None:
    """Add hooks, rules and skills to the project's files for an agent.

    AGENT is claude, codex or gemini. What is in those files stays. `up` and `agent spawn` need none of this; it is
    for agents that you start yourself.
    """
    if mcp and not remove:
        require_extra("mcp")
    changes = call.project.setup(agent, mcp=mcp, allow=allow, remove=remove, dry_run=dry_run)
    call.show(changes, lambda _: _change_lines(changes, dry_run))
    if changes and not (remove or dry_run or call.json):
        what, step = ("server", "call room_join") if mcp else ("hooks", "run: foxroom join ROOM NAME")
        call.aside(f"Start {agent}, let it trust the {what} if it asks, and have it {step}")
        if mcp:
            call.aside(f"For a message to wake it, it also needs hooks: foxroom setup {agent}")


@command("prime", "prime")
def prime(call: Call) -> None:
    """Show who you are, what you owe, and the commands to know."""
    call.show(call.project.prime(), lambda primer: primer.text)


@command("cadence", "cadence dev")
@click.argument("room", required=False)
def cadence(call: Call, room: str | None) -> None:
    """Print a prompt for your next scheduled check of a room.

    It is for an agent that no hook or pane can wake, and holds all that one needs after losing its memory.
    """
    call.show(call.project.room(room).cadence(), lambda check: one_line(check.prompt))


@command("agent-hook", "agent-hook claude")
@click.argument("agent")
def agent_hook(call: Call, agent: str) -> None:
    """Answer an agent CLI's hook. It reads the hook's JSON on standard input."""
    raise click.UsageError("The agent must come first, and nothing before it.", click.get_current_context())


def _change_lines(changes: list[FileChange], dry_run: bool) -> Iterator[str]:
    shown = set()
    for path, action, diff in changes:
        yield one_line(f"{'Would be ' + action if dry_run else action.capitalize()}: {path}")
        if diff not in shown or action == "skipped":  # each worktree gets the same
            yield from (f"    {one_line(line)}" for line in diff.split("\n") if line)
        shown.add(diff)
    if not changes:
        yield "Nothing to change."


@command("uninstall", "uninstall --dry-run")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
def uninstall(call: Call, dry_run: bool) -> None:
    """Remove all that Foxroom added to this clone, outside .foxroom.

    It ends the agents that were started here and the loop, and takes out the hooks, the agents' settings and rules,
    git's settings and .git/foxroom. No event is lost. Read marks, bindings and tokens go.
    """
    if not dry_run:
        outlive_the_pane()
    call.show(call.project.uninstall(dry_run=dry_run), lambda done: _lines(done, dry_run))


def _lines(done: list[Removal], dry_run: bool) -> Iterator[str]:
    for id, action, why in done:
        yield one_line(f"{f'Would be {action}' if dry_run else action.capitalize()}: {id}{f' ({why})' if why else ''}")
    if not done:
        yield "Nothing to remove."
    elif not dry_run:
        yield "Your rooms stay in .foxroom. See `git status` for what to commit."


@command("doctor", "doctor")
def doctor(call: Call) -> None:
    """Check the store, hooks, merge driver, bindings and loop.

    Each finding comes with the command that fixes it. Exits with 1 if there is any.
    """
    call.show(findings := call.project.doctor(), _finding_lines)
    if findings:
        click.get_current_context().exit(1)


def _finding_lines(findings: list[Finding]) -> Iterator[str]:
    for finding in findings:
        yield one_line(f"{finding.kind}: {finding.cause}")
        yield f"  fix: {one_line(finding.fix)}"
    if not findings:
        yield "All is well."
