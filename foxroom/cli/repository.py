"""The commands that deal with git: init, commit, the hooks and the merge driver."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command
from foxroom.cli.render import left_out_text, task_line
from foxroom.core.errors import FoxroomError
from foxroom.core.text import counted, in_brief, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Committed, HookChange, Initialized, ReservedFile

_HOOK_ACTIONS = {
    "created": "Installed {}",
    "chained": "Installed in {}; the hook that was there still runs",
    "unchanged": "Already installed in {}",
    "removed": "Removed {}",
    "restored": "Restored {}",
    "absent": "Not installed in {}",
}
_MISSED = {
    "post-commit": "is made, but its task is not completed",
    "pre-commit": "goes ahead without the rooms",
    "reservations": "goes ahead unchecked for reserved files",
}
_MOST_WARNINGS = 10


@command("init", "init --team")
@click.option(
    "--history",
    type=click.Choice(["code", "sync-branch", "local"]),
    metavar="WHERE",
    help="code (the default): in your commits. sync-branch: only there. local: never out of this clone.",
)
@click.option(
    "--team", is_flag=True, help="For a protected main branch: live sync, confirmed claims, task files on commit."
)
def init(call: Call, history: str | None, team: bool) -> None:
    """Set Foxroom up in this repository, or bring its set-up up to date. Safe to repeat, also with other options."""
    call.show(call.project.init(history=history, team=team), lambda setup: map(one_line, _setup_lines(setup)))


@command("commit", 'commit -m "Plan the retry work"')
@click.option("-m", "--message", metavar="TEXT", help="The commit message.")
@click.option("--all", "everything", is_flag=True, help="Also write all that this clone knows and this branch lacks.")
def commit(call: Call, message: str | None, everything: bool) -> None:
    """Commit .foxroom alone. What you have staged stays staged."""
    call.show(call.project.commit(message, everything=everything), _commit_lines)


@command("install", "hooks install")
@click.option(
    "--pre-commit", is_flag=True, help="Also add your part of the rooms to each commit, as `foxroom commit` would."
)
@click.option(
    "--reservations", is_flag=True, help="Warn when you commit others' reserved files. --pre-commit does too."
)
def install(call: Call, pre_commit: bool, reservations: bool) -> None:
    """Add the post-commit hook. A hook that is there still runs."""
    call.show(call.project.install_hooks(pre_commit=pre_commit, reservations=reservations), _hook_lines)


@command("uninstall", "hooks uninstall")
def uninstall(call: Call) -> None:
    """Take the hook out, and leave the rest as it was."""
    call.show(call.project.uninstall_hooks(), _hook_lines)


@command("run")
@click.argument("hook", type=click.Choice(["post-commit", "pre-commit", "reservations"]))
def run(call: Call, hook: str) -> None:
    """Do a hook's work. Git calls this."""
    if hook == "post-commit":
        with _never_failing(call, hook):
            call.show(call.project.after_commit(), lambda tasks: (f"foxroom: {task_line(task)}" for task in tasks))
        return
    with _never_failing(call, "reservations"):
        _warn_of_reserved(call, call.project.staged_for_others())
    if hook == "pre-commit":
        with _never_failing(call, hook):
            call.show(call.project.before_commit(), lambda _: ())


@command("merge-driver")
@click.argument("base")
@click.argument("ours")
@click.argument("theirs")
@click.argument("path")
def merge_driver(call: Call, base: str, ours: str, theirs: str, path: str) -> None:
    """Merge a task's file. Git calls this."""
    call.project.merge_file(base, ours, theirs, path)


@contextmanager
def _never_failing(call: Call, work: str) -> Iterator[None]:
    try:
        yield
    except FoxroomError as error:
        if error.code != "not_initialized":  # a shared hooks folder serves other repositories too
            call.note(f"foxroom: the commit {_MISSED[work]}. {error}")


def _warn_of_reserved(call: Call, files: list[ReservedFile]) -> None:
    for path, held in files[:_MOST_WARNINGS]:
        call.note(one_line(f"foxroom: warning: {path} is reserved by {held.holder} (see: foxroom status {held.room})"))
    if more := files[_MOST_WARNINGS:]:
        call.note(f"foxroom: warning: and {counted(len(more), 'more reserved file')}.")


def _commit_lines(made: Committed) -> Iterator[str]:
    if made.restored:
        events = counted(len(made.restored), "event")
        yield f"Restored {events} that no file held any more: {in_brief(list(made.restored))}"
    yield f"Committed {counted(len(made.files), 'file')} as {made.id[:12]}" if made.id else "Nothing to commit."
    if made.left_out:
        yield left_out_text(made.left_out)


def _setup_lines(setup: Initialized) -> Iterator[str]:
    if setup.history == "local":
        yield f"Rooms stay in this clone, in {setup.id}. Git sees nothing of them."
    elif setup.created:
        yield f"Created {setup.id}. Next: foxroom create ROOM"
    elif not (setup.changed or setup.updated):
        yield "Foxroom is set up already."
    if setup.updated:
        yield f"Brought up to date: {in_brief(list(setup.updated))}. Commit what `git status` shows of that."
    if setup.changed and setup.history != "local":
        yield f"Set {', '.join(f'{name}: {value}' for name, value in setup.changed.items())}."
        everything = " --all" if setup.changed.get("history") == "code" else ""
        yield f"Every clone follows once that is committed and pushed: foxroom commit{everything}"
    if setup.could_sync:
        yield "To work across machines without waiting for merges: foxroom init --team"


def _hook_lines(changes: list[HookChange]) -> Iterator[str]:
    for change in changes:
        tracked = (
            " Git tracks that file: commit the change to share it."
            if change.tracked and change.action in ("chained", "restored")
            else ""
        )
        yield one_line(f"{_HOOK_ACTIONS[change.action].format(change.path)}.{tracked}")
        if change.managed_by and change.action == "created":
            yield f"{change.managed_by} runs that file: commit it to share it."
