"""What is asked for one agent: spawning it, restoring it, seeing its screen and stopping it."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from foxroom.agent_clis import agent_running
from foxroom.core.errors import BadInput, FoxroomError, Refused
from foxroom.core.names import checked_member_name, same_name
from foxroom.features.agents import launching, planning, stopping, wrapping
from foxroom.features.agents.command_line import Start
from foxroom.features.agents.report import agents, get_agent, is_alive
from foxroom.features.approvals.requests import require_approval
from foxroom.features.members.admission import admit
from foxroom.features.members.agent_records import LAST_SCREEN, Launch, agent_record, keep_launch, launch_of
from foxroom.features.members.clones import runs_elsewhere
from foxroom.features.members.identity import Actor, seats, try_to_identify
from foxroom.features.members.liveness import is_hidden
from foxroom.features.panes.bindings import routes_to
from foxroom.features.panes.probing import look_at
from foxroom.features.rooms.model import MAIL, Member, Room
from foxroom.features.rooms.operations import checked_role, set_role
from foxroom.features.rooms.queries import find_member, get_member, get_room
from foxroom.features.shifts import budget
from foxroom.features.watching.home import from_main_checkout
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync import upkeep
from foxroom.terminals.terminal import last_lines
from foxroom.terminals.wrapped import new_endpoint


class Options(NamedTuple):
    """What any command that starts agents may ask for."""

    prompt: str | None = None
    backend: str | None = None
    mux_session: str | None = None
    in_pane: bool = False
    worktree: bool = False
    skip_permissions: bool = False
    peer: bool = False  # it is no child of the agent that starts it
    take_over: bool = False  # its name, from an agent of another clone
    on_progress: Callable[[str], None] = lambda _: None  # it hears of the set-up of worktrees


def start_of(store: Store, launch: Launch, options: Options) -> Start:
    if options.skip_permissions and not launch.acp:
        planning.require_skippable(launch.cli)
    if options.in_pane or options.backend or options.mux_session is not None:
        launch = planning.placed(store, launch, options.backend, options.mux_session)
    if options.worktree:
        launch = planning.in_its_worktree(store, launch)
    elif not launch.own_worktree and not os.path.isdir(launch.folder):
        launch = launch._replace(folder=store.checkout.root)
    return Start(launch, options.prompt, options.skip_permissions, takes_over=options.take_over)


def restart_of(store: Store, launch: Launch, options: Options) -> Start:
    """Plan a restart in the agent's own last session, if it had one. A CLI keeps its sessions by folder."""
    start, known = start_of(store, launch, options), agent_record(store.local, launch.id)
    if known and known.resumable and known.cli == launch.kind and start.launch.folder == launch.folder:
        return start._replace(resume=known.session, or_afresh=True)
    return start


def start_for(store: Store, starter: Actor | None, starts: Sequence[Start], options: Options) -> None:
    """Start an agent for someone.

    In a shift each start of an agent is a turn, and after its end only a person may ask for one.
    """
    woken = [(one.launch.room or MAIL, one.launch.id) for one in starts if one.launch.is_an_agent]
    for room, _ in woken:
        if starter and not starter.person:
            store.run(partial(budget.refuse_if_held, room=room, starter=starter.id))
    person = starter.id if starter and starter.person else None
    starts = [one._replace(launch=one.launch._replace(started_by=person or one.launch.started_by)) for one in starts]
    launching.start(store, starts, options.on_progress)
    for room, name in woken:
        store.run(partial(budget.take_turn, rooms=[room], member=name, how="a start"))


def spawn(store: Store, launch: Launch, options: Options, starter: Actor | None) -> str:
    """Return its name. A launch with none gets one that no agent here has, and so nobody's tasks."""
    room = launch.room if launch.room and Room(launch.room).is_for_a_team else None
    parent = starter.id if starter and not (starter.person or options.peer) else None
    with launching.alone(store):
        stem, taken = launch.kind or os.path.basename(launch.command[0]), [one.id for one in agents(store.local)]
        name = launch.id or planning.free_name(store, stem, taken)
        launch = launch._replace(id=name, room=room, role=checked_role(launch.role), parent=parent)
        if room and (member := _find(store, room, name)):
            launch = launch._replace(id=member.id, role=launch.role or member.role)
            if launch.role != member.role and not is_alive(store.local, member.id):
                store.run(lambda session: _change_role(session, room, member, launch.role, starter))
        if (old := launch_of(store.local, launch.id)) and old.own_worktree:  # or its worktree would be forgotten
            launch = launch._replace(own_worktree=True, folder=old.folder)
        start_for(store, starter, [start_of(store, launch, options)], options)
    return launch.id


def restore(
    store: Store, room: str, name: str, cli: str | None, session_id: str | None, options: Options, starter: Actor | None
) -> str:
    """Return its whole name. One that runs as asked is left alone."""
    if session_id is not None and not (session_id[:1].isalnum() and session_id.isprintable()):
        raise BadInput("bad_session", f"{session_id!r} is no session id.", "See them: foxroom agent list --json")
    with launching.alone(store):
        if not Room(room).is_for_a_team:
            name = get_agent(store.local, name).id
        else:
            name = store.run(lambda session: get_member(session, get_room(session, room), name)).id
        if is_alive(store.local, name):
            running = get_agent(store.local, name)
            if cli in (None, running.agent) and session_id in (None, running.session):
                return name
        launch, is_new = _last_launch(store, name, cli)
        if Room(room).is_for_a_team and (member := _find(store, room, name)):
            launch = launch._replace(room=room, role=member.role)
        start = restart_of(store, launch, options._replace(in_pane=options.in_pane or is_new))
        if session_id and launch.kind is None:
            raise BadInput("bad_session", f"{name} is no agent CLI, and has no sessions.", "Add --agent CLI.")
        start_for(
            store, starter, [start._replace(resume=session_id, or_afresh=False) if session_id else start], options
        )
    return name


