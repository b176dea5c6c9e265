"""The workflow of a story, which is accepted before it is worked on, and may be reviewed after.

One event, `story.moved`, records every change of status. It names the status and the owner that its writer saw, and
holds only if the fold finds the same. A story has one `owner` field, which readers see as its assignee until it starts.
"""

from collections.abc import Mapping
from typing import Any

from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.fields import forms
from foxroom.features.fields.forms import Edit, Sets, Slot, plan_effects
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.actions import (
    EDITED,
    MOVED,
    RETURNED,
    STORY_ACTIONS,
    TOUCHED,
)
from foxroom.features.tasks.model import (
    ACCEPTED,
    BLOCKED,
    DEFERRED,
    DELIVERED,
    DONE,
    IN_PROGRESS,
    IN_REVIEW,
    PROPOSED,
    STORY,
    UNSTARTED,
    VALIDATED,
    WAIVED,
    Task,
)
from foxroom.features.tasks.workflow import DETAIL_SLOTS, Fields, Workflow

_STATUS_WORDS = {
    PROPOSED: "propose new draft",
    ACCEPTED: "accept todo ready pending",
    IN_PROGRESS: "start started doing wip",
    IN_REVIEW: "review",
    VALIDATED: "validate",
    BLOCKED: "block stuck onhold",
    WAIVED: "waive canceled cancelled dropped wontfix wontdo",
    DONE: "complete completed finished closed",
    DEFERRED: "defer later",
}
_SLOTS = {
    "kind": Slot(forms.KIND),
    "title": Slot(forms.TITLE),
    "status": Slot(forms.STATUS),
    "milestone": Slot(forms.MILESTONE),
    "owner": Slot(forms.MEMBER),
    **{name: slot for name, slot in DETAIL_SLOTS.items() if name != "milestone"},
}
_ERROR_CODES = {"wrong_state": "out_of_order", "not_coordinator": "not_lead", "already_assigned": "already_claimed"}


class StoryWorkflow(Workflow):
    type = STORY
    statuses = _STATUS_WORDS
    slots = _SLOTS
    actions = STORY_ACTIONS
    ended = DELIVERED
    error_codes = _ERROR_CODES

    def action_leading_to(self, story: Task, status: str) -> str | None:
        """Name the action that moves the story to another status, if one does."""
        moves = (
            name
            for name, one in STORY_ACTIONS.items()
            if one.sets.get("status") == status and story.status in one.statuses
        )
        return next(moves, None) if status != story.status else None

    def event_fields(self, room: Room, task: Task, action: str, sender: str, given: Fields) -> Fields:
        fields = {**given, **STORY_ACTIONS[action].sets, "epic": task.epic}
        if STORY_ACTIONS[action].type == MOVED:
            fields |= _move_fields(room, task, sender, fields)
            fields.pop("reason", None)
        if "status" in fields:
            fields["was"] = task.status
        return {name: value for name, value in fields.items() if value is not None or name in _SLOTS}

    def hand_edit(self, task: Task, tags: Mapping[str, str], edit: Edit) -> tuple[str, Fields]:
        sets: Sets = {edit.name: edit.value}
        if edit.name == "status" and edit.value == IN_PROGRESS and edit.owner is None:
            sets["owner"] = edit.editor  # work under way has an owner
        return EDITED, {**sets, "changed": list(sets), "epic": task.epic}

    def effects(self, event: Event) -> Sets:
        if not event.type.startswith(f"{STORY}."):
            return {}
        if event.type == f"{STORY}.{RETURNED}":
            return {"status": IN_PROGRESS, "owner": event.text("owner")}
        return plan_effects(event, STORY, _SLOTS, _STATUS_WORDS, is_new=event.type == self.created)

    def action_of(self, event: Event, task: Task) -> str | None:
        status = self.effects(event).get("status")
        if event.type == TOUCHED:
            return "touch"
        if status is None:
            return "edit"
        if (task.status, status) == (ACCEPTED, IN_PROGRESS) or (event.flag("confirmed") and status == IN_PROGRESS):
            return "claim"
        if status == DONE != task.status:
            return "complete"
        if task.status in DELIVERED and status not in DELIVERED:
            return "reopen"
        return "move"

    def lost_race(self, event: Event, action: str, task: Task) -> str | None:
        status = self.effects(event).get("status")
        if action in ("touch", "edit") or status == DONE or "was" not in event.fields:  # finished work stays so
            return None
        owners = [event.text(name) or "" for name in ("owner_was", "owner") if name in event.fields]
        is_anothers = "owner_was" in event.fields and not any(same_name(task.owner or "", one) for one in owners)
        if task.status in (event.text("was"), status) and not is_anothers:
            return None
        return f"it is {task.status}" + (f" and {task.owner} owns it" if task.owner else "")

    def details(self, event: Event, action: str, task: Task) -> dict[str, Any]:
        if action in ("touch", "edit"):
            return {"branch": event.text("branch") or task.branch}
        return {"notes": event.text("notes"), "branch": event.text("branch") or task.branch}

    def is_news_to_holder(self, event: Event, action: str, task: Task) -> bool:
        sets = self.effects(event)
        stays_theirs = "owner" not in sets or same_name(event.text("owner"), task.owner)
        is_assignment = sets.get("status") == ACCEPTED and stays_theirs  # they hear of that in its own right
        return action not in ("touch", "edit") and not is_assignment

    def shown(self, task: Task) -> Task:
        is_waiting = task.status in (*UNSTARTED, DEFERRED)
        return task._replace(
            assignee=task.owner if is_waiting else None,
            owner=None if is_waiting else task.owner,
            completed_by=task.owner if task.status in DELIVERED else None,
            blocked_reason=task.notes if task.status == BLOCKED else None,
        )


STORIES = StoryWorkflow()


def _move_fields(room: Room, story: Task, sender: str, given: Fields) -> Fields:
    """Return what a move says beside its status. `to` is whoever must hear of it."""
    fields: Fields = {}
    if given.get("to"):
        fields["owner"] = given["to"]
    elif given["status"] == IN_PROGRESS and story.holder is None:
        fields["owner"] = sender
    needs_the_coordinator = given["status"] in (IN_REVIEW, BLOCKED) and not same_name(room.coordinator, sender)
    return fields | {
        "changed": [name for name in _SLOTS if name in given or name in fields],
        "owner_was": story.holder or "",
        "notes": "; ".join(str(given[name]) for name in ("reason", "notes") if given.get(name)) or None,
        "to": room.coordinator if needs_the_coordinator else None,
    }
