"""The morning brief, across rooms."""

import shlex
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.core.text import first_line
from foxroom.features.approvals.queries import approvals
from foxroom.features.conflicts.report import Conflict, open_conflicts
from foxroom.features.delivery import wake_policy
from foxroom.features.entities import READY_TYPES, task_id_of
from foxroom.features.loop.report import LoopStatus, loop_status
from foxroom.features.members.admission import member_for
from foxroom.features.members.agent_records import launch_of
from foxroom.features.members.clones import runs_elsewhere
from foxroom.features.members.costs import Cost, cost_of
from foxroom.features.members.identity import Actor
from foxroom.features.members.liveness import is_running_here
from foxroom.features.members.presence import WAITING
from foxroom.features.messages.addresses import HUMAN
from foxroom.features.messages.flood_guards import is_paused
from foxroom.features.messages.model import DECISION
from foxroom.features.messages.needs import all_needs, most_pressing
from foxroom.features.panes.bindings import command_to_show
from foxroom.features.reminders.operations import due_at, list_reminders
from foxroom.features.reservations.queries import Overlap, overlaps, reservations
from foxroom.features.rooms.model import MAIL, UNREAD, Member, Room
from foxroom.features.rooms.queries import get_room, members
from foxroom.features.shifts.budget import HELD
from foxroom.features.shifts.queries import holding_shift, latest_shift, running_shift
from foxroom.features.shifts.report import ShiftReport, latest_story
from foxroom.features.status import stalls
from foxroom.features.status.minutes_report import completed, marked
from foxroom.features.status.report import MemberStatus, Probe, member_status, probe_bindings, unmerged
from foxroom.features.status.stalls import Stall
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.queries import find_task
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.store.session import Session
from foxroom.store.store import Store

_USUALLY = 12 * 3_600_000
_MOST = 50  # for each room, member and kind
_MOST_LOOKED_AT = 1000  # of an inbox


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


def catchup(store: Store, actor: Actor | None, asked_since: int | None, only_room: str | None) -> Catchup:
    """Write the brief. By default it reaches back twelve hours, or to the start of a shift that it tells of."""
    names = store.run(lambda session: [get_room(session, only_room).id] if only_room else session.timeline.rooms())
    probes, loop = {name: probe_bindings(store, name) for name in names}, loop_status(store)

    in_the_code = open_conflicts(store, only_room)

    def report(session: Session) -> Catchup:
        rooms, now = [get_room(session, name) for name in names], clock.now_ms()
        since = now - _USUALLY if asked_since is None else asked_since
        shifts = [story for room in rooms if (story := _shift_since(session, room, since, now))]
        if asked_since is None:
            since = min([since, *(clock.from_iso(story.started_at) or since for story in shifts)])
        for_you = [entry for room in rooms if actor and not room.closed for entry in _for(session, room, actor)]
        decisions = [entry for room in rooms for entry in marked(session, room, DECISION, since)]
        by_branch: dict[str | None, list[Task]] = {}
        for task in (task for room in rooms for task in completed(session, room, since)):
            by_branch.setdefault(task.branch, []).append(task)
        clashes, yours = overlaps(reservations(session, now)), {entry.id for entry in for_you}
        open_rooms = (room for room in rooms if not room.closed)
        found = [stall for room in open_rooms for stall in _stalls(session, room, probes[room.id], loop, clashes, now)]
        told = {(stall.id, stall.kind) for stall in found}
        found = [stall for story in shifts for stall in story.needs_you if (stall.id, stall.kind) not in told] + found
        found = [*_approvals(store, [room.id for room in rooms]), *found]
        everyone = dict.fromkeys(member.id for room in rooms for member in members(session, room))
        costs = [cost_of(session.local, name, since) for name in everyone]
        return Catchup(
            since=clock.to_iso(since),
            member=actor.id if actor else None,
            for_you=sorted(for_you, key=lambda entry: (entry.priority, not entry.reply_expected, entry.at)),
            decisions=sorted(decisions, key=lambda entry: entry.at),
            completions=[BranchWork(*work) for work in by_branch.items()],
            stalls=[stall for stall in found if stall.id not in yours],
            shifts=shifts,
            conflicts=in_the_code,
            costs=[cost for cost in costs if cost.wakes or cost.tokens],
        )

    return store.run(report)


def _shift_since(session: Session, room: Room, since: int, now: int) -> ShiftReport | None:
    """Return a shift that is worth telling of. One that still keeps agents from being woken is news, however old."""
    shift = latest_shift(session, room.id, now)
    is_news = shift and ((shift.ended_at or now) >= since or (not room.closed and holding_shift(session, room.id, now)))
    return latest_story(session, room.id, now) if is_news else None


