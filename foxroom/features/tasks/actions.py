"""What can be done to a task and to a story: by whom, from which statuses, and with which event."""

from collections.abc import Mapping
from typing import NamedTuple

from foxroom.core.event import Event
from foxroom.features.entities import ADDED, IMPORTED
from foxroom.features.tasks.model import (
    ACCEPTED,
    BLOCKED,
    CANCELED,
    COMPLETED,
    DEFERRED,
    DELIVERED,
    DONE,
    IN_PROGRESS,
    IN_REVIEW,
    OPEN,
    PENDING,
    PROPOSED,
    STATUSES,
    STORY_STAGES,
    UNDER_WAY,
    UNFINISHED,
    UNSTARTED,
    VALIDATED,
    WAIVED,
)

# Who may take an action. The first three depend on the work alone, so the fold of a task checks them again.
OWNER, ASSIGNEE, ANYONE_IF_UNOWNED = "its owner", "its assignee", "anyone, if nobody owns it"
COORDINATOR, AUTHOR, A_PERSON = "the coordinator", "its author", "a person"
LEAD, PEER = "the coordinator, the epic's owner or a person", "someone other than its owner"


class Action(NamedTuple):
    type: str  # of its event
    who: tuple[str, ...]  # anyone, if empty
    statuses: tuple[str, ...]  # from which it can be taken
    sets: Mapping[str, str | None] = {}


RELEASED = {"status": PENDING, "owner": None, "assignee": None}


ACTIONS = {
    "assign": Action("task.assigned", (COORDINATOR,), (PENDING,)),
    "claim": Action("task.claimed", (), (PENDING,), {"status": IN_PROGRESS}),
    "touch": Action("task.touched", (OWNER,), (IN_PROGRESS, BLOCKED)),
    "block": Action("task.blocked", (OWNER,), (IN_PROGRESS,), {"status": BLOCKED}),
    "unblock": Action("task.unblocked", (OWNER,), (BLOCKED,), {"status": IN_PROGRESS}),
    "complete": Action("task.completed", (OWNER,), (IN_PROGRESS,), {"status": COMPLETED}),
    "abandon": Action("task.abandoned", (OWNER, ASSIGNEE), OPEN, RELEASED),
    "reassign": Action("task.reassigned", (COORDINATOR,), OPEN, RELEASED),
    "reclaim": Action("task.reclaimed", (COORDINATOR,), OPEN, RELEASED),
    "cancel": Action("task.canceled", (COORDINATOR, AUTHOR), OPEN, {"status": CANCELED}),
    "reopen": Action("task.reopened", (COORDINATOR, A_PERSON), (COMPLETED, CANCELED), RELEASED),
    "edit": Action("task.edited", (), STATUSES),
    "comment": Action("task.commented", (), STATUSES),
}


ACTION_OF = {action.type: name for name, action in ACTIONS.items()}


MOVED, TOUCHED, EDITED, COMMENTED = "story.moved", "story.touched", "story.edited", "story.commented"
_HOLDER = (OWNER, ASSIGNEE, ANYONE_IF_UNOWNED)
_HELD, _ANY = (ACCEPTED, *UNDER_WAY), tuple(STORY_STAGES)
_GIVEN_BACK = {"status": ACCEPTED, "owner": None}
# `story state` takes the first action that leads from the story's status to the wanted one.
STORY_ACTIONS = {
    "accept": Action(MOVED, (LEAD,), (PROPOSED, DEFERRED), {"status": ACCEPTED}),
    "propose": Action(MOVED, (LEAD,), (ACCEPTED, DEFERRED), {"status": PROPOSED}),
    "claim": Action(MOVED, (), (ACCEPTED,), {"status": IN_PROGRESS}),
    "touch": Action(TOUCHED, _HOLDER, (IN_PROGRESS, BLOCKED)),
    "block": Action(MOVED, _HOLDER, (IN_PROGRESS,), {"status": BLOCKED}),
    "hold": Action(MOVED, _HOLDER, (ACCEPTED,), {"status": BLOCKED}),
    "unblock": Action(MOVED, _HOLDER, (BLOCKED,), {"status": IN_PROGRESS}),
    "submit": Action(MOVED, _HOLDER, (IN_PROGRESS,), {"status": IN_REVIEW}),
    "validate": Action(MOVED, (PEER,), (IN_REVIEW,), {"status": VALIDATED}),
    "send back": Action(MOVED, (), (IN_REVIEW,), {"status": IN_PROGRESS}),
    "reject": Action(MOVED, (), (IN_REVIEW,), {"status": BLOCKED}),
    "resume": Action(MOVED, _HOLDER, (VALIDATED,), {"status": IN_PROGRESS}),
    "complete": Action(MOVED, _HOLDER, (IN_PROGRESS, IN_REVIEW, VALIDATED), {"status": DONE}),
    "abandon": Action(MOVED, (OWNER, ASSIGNEE), _HELD, _GIVEN_BACK),
    "reclaim": Action(MOVED, (LEAD,), _HELD, _GIVEN_BACK),
    "defer": Action(MOVED, (LEAD,), UNFINISHED, {"status": DEFERRED}),
    "cancel": Action(MOVED, (LEAD,), (*UNFINISHED, DEFERRED), {"status": WAIVED}),
    "reopen": Action(MOVED, (LEAD,), (*DELIVERED, DEFERRED), _GIVEN_BACK),
    "assign": Action(MOVED, (LEAD,), UNSTARTED, {"status": ACCEPTED}),
    "reassign": Action(MOVED, (LEAD,), UNFINISHED, {"status": ACCEPTED}),
    "edit": Action(EDITED, (), _ANY),
    "comment": Action(COMMENTED, (), _ANY),
}


def is_creation(event: Event) -> bool:
    return event.type == ADDED or (event.type == IMPORTED and event.flag("first"))


# What may happen to the code of finished work. An event's type is `task.` or `story.`, and one of these.
COMMITTED, REVIEW_REQUESTED, REVIEWED = "committed", "review_requested", "reviewed"
RETURNED, LANDED = "returned", "landed"
OF_CODE = (COMMITTED, REVIEW_REQUESTED, REVIEWED, RETURNED, LANDED)
