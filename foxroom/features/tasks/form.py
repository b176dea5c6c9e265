"""A task's file, and what an edit of it means."""

from foxroom.features.forms import Edit, Form, Sets
from foxroom.features.tasks.events import SLOTS, effects
from foxroom.features.tasks.links import ADDED
from foxroom.features.tasks.model import ACTIONS, BLOCKED, CANCELED, COMPLETED, IN_PROGRESS, OPEN, PENDING
from foxroom.features.tasks.replay import Replay

_STATUS_WORDS = {
    PENDING: "todo open new ready backlog notstarted reopen reopened",
    IN_PROGRESS: "doing wip started active working claimed ongoing",
    BLOCKED: "stuck onhold waiting",
    COMPLETED: "done complete closed finished fixed resolved",
    CANCELED: "cancelled cancel dropped wontfix wontdo",
}


def _meaning(replay: Replay, edit: Edit) -> tuple[str, dict[str, object]]:
    action, fields = _action_of(edit)
    if edit.name == "status" and edit.status == COMPLETED and action != "complete":
        is_present = edit.tag in (None, replay.tags.get("status"))
        fields["undoes"] = (replay.record.completion or replay.tags["status"]) if is_present else edit.tag
    return ACTIONS[action].type, fields


def _action_of(edit: Edit) -> tuple[str, dict[str, object]]:
    """An edit records a fact, so it needs no claim and no authority."""
    name, value, was = edit.name, edit.value, edit.status
    if name == "status" and value == COMPLETED:
        return "complete", {}
    if name == "status" and value == PENDING:
        return "reclaim" if was in OPEN else "reopen", {}
    if name == "status" and value == CANCELED and was in OPEN:
        return "cancel", {}
    sets: Sets = {name: value}
    if name == "status" and value in OPEN and edit.owner is None:
        sets["owner"] = edit.editor  # work under way has an owner
    elif name == "owner" and was in OPEN and (value is None) != (was == PENDING):
        sets["status"] = IN_PROGRESS if value else PENDING
    return "edit", {**sets, "changed": list(sets), **({"was": was} if "status" in sets else {})}


TASK_FORM = Form("task", SLOTS, _STATUS_WORDS, ADDED, effects, Replay, _meaning)
