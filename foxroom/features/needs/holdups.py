"""What holds up a whole room, an agent, or finished work. Stalled debts and tasks are in `status.stalls`."""

from collections.abc import Iterator
from shlex import quote

from foxroom.core import clock
from foxroom.core.text import first_line
from foxroom.features.agents.report import MAY_BE_RUNNING, agents
from foxroom.features.approvals.queries import approvals
from foxroom.features.delivery import wake_policy
from foxroom.features.landing.base import trouble_of
from foxroom.features.landing.queue import needs_a_verdict
from foxroom.features.landing.reviews import is_with_a_reviewer
from foxroom.features.loop.report import LoopStatus
from foxroom.features.members.agent_records import launch_of
from foxroom.features.members.clones import runs_elsewhere
from foxroom.features.members.liveness import is_running_here
from foxroom.features.members.presence import WAITING
from foxroom.features.messages.flood_guards import is_paused
from foxroom.features.panes.bindings import command_to_show
from foxroom.features.reminders.operations import due_at, list_reminders
from foxroom.features.rooms.model import MAIL, Member, Room
from foxroom.features.rooms.queries import find_member, get_room
from foxroom.features.shifts.budget import HELD
from foxroom.features.shifts.queries import running_shift
from foxroom.features.status import stalls
from foxroom.features.status.report import MemberStatus, unmerged
from foxroom.features.status.stalls import Stall
from foxroom.features.tasks.actions import RETURNED
from foxroom.features.tasks.model import IN_PROGRESS, IN_REVIEW
from foxroom.features.tasks.queries import list_stories, list_tasks, task_events
from foxroom.features.tasks.replay import Replay
from foxroom.store.local import LocalState
from foxroom.store.session import Session

_MOST, _QUOTED = 50, 60


def of_approvals(session: Session, rooms: list[str]) -> Iterator[Stall]:
    for one in approvals(session.local):
        joined = (
            room for room in session.timeline.rooms() if find_member(session, get_room(session, room), one.member)
        )
        theirs = one.rooms or list(joined)
        if room := next((room for room in (*theirs, MAIL) if room in rooms), None if theirs else MAIL):
            cause = f"{one.member} is waiting for your approval" + (f": {one.summary}" if one.answerable else "")
            remedies = ("approve", "deny") if one.answerable else ()
            yield Stall(one.id, room, "approval", one.member, one.at, cause, one.fix, remedies)


def of_the_room(
    session: Session, room: Room, states: list[MemberStatus], loop: LoopStatus, now: int
) -> Iterator[Stall]:
    if is_paused(session, room):
        cause = f"the loop guard stopped agents waking each other after {room.loop_guard} messages; a person must post"
        yield Stall(room.id, room.id, "paused", None, None, cause, f"foxroom send {room.id} 'Carry on.'", ("carry_on",))
    overdue = any(due_at(reminder, now) <= now for reminder in list_reminders(session, room, everything=False))
    undelivered = any(state.undelivered for state in states)
    duties = "reminders" if overdue else "the shift's offers" if running_shift(session, room.id, now) else None
    if (undelivered and not loop.serves(room.id)) or (duties and not loop.looks_after(room.id)):
        cause = f"{'messages' if undelivered else duties} wait, and no loop serves the room"
        yield Stall(room.id, room.id, "loop", None, None, cause, loop.how_to_start, ("start_loop",))
    if trouble := trouble_of(session.local, room.id):
        since, cause = clock.to_iso(trouble.since), f"nothing can land: {trouble.why}"
        yield Stall(room.id, room.id, "base", None, since, cause, f"foxroom land {room.id}", ("mend_base", "retry"))


