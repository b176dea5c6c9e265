"""How much of a milestone's or an epic's work is done."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from foxroom.features.plans.model import Plan
from foxroom.features.plans.queries import milestones_of, within
from foxroom.features.tasks.model import COMPLETED, DELIVERED, OPEN, PROPOSED, STORY, UNFINISHED, shelf_of
from foxroom.store.session import Session

_TO_DO = (*OPEN, *(shelf_of(STORY, status) for status in UNFINISHED if status != PROPOSED))
_DONE = (COMPLETED, *(shelf_of(STORY, status) for status in DELIVERED))


class Progress(NamedTuple):
    """Of stories and tasks. What is proposed, deferred or canceled does not count, and nor do chores."""

    done: int
    total: int


def counts_in(session: Session, milestone: Plan) -> dict[str, int]:
    """Of its tasks and stories, by shelf."""
    return session.states.count_by_shelf(milestone.room, within([milestone]))


def progress_in(counts: Iterable[Mapping[str, int]]) -> Progress:
    every = list(counts)
    done, to_do = (sum(one.get(shelf, 0) for one in every for shelf in shelves) for shelves in (_DONE, _TO_DO))
    return Progress(done, done + to_do)


def progress_of(session: Session, epic: Plan) -> Progress:
    return progress_in(counts_in(session, one) for one in milestones_of(session, epic) if not one.is_chores)
