"""Which member an agent's hook runs for, and keeping the record of that agent."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile
from typing import NamedTuple

from foxroom.agent_clis import AgentSession, agent_running
from foxroom.agent_clis.adapter import Adapter
from foxroom.core.errors import FoxroomError
from foxroom.core.names import as_member_name, same_name
from foxroom.features.delivery import connections
from foxroom.features.members.agent_records import AgentRecord, agent_record
from foxroom.features.members.directory import directory
from foxroom.features.members.identity import (
    BY_PANE_ID,
    BY_SESSION,
    BY_WORKTREE,
    Actor,
    identify_under,
    seat_agent,
    seated_as,
    seats,
)
from foxroom.features.panes.bindings import Binding, binding_of, routes_to
from foxroom.features.rooms.model import MAIL, PERSON, Room
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.terminals.here import ENDPOINT_VARIABLE, current_pane
from foxroom.terminals.processes import Process, ancestors, is_running

_NEAREST = 4  # of a hook's ancestors, one of which is its agent


class Caller(NamedTuple):
    name: str | None
    session: str
    process: Process | None
    is_a_server: bool  # its environment is that of some other session
    mistaken_for: str | None = None  # another agent, whose name this one seems to have


def caller_of(store: Store, adapter: Adapter, session_id: str) -> Caller:
    line = list(ancestors())
    process = next((one for one in line[:_NEAREST] if _cli_of(one) == adapter.name), None)
    is_a_server = process is not None and adapter.server_argument in process.argv
    caller, agent = Caller(None, session_id, process, is_a_server), AgentSession(adapter.name, session_id, is_a_server)
    actor = seated_as(store, None, agent) if is_a_server else identify_under(store, agent, None)
    is_a_guess = actor is None or actor.source in (BY_WORKTREE, BY_PANE_ID)

    def candidates() -> Iterator[Actor | None]:
        yield None if is_a_guess else actor
        yield seated_as(store, None, agent, by_session_only=True)
        yield _just_joined(store, agent)
        yield actor if is_a_guess else None

    for one in candidates():
        if one and (one.person or one.id != as_member_name(one.id)):
            break
        if one and not _is_another(store, caller, one, line):
            return caller._replace(name=one.id, mistaken_for=None)
        caller = caller._replace(mistaken_for=caller.mistaken_for or (one.id if one else None))
    return caller


def _just_joined(store: Store, agent: AgentSession) -> Actor | None:
    """Find the member whom this session has just joined as.

    A join cannot record its session as a seat from a sandbox, nor under a CLI that does not tell it the id.
    """
    listed = store.run(directory) if agent.id else []
    if names := [member.id for member, _ in listed if member.session == agent.id]:
        return Actor(names[-1], BY_SESSION)
    waiting = (store.checkout.name, agent.cli, None)
    names = [
        seat["member"] for seat in seats(store.local) if (seat["checkout"], seat["cli"], seat["session"]) == waiting
    ]
    return Actor(names[0], BY_WORKTREE) if len(set(names)) == 1 else None


def _is_another(store: Store, caller: Caller, actor: Actor, line: list[Process]) -> bool:
    """Say whether the caller is another agent than the one that has this name.

    An agent that an agent started inherits its name, and so may a second one in its worktree or terminal.
    """
    known = agent_record(store.local, actor.id)
    if actor.source == BY_SESSION and (known is None or known.session != caller.session):
        return False  # it has joined under that name itself
    pids = {pid for route in routes_to(store.local, actor.id) for pid in (route.inner_pid, route.pane_pid)}
    depth = next((depth for depth, one in enumerate(line) if one.pid in pids), None)
    if depth is not None and caller.process in line[:depth]:
        cli, above = _cli_of(caller.process), line[line.index(caller.process) : depth + 1]
        if any(map(_cli_of, dropwhile(lambda one: _cli_of(one) == cli, above))):  # its own launcher is no other agent
            return True
    if known is None or known.ended or not is_running(known.process):
        return False
    if caller.process is None or caller.is_a_server:
        return known.session != caller.session
    if caller.process.identity == known.process:
        return False
    return depth is None or any(one.identity == known.process for one in line)  # else it has the member's pane now


def _cli_of(process: Process | None) -> str | None:
    return cli.name if process and (cli := agent_running(process.argv)) else None


def member_rooms(session: Session, name: str) -> tuple[str, list[str]] | None:
    """Return the member's id and rooms.

    One who is in none may still be bound to the mail, or have been named outright.
    """
    for member, rooms in directory(session):
        if same_name(member.id, name):
            return None if member.kind == PERSON else (member.id, rooms)
    is_known = routes_to(session.local, name) or same_name(os.environ.get("FOXROOM_ACTOR"), name)
    return (name, [MAIL]) if is_known else None


def record_for(adapter: Adapter, caller: Caller, known: AgentRecord | None) -> AgentRecord:
    process = caller.process.identity if caller.process else ""
    if known and (known.cli, known.session, known.process) == (adapter.name, caller.session, process):
        return known
    served_by = caller.process.argv[0] if caller.process and caller.is_a_server else None
    home = os.environ.get(adapter.home_variable or "")
    wrapped = ENDPOINT_VARIABLE in os.environ and not caller.is_a_server
    return AgentRecord(adapter.name, caller.session, process, served_by=served_by, home=home, wrapped=wrapped)


def own_pane(store: Store, caller: Caller) -> Binding | None:
    """Return the pane or wrapper in which this very agent has the keyboard."""
    if caller.process is None or caller.is_a_server or not (current_pane() or ENDPOINT_VARIABLE in os.environ):
        return None
    from foxroom.features.panes.probing import binding_here, look_at

    with suppress(FoxroomError):
        if (here := binding_here(store.local)) and (program := look_at(here).program):
            return here if caller.process.identity in (program.identity, *program.started_by) else None
    return None


def settle_in(session: Session, member: str, rooms: list[str], record: AgentRecord, pane: Binding | None) -> None:
    """Bind the agent in its rooms. It does so once for each session and room, so that `join --unbind` holds."""
    for room in rooms:
        if Room(room).is_for_a_team:
            seat_agent(session.local, session.checkout.name, room, member, record.cli, record.session)
        bound = binding_of(session.local, room, member)
        if Room(room).admits_anyone and bound is None and routes_to(session.local, member):
            continue  # a binding in any room gets the mail
        if bound is None or (pane and (pane.pane, pane.endpoint) != (bound.pane, bound.endpoint)):
            fresh = pane or Binding(room, member)
            connections.connect(session, fresh._replace(room=room, member=member, person=False))
