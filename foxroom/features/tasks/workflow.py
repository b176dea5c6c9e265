"""What a workflow is: the statuses, actions and events of one type of work. The engine goes by it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.fields import forms
from foxroom.features.fields.forms import Edit, Sets, Slot
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.actions import ANYONE_IF_UNOWNED, ASSIGNEE, OWNER, Action
from foxroom.features.tasks.model import Task

Fields = dict[str, object]

# The fields that both types have, in the order of their files.
DETAIL_SLOTS = {
    "description": Slot(forms.TEXT),
    "priority": Slot(forms.PRIORITY, optional=True),
    "labels": Slot(forms.WORDS, optional=True),
    "milestone": Slot(forms.MILESTONE, optional=True),
    "parent": Slot(forms.TASK, optional=True),
    "depends_on": Slot(forms.TASKS, optional=True),
    "criteria": Slot(forms.LINES, optional=True),
}


class Obstacle(NamedTuple):
    """Why an action is not allowed."""

    code: str
    why: str


class Workflow(ABC):
    type: str  # its events' types start with this, and name the work in a field of this name
    statuses: Mapping[str, str]  # each with other words that people write for it; work starts in the first
    slots: Mapping[str, Slot]  # the fields that events set and that its file shows
    actions: Mapping[str, Action]
    ended: Collection[str]  # the statuses in which it holds nothing back
    error_codes: Mapping[str, str] = {}  # its own names for the codes of refusals

    @property
    def created(self) -> str:
        return f"{self.type}.added"

    @property
    def ready(self) -> str:
        return f"{self.type}.ready"

    # Writing

    def obstacle(self, task: Task, action: str, member: str) -> Obstacle | None:
        """Say why the state of the work does not allow a member's action. Authority is the writer's to check."""
        rule = self.actions[action]
        if task.status not in rule.statuses:
            is_owned = task.is_open and task.owner
            code = "already_claimed" if action == "claim" and is_owned else "wrong_state"
            return Obstacle(code, f"it is {task.status}" + (f" and {task.owner} owns it" if is_owned else ""))
        is_theirs = {
            OWNER: same_name(task.owner, member),
            ASSIGNEE: same_name(task.assignee, member),
            ANYONE_IF_UNOWNED: task.holder is None,
        }
        if OWNER in rule.who and not any(is_theirs[who] for who in rule.who):
            return Obstacle("not_owner", _who_has(task))
        if task.assignee and (action == "assign" or (action == "claim" and not is_theirs[ASSIGNEE])):
            return Obstacle("already_assigned", _who_has(task))
        if action == "reassign" and task.holder is None:
            return Obstacle("wrong_state", _who_has(task))
        return None

    @abstractmethod
    def event_fields(self, room: Room, task: Task, action: str, sender: str, given: Fields) -> Fields:
        """Return the fields of the event that records an action."""

    @abstractmethod
    def hand_edit(self, task: Task, tags: Mapping[str, str], edit: Edit) -> tuple[str, Fields]:
        """Return the type and fields of the event for an edited line. It records a fact, so it needs no authority."""

    # Folding

    @abstractmethod
    def effects(self, event: Event) -> Sets:
        """Return the fields that an event sets, which follows from that event alone."""

    @abstractmethod
    def action_of(self, event: Event, task: Task) -> str | None:
        """Name what the event does to the work as it stands. None if it does nothing."""

    @abstractmethod
    def lost_race(self, event: Event, action: str, task: Task) -> str | None:
        """Say why the event has no effect, if another clone's has changed the work first."""

    @abstractmethod
    def details(self, event: Event, action: str, task: Task) -> dict[str, Any]:
        """Return what the event adds to the record beside its effects, such as notes."""

    @abstractmethod
    def is_news_to_holder(self, event: Event, action: str, task: Task) -> bool:
        """Say whether whoever had the work is told of the event, when it is someone else's."""

    @abstractmethod
    def shown(self, task: Task) -> Task:
        """Turn the folded record into the one that readers get."""


def _who_has(task: Task) -> str:
    if task.owner:
        return f"{task.owner} owns it"
    return f"it is assigned to {task.assignee}" if task.assignee else "nobody has it"
