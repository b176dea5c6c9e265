"""How an epic stands, from a bounded number of its parts however many it has."""

from itertools import islice
from typing import NamedTuple

from foxroom.features.members.admission import name_in
from foxroom.features.members.identity import Actor
from foxroom.features.plans.model import Plan
from foxroom.features.plans.queries import milestones_of, within
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import members
from foxroom.features.tasks.cycles import Cycle, cycles_in
from foxroom.features.tasks.model import BLOCKED, IN_PROGRESS, IN_REVIEW, PROPOSED, STORY, TASK, Task, shelf_of
from foxroom.features.tasks.queries import dated, find_task, on_shelves
from foxroom.features.tasks.ready import is_shelved, ready_work
from foxroom.features.tasks.selection import Selection
from foxroom.features.tasks.stories import Progress, progress_in, total_of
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
    milestones = [(part, progress_in(session, part)) for part in parts if not part.is_chores]
    work = {}
    for status in (BLOCKED, IN_PROGRESS, IN_REVIEW, PROPOSED):
        shelves = [shelf_of(type, status) for type in (TASK, STORY)]
        found = on_shelves(session, room.id, shelves, _MOST, having)
        work[status] = [dated(room, one) for one in found if status != PROPOSED or not is_shelved(session, one)]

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
