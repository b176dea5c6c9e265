"""What a room has decided, has to do and has done, and who owes what."""

from collections.abc import Iterator
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.markdown import code, inline
from foxroom.features.entities import task_id_of
from foxroom.features.messages.filters import labelled
from foxroom.features.messages.model import DECISION, RESULT, TODO
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import members
from foxroom.features.status.report import Debt, debts_of
from foxroom.features.status.stalls import DEBTS, OWED_AS, debtors
from foxroom.features.tasks.actions import ACTIONS, MOVED
from foxroom.features.tasks.model import DONE, FINISHED, OPEN, VALIDATED, Task
from foxroom.features.tasks.queries import find_task, list_tasks
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.store.session import Session


class Minutes(NamedTuple):
    id: str  # the room
    since: str | None
    decisions: list[Entry]
    todos: list[Entry]
    results: list[Entry]
    completed: list[Task]
    open_tasks: list[Task]  # this and what is owed are as they stand now
    owed: list[Debt]


def minutes(session: Session, room: Room, since: int | None) -> Minutes:
    return Minutes(
        id=room.id,
        since=None if since is None else clock.to_iso(since),
        decisions=marked(session, room, DECISION, since),
        todos=marked(session, room, TODO, since),
        results=marked(session, room, RESULT, since),
        completed=completed(session, room, since),
        open_tasks=list_tasks(session, room, OPEN, None),
        owed=debts_of(session, room, debtors(session, room, members(session, room)), list(DEBTS), -1),
    )


def marked(session: Session, room: Room, marker: str, since: int | None) -> list[Entry]:
    events = labelled(session, room.id, "marker", marker, -1 if since is None else since - 1)
    return [entry_of(session, event) for event in sorted(events) if since is None or event.ms >= since]


def completed(session: Session, room: Room, since: int | None) -> list[Task]:
    """List the finished work in the order of their completion, less those that were reopened."""
    types, after = (ACTIONS["complete"].type, MOVED, "story.edited"), -1 if since is None else since - 1
    events = sorted(event for type in types for event in session.timeline.of_type(room.id, type, after_clock=after))
    ending = (event for event in events if event.type == types[0] or event.text("status") in (DONE, VALIDATED))
    ids = dict.fromkeys(task_id_of(event) for event in ending if since is None or event.ms >= since)
    found = (find_task(session, room.id, id) for id in ids if id)
    return [work for work in found if work and work.status in FINISHED]


def minutes_page(taken: Minutes) -> str:
    """Render minutes as Markdown."""
    sections = {
        "Decisions": map(_said, taken.decisions),
        "To do": [*map(_said, taken.todos), *map(_task, taken.open_tasks)],
        "Results": [*map(_said, taken.results), *map(_task, taken.completed)],
        "Owed": map(_owed, taken.owed),
    }
    lines = [
        f"# Minutes of {code(taken.id)}" + (f" since {taken.since[:16].replace('T', ' ')} UTC" if taken.since else "")
    ]
    for heading, items in sections.items():
        lines += ["", f"## {heading}", "", *([f"- {item}" for item in items] or ["None."])]
    return "\n".join(lines)


def _said(entry: Entry) -> str:
    parts = filter(None, (entry.subject if entry.type == "message" else None, entry.body))
    text = ": ".join(_without_leading_marker(part, entry) for part in parts)
    return f"{code(entry.id)} {inline(entry.sender)}: {inline(text)}"


def _without_leading_marker(text: str, entry: Entry) -> str:
    tag, bracket, rest = text.lstrip().partition("]")
    return rest if bracket and rest.strip() and tag[1:].upper() in entry.markers else text


def _task(task: Task) -> str:
    who = task.completed_by or task.owner or task.assignee
    details: Iterator[str] = filter(None, (task.status.replace("_", " "), who and inline(who)))
    notes = f": {inline(task.notes)}" if task.notes and task.status in FINISHED else ""
    return f"{code(task.id)} {task.type} {inline(task.title)} ({', '.join(details)}){notes}"


def _owed(debt: Debt) -> str:
    what = " and ".join(OWED_AS[need] for need in debt.entry.needs)
    return f"{code(debt.member)} owes {what} {_said(debt.entry)}"
