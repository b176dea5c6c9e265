"""How an epic stands, from a bounded number of its parts however many it has."""

from itertools import islice
from typing import NamedTuple

from foxroom.features.plans import model
from foxroom.features.plans.model import Plan, as_task
from foxroom.features.plans.queries import Progress, counts_in, is_shelved, milestones_of, progress_in, stories, within
from foxroom.features.rooms.enlisting import name_in
from foxroom.features.rooms.identity import Actor
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import members
from foxroom.features.tasks.model import BLOCKED, IN_PROGRESS, Task
from foxroom.features.tasks.queries import dated, find_task, list_tasks
from foxroom.features.work.cycles import Cycle, cycles_in
from foxroom.features.work.ready import ready_work
from foxroom.features.work.selection import Selection
from foxroom.reports.plans import total_of
from foxroom.store.session import Session

_MOST = 20  # of each kind


class Survey(NamedTuple):
    epic: Plan
    milestones: list[tuple[Plan, Progress]]  # without the chores
    progress: Progress
    work: dict[str, list[Task]]  # tasks and stories, by status
    ready: list[Task]
    cycles: list[Cycle]
    asker: str | None  # the member who is to run the commands
    members: list[str]


def survey_of(session: Session, room: Room, epic: Plan, actor: Actor | None) -> Survey:
    parts = milestones_of(session, epic)
    having, ids = within(parts), {part.id for part in parts}
    milestones = [(part, progress_in([counts_in(session, part)])) for part in parts if not part.is_chores]
    work = {}
    for status in (BLOCKED, IN_PROGRESS, model.IN_REVIEW, model.PROPOSED):
        tasks = list_tasks(session, room, [status], _MOST, having) if status in (BLOCKED, IN_PROGRESS) else []
        live = (
            one
            for one in stories(session, room.id, [status], having, _MOST)
            if status != model.PROPOSED or not is_shelved(session, one)
        )
        work[status] = [dated(room, one) for one in (*tasks, *map(as_task, live))]

    def is_its_own(cycle: Cycle) -> bool:
        return any(task.milestone in ids for id in cycle.path if (task := find_task(session, room.id, id)))

    return Survey(
        epic,
        milestones,
        total_of(progress for _, progress in milestones),
        work,
        list(islice(ready_work(session, room, None, Selection(epic=epic.id)), _MOST)),
        list(filter(is_its_own, cycles_in(session, room))),
        name_in(session, room, actor) if actor else None,
        [member.id for member in members(session, room)],
    )
