"""Reading the output of `gh issue list --json`, with whichever fields were asked for."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from foxroom.features.imports.fields import Fields, unique
from foxroom.features.imports.records import DEPENDS_ON, PARENT, BadRecord, Comment, Edge, Key, Record
from foxroom.features.tasks.model import CANCELED, COMPLETED, PENDING

_STATUSES = {"OPEN": PENDING, "CLOSED": COMPLETED, "MERGED": COMPLETED}
_NOT_DONE = ("NOT_PLANNED", "DUPLICATE")
_EDGES = {
    "blockedBy": (DEPENDS_ON, False),
    "blocking": (DEPENDS_ON, True),
    "parent": (PARENT, False),
    "subIssues": (PARENT, True),
}
# The fields of gh that each field of a task is made from.
_MADE_FROM = {
    "status": ("state", "closed"),
    "assignee": ("assignees",),
    "description": ("body",),
    "labels": ("labels", "issueType", "milestone"),
    "closed_at": ("closedAt",),
    DEPENDS_ON: ("blockedBy",),
    PARENT: ("parent",),
}
_DERIVED = ("id", "subIssuesSummary")
_URL = re.compile(r"https?://([^/]+)/([^/]+/[^/]+)/(?:issues|pull)/(\d{1,18})\b")


def record_of(raw: Mapping[str, Any], fields: Fields) -> Record:
    if not (key := _key(raw, "")):
        raise BadRecord("it has no number")
    old_id = fields.old_id = f"#{key.id}"
    title, assignees = fields.title(), fields.people("assignees")
    fields.note("url", fields.take("url"))
    fields.note("assignees", assignees if assignees[1:] else None)
    milestones = [f"milestone:{title}" for title in fields.words("milestone", "title")]
    values = {
        "title": title,
        "status": _status(fields),
        "assignee": next(iter(assignees), None),
        "description": fields.text("body").strip("\n"),
        "labels": unique([*map(str.lower, fields.words("issueType")), *fields.words("labels"), *milestones]),
        "closed_at": fields.iso_date("closedAt"),
    }
    unexported = [name for name, sources in _MADE_FROM.items() if raw.keys().isdisjoint(sources)]
    repository = key.scope.partition("/")[2]
    record = Record(
        fields.place,
        old_id,
        key,
        {name: value for name, value in values.items() if name not in unexported},
        author=fields.person("author"),
        created_ms=fields.date("createdAt"),
        updated_ms=fields.date("updatedAt"),
        edges=list(_edges(fields, key.scope)),
        comments=[_comment(fields.within(comment)) for comment in fields.objects("comments")],
        also_known_as=[key.id, f"gh-{key.id}", *([repository + old_id] if repository else [])],
        unexported=[name for name in (DEPENDS_ON, PARENT) if name in unexported],
        id_may_repeat=not key.scope,
    )
    if notes := fields.notes(besides=("number", *_DERIVED)):  # there are none only if even the URL is left out
        record.values["notes"] = notes
    return record


def _key(issue: Mapping[str, Any], scope: str) -> Key | None:
    """Return an issue's key. Only its URL says which repository an issue is of."""
    in_url = _URL.match(str(issue.get("url")))
    number = re.fullmatch(r"#?(\d{1,18})(\.0)?", str(issue.get("number", in_url and in_url[3])).strip())
    return number and Key(f"{in_url[1]}/{in_url[2]}".lower() if in_url else scope, str(int(number[1])))


def _status(fields: Fields) -> str:
    closed, reason = fields.take("closed") is True, fields.text("stateReason").upper()
    state = fields.text("state").strip() or ("CLOSED" if closed else "OPEN")
    status = _STATUSES.get(state.upper()) or fields.unknown_status(state)
    fields.note("stateReason", None if reason == "COMPLETED" else reason)
    return CANCELED if status == COMPLETED and reason in _NOT_DONE else status


def _edges(fields: Fields, scope: str) -> Iterator[Edge]:
    for name, (field, reverse) in _EDGES.items():
        for issue in _linked_issues(fields, name):
            if key := _key(issue, scope):
                elsewhere = key.scope.partition("/")[2] if scope and key.scope != scope else ""
                yield Edge(field, key, f"{elsewhere}#{key.id}", reverse=reverse)
            else:
                fields.reject(name, issue, "issues, each with its number")


def _linked_issues(fields: Fields, name: str) -> Iterator[dict[str, Any]]:
    for linked in fields.objects(name):
        if "nodes" not in linked:
            yield linked
            continue
        nodes, total = fields.within({name: linked["nodes"]}).objects(name), linked.get("totalCount")
        if isinstance(total, int) and total > len(nodes):
            fields.report("incomplete", name, f"the file has only {len(nodes)} of the {total} issues in {name}")
        yield from nodes


def _comment(comment: Fields) -> Comment:
    return Comment(comment.person("author"), comment.date("createdAt"), comment.text("body"))
