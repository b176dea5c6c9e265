"""Folding what events say of a task's code: its commit, its review and its landing.

Each function returns the fields of the record that change. An event names the completion that it is about.
"""

import re
from typing import Any

from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.tasks.actions import COMMITTED, LANDED, REVIEWED
from foxroom.features.tasks.model import IN_REVIEW, VALIDATED, Task

Changes = dict[str, Any]
NO_CODE: Changes = {
    **dict.fromkeys(("commit", "completion", "fork", "diffstat", "reviewer", "landed_as", "landing_file")),
    "checked": False,
}


def submitted(event: Event) -> Changes:
    """Take the code from an event that finishes work, or offers it for review. `head` is work that is on the base."""
    commit = event.ref("commit")
    return NO_CODE | _code_in(event) | {"commit": commit or event.ref("head"), "completion": commit and event.id}


def completed(task: Task, event: Event) -> Changes:
    """A story that was offered for review keeps that record, unless it has got more code since."""
    is_found_trailer = "subject" in event.fields and "branch" not in event.fields  # on the default branch
    is_the_same = event.ref("commit") in (None, task.commit) or is_found_trailer
    has_a_record = task.status in (IN_REVIEW, VALIDATED) and (task.completion or not event.ref("commit"))
    return {} if has_a_record and is_the_same else submitted(event)


def validated(task: Task, event: Event) -> Changes:
    """A story's validation is a verdict on the commit that its writer saw."""
    is_a_verdict = not same_name(event.sender, task.owner) and event.ref("approves") in (None, task.commit)
    return {"reviewer": event.sender} if is_a_verdict else {}


def followed(task: Task, verb: str, event: Event) -> Changes:
    """Take an event about the code of the task's present completion."""
    if verb == COMMITTED and event.ref("commit") not in (None, task.commit):  # new code needs a new verdict
        return NO_CODE | _code_in(event) | {"commit": event.ref("commit"), "completion": event.ref("completion")}
    if verb == REVIEWED and event.ref("commit") == task.commit:
        return {"reviewer": event.sender}
    if verb == LANDED and event.flag("by_word"):
        return {"completion": None, "landed_as": task.commit}
    if verb == LANDED:
        return {
            "landed_as": event.ref("as"),
            "landing_file": _one_line(event.text("file")) or task.landing_file,
            "diffstat": event.text("diffstat") or task.diffstat,
            "checked": event.flag("checked") or task.checked,
        }
    return {}


def is_commit_id(word: str | None) -> bool:
    """Say whether a word can be given to git as a commit. Any program may have written it."""
    return bool(word and re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", word))


def _code_in(event: Event) -> Changes:
    return {"fork": event.ref("fork"), "diffstat": event.text("diffstat")}


def _one_line(path: str | None) -> str | None:
    return path if path and path.isprintable() else None
