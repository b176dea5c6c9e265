"""The morning brief, across rooms."""

from typing import NamedTuple

from foxroom.core import clock
from foxroom.features.conflicts.report import Conflict, open_conflicts
from foxroom.features.members.costs import Cost, cost_of
from foxroom.features.members.identity import Actor
from foxroom.features.messages.model import DECISION
from foxroom.features.needs.report import what_waits
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import get_room, members
from foxroom.features.shifts.queries import holding_shift, latest_shift
from foxroom.features.shifts.report import ShiftReport, latest_story
from foxroom.features.status.minutes_report import completed, marked
from foxroom.features.status.stalls import Stall
from foxroom.features.tasks.model import Task
from foxroom.features.timeline.entries import Entry
from foxroom.store.session import Session
from foxroom.store.store import Store

_USUALLY = 12 * 3_600_000


class BranchWork(NamedTuple):
    branch: str | None
    tasks: list[Task]


class Catchup(NamedTuple):
    since: str
    member: str | None
    for_you: list[Entry]  # this and the stalls are as they stand now, however old
    decisions: list[Entry]
    completions: list[BranchWork]
    stalls: list[Stall]
    shifts: list[ShiftReport]  # each room's last, unless it is old news
    conflicts: list[Conflict]
    costs: list[Cost]  # of this clone's agents
    commands: dict[str, str]  # for each entry of `for_you`, the one that settles it


def catchup(store: Store, actor: Actor | None, asked_since: int | None, only_room: str | None) -> Catchup:
    """Write the brief. By default it reaches back twelve hours, or to the start of a shift that it tells of."""
    names = store.run(lambda session: [get_room(session, only_room).id] if only_room else session.timeline.rooms())
    waiting = what_waits(store, actor, only_room)
    in_the_code = open_conflicts(store, only_room)

    def report(session: Session) -> Catchup:
        rooms, now = [get_room(session, name) for name in names], clock.now_ms()
        since = now - _USUALLY if asked_since is None else asked_since
        shifts = [story for room in rooms if (story := _shift_since(session, room, since, now))]
        if asked_since is None:
            since = min([since, *(clock.from_iso(story.started_at) or since for story in shifts)])
        decisions = [entry for room in rooms for entry in marked(session, room, DECISION, since)]
        by_branch: dict[str | None, list[Task]] = {}
        for task in (task for room in rooms for task in completed(session, room, since)):
            by_branch.setdefault(task.branch, []).append(task)
        everyone = dict.fromkeys(member.id for room in rooms for member in members(session, room))
        costs = [cost_of(session.local, name, since) for name in everyone]
        return Catchup(
            since=clock.to_iso(since),
            member=actor.id if actor else None,
            for_you=[one.entry for one in waiting.for_you],
            decisions=sorted(decisions, key=lambda entry: entry.at),
            completions=[BranchWork(*work) for work in by_branch.items()],
            stalls=waiting.stalls,
            shifts=shifts,
            conflicts=in_the_code,
            costs=[cost for cost in costs if cost.wakes or cost.tokens],
            commands={one.entry.id: one.command for one in waiting.for_you},
        )

    return store.run(report)


def _shift_since(session: Session, room: Room, since: int, now: int) -> ShiftReport | None:
    """Return a shift that is worth telling of. One that still keeps agents from being woken is news, however old."""
    shift = latest_shift(session, room.id, now)
    is_news = shift and ((shift.ended_at or now) >= since or (not room.closed and holding_shift(session, room.id, now)))
    return latest_story(session, room.id, now) if is_news else None
