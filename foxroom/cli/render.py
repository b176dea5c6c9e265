"""Entries and tasks as brief text. Whatever a user wrote passes through `indented` or `one_line`."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from foxroom.core import clock
from foxroom.core.durations import roughly
from foxroom.core.text import counted, in_brief, indented, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Entry, MemberStatus, Peer, Reservation, Task, Turn

_DIM, _BOLD, _YELLOW = "2", "1", "33"
_NORMAL = 3  # priority
_JUST_NOW, _LONG_AGO = 10_000, 30 * 86_400_000  # ms
_WANTS_PLAIN = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
_COLOURED = sys.stdout is not None and sys.stdout.isatty() and not _WANTS_PLAIN
_ACTIVITY = {"busy": "busy", "idle": "between turns", "waiting": "waiting for approval"}
_NEEDS = {"reply": "reply expected", "ack": "ack required", "assigned": "assigned to you", "lost_race": "lost race"}


def entry_lines(entries: Iterable[Entry]) -> Iterator[str]:
    return map(entry_text, entries)


def entry_text(entry: Entry, *, for_a_log: bool = False) -> str:
    """Render an entry. Later lines of a text are indented, so that they cannot pass for another entry."""
    when = local_time(entry.at) if for_a_log else moment(entry.at)
    head = f"{_paint(entry.id, _DIM)} {_paint(when, _DIM)} {_paint(one_line(entry.sender), _BOLD)}"
    if entry.type == "message":
        project = entry.fields.get("project")
        head += f" (of {one_line(project)})" if project and isinstance(project, str) else ""
        head += f" → {one_line(entry.to)}" if entry.to else ""
        head += f" (re {entry.thread})" if entry.thread else ""
        head += f" (task {entry.task})" if entry.task else ""
    needs = entry.needs or [need for need, on in (("reply", entry.reply_expected), ("ack", entry.ack_required)) if on]
    flags = [_NEEDS[need] for need in needs if need in _NEEDS]
    if "interview" in needs:
        flags.append("see `interview next`")
    if "reply" in needs and entry.type == "epic.asked":
        flags.append("by `epic answer`")
    flags += [] if entry.priority == _NORMAL else ["urgent" if entry.priority == 1 else f"priority {entry.priority}"]
    flags += map(one_line, filter(None, (entry.kind, entry.stream and f"stream {entry.stream}")))
    flags += ["paused"] if entry.paused else []
    flags += [f"superseded: {one_line(entry.superseded)}"] if entry.superseded else []
    head += _paint(f" [{', '.join(flags)}]", _YELLOW) if flags else ""
    if entry.type != "message":
        return f"{head} {indented(entry.body)}"
    subject = f"{one_line(entry.subject)}\n    " if entry.subject and entry.subject != entry.body else ""
    return f"{head}: {subject}{indented(entry.body)}"


def headed(entry: Entry) -> str:
    """Return a message's text as it was written, after any subject."""
    return f"{entry.subject}: {entry.body}" if entry.type == "message" and entry.subject else entry.body


def sentence(entry: Entry) -> str:
    """Say what an action did."""
    return one_line(entry.body[:1].upper() + entry.body[1:])


def turn_text(turn: Turn) -> str:
    floor = f"; {turn.speaker} has the floor for {time_until(turn.deadline)}" if turn.speaker and turn.deadline else ""
    floor += f", then {', '.join(turn.up_next)}" if turn.up_next else ""
    role = "muted" if turn.muted else turn.my_role
    you = f"You may {'' if turn.can_speak else 'not '}speak{'' if role == 'open' else f' ({role})'}."
    return one_line(f"Mode: {turn.mode}{f' under {turn.lead}' if turn.lead else ''}{floor}. {you}")


def presence_text(member: MemberStatus | Peer) -> str:
    states = dict.fromkeys(filter(None, (_ACTIVITY.get(member.activity or ""), member.engagement)))
    return ", ".join([*states, *([f"seen {moment(member.last_seen_at)}"] if member.last_seen_at else [])])


def reservation_text(held: Reservation) -> str:
    ends = f"for {time_until(held.expires_at)}" + (f", or until task {held.task} ends" if held.task else "")
    return one_line(
        f"{held.id} {held.holder} holds {in_brief(held.globs)} {ends}{f': {held.reason}' if held.reason else ''}"
    )


def left_out_text(count: int) -> str:
    events = counted(count, "event")
    return f"Left out: {events} that no file or branch holds any more. To bring them back: foxroom commit --all"


def task_line(task: Task) -> str:
    holder = f" ({task.owner})" if task.owner else f" (for {task.assignee})" if task.assignee else ""
    if task.stale:
        holder += " [stale]"
    if task.draft:
        holder += " [draft]"
    holder += f" [unmerged{f' on {task.branch}' if task.branch else ''}]" if task.unmerged else ""
    holder += f" [waits for {in_brief(list(task.waiting_for), 3)}]" if task.waiting_for else ""
    tags = [] if task.type == "task" else [task.type]
    if task.priority != _NORMAL:
        tags.append(f"priority {task.priority}")
    if task.old_id:
        tags.append(f"was {task.old_id}")
    holder += f" [{', '.join([*tags, *task.labels])}]" if tags or task.labels else ""
    return f"{_paint(task.id, _DIM)} {task.status}{one_line(holder)}: {one_line(task.title)}"


def details(texts: Mapping[str, str | None]) -> Iterator[str]:
    return (f"  {name}: {indented(text)}" for name, text in texts.items() if text)


def section(heading: str, items: Iterable[str]) -> list[str]:
    lines = [f"  {item}" for item in items]
    return [heading, *lines] if lines else []


def moment(at: str) -> str:
    """Say how long ago. Past a month, or from a clock that is well ahead, the time itself says more."""
    ms = clock.from_iso(at)
    if ms is None or not -_JUST_NOW < (age := clock.now_ms() - ms) < _LONG_AGO:
        return local_time(at)
    return "just now" if age < _JUST_NOW else f"{roughly(age)} ago"


def local_time(at: str) -> str:
    """Spell a time for a log, which is read later. It has the date unless that is today."""
    if (ms := clock.from_iso(at)) is None:
        return one_line(at[:30])
    then, now = time.localtime(ms // 1000), time.localtime(clock.now_ms() // 1000)
    return time.strftime("%H:%M" if then[:3] == now[:3] else "%Y-%m-%d %H:%M", then)


def time_until(at: str) -> str:
    return roughly((clock.from_iso(at) or 0) - clock.now_ms() + 999)


def time_since(at: str) -> str:
    return roughly(clock.now_ms() - (clock.from_iso(at) or 0))


def same_options(visiting: str | None, actor: str | None) -> str:
    """Return the options that a suggested command must repeat, or it would go to another room or read
    as someone else.
    """
    return "".join(f" {option} {_quoted(word)}" for option, word in (("--project", visiting), ("--as", actor)) if word)


def _quoted(word: str) -> str:
    if word.isalnum():  # spares `inbox` an import
        return word
    from shlex import quote

    return one_line(quote(word))


def _paint(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if _COLOURED else text


def briefing_lines(briefing: str | None) -> list[str]:
    return [f"  {line}" for line in briefing.split("\n")] if briefing else []


def cost_text(wakes: int, tokens: int | None) -> str:
    return counted(wakes, "wake") + (f" and {tokens:,} tokens" if tokens else "")
