"""Starting agents under wrappers, in panes or in the background: all of them, or none."""

import os
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from foxroom.agent_clis import looking
from foxroom.agent_clis.adapter import adapter_for
from foxroom.core.errors import FoxroomError, Refused
from foxroom.core.extras import require_extra
from foxroom.features.agents import handover, stopping
from foxroom.features.agents.command_line import Start, arguments
from foxroom.features.agents.planning import clone_tag
from foxroom.features.agents.report import is_alive
from foxroom.features.agents.wrapping import require_program
from foxroom.features.delivery import connections, outbox
from foxroom.features.joining.operations import leave
from foxroom.features.landing.base import bases_of, newest_tip
from foxroom.features.members.admission import CHILD, add_member, member_for, require_open
from foxroom.features.members.agent_records import (
    LAST_SCREEN,
    AgentRecord,
    Launch,
    agent_record,
    keep_launch,
    keep_record,
    launch_of,
    launches,
)
from foxroom.features.members.clones import refuse_anothers_name
from foxroom.features.members.identity import Actor, seat_agent
from foxroom.features.members.presence import ACTIVITY, expect_first_turn
from foxroom.features.panes.bindings import TMUX, ZELLIJ, Binding, routes_to
from foxroom.features.panes.probing import look_at
from foxroom.features.rooms.model import MAIL, PERSON, Member
from foxroom.features.rooms.operations import checked_role
from foxroom.features.rooms.queries import get_room
from foxroom.features.setup import allowing, skills
from foxroom.features.setup.agents import set_up_privately
from foxroom.features.worktrees.commands import Runner, variables_of
from foxroom.features.worktrees.preparing import prepare_all
from foxroom.git import worktrees
from foxroom.git.checkout import Checkout, find_checkout
from foxroom.git.program import git
from foxroom.git.settings import loop_lands
from foxroom.store import layout
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync import upkeep
from foxroom.terminals import zellij
from foxroom.terminals.processes import find_process, is_running, start_detached
from foxroom.terminals.tmux import Tmux, TmuxFailed
from foxroom.terminals.wrapped import new_endpoint

_PATIENCE, _POLL = 60.0, 0.05  # seconds
_PROGRAM_SETTLES, _AGENT_SETTLES = 0.3, 5.0  # seconds after which one that shows nothing known counts as started


@contextmanager
def alone(store: Store) -> Iterator[None]:
    """Name are chosen, and agents started and ended, by one process at a time."""
    if store.run(lambda session: session.provisional):
        hint = "Run it outside the sandbox."
        raise Refused("read_only", "The git folder is read-only here, so no agent can be started or ended.", hint)
    with store.local.lock("launching", wait=True):
        yield


def enrol(
    session: Session, name: str, room_name: str | None, role: str | None, checkout: str, clone: str
) -> Member | None:
    """Make an agent a member that runs in this clone. Return the member if they are new."""
    if not room_name:
        return None
    known = _member(session, room_name, name)
    actor, room = Actor(name, "the launch"), get_room(session, room_name)
    member = known or add_member(session, room, actor, by=name, role=checked_role(role), clone=clone)
    if member.clone != clone:
        session.add(room.id, member.id, "member.changed", {"member": member.id, "clone": clone})
    seat_agent(session.local, checkout, room.id, member.id, None, None)
    return None if known else member


def start(store: Store, starts: Sequence[Start], on_progress: Callable[[str], None] = lambda _: None) -> None:
    """Return once they run. Call it within `alone`."""
    for one in starts:
        _check(store, one, [other.launch for other in starts])
    with ExitStack() as undo:
        own = [_worktree_for(store, one.launch, undo) for one in starts if one.launch.own_worktree]
        if own:
            prepare_all(store, own, Runner(on_progress))
        for one in starts:  # first, so that each can address all the others
            _prepare(store, one, undo)
        endpoints = [_open(store, one, undo) for one in starts]
        for one, endpoint in zip(starts, endpoints, strict=True):
            why = _why_not_started(store, one.launch, endpoint)
            if why and one.resume and one.or_afresh:
                stopping.stop(store, [one.launch.id])
                if not _why_not_started(store, one.launch, _open(store, one._replace(resume=None), undo)):
                    store.warn(f"{one.launch.id} could not resume its session, and has a new one: {why}")
                    continue
            if why:
                hint = f"Try it by hand: {shlex.join(one.launch.command)}"
                raise FoxroomError("launch_failed", f"{one.launch.id} did not start: {why}", hint)
        undo.pop_all()


