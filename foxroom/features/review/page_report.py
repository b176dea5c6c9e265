"""A review as Markdown that fits one pull-request comment."""

from collections.abc import Iterator

from foxroom.core.markdown import code, inline
from foxroom.features.fields.forms import value_text
from foxroom.features.review.report import PlanChange, Review, TaskChange, Thread
from foxroom.features.timeline.entries import Entry

MARK = "<!-- foxroom-review -->"  # by this a job finds its earlier comment
_LONGEST_PAGE = 65_536 - 1500  # the rest is for headings, and for saying what is left out
_LONGEST_TEXT = 1500
_ONLY_ITS_FILE = "  - Only its file has changed. For who did what, run `foxroom commit` on this branch."
_FIRST_SAID = ("description", "goal", "scopes", "criteria", "labels", "depends_on", "parent")
_MOST_LINES_OF_ONE, _LONGEST_ONE = 40, 16_000  # so that one long thread or task does not crowd out the rest


def review_page(review: Review) -> str:
    stories = {change.id for change in review.plans if change.kind == "story"}
    sections = {
        "Damage to timelines": [f"- In {code(fault)}" for fault in review.faults],
        "Decisions": [f"- {_entry(entry)}" for entry in review.decisions],
        "Plans": ["\n".join(_shortened(list(_plan(change)))) for change in review.plans],
        "Tasks": [
            "\n".join(_shortened(list(_task(change)))) for change in review.tasks if change.task.id not in stories
        ],
        "Interviews": [f"- {_entry(entry)}" for entry in filter(_is_of_an_interview, review.other)],
        "Open questions": [f"- {_entry(entry)}" for entry in review.open_questions],
        "Lost races": [f"- {_entry(entry)}, but {_text(entry.superseded or '')}" for entry in review.lost_races],
        "Unreadable task files": [f"- In {code(problem)}" for problem in review.unreadable_files],
        "Threads": ["\n".join(_shortened(list(_thread(thread)))) for thread in review.threads],
        "Members and settings": [f"- {_entry(entry)}" for entry in review.other if not _is_of_an_interview(entry)],
    }
    parts = [MARK, f"## Foxroom: what {code(review.head[:12])} adds"]
    room_left, left_out = _LONGEST_PAGE, []
    for heading, items in sections.items():
        shown: list[str] = []
        for item in items:
            if (size := _size([item])) <= room_left:
                shown.append(item)
                room_left -= size
        if len(shown) < len(items):
            left_out.append(f"{len(items) - len(shown)} of {len(items)} {heading.lower()}")
        if shown and heading in ("Threads", "Members and settings"):
            parts += [f"<details><summary>{heading} ({len(items)})</summary>", "\n".join(shown), "</details>"]
        elif shown:
            parts += [f"### {heading}", "\n".join(shown)]
    if not any(sections.values()):
        parts.append("No messages and no task changes.")
    if left_out:
        everything = code(f"foxroom review {review.base[:12]}..{review.head[:12]} --json")
        parts.append(f"Left out to fit a comment: {', '.join(left_out)}. For all of it: {everything}")
    return "\n\n".join(parts)


def _is_of_an_interview(entry: Entry) -> bool:
    return entry.type.startswith("interview.")


def _task(change: TaskChange) -> Iterator[str]:
    task = change.task
    holder = f", {code(task.owner or task.assignee or '')}" if task.owner or task.assignee else ""
    yield f"- {code(task.id)} {_text(task.title)} (**{task.status.replace('_', ' ')}**{holder}, in {code(task.room)})"
    if task.outcome:
        yield _outcome(task.outcome)
    yield from (f"  - {_change(entry)}" for entry in change.changes)
    yield from (f"  - commit {commit.id[:12]} {_text(commit.subject)}" for commit in change.commits)
    if not change.changes and not change.commits:
        yield _ONLY_ITS_FILE


def _plan(change: PlanChange) -> Iterator[str]:
    facts = f"**{change.status.replace('_', ' ')}**{f', {code(change.owner)}' if change.owner else ''}"
    place = code(change.room) if change.kind == "epic" else f"epic {code(change.epic)}"
    yield f"- {change.kind.capitalize()} {code(change.id)} {_text(change.title)} ({facts}, in {place})"
    if change.outcome:
        yield _outcome(change.outcome)
    for entry in change.changes:
        yield f"  - {_plan_change(entry, change.kind)}"
    yield from [] if change.changes else [_ONLY_ITS_FILE]


