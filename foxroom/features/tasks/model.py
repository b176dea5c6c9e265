"""The record that tasks and stories share, and their statuses."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from foxroom.features.entities import CHORES, plan_entity, task_entity
from foxroom.features.messages.model import NORMAL

TASK, STORY = "task", "story"

# A task's statuses. They are also the stages under which work of either type is listed.
PENDING, IN_PROGRESS, BLOCKED, COMPLETED, CANCELED = "pending", "in_progress", "blocked", "completed", "canceled"
OPEN = (PENDING, IN_PROGRESS, BLOCKED)
STATUSES = (*OPEN, COMPLETED, CANCELED)

PROPOSED, ACCEPTED, IN_REVIEW, VALIDATED = "proposed", "accepted", "in_review", "validated"
WAIVED, DONE, DEFERRED = "waived", "done", "deferred"
STORY_STAGES = {
    PROPOSED: PENDING,
    ACCEPTED: PENDING,
    IN_PROGRESS: IN_PROGRESS,
    IN_REVIEW: IN_PROGRESS,
    VALIDATED: COMPLETED,
    BLOCKED: BLOCKED,
    WAIVED: CANCELED,
    DONE: COMPLETED,
    DEFERRED: CANCELED,
}
UNSTARTED, UNDER_WAY = (PROPOSED, ACCEPTED), (IN_PROGRESS, IN_REVIEW, BLOCKED)
UNFINISHED = (*UNSTARTED, *UNDER_WAY)
DELIVERED = (VALIDATED, DONE, WAIVED)

# The statuses of either type in which work can be claimed, and those in which it has been carried out.
CLAIMABLE, FINISHED = (PENDING, ACCEPTED), (COMPLETED, VALIDATED, DONE)

VERDICTS = ("approve", "block")


class Task(NamedTuple):
    """A piece of work: a task or a story. They differ in their workflow, and so in their statuses."""

    id: str
    room: str
    title: str
    status: str = PENDING
    assignee: str | None = None
    owner: str | None = None
    description: str = ""
    type: str = TASK  # or story
    priority: int = NORMAL  # from 1, which is urgent, to 5
    labels: tuple[str, ...] = ()
    parent: str | None = None
    depends_on: tuple[str, ...] = ()
    waiting_for: tuple[str, ...] = ()  # those of them that still hold it back
    criteria: tuple[str, ...] = ()
    milestone: str | None = None
    epic: str | None = None  # only a story has one of its own
    author: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    heartbeat_at: str | None = None
    stale: bool = False  # in progress, with no heartbeat for the room's `task_stale_after`
    blocked_reason: str | None = None
    branch: str | None = None
    commit: str | None = None  # the last of its code
    unmerged: bool = False  # it is finished, and its code has not landed
    completion: str | None = None  # the id of the entry that names that code, unless there is none to land
    fork: str | None = None  # the commit after which its own commits begin
    diffstat: str | None = None
    reviewer: str | None = None  # who has approved its commit
    blocker: str | None = None  # who has blocked that same commit, if it was finished again unchanged
    checked: bool = False  # the project's check passed when it landed
    landed_as: str | None = None  # the commit that brought it, where that is not its own
    landing_file: str | None = None  # the timeline file that came with that commit
    returns: int = 0  # how often it was sent back
    completed_by: str | None = None
    notes: str | None = None  # the latest that came with an action
    note_fields: Mapping[str, str] = {}
    source: str | None = None  # the tracker that it was imported from
    old_id: str | None = None
    related: tuple[str, ...] = ()  # what else that tracker linked it to
    file: str = ""
    provisional: bool = False
    draft: bool = False  # it shows a hand edit that is not recorded yet
    briefing: str | None = None  # only in the answer to a claim: what its owner needs to start

    @property
    def stage(self) -> str:
        """Return the status of a task that is nearest to its own."""
        return STORY_STAGES.get(self.status, self.status)

    @property
    def is_open(self) -> bool:
        return self.stage in OPEN

    @property
    def holder(self) -> str | None:
        """Return whoever works on it, or else is to."""
        return self.owner or self.assignee

    @property
    def outcome(self) -> str | None:
        """Say what has become of finished work: whether it has landed, and whether anything has looked at it."""
        if self.status not in FINISHED:
            return None
        if self.completion is None and self.landed_as is None:
            return "done with no code to land; nothing checked it; " + self._review_in_words
        where = "not landed" if self.unmerged else "landed"
        check = "its check passed" if self.checked else "nothing checked it"
        return "; ".join(filter(None, (where, self.diffstat, check, self._review_in_words)))

    @property
    def _review_in_words(self) -> str:
        if self.reviewer:
            return f"reviewed by {self.reviewer}"
        return f"blocked by {self.blocker}" if self.blocker else "nobody reviewed it"

    @property
    def kind(self) -> str:
        """Return its type, under the name that a story's file has for it."""
        return self.type

    @property
    def entity(self) -> str:
        return task_entity(self.id) if self.type == TASK else plan_entity(self.id)


def shelf_of(type: str, status: str) -> str:
    """Name the shelf of the index that holds the work of this type and status."""
    return status if type == TASK else f"{type} {status}"


def shelves_for(statuses: Collection[str]) -> list[str]:
    """Return the shelves of the work that has one of these statuses or stages."""
    stories = [status for status, stage in STORY_STAGES.items() if status in statuses or stage in statuses]
    return [*(status for status in STATUSES if status in statuses), *(shelf_of(STORY, one) for one in stories)]


def state_of(task: Task) -> dict[str, object]:
    """Return what the index keeps. It leaves out defaults, which would make a long list three times as slow."""
    usual = Task._field_defaults
    return {name: value for name, value in task._asdict().items() if name not in usual or value != usual[name]}


def is_chore(task: Task) -> bool:
    return (task.milestone or "").startswith(CHORES)
