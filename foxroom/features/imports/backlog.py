"""Reading one task file of Backlog.md."""

import re
from collections.abc import Iterator
from pathlib import Path

from foxroom.features.imports import front_matter
from foxroom.features.imports.backlog_body import parse_body
from foxroom.features.imports.backlog_folder import ARCHIVE, COMPLETED_FOLDER, DRAFTS, Backlog, text_of
from foxroom.features.imports.fields import Fields, common_status, unique
from foxroom.features.imports.records import DEPENDS_ON, PARENT, BadRecord, Comment, Edge, Key, Problem, Record
from foxroom.features.tasks.model import BLOCKED, CANCELED, COMPLETED, IN_PROGRESS, PENDING

_PRIORITIES = {"critical": 1, "urgent": 1, "high": 2, "medium": 3, "low": 4}
_EDGES = {"dependencies": (DEPENDS_ON, False), "parent_task_id": (PARENT, False), "subtasks": (PARENT, True)}
_NUMBERED = re.compile(r"(?:(\D+?)-)?(\d{1,18}(?:\.\d{1,18})*)")
_OLD_DATE = re.compile(r"(\d\d)([-/.])(\d\d)\2(\d\d)")  # the day comes first, as Backlog.md reads it
_DRAFT = "draft"


def fields_and_body(path: Path, name: str, problems: list[Problem]) -> tuple[Fields, str]:
    try:
        (raw, lines, unread), body = front_matter.split(text_of(path))
    except OSError as error:
        raise BadRecord(f"it cannot be read ({error.strerror})") from None
    for key in ("created_date", "updated_date"):
        if old := _OLD_DATE.fullmatch(str(raw.get(key))):
            raw[key] = f"20{old[4]}-{old[3]}-{old[1]}"
    fields = Fields(raw, f"{name}:1", problems, raw["id"] if isinstance(raw.get("id"), str) else None)
    fields.places = {key: f"{name}:{line}" for key, line in lines.items()}
    for line, part in unread:
        fields.places["front matter"] = f"{name}:{line}"
        fields.reject("front matter", part, "YAML, with each key once")
    return fields, body


def record_of(fields: Fields, markdown: str, folder: str, backlog: Backlog) -> Record:
    old_id, title, body = fields.id("id"), fields.title(), parse_body(markdown)
    key, assignees = _key(old_id, old_id, backlog), fields.people("assignee")
    status, reason = _status(fields, folder, backlog)
    fields.note("assignees", assignees if assignees[1:] else None)
    fields.note("criteria met", [str(number) for number, (_, met) in enumerate(body.criteria, 1) if met])
    milestones = [f"milestone:{backlog.milestones.get(id.casefold(), id)}" for id in fields.words("milestone")]
    texts = fields.within({"description": body.description, "criteria": [text for text, _ in body.criteria]})
    values = {
        "title": title,
        "status": status,
        "assignee": next(iter(assignees), None),
        "description": texts.text("description"),
        "priority": _priority(fields, backlog),
        "labels": unique([*map(str.lower, fields.words("type")), *fields.words("labels"), *milestones]),
        "criteria": texts.words("criteria"),
        "reason": reason,
    }
    comments = map(fields.within, body.comments)
    record = Record(
        fields.place,
        old_id,
        key,
        values,
        author=fields.person("reporter"),
        created_ms=fields.date("created_date"),
        updated_ms=fields.date("updated_date"),
        edges=list(_edges(fields, old_id, backlog)),
        comments=[Comment(one.person("author"), one.date("created"), one.text("text")) for one in comments],
        also_known_as=[f"task-{old_id.rpartition('-')[2]}"] if key.id[0].isdigit() else [],
        id_may_repeat=True,
        retired=folder == ARCHIVE,
    )
    values["notes"] = fields.notes(besides=["ordinal"])  # its place in a column of the board
    return record


def _key(id: str, beside: str, backlog: Backlog) -> Key:
    """Read a reference to another task.

    In a task `beside` called BACK-9, all of BACK-7, task-7, task-007 and 7 are the same other task.
    """
    numbered, own = _NUMBERED.fullmatch(id.casefold()), _NUMBERED.fullmatch(beside.casefold())
    if not numbered:
        return Key(backlog.name, id.casefold())
    prefix, number = numbered[1], ".".join(str(int(part)) for part in numbered[2].split("."))
    is_a_task = prefix != _DRAFT and (not own or own[1] in ("task", _DRAFT) or prefix in (None, "task", own[1]))
    return Key(backlog.name, number if is_a_task else f"{prefix}-{number}")


def _status(fields: Fields, folder: str, backlog: Backlog) -> tuple[str, str | None]:
    """Return a task's status, with the reason if it is blocked. The folder that it is in has the last word."""
    state = fields.text("status").strip() or "To Do"
    if folder == COMPLETED_FOLDER:
        return COMPLETED, None
    if folder != ARCHIVE and (folder == DRAFTS or state.casefold() == _DRAFT):
        return BLOCKED, "a draft in Backlog.md"
    status = common_status(state) or _by_column(state.casefold(), backlog.statuses)
    if status and not common_status(state):
        fields.note("state", state)
    if folder == ARCHIVE:
        fields.note("archived as", state)
        return COMPLETED if status == COMPLETED else CANCELED, None
    status = status or fields.unknown_status(state)
    return status, f"{state} in Backlog.md" if status == BLOCKED else None


def _by_column(state: str, columns: list[str]) -> str | None:
    """Return what a project's own state means, by where it stands on the board."""
    if state not in columns:
        return None
    meanings, place = list(map(common_status, columns)), columns.index(state)
    done = meanings.index(COMPLETED) if COMPLETED in meanings else len(columns) - 1
    started = meanings.index(IN_PROGRESS) if IN_PROGRESS in meanings else 1
    if place >= done:
        return COMPLETED if place == done else None
    return PENDING if place < started else IN_PROGRESS


def _priority(fields: Fields, backlog: Backlog) -> int | None:
    word = fields.text("priority").strip().casefold()
    if not word or word in _PRIORITIES:
        return _PRIORITIES.get(word)
    if word in backlog.priorities:
        return 1 + round(4 * backlog.priorities.index(word) / max(len(backlog.priorities) - 1, 1))
    fields.reject("priority", word, "high, medium, low or one that config.yml lists")
    return None


def _edges(fields: Fields, old_id: str, backlog: Backlog) -> Iterator[Edge]:
    for name, (field, reverse) in _EDGES.items():
        for id in unique(id.strip() for word in fields.words(name) for id in word.split(",")):
            yield Edge(field, _key(id, old_id, backlog), id, reverse=reverse, place=fields.places[name])
