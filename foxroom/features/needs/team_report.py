"""A room's agents with their work and their code, the landing queue, and the conflicts."""

from contextlib import suppress
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import FoxroomError
from foxroom.features.agents.report import MAY_BE_RUNNING, Agent, agents
from foxroom.features.approvals.queries import open_requests
from foxroom.features.conflicts.report import Conflict, open_conflicts
from foxroom.features.landing.base import Tip, bases_of, newest_tip
from foxroom.features.members import presence
from foxroom.features.members.admission import ALIVE
from foxroom.features.members.identity import Actor
from foxroom.features.needs.rows import Need, queue
from foxroom.features.panes.bindings import command_to_show
from foxroom.features.rooms.model import PERSON, Room
from foxroom.features.rooms.queries import get_room, members
from foxroom.features.shifts.report import shift_line
from foxroom.features.status.report import MemberStatus, member_status, probe_bindings
from foxroom.features.tasks.checked_out import checkout_of
from foxroom.features.tasks.model import IN_PROGRESS, Task
from foxroom.features.tasks.queries import held_by
from foxroom.git import merging
from foxroom.git.checkout import Checkout
from foxroom.git.head import branch_of
from foxroom.git.program import git
from foxroom.git.snapshots import uncommitted
from foxroom.store import layout
from foxroom.store.local import LocalState
from foxroom.store.session import Session
from foxroom.store.store import Store


class AgentAtWork(NamedTuple):
    id: str
    role: str | None
    state: str  # busy, idle, waiting, running, exited, stopped, active or away
    task: Task | None
    turns: int  # in this clone, in the last day
    show: str | None  # the command that shows its pane
    branch: str | None
    conflicts: list[str]  # the members, or else the branches, whose code its own would conflict with
    ahead: int | None = None  # commits of code, against the base; None where this clone cannot see its checkout
    behind: int | None = None
    uncommitted: int | None = None  # files


class Work(NamedTuple):
    id: str  # the room
    base: str | None
    shift: str | None
    agents: list[AgentAtWork]
    queue: list[Need]
    conflicts: list[Conflict]


def work(store: Store, name: str, actor: Actor) -> Work:
    probes, conflicts = probe_bindings(store, name), open_conflicts(store, name)

    def look(session: Session) -> tuple[Room, Work, list[Checkout | None]]:
        room, now = get_room(session, name), clock.now_ms()
        here = {agent.id.casefold(): agent for agent in agents(session.local)}
        rows, checkouts = [], []
        for member in (one for one in members(session, room) if one.kind != PERSON):
            key = member.id.casefold()
            status = member_status(session, room, member, probes.get(key), now)
            rows.append(_row(session, room, status, here.get(key)))
            is_here = key in here or presence.is_here(session.local, member.id)
            checkouts.append(checkout_of(session, member.id) if is_here else None)
        waiting = list(queue(session, room, actor))
        return room, Work(room.id, None, shift_line(session, room, now), rows, waiting, conflicts), checkouts

    room, found, checkouts = store.run(look)
    tip = newest_tip(store.checkout, bases := bases_of(store.checkout, room))
    rows = [_with_code(row, checkout, tip, conflicts) for row, checkout in zip(found.agents, checkouts, strict=True)]
    return found._replace(base=bases.base.name if bases.base else None, agents=rows)


def signs_of_change(local: LocalState) -> object:
    """Return a value that changes when an agent takes a step, ends or asks, which it does without an event."""
    steps = [(one.id, one.state, one.activity, local.touched_ms(ALIVE, one.id)) for one in agents(local)]
    return steps, sorted(open_requests(local))


def _row(session: Session, room: Room, member: MemberStatus, agent: Agent | None) -> AgentAtWork:
    held = sorted(held_by(session, room, member.id), key=lambda task: task.heartbeat_at or "", reverse=True)
    task = min(held, key=lambda task: task.status != IN_PROGRESS, default=None)
    pane = member.delivery_binding
    is_dead = pane is not None and pane.health == "dead"
    if agent and agent.state not in MAY_BE_RUNNING:
        state = agent.state
    elif is_dead or member.exited:
        state = "exited"
    else:
        state = member.activity or ("running" if agent else "away" if member.engagement == presence.IDLE else "active")
    can_be_shown = pane and not is_dead and (pane.mux_pane_id or pane.transport_endpoint)
    show = command_to_show(member.id, pane) if pane and can_be_shown else None
    return AgentAtWork(member.id, member.role, state, task, member.wakes, show, task.branch if task else None, [])


def _with_code(row: AgentAtWork, checkout: Checkout | None, base: Tip | None, conflicts: list[Conflict]) -> AgentAtWork:
    if checkout:
        with suppress(FoxroomError, OSError):  # its worktree may be half made, or half deleted
            row = row._replace(branch=branch_of(checkout), uncommitted=len(uncommitted(checkout, layout.FOLDER)))
            if base:
                counting = (
                    "rev-list",
                    "--left-right",
                    "--count",
                    "--no-merges",
                    "--full-history",
                    f"{base.commit}...HEAD",
                )
                behind, ahead = git(checkout, *counting, "--", *merging.outside(layout.FOLDER)).split()
                row = row._replace(ahead=int(ahead), behind=int(behind))
    theirs = (one for one in conflicts if row.id in one.members or row.branch in one.branches)
    sides = (side for one in theirs for side in zip(one.members, one.branches, strict=True))
    return row._replace(
        conflicts=list(dict.fromkeys(member or branch for member, branch in sides if branch != row.branch))
    )
