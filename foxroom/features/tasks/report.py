"""A task with its history and its relatives, as `task show` gives it."""

from typing import NamedTuple

from foxroom.features.rooms.model import Room
from foxroom.features.tasks.model import Task
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.git.log import CommitLine
from foxroom.store.session import Session


class TaskHistory(NamedTuple):
    task: Task
    history: list[Entry]  # with the messages that were sent about it
    commits: list[CommitLine]  # those whose trailers name it
    subtasks: list[str]
    needed_by: list[str]  # the tasks that depend on it


def task_history(session: Session, room: Room, id: str) -> TaskHistory:
    """Return a task's history without its commits, which git is asked for outside the lock."""
    from foxroom.features.tasks.queries import get_current_task, history
    from foxroom.features.tasks.ready import tasks_leading_to
    from foxroom.store.graph import NEEDS, PART_OF

    task = get_current_task(session, room, id)
    events = history(session, task)
    related = (tasks_leading_to(session, task, kind) for kind in (PART_OF, NEEDS))
    return TaskHistory(task, [entry_of(session, event) for event in events], [], next(related), next(related))
