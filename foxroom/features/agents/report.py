"""The agents of this clone."""

from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import NotFound, did_you_mean
from foxroom.features.members.agent_records import agent_record, launch_of, launches, was_stopped
from foxroom.features.members.identity import in_this_clone
from foxroom.features.members.liveness import is_running_here
from foxroom.features.members.presence import activity_of
from foxroom.features.panes.bindings import DeliveryBinding, all_bindings, routes_to
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import SHORTEST_SESSION
from foxroom.store.local import LocalState

MAY_BE_RUNNING = ("running", "unknown")


class Agent(NamedTuple):
    id: str
    agent: str | None  # which CLI
    state: str  # running, stopped or exited; unknown where a sandbox hides that
    activity: str | None
    rooms: list[str]
    role: str | None
    parent: str | None
    session: str | None  # the agent's own
    folder: str | None
    delivery_binding: DeliveryBinding | None


def agents(local: LocalState) -> list[Agent]:
    """List the agents that were started here, or run under a wrapper, or whose hooks have reported."""
    bound = [one.member for one in all_bindings(local) if one.wrapper or agent_record(local, one.member)]
    names = {name.casefold(): name for name in (*bound, *(launch.id for launch in launches(local)))}
    return [_agent(local, name) for name in sorted(names.values())]


def get_agent(local: LocalState, name: str) -> Agent:
    """Find an agent. `claude` will do for this clone's default name, and so will the start of an agent's session id."""
    known = agents(local)
    for wanted in (name, in_this_clone(local, name)):
        if found := [agent for agent in known if agent.id.casefold() == wanted.removeprefix("@").casefold()]:
            return found[0]
    in_session = [agent for agent in known if (agent.session or "").startswith(name)]
    if len(name) >= SHORTEST_SESSION and len(in_session) == 1:
        return in_session[0]
    hint = f"{did_you_mean(name, (agent.id for agent in known))}List them: foxroom agent list"
    raise NotFound("unknown_agent", f"No agent {name!r} has run in this clone.", hint)


def is_alive(local: LocalState, name: str) -> bool:
    """Say whether an agent may be running. One that a sandbox hides counts, so that no second one gets its name."""
    return is_running_here(local, name) is not False


def _agent(local: LocalState, name: str) -> Agent:
    launch, record, routes = launch_of(local, name), agent_record(local, name), routes_to(local, name)
    ended = "stopped" if was_stopped(local, name) else "exited"
    outcomes = {True: ("running", "ok"), None: ("unknown", "unknown"), False: (ended, "dead")}
    state, health = outcomes[is_running_here(local, name)]
    return Agent(
        id=name,
        agent=(launch.kind if launch else None) or (record.cli if record else None),
        state=state,
        activity=activity_of(local, name, clock.now_ms()) if state in MAY_BE_RUNNING else None,
        rooms=[route.room for route in routes if Room(route.room).is_for_a_team],
        role=launch.role if launch else None,
        parent=launch.parent if launch and launch.room is None else None,
        session=record.session if record else None,
        folder=launch.folder if launch else None,
        delivery_binding=routes[-1].described(health) if routes else None,
    )
