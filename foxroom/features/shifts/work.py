"""The work that a shift covers: the tasks and stories of its epic, or else of the room."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from foxroom.core.event import Event
from foxroom.core.names import SYSTEM
from foxroom.features.entities import task_id_of
from foxroom.features.messages.model import ASSIGNED
from foxroom.features.messages.needs import heartbeats
from foxroom.features.plans import model as plans
from foxroom.features.plans.queries import find_plan, get_epic, milestones_of, within
from foxroom.features.plans.rules import require_open_epic
from foxroom.features.rooms.model import Room
from foxroom.features.shifts.model import Shift
from foxroom.features.tasks.actions import ACTIONS, EDITED, MOVED
from foxroom.features.tasks.checked_out import checkout_of
from foxroom.features.tasks.model import (
    CLAIMABLE,
    FINISHED,
    OPEN,
    PROPOSED,
    STORY,
    Task,
    shelf_of,
    shelves_for,
)
from foxroom.features.tasks.queries import find_task, on_shelves, unmerged_tasks
from foxroom.features.tasks.ready import ready_work
from foxroom.features.tasks.selection import Selection
from foxroom.git.checkout import Checkout
from foxroom.git.settings import loop_lands
from foxroom.store.index import Facets
from foxroom.store.session import Session

_OPEN_SHELVES = [shelf for shelf in shelves_for(OPEN) if shelf != shelf_of(STORY, PROPOSED)]
_FINISHING = (ACTIONS["complete"].type, ACTIONS["edit"].type, MOVED, EDITED)
_MOST_READY = 32
_LAST_TURN = 3_600_000  # what is finished so soon after the end is put down to a turn that was under way


def open_epic(session: Session, room: Room, prefix: str) -> str:
    epic = get_epic(session, room, prefix)
    require_open_epic(session, room.id, epic.id)
    return epic.id


class Ready:
    """The best work for each member. What nobody has is looked up once, for all of them."""

    def __init__(self, session: Session, room: Room, shift: Shift) -> None:
        self._session, self._room, self._shift = session, room, shift

    def for_member(self, name: str) -> list[Task]:
        session = self._session
        if (checkout := judged_from(session, self._room, name)) != session.checkout:
            with session.seen_from(checkout):
                return self._best(name)
        is_assigned_any = session.states.noticed(self._room.id, name, ASSIGNED, limit=1)
        return self._best(name) if is_assigned_any else self._unassigned

    @cached_property
    def _unassigned(self) -> list[Task]:
        return self._best(SYSTEM)

    def _best(self, name: str) -> list[Task]:
        epic = self._shift.terms.epic
        if epic and not _epic(self._session, self._shift):  # another clone's shift may arrive before its epic
            return []
        return list(islice(ready_work(self._session, self._room, name, Selection(epic=epic)), _MOST_READY))


def judged_from(session: Session, room: Room, name: str) -> Checkout:
    """Return the checkout that decides what is ready for an agent.

    Where the loop lands work, nobody is offered what builds on code that may yet be sent back.
    """
    is_its_own = session.states.unmerged(room.id) and not loop_lands(session.checkout)
    return checkout_of(session, name) if is_its_own else session.checkout


def under_way(session: Session, room: Room, member: str) -> list[Task]:
    beats = heartbeats(session, room, member)
    return [task for beat in beats if (task := find_task(session, room.id, task_id_of(beat) or ""))]


def has_claimed(session: Session, room: str, member: str, since: int) -> bool:
    kinds = (ACTIONS["claim"].type, MOVED)
    return any(session.timeline.of_type(room, kind, after_clock=since - 1, sender=member, limit=1) for kind in kinds)


def covers(session: Session, shift: Shift, task: Task) -> bool:
    milestone = find_plan(session, shift.room, task.milestone) if shift.terms.epic and task.milestone else None
    return shift.terms.epic is None or (milestone is not None and milestone.epic == shift.terms.epic)


def left(session: Session, room: Room, shift: Shift, most: int) -> list[Task]:
    """List the work that is left. What was begun comes first."""
    scope = _scope(session, shift)
    found = [task for shelf in _OPEN_SHELVES for task in on_shelves(session, room.id, [shelf], most, scope)]
    return sorted(found, key=lambda task: (task.status in CLAIMABLE, task.priority))[:most]


def count_left(session: Session, room: Room, shift: Shift) -> int:
    if scope := _scope(session, shift):
        counts = session.states.count_by_shelf(room.id, scope)
        return sum(counts.get(shelf, 0) for shelf in _OPEN_SHELVES)
    return sum(session.states.count(room.id, shelf) for shelf in _OPEN_SHELVES)


def finished(session: Session, room: Room, shift: Shift) -> Iterator[tuple[Task, Event]]:
    """Yield the finished work with the event that finished each, less what was reopened."""
    seen: set[str | None] = {None}
    for type in _FINISHING:
        for event in session.timeline.of_type(room.id, type, after_clock=shift.clock):
            is_late = shift.ended_at is not None and event.ms > shift.ended_at + _LAST_TURN
            finishes = type == ACTIONS["complete"].type or event.text("status") in FINISHED
            if finishes and not (is_late or event.superseded or (id := task_id_of(event)) in seen):
                seen.add(id)
                task = find_task(session, room.id, id or "")
                if task and task.status in FINISHED and covers(session, shift, task):
                    yield task, event


def is_all_done(session: Session, room: Room, shift: Shift) -> bool:
    """Say whether a shift has finished its work.

    A shift that began with no work waits for some, since its lead may be about to plan it.
    """
    if (epic := _epic(session, shift)) and epic.status == plans.CLOSED:
        return True
    is_open = (
        count_left(session, room, shift) if shift.terms.epic else session.states.on_shelves(room.id, _OPEN_SHELVES, 1)
    )
    return not is_open and any(finished(session, room, shift)) and not _waits_to_land(session, room, shift)


def _waits_to_land(session: Session, room: Room, shift: Shift) -> bool:
    """Say whether the loop has yet to land some of the shift's work, which may then come back."""
    return any(covers(session, shift, task) for task in unmerged_tasks(session, room)) and loop_lands(session.checkout)


def naming_event(session: Session, task: Task) -> str | None:
    """Find an event that gives a task's title.

    The loop's entries quote a title from such an event and never copy it, so that a redaction hides it there too.
    """
    events = reversed(session.timeline.of_entity(task.room, task.entity))
    return next((e.id for e in events if e.sender != SYSTEM and e.text("title") == task.title), None)


def _epic(session: Session, shift: Shift) -> plans.Plan | None:
    found = find_plan(session, shift.room, shift.terms.epic) if shift.terms.epic else None
    return found if found and found.kind == plans.EPIC else None


def _scope(session: Session, shift: Shift) -> Facets:
    if shift.terms.epic is None:
        return ()
    return within(milestones_of(session, epic) if (epic := _epic(session, shift)) else [])
