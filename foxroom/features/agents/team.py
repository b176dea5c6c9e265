"""`foxroom up` and `down`: a room, its agents and the loop, together."""

import os
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import BadInput, FoxroomError, NotFound, Refused
from foxroom.core.extras import require_extra
from foxroom.core.names import checked_room_name
from foxroom.features.agents import launching, planning, shift_team, stopping, top_window
from foxroom.features.agents.command_line import Start
from foxroom.features.agents.report import Agent, agents, is_alive
from foxroom.features.agents.spawning import Options, restart_of, start_for, start_of
from foxroom.features.agents.wrapping import require_program
from foxroom.features.loop import background
from foxroom.features.loop.report import LoopStatus, loop_status
from foxroom.features.members.admission import admit, require_open
from foxroom.features.members.agent_records import Launch, launch_of, launches
from foxroom.features.members.identity import Actor, identify, in_this_clone, try_to_identify
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.operations import create
from foxroom.features.rooms.queries import find_member, get_room, implied_room, require_coordinator
from foxroom.features.rooms.settings import checked_settings
from foxroom.features.setup import allowing
from foxroom.features.shifts.model import Terms
from foxroom.features.shifts.report import ShiftReport, latest_story
from foxroom.git import worktrees
from foxroom.git.program import git
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync import upkeep
from foxroom.sync.init import initialize

DEFAULT_ROOM = "dev"
_OUR_LOOP = "team loop"  # local state: which loop `up` started

_Wanted = tuple[str | None, planning.Program]  # with its name, if one was given


class Team(NamedTuple):
    id: str  # the room
    agents: list[Agent]
    changed: list[str]  # those that were started, or ended
    loop: LoopStatus
    shift: ShiftReport | None = None  # if one was asked for
    top: str | None = None  # the tmux pane of `foxroom top`, likewise


class HowToLand(NamedTuple):
    """None leaves a setting as it is."""

    land: bool | None = None
    base: str | None = None
    check: str | None = None
    setup: str | None = None


def up(
    store: Store,
    words: Sequence[str],
    room: str | None,
    options: Options,
    actor: str | None,
    terms: Terms | None,
    landing: HowToLand,
    *,
    with_top: bool,
) -> Team:
    """Start a team.

    If one who is named does not start, none does. One who is only restored cannot keep the others down.
    """
    wanted = [planning.program_in(word) for word in words]
    _check(store, wanted, room, options)
    checked_settings({"base": landing.base})
    if not store.is_initialized():
        identify(store, actor, room)
        if terms:
            shift_team.checked_with_no_room(terms, {name or one.kind: name or one.kind for name, one in wanted})
        initialize(store, None, False)
    with launching.alone(store):
        room = checked_room_name(room) if room else store.run(_implied_room)
        if not wanted and not _of_the_room(store, room):
            raise _no_agents()
        if (loop := loop_status(store)).running and not loop.looks_after(room):
            raise background.already_running(loop)
        crew, starter = _crew(store, wanted, room), try_to_identify(store, actor, room)
        terms = terms and _checked_shift(store, room, actor, terms, crew)
        starts = [start for launch in crew if (start := _start_of(store, launch, options))]
        _make_room(store, room, actor)
        _remember(store, room, actor, landing)
        start_for(store, starter, starts, options)
        started = [start.launch.id for start in starts]
        # What is asked for along with some names is meant for them alone.
        for_the_rest = Options(backend=options.backend, mux_session=options.mux_session) if wanted else options
        started += _restore_the_rest(store, room, for_the_rest, started, starter)
        if terms:
            allowing.warn_of_prompts(store, room)
        shift = terms and _begin_shift(store, room, actor, terms)
        if not (loop := loop_status(store)).running:
            loop = background.start(store, None, None, None)
            store.local.put(_OUR_LOOP, value=_identity(loop))
        team = _agents_in(store, room)
        top = top_window.open_for(store, room, starter, team) if with_top and starter else None
    return Team(room, team, started, loop, shift, top)


def down(store: Store, room: str | None) -> Team:
    """Stop a team. A loop that the user has started may be syncing or reminding for them, and so goes on."""
    with launching.alone(store):
        store.run(lambda session: room and get_room(session, room))
        store.run(partial(shift_team.end_those_begun_here, only=room))
        ours = stopping.with_children(
            store.local, [one.id for one in launches(store.local) if room in (None, one.room)]
        )
        running = [name for name in ours if stopping.is_wrapped(store.local, name)]
        stopping.stop(store, ours)
        top_window.close(store, room)
    is_needed = any(agent.state == "running" for agent in agents(store.local))
    if not is_needed and store.local.get(_OUR_LOOP) == _identity(loop_status(store)):
        background.stop(store)
    return Team(room or "", _agents_in(store, room), running, loop_status(store))


def _check(store: Store, wanted: Sequence[_Wanted], room: str | None, options: Options) -> None:
    """Check all that can be refused before anything is made."""
    if not wanted and not store.is_initialized():
        raise _no_agents()
    if room is not None and not Room(checked_room_name(room)).is_for_a_team:
        raise BadInput("bad_name", "The room mail is the mailbox, and holds no team.", "Name another with --room.")
    if not launches(store.local) or options.backend:
        require_program([planning.backend_for(options.backend)], os.environ)
    if options.mux_session is not None:
        planning.checked_session(options.mux_session)
    names = [name.casefold() for name, _ in wanted if name]
    for name, program in wanted:
        if name and names.count(name.casefold()) > 1:
            raise BadInput("bad_agent", f"{name} is named twice.", "Give each agent a name of its own.")
        if program.acp:
            require_extra("acp")
        elif options.skip_permissions:
            planning.require_skippable(program.cli)
        if options.worktree and name:
            worktrees.require_room_for(store.checkout, worktrees.path_for(store.checkout, name))
    if options.worktree:
        worktrees.require_commit(store.checkout)


