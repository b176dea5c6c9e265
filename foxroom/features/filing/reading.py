"""What a task's file says that its events do not.

A value that differs from that of the event in its tag is a hand edit. So is an untagged value that differs from
the task as it is. A value that agrees with its tag is at worst stale.
"""

import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from foxroom.core import ids
from foxroom.core.event import Event
from foxroom.features.tasks.model import (
    BLOCKED,
    CANCELED,
    COMPLETED,
    FILE_FIELDS,
    IN_PROGRESS,
    LONGEST_TITLE,
    PENDING,
    STATUSES,
    effects,
)
from foxroom.store.redactions import REDACTED, REDACTION

if TYPE_CHECKING:
    from foxroom.core.document import Document, Field

_STATUS_WORDS = {
    PENDING: "todo open new ready backlog notstarted reopen reopened",
    IN_PROGRESS: "doing wip started active working claimed ongoing",
    BLOCKED: "stuck onhold waiting",
    COMPLETED: "done complete closed finished fixed resolved",
    CANCELED: "cancelled cancel dropped wontfix wontdo",
}
_STATUS_OF = {
    word: status for status, words in _STATUS_WORDS.items() for word in (status.replace("_", ""), *words.split())
}
_NOBODY = ("", "none", "nobody", "null", "n/a", "-", "unassigned")
_LONGEST = {"title": LONGEST_TITLE, "description": 64_000}
_OWN_LINE = re.compile(rb"(\w+): (.*)  # ([\w-]+)")


class Unreadable(ValueError):
    """Its text is the line and the cause."""


class Said(NamedTuple):
    name: str
    value: str | None
    tag: str | None
    line: int

    @property
    def words(self) -> tuple[str, str | None, str | None]:
        """The same in every version of the file that says this."""
        return self.name, self.value, self.tag


def agrees_at_a_glance(content: bytes, events: Mapping[str, Event]) -> bool:
    """True for most files as Foxroom wrote them, and then the YAML parser need not be loaded."""
    seen = []
    for line in filter(None, content.split(b"\n")):
        if not (found := _OWN_LINE.fullmatch(line)):
            return False
        name, spelled, tag = (part.decode(errors="replace") for part in found.groups())
        sets = effects(events[tag]) if tag in events else {}
        if name not in sets or name in seen or spelled not in (sets[name], json.dumps(sets[name], ensure_ascii=False)):
            return False
        seen.append(name)
    return bool(seen)


def said_in(document: "Document", known_ids: Mapping[str, object]) -> list[Said]:
    """In the order in which edits apply."""
    from foxroom.exchange.views import tag_of

    return [
        Said(name, _meant(field), tag_of(field, known_ids), field.line)
        for name in FILE_FIELDS
        if (field := document.get(name))
    ]


def value_by(event: Event, said: Said) -> tuple[bool, str | None]:
    """Whether the event accounts for the field, and the value that it gave."""
    if event.type == REDACTION:
        return True, REDACTED
    sets = effects(event)
    return said.name in sets, sets.get(said.name)


def differs(said: Said, value: str | None) -> bool:
    """An editor's trimming of white space is no edit, and nor is the case of a name."""
    if said.value is None and (value or "").lower() in _NOBODY:  # a member may be called that
        return False

    def plain(text: str | None) -> list[str]:
        lines = [line.rstrip() for line in (text or "").strip().splitlines()]
        return [line.casefold() for line in lines] if said.name in ("owner", "assignee") else lines

    return plain(said.value) != plain(value)


def edit_id(task: str, said: Said) -> str:
    return ids.derived_id("hand edit", task, said.name, said.tag or "", json.dumps(said.value))


def creation_id(task: str) -> str:
    """Of a task whose file was made by hand."""
    return ids.derived_id("task file", task)


def is_accounted_for(task: str, said: Said, events: Mapping[str, Event]) -> bool:
    """Whether the value is that of the event in its tag, or an edit that is recorded."""
    # A file that was made by hand stays untagged until a command rewrites it.
    if origin := events.get(said.tag or creation_id(task)):
        sets_it, value = value_by(origin, said)
        if sets_it and (not differs(said, value) or (value == REDACTED and origin.type != REDACTION)):
            return True
    return edit_id(task, said) in events


def _meant(field: "Field") -> str | None:
    try:  # JSON's way to spell an emoji is two escapes
        text = (field.value or "").encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        raise Unreadable(f"{field.line}: {field.key} has a \\u escape that is no character") from None
    if not field.scalar:
        raise Unreadable(f"{field.line}: {field.key} must be text, not a list or a mapping; put it in quotes")
    if field.name == "status":
        if status := _STATUS_OF.get(re.sub(r"[\W_]", "", text.lower())):
            return status
        raise Unreadable(f"{field.line}: status cannot be {text!r}; write one of {', '.join(STATUSES)}")
    if field.name in ("owner", "assignee"):
        return None if text.strip().lower() in _NOBODY else text.strip().removeprefix("@")
    if field.name == "title" and not text.strip():
        raise Unreadable(f"{field.line}: the title is empty")
    if len(text) > _LONGEST[field.name]:
        raise Unreadable(f"{field.line}: the {field.name} is longer than {_LONGEST[field.name]:,} characters")
    return text
