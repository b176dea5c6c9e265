"""Work that is not moving: why, and the command that would move it."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foxroom.core import clock, durations
from foxroom.core.event import Event
from foxroom.core.text import first_line, in_brief
from foxroom.features.entities import task_id_of
from foxroom.features.messages.model import ACK, ASSIGNED, CLAIMED, INTERVIEW, LOST_RACE, REPLY
from foxroom.features.messages.needs import most_pressing, owed
from foxroom.features.plans.model import FAILED_REVIEW, PASSED
from foxroom.features.plans.queries import epics, milestones_of
from foxroom.features.reservations.queries import Overlap
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import find_member, members
from foxroom.features.tasks.cycles import cycles_in
from foxroom.features.tasks.model import BLOCKED, Task, is_chore
from foxroom.features.tasks.queries import find_task, list_tasks
from foxroom.features.tasks.stories import progress_in
from foxroom.features.timeline.entries import entry_of
from foxroom.store.session import Session

STALE, CONFLICT = "stale", "conflict"
DEBTS = (REPLY, ACK, ASSIGNED)
LANES = (ACK, REPLY, INTERVIEW, ASSIGNED, BLOCKED, STALE, CONFLICT)
OWED_AS = {REPLY: "a reply to", ACK: "an ack of", ASSIGNED: "a claim for"}
_QUOTED, _MOST_NAMED = 60, 3


class Stall(NamedTuple):
    id: str  # of the entry, task or reservation; else the member or room
    room: str
    kind: str  # such as reply, claimed, blocked, conflict, approval, gone, returned or base
    member: str | None
    since: str | None
    cause: str
    fix: str
    remedies: tuple[str, ...] = ()  # the names of what `Needs.settle` can do about it


def debtors(session: Session, room: Room, present: Sequence[Member]) -> list[Member]:
    """List who may owe something. Mail is also owed by those who never joined."""
    known = {member.id.casefold() for member in present}
    others = session.states.members_noticed(room.id) if room.admits_anyone else []
    return [*present, *(Member(name) for name in others if name not in known and not name.startswith("@"))]


def debts(session: Session, room: Room, present: Sequence[Member], most: int, now: int) -> Iterator[Stall]:
    """Yield the oldest debts, whether or not they are stale."""
    for member in debtors(session, room, present):
        for event, needs in most_pressing(session, owed(session, room, member.id, DEBTS, most, oldest=True), None):
            if ASSIGNED in needs:
                id, text = task_id_of(event) or event.id, _title(session, event)
                if (task := find_task(session, room.id, id)) and is_chore(task):
                    continue
                fix = taking_back(session, room, id, member.id, "unclaimed")
            else:
                id, text = event.id, first_line(entry_of(session, event).body, _QUOTED)
                fix = _settling(session, room, id, member.id)
            cause = f'{member.id} has owed {OWED_AS[needs[0]]} "{text}" for {durations.roughly(now - event.ms)}'
            remedies = ("reclaim",) if ASSIGNED in needs else ("resolve",)
            yield Stall(id, room.id, needs[0], member.id, event.at, cause, fix, remedies)


def stale_claims(session: Session, room: Room, present: Sequence[Member], most: int, now: int) -> Iterator[Stall]:
    for member in present:
        for beat, _ in most_pressing(session, owed(session, room, member.id, [CLAIMED], most), None):
            if clock.is_overdue(beat.ms, room.task_stale_after, now):
                id, quiet = task_id_of(beat) or beat.id, durations.roughly(now - beat.ms)
                cause = f'{member.id} has given "{_title(session, beat)}" no heartbeat for {quiet}'
                fix = taking_back(session, room, id, member.id, "stale")
                yield Stall(id, room.id, CLAIMED, member.id, beat.at, cause, fix, ("write", "reclaim"))


def stale(session: Session, room: Room, present: Sequence[Member], most: int, now: int) -> Iterator[Stall]:
    yield from stale_claims(session, room, present, most, now)
    for debt in debts(session, room, present, most, now):
        if clock.is_overdue(clock.from_iso(debt.since or "") or 0, room.reply_stale_after, now):
            yield debt


def blocked(session: Session, room: Room, most: int) -> Iterator[Stall]:
    for task in list_tasks(session, room, [BLOCKED], most):
        why = first_line(task.blocked_reason or "no reason given", 2 * _QUOTED)
        cause = f'{task.owner or "its owner"} is blocked on "{first_line(task.title, _QUOTED)}": {why}'
        fix = _as_member(session, room, task.owner, f"task unblock {room.id} {task.id}")
        fix = fix or taking_back(session, room, task.id, None, BLOCKED)
        yield Stall(task.id, room.id, BLOCKED, task.owner, task.updated_at, cause, fix, ("write", "unblock", "reclaim"))


def conflicts(
    session: Session, room: Room, present: Sequence[Member], overlaps: Sequence[Overlap], most: int
) -> Iterator[Stall]:
    for member in present:
        for event, _ in most_pressing(session, owed(session, room, member.id, [LOST_RACE], most), None):
            if event.superseded:
                cause = f"{member.id} {first_line(entry_of(session, event).body, _QUOTED)}, but {event.superseded}"
                fix = _as_member(session, room, member.id, f"ack {room.id} {event.id}")
                fix = fix or as_coordinator(session, room, f"resolve {room.id} {event.id}")
                yield Stall(event.id, room.id, CONFLICT, member.id, event.at, cause, fix, ("resolve",))
    for cycle in cycles_in(session, room):
        yield Stall(cycle.id, room.id, CONFLICT, None, None, cycle.cause, cycle.fix, ("break_cycle",))
    for winner, loser, globs in overlaps:
        if loser.room == room.id:
            cause = f"{loser.holder} reserved {in_brief(globs)}, but {winner.holder} had {in_brief(winner.globs)} first"
            whole = f"release {room.id} {loser.id}"
            # By name where that is short and plain, so that the rest of the reservation stands.
            named = len(globs) < min(len(loser.globs), _MOST_NAMED + 1) and all(map(_is_plain, globs))
            command = f"release {room.id} {shlex.join(globs)}" if named else whole
            fix = _as_member(session, room, loser.holder, command) or as_coordinator(session, room, whole)
            yield Stall(loser.id, room.id, CONFLICT, loser.holder, loser.created_at, cause, fix, ("release",))


def unreviewed_milestones(session: Session, room: Room) -> Iterator[Stall]:
    for milestone in (one for epic in epics(session, room) for one in milestones_of(session, epic)):
        if milestone.is_chores or milestone.status in (PASSED, FAILED_REVIEW):
            continue
        done, total, _ = progress_in(session, milestone)
        if total and done == total:
            cause = f'the milestone "{first_line(milestone.title, _QUOTED)}" is done, and waits for its review'
            fix = as_coordinator(session, room, f"milestone review {room.id} {milestone.id} pass")
            yield Stall(milestone.id, room.id, "milestone", None, None, cause, fix, ("pass", "fail"))


def unreviewed(room: Room, task: Task) -> Stall:
    cause = f'"{first_line(task.title, _QUOTED)}" waits for a review'
    fix = f"foxroom task diff {room.id} {task.id} && foxroom task review {room.id} {task.id} approve"
    return Stall(task.id, room.id, "review", task.owner, task.updated_at, cause, fix, ("accept", "send_back"))


def _title(session: Session, event: Event) -> str:
    task = find_task(session, event.room, task_id_of(event) or "")
    return first_line(task.title if task else "", _QUOTED)


def as_coordinator(session: Session, room: Room, command: str) -> str:
    """Spell a command for the coordinator. Where the role is vacant, the first member who can takes it."""
    if fix := _as_member(session, room, room.coordinator, command):
        return fix
    name = next((member.id for member in members(session, room) if not member.read_only), None)
    if name is None:
        return f"foxroom {command}"
    acting = shlex.quote(name)
    return f"foxroom coordinator set {room.id} {acting} --as {acting} && foxroom {command} --as {acting}"


def _as_member(session: Session, room: Room, name: str | None, command: str) -> str | None:
    """Spell a command for a member, or return None if they cannot write.

    Any program may have written the name, so it is quoted.
    """
    member = find_member(session, room, name) if name else None
    can_write = not member.read_only if member else room.admits_anyone
    return f"foxroom {command} --as {shlex.quote(name)}" if name and can_write and name.isprintable() else None


def _settling(session: Session, room: Room, id: str, member: str) -> str:
    by_them = None if room.coordinator else _as_member(session, room, member, f"ack {room.id} {id}")
    return by_them or as_coordinator(session, room, f"resolve {room.id} {id}")


def taking_back(session: Session, room: Room, task: str, holder: str | None, reason: str) -> str:
    by_them = None if room.coordinator else _as_member(session, room, holder, f"task abandon {room.id} {task}")
    return by_them or as_coordinator(session, room, f"task reclaim {room.id} {task} --reason {reason}")


def _is_plain(glob: str) -> bool:
    return glob.isprintable() and glob[0] not in "-/. " and ".." not in glob and "{" not in glob
