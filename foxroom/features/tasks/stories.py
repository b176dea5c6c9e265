"""What only stories have: a place in an epic from the start, and moves by the name of a state."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from foxroom.core.errors import BadInput, Refused, suggest, use_one_of
from foxroom.core.names import same_name
from foxroom.features.fields.checks import NONE, checked_texts
from foxroom.features.fields.forms import status_named
from foxroom.features.plans.epics import require_finalized
from foxroom.features.plans.milestones import get_open_milestone
from foxroom.features.plans.model import EPIC, Plan
from foxroom.features.plans.queries import find_plan, milestones_of, within
from foxroom.features.plans.rules import leads, require_lead, require_open_epic
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import ask_the_coordinator, get_writer
from foxroom.features.tasks import operations
from foxroom.features.tasks.details import Details, fields_of_edit, fields_of_new
from foxroom.features.tasks.model import (
    ACCEPTED,
    BLOCKED,
    COMPLETED,
    DELIVERED,
    DONE,
    IN_PROGRESS,
    IN_REVIEW,
    OPEN,
    PROPOSED,
    STORY,
    UNDER_WAY,
    UNFINISHED,
    UNSTARTED,
    VALIDATED,
    Task,
    shelf_of,
)
from foxroom.features.tasks.queries import list_stories, unmerged_tasks
from foxroom.features.tasks.story_workflow import STORIES
from foxroom.features.tasks.workflow import Fields
from foxroom.store.session import Session

_USUAL_WAY = (PROPOSED, ACCEPTED, IN_PROGRESS, IN_REVIEW, VALIDATED, DONE)


class Story(NamedTuple):
    """A story as the `story` commands show it. Its `owner` is also whoever it is assigned to."""

    id: str
    room: str
    epic: str
    milestone: str | None
    title: str
    status: str
    owner: str | None
    description: str
    priority: int
    labels: tuple[str, ...]
    depends_on: tuple[str, ...]
    waiting_for: tuple[str, ...]  # those of them that still hold it back
    criteria: tuple[str, ...]
    notes: str | None  # of its last change of status
    branch: str | None
    author: str | None
    created_at: str | None
    updated_at: str | None
    file: str
    draft: bool  # it shows a hand edit that is not recorded yet
    briefing: str | None  # only when it has just been started
    unmerged: bool
    outcome: str | None  # once it is finished: whether it has landed, and what has checked and reviewed it


class Move(NamedTuple):
    action: str  # such as accept, or send back
    state: str  # to which it leads


def story_of(task: Task) -> Story:
    return Story(**{name: getattr(task, name) for name in Story._fields})._replace(owner=task.holder)


def add_story(session: Session, room: Room, by: Member, details: Details, owner: str | None, *, propose: bool) -> Task:
    """Add a story to the milestone in its details. A lead's story needs nobody's acceptance."""
    fields = fields_of_new(session, room, by, details) | _owner_field(session, room, owner)
    milestone = get_open_milestone(session, room, details.milestone or "")
    if epic := find_plan(session, room.id, milestone.epic):
        require_finalized(session, epic)
    status = ACCEPTED if leads(session, room, by, milestone.epic) and not propose else PROPOSED
    return operations.add(session, room, by, STORY, {**fields, "status": status, EPIC: milestone.epic})


def edit_story(session: Session, room: Room, by: Member, story: Task, details: Details, owner: str | None) -> Task:
    """Change a story. Anyone may, but only a lead takes it from its owner."""
    changes = fields_of_edit(session, room, story, details) | _owner_field(session, room, owner)
    if "owner" in changes and story.holder and not same_name(story.holder, by.id):
        require_lead(session, room, by, story.epic, f"take a story from {story.holder}")
    if "owner" in changes and story.status == IN_PROGRESS and changes["owner"] != story.owner:
        changes["status"] = ACCEPTED  # the new owner has yet to start on it
    return operations.edit(session, room, by, story, changes)


def move_story(
    session: Session, room: Room, by: Member, story: Task, status: str, given: Mapping[str, str | None], code: Fields
) -> Task:
    """Take the action that leads to another state. A lead may take any, also for the story's owner."""
    fields: Fields = {**checked_texts(room, given), **code}
    if status == VALIDATED:
        fields["approves"] = story.commit
    action = _allowed_move(session, room, by, story, status)
    return operations.record_action(session, room, by.id, action, story, fields)


