"""Commits that finish stories with a `Closes-Task:` trailer, as they do tasks."""

from itertools import pairwise

from foxroom.core.event import Event
from foxroom.core.ids import derived_id
from foxroom.features.plans.model import DELIVERED, DONE, MOVED, STORY, UNFINISHED
from foxroom.features.tasks.links import plan_entity
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.replay import second_of
from foxroom.git.log import Commit
from foxroom.store.session import Session


def finish_by_commit(session: Session, story: Task, commit: Commit, sender: str) -> bool:
    """Unless it is finished, or has been taken up again since. Every clone that finds the commit makes one entry."""
    events = session.timeline.of_entity(story.room, plan_entity(story.id))
    moves = [event for event in events if event.text("status") and not event.superseded]
    reopens = [later for earlier, later in pairwise(moves) if _reopens(earlier, later)]
    if story.status not in UNFINISHED or (reopens and commit.authored_ms // 1000 <= second_of(reopens[-1])):
        return False
    at_ms = commit.authored_ms + 999
    session.derive(
        story.room,
        sender,
        MOVED,
        {"title": story.title, "status": DONE, "changed": ["status"], "commit": commit.id, STORY: story.id},
        id=derived_id("closes-story", story.id, reopens[-1].id if reopens else ""),
        at_ms=at_ms,
        clock=max([at_ms, *(event.clock + 1 for event in events)]),
        seen_in=session.checkout,
    )
    return True


def _reopens(earlier: Event, later: Event) -> bool:
    return earlier.text("status") in DELIVERED and later.text("status") not in DELIVERED
