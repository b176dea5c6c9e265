"""The commands for work across machines: sync, trust, reconcile, review and why."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command
from foxroom.cli.render import entry_lines, moment, task_line
from foxroom.core.text import counted, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Synced, Why

_MOST_MESSAGES = 30


@command("sync", "sync")
def sync(call: Call) -> None:
    """Exchange rooms with the remote now, without touching your branch."""
    call.show(call.project.sync(), sync_text)


@command("trust", "trust pr-12")
@click.argument("revision", required=False)
def trust(call: Call, revision: str | None) -> None:
    """Let a stranger's branch into the rooms, before it is merged.

    With no REVISION, what is checked out. Read it first with `foxroom review`: this cannot be undone.
    """
    call.show(
        call.project.trust(revision), lambda done: f"Accepted {counted(done.accepted, 'event')} from {done.id[:12]}."
    )


@command("reconcile", "reconcile")
def reconcile(call: Call) -> None:
    """Settle task files that a merge has left in conflict, and restore altered timeline lines."""
    call.show(
        call.project.reconcile(),
        lambda settled: (
            [one_line(f"Settled {'and staged ' * file.staged}{file.id}") for file in settled]
            or "No task file is in conflict."
        ),
    )


@command("review", "review main..HEAD")
@click.argument("revisions", required=False, metavar="[BASE..HEAD]")
@click.option(
    "--check",
    is_flag=True,
    help="Print nothing but faults, and fail if timeline lines are altered, deleted or invalid.",
)
def review(call: Call, revisions: str | None, check: bool) -> None:
    """Show what a branch adds to the rooms, as Markdown for its pull request.

    A branch alone, or else HEAD, is compared with the default branch. It reads commits only, and works in a bare clone.
    """
    from foxroom.features.review.api import check_review, review, review_page

    found = review(call.workspace, revisions, on_warning=call.warn)
    if check:
        check_review(found)
    call.show(found, (lambda _: "The timelines only gain valid lines.") if check else review_page)


@command("why", "why src/retry.py:42")
@click.argument("target", metavar="FILE[:LINE]|COMMIT")
@click.option("--all", "everything", is_flag=True, help=f"Show every message, not only the last {_MOST_MESSAGES}.")
def why(call: Call, target: str, everything: bool) -> None:
    """Show the tasks, decisions and messages behind a line, a file or a folder."""
    call.show(call.project.why(target), lambda found: _why_lines(found, everything))


def sync_text(done: Synced) -> str:
    return f"Synced with {done.remote}: {done.received} received, {done.sent} sent."


def _why_lines(found: Why, everything: bool) -> Iterator[str]:
    yield one_line(f"commit {found.id[:12]} {moment(found.at)} {found.author}: {found.subject}")
    if earlier := found.commits[1:]:
        yield f"and {counted(len(earlier), 'earlier commit')}"
    yield from (f"task {task_line(task)}" for task in found.tasks)
    others = [entry for entry in found.messages if entry not in found.decisions]
    latest = sorted(others, key=lambda entry: entry.at)[-_MOST_MESSAGES:]
    shown = [entry for entry in others if everything or entry in latest]
    for heading, entries in (("Decisions:", found.decisions), ("Messages:", shown)):
        yield from [heading, *entry_lines(entries)] if entries else ()
    if len(shown) < len(others):
        yield f"{len(others) - len(shown)} earlier ones are left out; add --all."
    if not found.tasks and not found.messages:
        yield "No task or message is tied to it. A `Task: ID` line in a commit's message ties one."