def provide(store: Store, room: str, name: str, cli: str | None, starter: Actor) -> None:
    """Give a member a pane with an agent, unless they have a live agent or program here."""
    if name.casefold() == "@coordinator":
        name = store.run(lambda session: get_member(session, get_room(session, room), name)).id
    member = _find(store, room, name := name.removeprefix("@"))
    name = member.id if member else checked_member_name(name)
    programs = (look_at(route).program for route in routes_to(store.local, name) if route.room == room)
    if is_alive(store.local, name) or any(program and not program.is_shell for program in programs):
        return
    launch = launch_of(store.local, name)
    require_approval(store, f"Start {cli or 'an agent'} as {name} in {room}")
    if member and (launch.is_an_agent if launch else agent_record(store.local, name)):
        restore(store, room, name, cli, None, Options(in_pane=True), starter)
    else:
        new = planning.program_for(cli, ()).given_to(Launch(name, [], None, _where_it_worked(store, name), room))
        spawn(store, new, Options(in_pane=True), starter)


def screen(store: Store, name: str, lines: int) -> list[str]:
    """Return the end of what an agent shows, or last showed."""
    for route in routes_to(store.local, name) if is_alive(store.local, name) else ():
        with suppress(FoxroomError, OSError):  # it may be ending
            if terminal := look_at(route).terminal:
                return terminal.scrollback(lines)
    return last_lines(str(store.local.get(LAST_SCREEN, name).get("text", "")), lines)


def stop(store: Store, name: str, *, remove_worktree: bool, force: bool) -> None:
    with launching.alone(store):
        if is_alive(store.local, name) and is_hidden(store.local, name):
            raise Refused("not_ours", f"This sandbox hides the processes of {name}.", "Run it outside the sandbox.")
        if is_alive(store.local, name) and not stopping.is_wrapped(store.local, name):
            raise Refused("not_ours", f"Foxroom did not start {name}.", "End it in its own terminal.")
        if remove_worktree:
            stopping.require_removable(store, name, force=force)
        stopping.stop(store, family := stopping.with_children(store.local, [name]))
        if remove_worktree:
            launch = stopping.require_removable(store, name, force=force)  # it may have written more before it ended
            stopping.remove_worktree(store, launch.folder)
            from_main_checkout(store).run(lambda session: _forget(session, family))


def serve_here(store: Store, command: Sequence[str], room: str | None, given: str | None, *, type_into: bool) -> int:
    """Run an agent in this terminal. A name that nobody gave is the first that is not in use."""
    wrapping.require_program(command, os.environ)
    room = room or os.environ.get("FOXROOM_ROOM") or None
    actor, cli = try_to_identify(store, given, room), agent_running(command)
    if actor is None or actor.person:
        taken = [agent.id for agent in agents(store.local) if agent.state == "running" or agent.folder]
        name = planning.free_name(store, cli.name if cli else os.path.basename(command[0]), taken)
    else:
        name = checked_member_name(actor.id)
    if is_alive(store.local, name):
        raise Refused("agent_running", f"{name} is running already.", "Give this one another name, with --as.")
    clone = planning.clone_tag(store)

    def enrol(session: Session) -> None:
        if room and (member := find_member(session, get_room(session, room), name)) and runs_elsewhere(session, member):
            store.warn(
                f"{member.id} was last started in the clone {member.clone}. If it still runs, both get its messages."
            )
        launching.enrol(session, name, room, None, store.checkout.name, clone)

    upkeep.write(store, enrol)
    return wrapping.serve(store, name, room, command, os.environ, new_endpoint(), type_into=type_into, headless=False)


def _forget(session: Session, names: Sequence[str]) -> None:
    """Forget an agent's launch, so that neither `up` nor a mention brings the worktree back."""
    for name in names:
        keep_launch(session.local, name, None)


def _last_launch(store: Store, name: str, cli: str | None) -> tuple[Launch, bool]:
    """Return an agent's last launch, with another CLI if one is given, and whether Foxroom has never started it."""
    launch, record = launch_of(store.local, name), agent_record(store.local, name)
    if launch and cli in (None, launch.kind):
        return launch, False
    if not (cli or record):
        raise BadInput(
            "which_agent", f"This clone does not know which agent {name} is.", "Add --agent claude, or another."
        )
    program = planning.program_for(cli or (record.cli if record else None), ())
    if launch:
        return program.given_to(launch._replace(type_into=False)), False
    return program.given_to(Launch(name, [], None, _where_it_worked(store, name))), True


def _where_it_worked(store: Store, name: str) -> str:
    theirs = {seat["checkout"] for seat in seats(store.local) if same_name(seat["member"], name)}
    return next((one for one in store.checkouts() if one.name in theirs), store.checkout).root


def _find(store: Store, room: str, name: str) -> Member | None:
    return store.run(lambda session: find_member(session, get_room(session, room), name))


def _change_role(session: Session, room_name: str, member: Member, role: str | None, by: Actor | None) -> None:
    room = get_room(session, room_name)
    set_role(session, room, admit(session, room, by) if by else member, member, role)
