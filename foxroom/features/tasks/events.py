"""What a task's events set."""

from foxroom.core.event import Event
from foxroom.features import forms
from foxroom.features.forms import Sets, Slot, is_stand_in, values_in
from foxroom.features.tasks.links import ADDED, IMPORTED
from foxroom.features.tasks.model import ACTION_OF, ACTIONS, RELEASED, STATUSES

SLOTS = {
    "title": Slot(forms.TITLE),
    "status": Slot(forms.STATUS),
    "assignee": Slot(forms.MEMBER),
    "owner": Slot(forms.MEMBER),
    "description": Slot(forms.TEXT),
    "priority": Slot(forms.PRIORITY, optional=True),
    "labels": Slot(forms.WORDS, optional=True),
    "milestone": Slot(forms.MILESTONE, optional=True),
    "parent": Slot(forms.TASK, optional=True),
    "depends_on": Slot(forms.TASKS, optional=True),
    "criteria": Slot(forms.LINES, optional=True),
}


def is_creation(event: Event) -> bool:
    return event.type == ADDED or (event.type == IMPORTED and event.flag("first"))


def effects(event: Event) -> Sets:
    action = ACTION_OF.get(event.type)
    sets: Sets = dict(ACTIONS[action].sets) if action else {}
    if action == "claim":
        sets["owner"] = event.sender
        if event.flag("confirmed"):  # it overrides an assignment that the remote had not heard of
            sets["assignee"] = event.text("assignee")
    elif action in ("assign", "reassign"):
        sets["assignee"] = event.text("to")
    elif action == "edit" or event.type == IMPORTED or (event.type.startswith("task.") and is_stand_in(event)):
        sets = values_in(event, SLOTS, event.texts("changed"))
        if sets.get("status") not in STATUSES:
            sets.pop("status", None)
    return {**values_in(event, SLOTS, SLOTS), **RELEASED, **sets} if is_creation(event) else sets
