"""Rows and entries as styled text. Whatever a user wrote is made visible, and never read as markup."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from rich.text import Text

from foxroom.core import clock
from foxroom.core.text import first_line, in_brief, one_line, visible

if TYPE_CHECKING:
    from foxroom import AgentAtWork, Entry, Need, Work

_LONGEST_ENTRY, _LONGEST_DIFF = 1500, 5000  # characters, and lines
_QUEUED_TITLE = 22  # so that a narrow list still says why it waits
_STATES = {"busy": "green", "waiting": "bold yellow", "exited": "bold red", "stopped": "red"}
_BOOKKEEPING = (".touched", "shift.turn")
_DIFF_LINES = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}
# The share of the spare width that each column of text gets. The others hold numbers.
_WIDTHS = {"Agent": 0.17, "State": 0, "Task": 0.4, "Branch": 0.25, "+/-": 0, "Dirty": 0, "Conflicts": 0.18, "Turns": 0}
COLUMNS = list(_WIDTHS)
_FIXED_WIDTH = 42


def heading(work: Work, you: str) -> Text:
    facts = filter(None, (work.base and f"lands on {work.base}", f"you are {you}", work.shift))
    return Text.assemble((work.id, "bold"), "  ", one_line("; ".join(facts)), no_wrap=True, overflow="ellipsis")


def agent_cells(agent: AgentAtWork, width: int) -> list[Text]:
    task = agent.task
    cells = (
        Text(one_line(agent.id), "bold"),
        Text(agent.state, _STATES.get(agent.state, "")),
        Text(one_line(task.title if task.status == "in_progress" else f"({task.status}) {task.title}") if task else ""),
        Text(one_line(agent.branch or "")),
        Text("" if agent.ahead is None else f"+{agent.ahead} -{agent.behind}"),
        Text(str(agent.uncommitted or "")),
        Text(one_line(in_brief(agent.conflicts)), "red"),
        Text(str(agent.turns)),
    )
    for cell, share in zip(cells, _WIDTHS.values(), strict=True):
        if share:
            cell.truncate(max(4, int((width - _FIXED_WIDTH) * share)), overflow="ellipsis")
    return list(cells)


def need_line(need: Need, room: str) -> Text:
    if need.kind == "queue":
        title, why, _ = need.text.rsplit("\n", 2)
        return Text.assemble((first_line(title, _QUEUED_TITLE), "bold"), ": ", one_line(why))
    place = "" if need.room == room else f"[{need.room}] "
    sender = f"{need.member}: " if need.entry else ""
    return Text.assemble((need.kind, "bold yellow"), " ", one_line(place + sender + need.text[:300]))


def need_in_full(need: Need) -> Text:
    about = f"{need.kind} in {need.room}" + (f", from {need.member}" if need.entry else "")
    return Text.assemble((one_line(about), "bold"), "\n\n", visible(need.text), "\n\n", (one_line(need.command), "dim"))


def timeline(entries: list[Entry]) -> Text:
    return Text("\n").join(_entry(entry) for entry in entries if not entry.type.endswith(_BOOKKEEPING))


def _entry(entry: Entry) -> Text:
    """Later lines of a text are indented, so that they cannot pass for another entry."""
    when = time.strftime("%H:%M ", time.localtime(max(0, clock.from_iso(entry.at) or 0) // 1000))
    body = f"{entry.subject}\n{entry.body}" if entry.type == "message" and entry.subject else entry.body
    if len(body) > _LONGEST_ENTRY:
        body = f"{body[:_LONGEST_ENTRY]}… (foxroom read {entry.room} --thread {entry.id})"
    body = visible(body).replace("\n", "\n  ")
    if entry.type != "message":
        return Text(f"{when}{one_line(entry.sender)} {body}", "dim")
    return Text.assemble(
        (when, "dim"), (one_line(entry.sender), "bold"), one_line(f" → {entry.to}: " if entry.to else ": "), body
    )


def diff(title: str, patch: str) -> Text:
    lines = patch.rstrip("\n").split("\n")
    shown = [Text(visible(line), _DIFF_LINES.get(line[:1], "")) for line in lines[:_LONGEST_DIFF]]
    rest = (
        [Text(f"{len(lines) - _LONGEST_DIFF:,} more lines: foxroom task diff", "bold")] if lines[_LONGEST_DIFF:] else []
    )
    return Text("\n").join([Text(one_line(title), "bold"), *shown, *rest])
