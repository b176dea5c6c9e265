"""The story of a shift."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.core.text import first_line
from foxroom.features.agents.report import is_alive
from foxroom.features.members.agent_records import was_stopped
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import get_room, membership
from foxroom.features.shifts import wording, work
from foxroom.features.shifts.model import LOST, RELEASED, RESTORED, Shift
from foxroom.features.shifts.offers import MOST_IGNORED, ignored_by
from foxroom.features.shifts.queries import events_of, holding_shift, latest_shift, running_shift
from foxroom.features.status import stalls
from foxroom.features.status.stalls import Stall
from foxroom.features.tasks.model import IN_REVIEW, Task
from foxroom.features.tasks.queries import find_task, unmerged_tasks
from foxroom.store.session import Session

_MOST, _QUOTED = 50, 60


class FinishedWork(NamedTuple):
    id: str
    title: str
    member: str
    at: str
    outcome: str  # whether it has landed, and what has checked and reviewed it


class LostAgent(NamedTuple):
    member: str
    at: str
    why: str  # exited, was stopped, stayed idle or could not work
    restored: bool | None  # None if it went on running
    work: list[Task]  # what was taken from it, as it stands now


class ShiftReport(NamedTuple):
    id: str
    room: str
    status: str  # running or ended
    epic: str | None
    lead: str | None
    started_by: str
    started_at: str
    until: str | None
    max_turns: int | None
    turns: int
    turns_by: dict[str, int]
    ended_at: str | None
    why: str | None  # time, turns, done, request or replaced
    reason: str | None  # the same, in words
    holding: bool  # it is over, and no person has posted since
    finished: list[FinishedWork]
    losses: list[LostAgent]
    left: list[Task]  # this and the rest are as they stand now
    left_count: int
    needs_you: list[Stall]


def latest_story(session: Session, name: str, now: int) -> ShiftReport | None:
    if (shift := latest_shift(session, name, now)) is None:
        return None
    room, terms = get_room(session, name), shift.terms
    left = work.left(session, room, shift, _MOST)
    losses, holds = list(_losses(session, room, shift)), holding_shift(session, name, now) is not None
    return ShiftReport(
        id=shift.id,
        room=room.id,
        status="ended" if shift.is_over else "running",
        epic=terms.epic,
        lead=terms.lead,
        started_by=shift.started_by,
        started_at=clock.to_iso(shift.started_at),
        until=None if terms.until is None else clock.to_iso(terms.until),
        max_turns=terms.max_turns,
        turns=shift.turns_used,
        turns_by={_spelled(session, room, name): count for name, count in shift.turns.items()},
        ended_at=None if shift.ended_at is None else clock.to_iso(shift.ended_at),
        why=shift.why,
        reason=wording.WHY_IT_ENDED.get(shift.why or ""),
        holding=holds,
        finished=_finished(session, room, shift),
        losses=losses,
        left=left,
        left_count=work.count_left(session, room, shift),
        needs_you=[]
        if room.closed
        else [
            *_of_agents(session, room, shift, losses, holds),
            *_of_work(session, room, left),
            *(stalls.unreviewed_milestones(session, room) if shift.is_over else ()),
        ],
    )


def shift_line(session: Session, room: Room, now: int) -> str | None:
    """Describe for `status` a shift that runs, or one that keeps agents from being woken."""
    if shift := running_shift(session, room.id, now):
        return f"A shift runs {wording.terms_of(shift.terms)}; {wording.turns_of(shift)}."
    held = holding_shift(session, room.id, now)
    return held and "T" + wording.closing(held).removeprefix("t")


def _finished(session: Session, room: Room, shift: Shift) -> list[FinishedWork]:
    """List what the shift has finished.

    A story is put down to its owner, though a reviewer may have had the last word.
    """
    in_order = sorted(work.finished(session, room, shift), key=lambda pair: pair[1])
    return [
        FinishedWork(task.id, task.title, task.completed_by or task.owner or end.sender, end.at, task.outcome or "")
        for task, end in in_order
    ]


def _losses(session: Session, room: Room, shift: Shift) -> Iterator[LostAgent]:
    restores = events_of(session, shift, RESTORED)
    for event in sorted(events_of(session, shift, LOST) + events_of(session, shift, RELEASED)):
        member, ids = event.text("member") or "", event.texts("tasks") or [event.ref("task") or ""]
        tasks = [task for id in ids if (task := find_task(session, room.id, id))]
        restored = _was_restored(event, restores) if event.type == LOST else None
        yield LostAgent(member, event.at, event.text("why") or "", restored, tasks)


def _was_restored(loss: Event, restores: list[Event]) -> bool:
    later = (one for one in restores if one > loss and same_name(one.text("member"), loss.text("member")))
    return loss.flag("restores") and (first := next(later, None)) is not None and not first.text("failure")


def _of_agents(session: Session, room: Room, shift: Shift, losses: list[LostAgent], holds: bool) -> Iterator[Stall]:
    if holds:
        cause = "the shift is over, so messages to agents wait until a person posts"
        since = clock.to_iso(shift.ended_at or 0)
        yield Stall(
            shift.id, room.id, "shift", None, since, cause, f"foxroom send {room.id} 'Carry on.'", ("carry_on",)
        )
    for name, loss in {loss.member: loss for loss in losses if loss.restored is not None}.items():
        was_ended_since = loss.why != "was stopped" and was_stopped(session.local, name)
        if not (loss.restored or was_ended_since or is_alive(session.local, name)):
            fix = f"foxroom restore {room.id} {shlex.quote(name)}"
            yield Stall(
                name, room.id, "lost", name, loss.at, f"{name} {loss.why}, and is not running", fix, ("restore",)
            )
    ignoring = (_spelled(session, room, key) for key in shift.ignored)
    for name in (name for name in ignoring if ignored_by(session, shift, name) >= MOST_IGNORED):
        cause = f"{name} ignored {MOST_IGNORED} offers in a row, and got no more"
        yield Stall(
            name, room.id, "ignoring", name, None, cause, f"foxroom agent watch {shlex.quote(name)}", ("write",)
        )


def _of_work(session: Session, room: Room, left: list[Task]) -> Iterator[Stall]:
    ids, awaited = {task.id for task in left}, {id for task in left for id in task.waiting_for}
    yield from (stall for stall in stalls.blocked(session, room, _MOST) if stall.id in ids)
    yield from (stalls.unreviewed(room, task) for task in left if task.status == IN_REVIEW)
    for task in (task for task in unmerged_tasks(session, room) if task.id in awaited):
        cause = f'other tasks wait for "{first_line(task.title, _QUOTED)}", which is finished and has not landed'
        fix = f"foxroom land {room.id} {task.id}"
        yield Stall(task.id, room.id, "merge", task.completed_by, task.updated_at, cause, fix, ("land",))


def _spelled(session: Session, room: Room, name: str) -> str:
    known = membership(session, room, name)
    return known.member.id if known else name
