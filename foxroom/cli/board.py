"""board."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import click
from wcwidth import wcwidth

from foxroom.cli.call import Call, command, limit_option
from foxroom.cli.render import task_line
from foxroom.cli.tasks import selection_options
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Column, Task

_USUAL, _NARROWEST, _GAP, _SHORT_ID = 10, 17, " │ ", 6


@command("board", "board dev --epic 7k2q")
@click.argument("room", required=False)
@limit_option("in each column", _USUAL)
@click.option("--all", "everything", is_flag=True, help="Show every one, and the canceled too.")
@selection_options
def board(call: Call, room: str | None, limit: int | None, everything: bool, **wanted: Any) -> None:
    """Show tasks and stories by state.

    The columns stand side by side on a terminal that is wide enough.
    """
    found = call.project.room(room).tasks.board(limit=limit or (None if everything else _USUAL), **wanted)
    shown = [column for column in found if column.id != "canceled" or (everything and column.count)]
    width = (shutil.get_terminal_size().columns + len(_GAP)) // len(shown) - len(_GAP)
    call.show(
        found, lambda _: _side_by_side(shown, width) if sys.stdout.isatty() and width >= _NARROWEST else _stacked(shown)
    )


def _stacked(columns: list[Column]) -> Iterator[str]:
    for column in columns:
        yield _heading(column)
        for task in column.tasks:
            yield f"  {task_line(task)}"
            if task.outcome:
                yield f"    {one_line(task.outcome)}"
        yield from (f"  {line}" for line in _more(column))


def _side_by_side(columns: list[Column], width: int) -> Iterator[str]:
    cells = (
        [_heading(column), "─" * width, *(line for task in column.tasks for line in _card(task)), *_more(column)]
        for column in columns
    )
    for row in zip_longest(*cells, fillvalue=""):
        yield _GAP.join(_fitted(cell, width) for cell in row).rstrip()


def _heading(column: Column) -> str:
    return f"{column.id.replace('_', ' ').capitalize()} ({column.count})"


def _more(column: Column) -> list[str]:
    return [f"and {left} more"] if (left := column.count - len(column.tasks)) else []


def _card(task: Task) -> list[str]:
    marks = {
        "waits": task.waiting_for,
        "stale": task.stale,
        "unmerged": task.unmerged,
        "draft": task.draft,
        "story": task.type == "story",
    }
    facts = [f"p{task.priority}" if task.priority != 3 else "", task.owner or task.assignee, *filter(marks.get, marks)]
    lines = [one_line(task.title), one_line(" ".join(["", task.id[:_SHORT_ID], *filter(None, facts)]))]
    return [*lines, *(f" {one_line(fact)}" for fact in (task.outcome or "").split("; ") if fact)]


def _fitted(text: str, width: int) -> str:
    """Fit a text to a width in cells of the terminal, of which a character may take two."""
    text = text[: 4 * width]
    if _cells(text) > width:
        while _cells(text) >= width:
            text = text[:-1]
        text += "…"
    return text + " " * (width - _cells(text))


def _cells(text: str) -> int:
    return sum(max(wcwidth(character), 0) for character in text)