def _check(store: Store, one: Start, along: Sequence[Launch]) -> None:
    launch = one.launch
    if launch.acp:
        require_extra("acp")
    require_program(launch.command, os.environ)
    if launch.backend:
        require_program([launch.backend], os.environ)
    if is_alive(store.local, launch.id):
        raise Refused("agent_running", f"{launch.id} is running already.", f"End it: foxroom agent stop {launch.id}")

    def check_name(session: Session) -> None:
        if launch.room and (member := _member(session, launch.room, launch.id)) and not one.takes_over:
            refuse_anothers_name(session, get_room(session, launch.room), member)

    store.run(check_name)
    if launch.own_worktree:
        worktrees.require_room_for(store.checkout, launch.folder)
        for other in (*along, *launches(store.local)):
            if other.own_worktree and other.folder == launch.folder and other.id.casefold() != launch.id.casefold():
                raise Refused("in_the_way", f"{launch.folder} is for {other.id}.", f"Give {launch.id} another name.")


def _member(session: Session, room_name: str, name: str) -> Member | None:
    require_open(room := get_room(session, room_name))
    if (member := member_for(session, room, Actor(name, "the launch"))) and member.kind == PERSON:
        raise Refused("is_a_person", f"{member.id} is a person in {room.id}.", "Give the agent another name.")
    return member


def _worktree_for(store: Store, launch: Launch, undo: ExitStack) -> Checkout:
    """Return an agent's worktree, and add it if need be: from the base where work lands on one, else from HEAD."""
    checkout, path = store.checkout, launch.folder
    if worktree := worktrees.worktree_at(checkout, path):
        return worktree
    room = store.run(lambda session: get_room(session, launch.room or MAIL))
    tip = newest_tip(checkout, bases_of(checkout, room)) if room.base or loop_lands(checkout) else None
    start, is_old = tip.commit if tip else "HEAD", worktrees.has_branch(checkout, path)
    undo.callback(_drop_worktree, store, path, is_old)
    if said := worktrees.add(checkout, path, start):
        store.warn(f"Git's post-checkout hook failed in {path}: {said}")
    if is_old:
        branch = worktrees.branch_for(checkout, path)
        behind, ahead = git(checkout, "rev-list", "--left-right", "--count", f"{start}...refs/heads/{branch}").split()
        store.warn(
            f"{launch.id} goes on with the old branch {branch}, which is {ahead} ahead of today's code and {behind} "
            "behind. For a new branch, rename the agent, or set: git config foxroom.branchPrefix agents/"
        )
    return find_checkout(path)


def _prepare(store: Store, one: Start, undo: ExitStack) -> None:
    launch, local = one.launch, store.local
    checkout = find_checkout(launch.folder)
    before = launch_of(local, launch.id), agent_record(local, launch.id), local.get(CHILD, launch.id)
    was_bound, clone = bool(routes_to(local, launch.id)), clone_tag(store)

    def prepare(session: Session) -> Member | None:
        new = enrol(session, launch.id, launch.room, launch.role, checkout.name, clone)
        outbox.start(session, launch.room or MAIL, launch.id)  # what comes while it starts is news to it
        session.local.put(CHILD, launch.id, value={} if launch.room else {"parent": launch.parent})
        return new

    def put_back(session: Session) -> None:
        keep_launch(session.local, launch.id, before[0])
        keep_record(session.local, launch.id, before[1])
        session.local.put(CHILD, launch.id, value=before[2])
        for route in () if was_bound else routes_to(session.local, launch.id):
            connections.disconnect(session, route.room, launch.id)
        if joined and launch.room:
            leave(session, get_room(session, launch.room), joined, joined)

    joined = upkeep.write(store, prepare)
    undo.callback(upkeep.write, store, put_back)
    if launch.cli:
        set_up_privately(store, checkout, launch.cli)
    if launch.kind:
        allowing.allow_privately(store, checkout, launch.kind)
        skills.provide(store, checkout, launch.kind)
    if before[0] and before[0].skipped_permissions and not one.skip_permissions:
        store.warn(f"{launch.id} has its permission prompts again, since this start has no --skip-permissions.")


