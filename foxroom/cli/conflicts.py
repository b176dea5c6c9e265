"""conflicts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command
from foxroom.core.text import in_brief, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Conflict


@command("conflicts", "conflicts dev")
@click.argument("room", required=False)
def conflicts(call: Call, room: str | None) -> None:
    """Show which worktrees would conflict, with each other or with the base.

    It merges what they hold now, with uncommitted and untracked files, and changes nothing. Pushed branches of work
    that was claimed on other machines count too. Of each pair, the first is likely to land first.
    """
    call.show(
        call.project.conflicts(room), lambda found: [line for one in found for line in _lines(one)] or "No conflicts."
    )


def conflict_text(conflict: Conflict) -> str:
    return f"{_pair(conflict)}: {one_line(in_brief(conflict.files, 5))}"


def _pair(conflict: Conflict) -> str:
    sides = []
    for branch, member, task in zip(conflict.branches, conflict.members, conflict.tasks, strict=True):
        about = ", ".join(filter(None, (None if member == branch else member, task)))
        sides.append(f"{branch} ({about})" if about else branch)
    return one_line(" and ".join(sides))


def _lines(conflict: Conflict) -> Iterator[str]:
    yield f"{_pair(conflict)}:"
    hunks = {hunk.file: hunk for hunk in conflict.hunks if hunk.lines}
    for file in conflict.files:
        yield f"  {one_line(file)}"
        if hunk := hunks.get(file):
            for branch, lines, text in zip(conflict.branches, hunk.lines, hunk.texts, strict=True):
                yield one_line(f"    {branch}, line {lines}: {text or '(nothing)'}")
