"""Reading beads: `.beads/issues.jsonl`, and the output of `bd export`, `bd list --json` or `bd show --json`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from foxroom.features.imports.fields import Fields, unique
from foxroom.features.imports.records import DEPENDS_ON, PARENT, BadRecord, Comment, Edge, Key, Record
from foxroom.features.tasks.model import BLOCKED, CANCELED, COMPLETED, IN_PROGRESS, PENDING

# Beads offers no deferred or pinned issue as ready work, and so neither may Foxroom.
_STATUSES = {
    "open": PENDING,
    "in_progress": IN_PROGRESS,
    "hooked": IN_PROGRESS,
    "blocked": BLOCKED,
    "deferred": BLOCKED,
    "pinned": BLOCKED,
    "closed": COMPLETED,
    "tombstone": CANCELED,
}
# An edge leads from the issue that waits, or the child, whatever its type is called.
_EDGES = {
    "blocks": (DEPENDS_ON, ""),
    "blocked-by": (DEPENDS_ON, ""),
    "waits-for": (DEPENDS_ON, "waits-for"),
    "conditional-blocks": (DEPENDS_ON, "runs only on the failure of"),
    "parent-child": (PARENT, ""),
}
_SECTIONS = {"design": "Design", "notes": "Notes"}
_DERIVED = ("_type", "content_hash", "dependency_count", "dependent_count", "comment_count")
_BULLET = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+(?:\[ \]\s+)?")


def record_of(raw: Mapping[str, Any], fields: Fields) -> Record:
    if "number" in raw and "status" not in raw:
        raise BadRecord("it looks like an issue of GitHub")
    old_id, title = fields.id("id"), fields.title()
    state = fields.text("status").strip() or "open"
    status = _STATUSES.get(state.lower()) or fields.unknown_status(state)
    fields.note("close_reason", fields.take("close_reason"))
    sections = (f"## {heading}\n\n{text}" for name, heading in _SECTIONS.items() if (text := fields.text(name).strip()))
    values = {
        "title": title,
        "status": status,
        "assignee": fields.person("assignee"),
        "description": "\n\n".join(filter(None, (fields.text("description").strip("\n"), *sections))),
        "priority": _priority(fields),
        "labels": unique([*(fields.words("issue_type") or ["task"]), *fields.words("labels")]),
        "criteria": _criteria(fields),
        "reason": f"{state} in beads" if status == BLOCKED else None,
        "closed_at": fields.iso_date("closed_at"),
    }
    record = Record(
        fields.place,
        old_id,
        _key(old_id),
        values,
        author=fields.person("created_by") or fields.person("owner"),
        created_ms=fields.date("created_at"),
        updated_ms=fields.date("updated_at"),
        edges=list(_edges(fields, old_id)),
        comments=[_comment(fields.within(comment)) for comment in fields.objects("comments")],
    )
    values["notes"] = fields.notes(besides=_DERIVED)
    return record


def _key(id: str) -> Key:
    return Key("", id.casefold())


def _priority(fields: Fields) -> int | None:
    value = fields.take("priority")
    if found := re.fullmatch(r"[Pp]?([0-4])(\.0)?", str(value).strip()):
        return int(found[1]) + 1
    if value is not None:
        fields.reject("priority", value, "from 0 to 4")
    return None


def _criteria(fields: Fields) -> list[str]:
    """Return one criterion for each item of a list, or else for each line."""
    criteria: list[list[str]] = []  # the lines of each
    texts = (fields.within({"acceptance_criteria": item}) for item in fields.items("acceptance_criteria"))
    for line in (line for text in texts for line in text.text("acceptance_criteria").split("\n")):
        if criteria and line[:1].isspace() and not _BULLET.match(line):
            criteria[-1].append(line.strip())
        else:
            criteria.append([_BULLET.sub("", line).strip()])
    return unique(" ".join(filter(None, lines)) for lines in criteria)


def _edges(fields: Fields, old_id: str) -> Iterator[Edge]:
    for name in ("dependencies", "dependents"):
        for raw in fields.objects(name):
            edge, reverse = fields.within(raw), name == "dependents"
            start = edge.text("issue_id").strip() or old_id
            target = (edge.text("depends_on_id") or edge.text("id")).strip()  # `bd show` gives the whole other issue
            if _key(start) != _key(old_id):
                target, reverse = start if _key(target) == _key(old_id) else "", True
            if not target:
                fields.reject(name, raw, f"edges between {old_id} and another id")
                continue
            kind = (edge.text("type") or edge.text("dependency_type")).strip().lower() or "blocks"
            field, word = _EDGES.get(kind, (None, kind))
            yield Edge(field, _key(target), target, word, reverse)
    for parent in fields.words("parent", "id"):
        yield Edge(PARENT, _key(parent), parent)


def _comment(comment: Fields) -> Comment:
    return Comment(comment.person("author"), comment.date("created_at"), comment.text("text") or comment.text("body"))