def _checked_shift(store: Store, room: str, given: str | None, terms: Terms, crew: Sequence[Launch]) -> Terms:
    """Check a shift's terms. `claude` will do for this clone's default name."""
    names = {launch.id: launch.id for launch in crew}
    names |= {cli: name for launch in crew if (name := in_this_clone(store.local, cli := launch.kind or "")) in names}
    actor = identify(store, given, room)
    return store.run(lambda session: shift_team.checked_in(session, room, actor, terms, names))


def _begin_shift(store: Store, name: str, given: str | None, terms: Terms) -> ShiftReport | None:
    def begin(session: Session) -> ShiftReport | None:
        by = admit(session, get_room(session, name), actor)
        shift_team.begin(session, get_room(session, name), by, terms)
        return latest_story(session, name, clock.now_ms())

    actor = identify(store, given, name)
    return upkeep.write(store, begin)


def _implied_room(session: Session) -> str:
    used = {launch.room for launch in launches(session.local) if launch.room}
    used = {room for room in used if not get_room(session, room).closed}
    if len(used) == 1 and not os.environ.get("FOXROOM_ROOM"):
        return used.pop()
    try:
        implied = implied_room(session, None)
    except NotFound:
        return DEFAULT_ROOM
    except BadInput as error:
        error.hint = "Add --room NAME."
        raise
    return checked_room_name(implied) if Room(implied).is_for_a_team else DEFAULT_ROOM


def _make_room(store: Store, room: str, given: str | None) -> None:
    upkeep.look_for_room(store, room)
    if room in store.run(lambda session: session.timeline.rooms()):
        return store.run(lambda session: require_open(get_room(session, room)))
    actor = identify(store, given, room)
    upkeep.write(store, lambda session: create(session, room, actor, {}))
    return None


def _remember(store: Store, name: str, given: str | None, landing: HowToLand) -> None:
    def set_base(session: Session) -> None:
        if (room := get_room(session, name)).base != landing.base:
            by = admit(session, room, actor)
            require_coordinator(room, by, "change the base")
            session.add(room.id, by.id, "room.patched", {"base": landing.base})

    if landing.base is not None:
        actor = identify(store, given, name)
        upkeep.write(store, set_base)
    land = None if landing.land is None else str(landing.land).lower()
    for key, value in (("land", land), ("check", landing.check), ("setup", landing.setup)):
        if value is not None:
            git(store.checkout, "config", "--local", "--replace-all", "--", f"foxroom.{key}", value)


def _crew(store: Store, wanted: Sequence[_Wanted], room: str) -> list[Launch]:
    """Plan a team's launches. The same words give the same names each time, and none that another room's agent has."""
    taken = [launch.id for launch in launches(store.local) if launch.room != room]
    taken += [name for name, _ in wanted if name]
    crew = []
    for given, program in wanted:
        taken.append(name := given or planning.free_name(store, program.kind, taken))
        member = store.run(partial(_member, room=room, name=name))
        name = member.id if member else name
        if not member and is_alive(store.local, name):
            hint = f"Give this one another name, or end that one: foxroom agent stop {name}"
            raise Refused("agent_running", f"{name} is running already, outside {room}.", hint)
        launch = launch_of(store.local, name) or Launch(name, [], None, store.checkout.root)
        crew.append(program.given_to(launch)._replace(room=room, role=member.role if member else None))
    return crew


def _start_of(store: Store, launch: Launch, options: Options) -> Start | None:
    old = launch_of(store.local, launch.id)
    if not is_alive(store.local, launch.id):
        return (restart_of if old else start_of)(store, launch, options._replace(in_pane=True))
    wants_more = options.skip_permissions and not launch.skipped_permissions
    if old and (old.command != launch.command or wants_more or (options.worktree and not old.own_worktree)):
        store.warn(f"{old.id} goes on as it was started. To change that, first: foxroom agent stop {old.id}")
    return None


def _restore_the_rest(
    store: Store, room: str, options: Options, started: Sequence[str], starter: Actor | None
) -> list[str]:
    restored, failures = [], dict[str, FoxroomError]()
    for launch in _of_the_room(store, room):
        if launch.id not in started and not is_alive(store.local, launch.id):
            try:
                start_for(store, starter, [restart_of(store, launch, options)], options)
                restored.append(launch.id)
            except FoxroomError as error:
                failures[launch.id] = error
    if failures and not any(agent.state == "running" for agent in _agents_in(store, room)):
        raise failures.popitem()[1]
    for name, why in failures.items():
        store.warn(f"{name} was not restored: {why}")
    return restored


def _of_the_room(store: Store, room: str) -> list[Launch]:
    """Return the launches of the room's members that were started here as agents."""
    return [
        launch
        for launch in launches(store.local)
        if launch.room == room and launch.is_an_agent and store.run(partial(_member, room=room, name=launch.id))
    ]


def _member(session: Session, room: str, name: str) -> Member | None:
    return find_member(session, get_room(session, room), name) if room in session.timeline.rooms() else None


def _agents_in(store: Store, room: str | None) -> list[Agent]:
    return [agent for agent in agents(store.local) if room is None or room in agent.rooms]


def _identity(loop: LoopStatus) -> dict[str, object]:
    return {"pid": loop.pid, "started_at": loop.started_at}


def _no_agents() -> BadInput:
    return BadInput("no_agents", "There is no agent to restore.", "Name some: foxroom up claude codex")