def _outcome(outcome: str) -> str:
    return "  - Outcome: " + "; ".join(map(_text, outcome.split("; ")))


def _plan_change(entry: Entry, kind: str) -> str:
    """Describe a change of a plan. Its own line names the plan, so here it is "it"."""
    if entry.type.endswith((".added", ".started", ".edited")):
        return _change(entry)
    what = entry.body.replace(f'{kind} {entry.fields.get(kind)} "{entry.fields.get("title")}"', "it", 1)
    return f"{_who(entry)} {_text(what)}{' (superseded)' if entry.superseded else ''}"


def _entry(entry: Entry) -> str:
    """Describe an entry that stands alone, with the room and id by which `foxroom read --thread` finds it."""
    if entry.type == "message":
        line = _message(entry)
    else:
        line = _change(entry, titled=True) if entry.type.startswith("task.") else f"{_who(entry)} {_text(entry.body)}"
    return f"{line} ({code(f'{entry.room} {entry.id}')})"


def _change(entry: Entry, *, titled: bool = False) -> str:
    fields = entry.fields
    verb = entry.type.partition(".")[2]
    line = f"{_who(entry)} {'commented on' if 'comment' in verb else _text(verb)}"
    line += f' "{_text(str(fields["title"]))}"' if titled and fields.get("title") else " it"
    line += f" to {code(entry.to)}" if entry.to else ""
    line += " by hand" if fields.get("by_hand") is True else ""
    line += f" in commit {code(str(fields['commit'])[:12])}" if fields.get("commit") else ""
    changed = fields["changed"] if isinstance(fields.get("changed"), list) else _FIRST_SAID
    said = [f"{name}: {value_text(fields, name)}" for name in changed if isinstance(name, str) and name in fields]
    said += [str(fields[name]) for name in ("reason", "notes") if fields.get(name)]
    return (
        line
        + (f": {'; '.join(map(_text, said))}" if said else "")
        + (" (superseded)" if entry.superseded and not titled else "")
    )


def _thread(thread: Thread) -> Iterator[str]:
    if thread.root:
        yield f"- Replies to the earlier {code(thread.root.id)} from {_who(thread.root)} in {code(thread.root.room)}"
    else:
        yield f"- {_entry(thread.messages[0])}"
    yield from (f"  - {_message(entry)}" for entry in thread.messages[0 if thread.root else 1 :])


def _shortened(lines: list[str]) -> list[str]:
    """Keep the start and the end, where the conclusion is."""
    if len(lines) <= 2 or (len(lines) <= _MOST_LINES_OF_ONE and _size(lines) <= _LONGEST_ONE):
        return lines
    kept = min(_MOST_LINES_OF_ONE, len(lines) - 1) // 2
    while kept > 1 and _size(lines[:kept] + lines[-kept:]) > _LONGEST_ONE:
        kept -= 1
    return [*lines[:kept], f"  - ({len(lines) - 2 * kept} more are left out)", *lines[-kept:]]


def _size(lines: list[str]) -> int:
    """Measure a page. A host may count an emoji as two characters."""
    return sum(len(line.encode("utf-16-le")) // 2 + 1 for line in lines)


def _message(entry: Entry) -> str:
    to = f" to {code(entry.to[:130])}" if entry.to else ""
    about = f" on task {code(entry.task)}" if entry.task else ""
    return f"{_who(entry)}{to}{about}: {_text(entry.body)}"


def _who(entry: Entry) -> str:
    return code(entry.sender[:130])


def _text(text: str) -> str:
    rest = len(text) - _LONGEST_TEXT
    # Each line starts with a mark of ours, so that none can start a heading, a list or a host's command.
    lines = "  \n    ↵ ".join(
        inline(line) for line in text[:_LONGEST_TEXT].replace("\r\n", "\n").split("\n") if line.strip()
    )
    return lines + (f" ({rest:,} more characters are left out)" if rest > 0 else "")
