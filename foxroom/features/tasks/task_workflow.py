"""The workflow of a task. Each action has an event of its own, and the fold checks it by the writer's table."""

from collections.abc import Mapping
from typing import Any

from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.entities import IMPORTED
from foxroom.features.fields import forms
from foxroom.features.fields.forms import Edit, Sets, Slot, is_stand_in, values_in
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.actions import (
    ACTION_OF,
    ACTIONS,
    RELEASED,
    RETURNED,
    is_creation,
)
from foxroom.features.tasks.model import BLOCKED, CANCELED, COMPLETED, IN_PROGRESS, OPEN, PENDING, STATUSES, TASK, Task
from foxroom.features.tasks.workflow import DETAIL_SLOTS, Fields, Workflow

_STATUS_WORDS = {
    PENDING: "todo open new ready backlog notstarted reopen reopened",
    IN_PROGRESS: "doing wip started active working claimed ongoing",
    BLOCKED: "stuck onhold waiting",
    COMPLETED: "done complete closed finished fixed resolved",
    CANCELED: "cancelled cancel dropped wontfix wontdo",
}
_SLOTS = {
    "title": Slot(forms.TITLE),
    "status": Slot(forms.STATUS),
    "assignee": Slot(forms.MEMBER),
    "owner": Slot(forms.MEMBER),
    **DETAIL_SLOTS,
}
_TOLD_TO_THE_HOLDER = ("complete", "reassign", "reclaim", "cancel")


class TaskWorkflow(Workflow):
    type = TASK
    statuses = _STATUS_WORDS
    slots = _SLOTS
    actions = ACTIONS
    ended = (COMPLETED, CANCELED)

    def event_fields(self, room: Room, task: Task, action: str, sender: str, given: Fields) -> Fields:
        if given.get("confirmed") and task.assignee:
            return {**given, "assignee": task.assignee}
        return given

    def hand_edit(self, task: Task, tags: Mapping[str, str], edit: Edit) -> tuple[str, Fields]:
        action, fields = _action_for(edit)
        if edit.name == "status" and edit.status == COMPLETED and action != "complete":
            is_present = edit.tag in (None, tags.get("status"))
            fields["undoes"] = (task.completion or tags["status"]) if is_present else edit.tag
        return ACTIONS[action].type, fields

    def effects(self, event: Event) -> Sets:
        action = ACTION_OF.get(event.type)
        sets: Sets = dict(ACTIONS[action].sets) if action else {}
        if action == "claim":
            sets["owner"] = event.sender
            if event.flag("confirmed"):  # it overrides an assignment that the remote had not heard of
                sets["assignee"] = event.text("assignee")
        elif event.type == f"{TASK}.{RETURNED}":
            sets = {"status": IN_PROGRESS, "owner": event.text("owner")}
        elif action in ("assign", "reassign"):
            sets["assignee"] = event.text("to")
        elif action == "edit" or event.type == IMPORTED or (event.type.startswith("task.") and is_stand_in(event)):
            sets = values_in(event, _SLOTS, event.texts("changed"))
            if sets.get("status") not in STATUSES:
                sets.pop("status", None)
        return {**values_in(event, _SLOTS, _SLOTS), **RELEASED, **sets} if is_creation(event) else sets

    def action_of(self, event: Event, task: Task) -> str | None:
        action = ACTION_OF.get(event.type)
        if action == "edit" and not task.is_open and self.effects(event).get("status") in OPEN:
            return "reopen"
        return action

    def lost_race(self, event: Event, action: str, task: Task) -> str | None:
        if action == "complete":  # a merge must not undo finished work
            return None
        if event.type == ACTIONS["edit"].type:
            return f"it is {task.status}" if event.text("was") in OPEN and not task.is_open else None
        obstacle = self.obstacle(task, action, event.sender)
        return obstacle.why if obstacle else None

    def details(self, event: Event, action: str, task: Task) -> dict[str, Any]:
        details: dict[str, Any] = {}
        if (notes := event.text("notes")) and action != "comment":
            details["notes"] = notes
        if branch := event.text("branch"):
            details["branch"] = branch
        if action == "block":
            details["blocked_reason"] = event.text("reason")
        return details

    def is_news_to_holder(self, event: Event, action: str, task: Task) -> bool:
        names_an_owner = action == "edit" and "owner" in self.effects(event)
        is_taken = names_an_owner and task.owner and not same_name(event.text("owner"), task.owner)
        return bool(is_taken or action in _TOLD_TO_THE_HOLDER or event.texts("reverts"))

    def shown(self, task: Task) -> Task:
        return task


TASKS = TaskWorkflow()


def _action_for(edit: Edit) -> tuple[str, dict[str, object]]:
    """Name the action that an edited line amounts to, with the fields of its event."""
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