def _open(store: Store, one: Start, undo: ExitStack) -> str:
    """Return its wrapper's endpoint."""
    launch = one.launch._replace(endpoint=new_endpoint(), wrapper="", skipped_permissions=one.skip_permissions)
    store.run(partial(_note, launch=launch, resume=one.resume))
    undo.callback(stopping.stop, store, [launch.id])
    undo.callback(handover.withdraw, launch.endpoint)
    environment = handover.environment_for_an_agent()
    environment |= variables_of(find_checkout(launch.folder))
    environment |= {"FOXROOM_PROMPT": one.prompt} if one.prompt and not launch.kind else {}
    command = handover.offer(
        handover.Handover(
            launch.id, launch.folder, launch.endpoint, arguments(one, store.folder), environment, bool(one.resume)
        )
    )
    if launch.backend == TMUX:
        _open_in_tmux(launch, command)
    elif launch.backend == ZELLIJ:
        zellij.create(launch.session or "", launch.id, command)
    else:
        start_detached(command)
    return launch.endpoint


def _open_in_tmux(launch: Launch, command: list[str]) -> None:
    tmux, personal = Tmux(), handover.personal_variables()
    starts_the_server = bool(personal) and not tmux.panes()
    try:
        tmux.create(launch.session or "", launch.id, command)
    except TmuxFailed:  # the session, or the server, may have been ending with the last agent that was stopped
        time.sleep(_POLL)
        tmux.create(launch.session or "", launch.id, command)
    with suppress(TmuxFailed):  # or it ends now, with a program that ends at once
        tmux.unset(personal if starts_the_server else ())


def _note(session: Session, launch: Launch, resume: str | None) -> None:
    keep_launch(session.local, launch.id, launch)
    session.local.drop(ACTIVITY, launch.id)
    if launch.cli:
        expect_first_turn(session.local, launch.id)
    keep_record(
        session.local, launch.id, AgentRecord(launch.kind, resume, resumable=True) if launch.kind and resume else None
    )


def _why_not_started(store: Store, launch: Launch, endpoint: str) -> str | None:
    """Say why a launch has failed, if it has. A command that is no agent may also do its job and end."""
    deadline, bound_at = time.monotonic() + _PATIENCE, None
    while (now := time.monotonic()) < deadline:
        wrapper = (launch_of(store.local, launch.id) or launch).wrapper
        has_ended = bool(wrapper) and not is_running(wrapper)
        last = store.local.get(LAST_SCREEN, launch.id)
        if last.get("endpoint") == endpoint:
            code, said = last.get("code"), " ".join(str(last.get("text")).split())[-500:]
            if code == 0 and launch.kind is None:
                return None
            return said if code is None else f"it ended at once, with exit code {code}. {said}".strip()
        if has_ended:
            return "its wrapper was killed."
        if binding := next((one for one in routes_to(store.local, launch.id) if one.endpoint == endpoint), None):
            bound_at = bound_at or now
            has_settled = now - bound_at > (_AGENT_SETTLES if launch.cli else _PROGRAM_SETTLES)
            if launch.acp:  # it has a session once its host has reported
                has_settled = bool((record := agent_record(store.local, launch.id)) and record.process)
            if (has_settled or _shows_itself(launch, binding)) and find_process(binding.inner_pid):
                return None
        time.sleep(_POLL)
    return "there is no sign of it."


def _shows_itself(launch: Launch, binding: Binding) -> bool:
    with suppress(FoxroomError, OSError):
        if launch.cli and (terminal := look_at(binding).terminal):
            return looking.look(adapter_for(launch.cli), terminal.screen()).state != looking.UNKNOWN
    return False


def _drop_worktree(store: Store, path: str, keeps_branch: bool) -> None:
    worktree = worktrees.worktree_at(store.checkout, path)
    if worktree is None or not worktrees.unsaved_work(worktree, layout.ROOMS):
        stopping.remove_worktree(store, path)
        if not keeps_branch:
            worktrees.remove_branch(store.checkout, path)