def _for(session: Session, room: Room, actor: Actor) -> list[Entry]:
    if (reader := member_for(session, room, actor) or (actor if room.admits_anyone else None)) is None:
        return []
    needs, is_human = all_needs(session, room, reader.id, _MOST_LOOKED_AT), room.admits_anyone and actor.person
    if is_human:  # to the mail, any person is also `human`
        for place, reasons in all_needs(session, room, HUMAN, _MOST).items():
            if reasons != [UNREAD] or session.states.has_notice(MAIL, HUMAN, UNREAD, place[1]):
                needs.setdefault(place, reasons)

    def is_for_them(event: Event) -> bool:
        if event.type in READY_TYPES:  # its author is told too, but has nothing to do about it
            task = find_task(session, room.id, task_id_of(event) or "")
            return task is not None and same_name(task.owner or task.assignee, reader.id)
        return not (is_human and same_name(event.sender, HUMAN)) or same_name(event.text("to"), actor.id)

    theirs = (pair for pair in most_pressing(session, needs, _MOST_LOOKED_AT) if is_for_them(pair[0]))
    return [entry_of(session, *pair) for pair in islice(theirs, _MOST)]


def _stalls(
    session: Session, room: Room, probes: dict[str, Probe], loop: LoopStatus, clashes: list[Overlap], now: int
) -> Iterator[Stall]:
    """Yield a room's stalls. What holds up the whole room comes first."""
    present = members(session, room)
    states = [member_status(session, room, member, probes.get(member.id.casefold()), now) for member in present]
    if is_paused(session, room):
        cause = f"the loop guard stopped agents waking each other after {room.loop_guard} messages; a person must post"
        yield Stall(room.id, room.id, "paused", None, None, cause, f"foxroom send {room.id} 'Carry on.'")
    overdue = any(due_at(reminder, now) <= now for reminder in list_reminders(session, room, everything=False))
    undelivered = any(state.undelivered for state in states)
    duties = "reminders" if overdue else "the shift's offers" if running_shift(session, room.id, now) else None
    if (undelivered and not loop.serves(room.id)) or (duties and not loop.looks_after(room.id)):
        cause = f"{'messages' if undelivered else duties} wait, and no loop serves the room"
        yield Stall(room.id, room.id, "loop", None, None, cause, loop.how_to_start)
    yield from filter(None, (_held_up(room, state) for state in states))
    yield from _running_twice(session, room, present)
    yield from stalls.conflicts(session, room, present, clashes, _MOST)
    yield from stalls.blocked(session, room, _MOST)
    yield from stalls.stale(session, room, present, _MOST, now)
    for task, branch_deleted in unmerged(session, room):
        if branch_deleted:
            cause = f'"{first_line(task.title, 60)}" was completed on {task.branch}, which was deleted unmerged'
            fix = stalls.as_coordinator(session, room, f"task reopen {room.id} {task.id}")
            yield Stall(task.id, room.id, "unmerged", task.completed_by, task.updated_at, cause, fix)


def _held_up(room: Room, member: MemberStatus) -> Stall | None:
    binding = member.delivery_binding
    look = command_to_show(member.id, binding) if binding and binding.health != "dead" else f"foxroom status {room.id}"
    if (
        binding
        and member.activity != WAITING
        and member.undelivered_why
        and member.undelivered_why not in (wake_policy.GUARDED, wake_policy.IN_A_TURN, HELD)
    ):
        cause = f"{member.undelivered} undelivered to {member.id}: {member.undelivered_why}"
        if binding.health == "dead":
            cause += "; join them again with --pane-id, or leave their messages in the inbox"
            look = f"foxroom join {room.id} {shlex.quote(member.id)} --unbind"
        return Stall(member.id, room.id, "delivery", member.id, None, cause, look)
    return None


def _approvals(store: Store, rooms: list[str]) -> Iterator[Stall]:
    for one in approvals(store.local):
        if room := next((room for room in (*one.rooms, MAIL) if room in rooms), None if one.rooms else MAIL):
            cause = f"{one.member} is waiting for your approval" + (f": {one.summary}" if one.answerable else "")
            yield Stall(one.id, room, "approval", one.member, one.at, cause, one.fix)


def _running_twice(session: Session, room: Room, present: list[Member]) -> Iterator[Stall]:
    for member in present:
        if (
            runs_elsewhere(session, member)
            and launch_of(session.local, member.id)
            and is_running_here(session.local, member.id)
        ):
            cause = f"{member.id} runs here, and has also been started in the clone {member.clone}"
            yield Stall(
                member.id, room.id, "twice", member.id, None, cause, f"foxroom agent stop {shlex.quote(member.id)}"
            )
