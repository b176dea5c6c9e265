"""What a task's events set, and how they read."""

from foxroom.core.event import Event
from foxroom.features import forms
from foxroom.features.forms import Sets, Slot, is_stand_in, values_in
from foxroom.features.tasks.links import ADDED, IMPORTED, IMPORTED_COMMENT, READY, task_id_of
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


def describe(event: Event) -> str | None:
    verb = event.type.removeprefix("task.")
    task = f'task {task_id_of(event)} "{event.text("title") or ""}"'
    if event.type == READY:
        return f"{task} is ready: it waits for nothing more"
    if event.type not in (ADDED, IMPORTED, IMPORTED_COMMENT, *ACTION_OF):
        return None
    line = f"{'commented' if event.type == IMPORTED_COMMENT else verb} {task}"
    if to := event.text("to"):
        line += f" to {to}"
    if old_id := event.text("old_id"):
        line += f" from {event.text('source')} {old_id}"
    if event.texts("changed") and not is_creation(event):
        line += f" ({forms.changes_in(event, SLOTS)})"
    if event.flag("by_hand"):
        line += " in its file"
    if event.flag("confirmed"):
        line += ", confirmed by the remote"
    if commit := event.text("commit"):
        line += f' in commit {commit[:12]} "{event.text("subject") or ""}"'
    said = "; ".join(filter(None, (event.text("reason"), event.text("notes"))))
    return f"{line}: {said}" if said else line
