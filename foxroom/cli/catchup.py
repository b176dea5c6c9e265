"""catchup."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command
from foxroom.cli.conflicts import conflict_text
from foxroom.cli.render import cost_text, headed, moment
from foxroom.cli.shifts import headline, stall_text, story_lines
from foxroom.core.text import counted, first_line, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import BranchWork, Catchup, Entry

_SCREEN = (100, 24)  # columns and rows, where there is no terminal to ask
_LONGEST_NAME, _MOST_TITLES = 60, 3
_ASKS = {"reply": " asks", "ack": " wants an ack", "lost_race": " lost a race"}


@command("catchup", "catchup --since 12h")
@click.argument("room", required=False)
@click.option("--since", metavar="TIME", help="How far back to look (default 12h, or to a shift's start).")
@click.option("--all", "everything", is_flag=True, help="Do not keep to one screen.")
def catchup(call: Call, room: str | None, since: str | None, everything: bool) -> None:
    """Show what needs you, what happened, and what has stalled.

    After a shift it first tells its story. It covers every room, and marks nothing read.
    """
    brief = call.project.catchup(since=since, room=room)
    call.show(brief, lambda _: _lines(brief, everything))


def _lines(brief: Catchup, everything: bool) -> Iterator[str]:
    since = moment(brief.since)
    sections = {
        "For you": requests_in_brief(brief.for_you, brief.commands),
        f"Decisions since {since}": list(map(entry_in_brief, brief.decisions[::-1])),
        f"Completed since {since}": [_branch(work, everything) for work in brief.completions[::-1]],
        "Stalled": list(map(stall_text, brief.stalls)),
    }
    if brief.conflicts:
        sections["Would conflict"] = [f"  {conflict_text(conflict)}" for conflict in brief.conflicts]
    stories = [line for story in brief.shifts for line in (headline(story), *story_lines(story, everything))]
    if brief.costs:
        stories.append(
            one_line("Agents: " + "; ".join(f"{one.member} {cost_text(one.wakes, one.tokens)}" for one in brief.costs))
        )
    yield from stories
    counts = list(map(len, sections.values())) if everything else _fitting(list(sections.values()), stories)
    for (heading, items), count in zip(sections.items(), counts, strict=True):
        more = f" ({count} of {len(items)}; see --all)" if count < len(items) else ""
        yield f"{heading}{more}:{'' if items else ' nothing'}"
        yield from items[:count]


def _fitting(sections: Sequence[Sequence[str]], above: Sequence[str]) -> list[int]:
    """Return how many items of each fit on the screen. The sections take turns, and each shows at least one."""
    columns, rows = shutil.get_terminal_size(_SCREEN)
    left, counts = rows - len(sections) - 1, [0] * len(sections)  # less the headings and the prompt
    left -= _height(above, columns)
    for place in range(rows):
        for which, items in enumerate(sections):
            if counts[which] == place < len(items):
                height = _height(items[place].split("\n"), columns)
                if height <= left or not place:
                    left, counts[which] = left - height, place + 1
    return counts


def _height(lines: Sequence[str], columns: int) -> int:
    return sum(-(-len(line) // columns) for line in lines)


def requests_in_brief(entries: list[Entry], commands: dict[str, str]) -> list[str]:
    return [f"{entry_in_brief(entry)}\n    {one_line(commands[entry.id])}" for entry in entries]


def entry_in_brief(entry: Entry) -> str:
    asks = next((_ASKS[need] for need in entry.needs if need in _ASKS), "")
    asks += " (to human)" if entry.room == "mail" and entry.to == "human" else ""
    return (
        f"  [{entry.room}] {entry.id} {first_line(entry.sender, _LONGEST_NAME)}{asks}: {first_line(headed(entry), 100)}"
    )


def _branch(work: BranchWork, everything: bool) -> str:
    shown = work.tasks if everything else work.tasks[-_MOST_TITLES:]
    branch, count = first_line(work.branch or "no branch", _LONGEST_NAME), counted(len(work.tasks), "task")
    unmerged = ", unmerged" if any(task.unmerged for task in work.tasks) else ""
    lines = [f"  {branch} ({count}{unmerged}){':' if shown == work.tasks else ', the last of them:'}"]
    for task in shown:
        by = first_line(task.completed_by or "someone", _LONGEST_NAME)
        lines.append(f"    {first_line(task.title, 40)} ({by}): {first_line(task.outcome or '', 120)}")
    return "\n".join(lines)