def of_owners_that_have_gone(session: Session, room: Room, states: list[MemberStatus]) -> Iterator[Stall]:
    ended = {one.id.casefold() for one in agents(session.local) if one.state not in MAY_BE_RUNNING}
    has_no_pane = {one.id for one in states if one.delivery_binding and one.delivery_binding.health == "dead"}
    gone = {*ended, *(one.id.casefold() for one in states if one.exited or one.id in has_no_pane)}
    for task in list_tasks(session, room, [IN_PROGRESS], None) if gone else ():
        if task.owner and (owner := task.owner.casefold()) in gone and task.status != IN_REVIEW:
            cause = f'{task.owner} has gone, and still owns "{first_line(task.title, _QUOTED)}"'
            remedies: tuple[str, ...]
            if owner in ended:
                fix, remedies = f"foxroom restore {room.id} {quote(task.owner)}", ("restore", "reclaim")
            else:
                fix, remedies = stalls.taking_back(session, room, task.id, None, "gone"), ("reclaim",)
            yield Stall(task.id, room.id, "gone", task.owner, task.heartbeat_at, cause, fix, remedies)


def of_delivery(local: LocalState, room: Room, states: list[MemberStatus]) -> Iterator[Stall]:
    passing = (None, wake_policy.GUARDED, wake_policy.IN_A_TURN, HELD)
    for member in states:
        if (
            (binding := member.delivery_binding)
            and member.activity != WAITING
            and member.undelivered_why not in passing
        ):
            cause = f"{member.undelivered} undelivered to {member.id}: {member.undelivered_why}"
            if binding.health == "dead" and launch_of(local, member.id):
                fix = f"foxroom restore {room.id} {quote(member.id)}"
                yield Stall(member.id, room.id, "delivery", member.id, None, cause, fix, ("restore", "unbind"))
            elif binding.health == "dead":
                cause += "; join them again with --pane-id, or leave their messages in the inbox"
                fix = f"foxroom join {room.id} {quote(member.id)} --unbind"
                yield Stall(member.id, room.id, "delivery", member.id, None, cause, fix, ("unbind",))
            else:
                yield Stall(member.id, room.id, "delivery", member.id, None, cause, command_to_show(member.id, binding))


def of_agents_that_run_twice(session: Session, room: Room, present: list[Member]) -> Iterator[Stall]:
    local = session.local
    for member in present:
        if runs_elsewhere(session, member) and launch_of(local, member.id) and is_running_here(local, member.id):
            cause = f"{member.id} runs here, and has also been started in the clone {member.clone}"
            fix = f"foxroom agent stop {quote(member.id)}"
            yield Stall(member.id, room.id, "twice", member.id, None, cause, fix, ("stop",))


def of_returned_work(session: Session, room: Room) -> Iterator[Stall]:
    returned = (task for task in list_tasks(session, room, [IN_PROGRESS], None) if task.returns)
    for task in returned:
        last = Replay(task_events(session, task)).last
        back = last.get(RETURNED)
        if back and task.status == IN_PROGRESS and not ("claim" in last and last["claim"] > back):
            times = f" {task.returns} times" if task.returns > 1 else ""
            cause = f'"{first_line(task.title, _QUOTED)}" went back to {task.owner}{times}: {back.text("reason")}'
            fix = stalls.taking_back(session, room, task.id, task.owner, "returned")
            yield Stall(task.id, room.id, "returned", task.owner, back.at, cause, fix, ("write", "reclaim"))


def of_finished_work(session: Session, room: Room, now: int) -> Iterator[Stall]:
    waiting = list_stories(session, room.id, [IN_REVIEW])[:_MOST]
    for task, branch_deleted in unmerged(session, room):
        if branch_deleted:
            cause = f'"{first_line(task.title, _QUOTED)}" was completed on {task.branch}, which was deleted unmerged'
            fix = stalls.as_coordinator(session, room, f"task reopen {room.id} {task.id}")
            yield Stall(task.id, room.id, "unmerged", task.completed_by, task.updated_at, cause, fix, ("reopen",))
        elif needs_a_verdict(room, task):
            waiting.append(task)
    yield from (stalls.unreviewed(room, task) for task in waiting if not is_with_a_reviewer(session, task, now))
    if not running_shift(session, room.id, now):  # or its lead sees to them
        yield from stalls.unreviewed_milestones(session, room)