def possible_moves(session: Session, room: Room, by: Member, story: Task) -> list[Move]:
    moves = []
    for status in STORIES.statuses:
        with suppress(Refused):
            moves.append(Move(_allowed_move(session, room, by, story, status), status))
    return moves


def _allowed_move(session: Session, room: Room, by: Member, story: Task, status: str) -> str:
    """Name the action that leads to a state, or raise `Refused`."""
    if story.status not in UNDER_WAY:  # that can still be finished, or given back
        require_open_epic(session, room.id, story.epic)

    def refusal(code: str, why: str, hint: str) -> Refused:
        return Refused(code, f"{by.id} cannot move story {story.id} to {status}: {why}.", hint)

    if (action := STORIES.action_leading_to(story, status)) is None:
        if status == story.status == IN_PROGRESS and story.owner:
            raise refusal("already_claimed", f"it is {status} and {story.owner} owns it", ask_the_coordinator(room))
        raise refusal("out_of_order", f"it is {story.status}", _missing_step(story, status))
    obstacle = operations.obstacle_to(session, room, by, action, story)
    if obstacle and not leads(session, room, by, story.epic):
        kind = "not_owner" if obstacle.code == "already_claimed" else obstacle.code
        raise refusal(kind, obstacle.why, ask_the_coordinator(room))
    return action


def defer_unstarted(session: Session, room: Room, by: Member, milestones: list[Plan], why: str) -> list[Task]:
    """Defer the stories of these milestones that nobody has started, so that they leave their owners' inboxes."""
    left = list_stories(session, room.id, UNSTARTED, within(milestones)) if milestones else []
    return [operations.record_action(session, room, by.id, "defer", story, {"notes": why}) for story in left]


def state_named(word: str) -> str:
    if status := status_named(STORIES.statuses, word):
        return status
    raise BadInput("bad_status", f"A story cannot be {word!r}.", use_one_of(STORIES.statuses, word))


def _owner_field(session: Session, room: Room, owner: str | None) -> Fields:
    if owner is None:
        return {}
    return {"owner": None if owner in NONE else get_writer(session, room, owner).id}


def _missing_step(story: Task, status: str) -> str:
    if status == story.status:
        return "See it: " + suggest("story show", story.room, story.id)
    ahead = _USUAL_WAY[_USUAL_WAY.index(story.status) + 1 :] if story.status in _USUAL_WAY else ()
    step = IN_PROGRESS if story.status == BLOCKED else ACCEPTED
    if ahead and status in (*ahead, BLOCKED):
        step = ahead[0]
    return "First: " + suggest("story state", story.room, story.id, step)


_TO_DO = (*OPEN, *(shelf_of(STORY, status) for status in UNFINISHED if status != PROPOSED))
_DONE = (COMPLETED, *(shelf_of(STORY, status) for status in DELIVERED))


class Progress(NamedTuple):
    """How many stories and tasks are done. What is proposed, deferred or canceled does not count, and nor do chores."""

    done: int
    total: int
    unmerged: int = 0  # finished, but not done until it has landed


def counts_in(session: Session, milestone: Plan) -> dict[str, int]:
    """Count a milestone's tasks and stories, by shelf."""
    return session.states.count_by_shelf(milestone.room, within([milestone]))


def progress_in(session: Session, milestone: Plan) -> Progress:
    counts = counts_in(session, milestone)
    finished, to_do = (sum(counts.get(shelf, 0) for shelf in shelves) for shelves in (_DONE, _TO_DO))
    unmerged = sum(task.milestone == milestone.id for task in unmerged_tasks(session, Room(milestone.room)))
    return Progress(finished - unmerged, finished + to_do, unmerged)


def total_of(parts: Iterable[Progress]) -> Progress:
    return Progress(*map(sum, zip(Progress(0, 0), *parts, strict=True)))


def progress_of(session: Session, epic: Plan) -> Progress:
    return total_of(progress_in(session, one) for one in milestones_of(session, epic) if not one.is_chores)
