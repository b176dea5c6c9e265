"""Epics, milestones and stories as readers see them."""

from typing import Any, NamedTuple, TypeVar

from foxroom.features.plans.milestones import proposals_of
from foxroom.features.plans.model import Plan, Proposal, Question
from foxroom.features.plans.queries import milestones_of, within
from foxroom.features.tasks.model import STATUSES, STORY_STAGES
from foxroom.features.tasks.queries import list_stories
from foxroom.features.tasks.stories import Progress, Story, counts_in, progress_in, story_of, total_of
from foxroom.store.session import Session


class Milestone(NamedTuple):
    id: str
    room: str
    epic: str
    title: str
    status: str
    goal: str
    criteria: tuple[str, ...]
    review: str  # the notes of its last review
    chores: bool
    progress: Progress
    tasks: dict[str, int]  # how many have each status
    stories: list[Story]
    created_at: str | None
    updated_at: str | None
    file: str
    draft: bool  # it shows a hand edit that is not recorded yet


class Epic(NamedTuple):
    id: str
    room: str
    title: str
    status: str
    owner: str | None
    goal: str
    scopes: tuple[str, ...]
    brief: str
    progress: Progress
    questions: tuple[Question, ...]
    proposals: list[Proposal]
    milestones: list[Milestone]  # the chores last
    author: str | None
    created_at: str | None
    updated_at: str | None
    file: str
    draft: bool  # it shows a hand edit that is not recorded yet


Shown = TypeVar("Shown", Milestone, Epic)


def milestone_of(session: Session, plan: Plan) -> Milestone:
    counts, its_stories = counts_in(session, plan), list_stories(session, plan.room, STORY_STAGES, within([plan]))
    return _shown(
        Milestone,
        plan,
        chores=plan.is_chores,
        progress=progress_in(session, plan),
        tasks={status: counts.get(status, 0) for status in STATUSES},
        stories=list(map(story_of, its_stories)),
    )


def epic_of(session: Session, plan: Plan) -> Epic:
    parts = milestones_of(session, plan)
    milestones = [milestone_of(session, part) for part in parts]
    progress = total_of(milestone.progress for milestone in milestones if not milestone.chores)
    return _shown(
        Epic, plan, status=plan.phase, progress=progress, proposals=proposals_of(plan, parts), milestones=milestones
    )


def _shown(kind: type[Shown], plan: Plan, **more: Any) -> Shown:
    return kind(**{name: more[name] if name in more else getattr(plan, name) for name in kind._fields})
