"""import."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from foxroom.cli.call import Call, Function, command, secret_option
from foxroom.core.text import counted, first_line, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Imported

_QUIET_SECONDS = 1.0  # before the first word of progress, and between two on a terminal
_MANY = 1000  # records, after which it reports however quick it has been
_MOST_LISTED = 20


def _import_options(function: Function) -> Function:
    older = click.option("--allow-older", is_flag=True, help="Also take records that are older than the room's.")
    dry_run = click.option("--dry-run", is_flag=True, help="Show what would happen, and store nothing.")
    return dry_run(older(secret_option(function)))


@command("beads", "import beads dev .beads/issues.jsonl --dry-run")
@click.argument("room")
@click.argument("file", required=False)
@_import_options
def beads(call: Call, room: str, file: str | None, **options: bool) -> None:
    """Import the issues of beads.

    FILE is .beads/issues.jsonl or the output of `bd export`; without it, or as -, standard input. Run it again to
    pick up changes.
    """
    _run(call, call.project.room(room).imports.beads, _or_standard_input(file), options)


@command("backlog", "import backlog dev backlog --dry-run")
@click.argument("room")
@click.argument("folder")
@_import_options
def backlog(call: Call, room: str, folder: str, **options: bool) -> None:
    """Import the tasks of Backlog.md.

    FOLDER is the repository, its backlog folder, or one folder in that. Run it again to pick up changes.
    """
    _run(call, call.project.room(room).imports.backlog, folder, options)


@command("github", "import github dev issues.json --dry-run")
@click.argument("room")
@click.argument("file", required=False)
@_import_options
def github(call: Call, room: str, file: str | None, **options: bool) -> None:
    """Import the issues of GitHub.

    FILE is the output of the command below; without it, or as -, standard input. Run both again to pick up changes.
    Where gh knows them, add the fields issueType,parent,blockedBy.

    \b
    gh issue list --state all --limit 100000 --json \\
      number,url,title,body,state,stateReason,author,assignees,labels,milestone,comments,createdAt,updatedAt,closedAt
    """
    _run(call, call.project.room(room).imports.github, _or_standard_input(file), options)


def _or_standard_input(file: str | None) -> str | BinaryIO:
    if file not in (None, "-"):
        return file
    if sys.stdin is None or sys.stdin.isatty():
        raise click.UsageError("Give the room and a file, or pipe the file in.", click.get_current_context())
    return sys.stdin.buffer


def _run(call: Call, importer: Callable[..., Imported], source: Any, options: dict[str, bool]) -> None:
    call.show(importer(source, **options, on_progress=_Progress(call)), _lines)


class _Progress:
    def __init__(self, call: Call) -> None:
        self._call, self._due, self._has_spoken = call, time.monotonic() + _QUIET_SECONDS, False

    def __call__(self, step: str, done: int, total: int | None) -> None:
        if time.monotonic() >= self._due or (not self._has_spoken and (total or done) >= _MANY):
            self._call.note(f"{step}: {done:,}{f' of {total:,}' if total else ''} records")
            self._due, self._has_spoken = time.monotonic() + _QUIET_SECONDS * (1 if sys.stderr.isatty() else 3), True


def _lines(result: Imported) -> Iterator[str]:
    listed = result.tasks if result.dry_run else [task for task in result.tasks if task.action == "updated"]
    for task in listed[:_MOST_LISTED]:
        changed = f" ({', '.join(task.changed)})" if task.changed else ""
        yield f"{task.action} {task.id} {one_line(task.old_id)}{changed}: {first_line(task.title, 80)}"
    if listed[_MOST_LISTED:]:
        yield f"… and {len(listed) - _MOST_LISTED:,} more, which --json lists."
    for problem in result.problems:
        yield one_line(": ".join(filter(None, (problem.place, problem.old_id, problem.message))))
    counts = f"{result.added:,} added, {result.updated:,} updated, {result.unchanged:,} unchanged"
    others = f"{counted(result.comments, 'new comment')}, {counted(len(result.problems), 'problem')}"
    verb = "Would import" if result.dry_run else "Imported"
    yield f"{verb} from {result.source} into {result.room}: {counts}; {others}."
    if result.dry_run:
        yield "Nothing was stored. To import, run it again without --dry-run."
    elif result.files:
        yield "Commit before you pull, or git may refuse to: foxroom commit"
