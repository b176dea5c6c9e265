"""What this clone knows of the agents that run here: what their hooks have said, and how they were started."""

from collections.abc import Sequence
from typing import NamedTuple

from foxroom.store.local import LocalState

AGENT, _LAUNCHES, WAITER, LAST_SCREEN = "agent", "launches", "waiter", "last screen"
_STOPPED = "stopped"  # local state, by member: the processes that a user has ended


class AgentRecord(NamedTuple):
    cli: str
    session: str
    process: str = ""  # its identity, where a hook could tell
    resumable: bool = False  # the session has had a turn
    ended: bool = False
    at_limit: bool = False
    served_by: str | None = None  # the program of the shared server that runs it, if one does
    home: str | None = None  # that server's folder, if it is not the usual
    rooms: Sequence[str] = ()  # those that this session has been bound in
    primed_at: int = 0
    compacted: bool = False
    wrapped: bool = False  # it runs under a wrapper
    stops_in_a_row: int = 0  # how often its turn has come to an end since its last tool call, and been prolonged
    subagents: int = 0  # how many are running, where their hooks cannot be told from its own


class Launch(NamedTuple):
    id: str  # the member
    command: list[str]  # the program, and the user's own arguments
    cli: str | None
    folder: str
    room: str | None = None
    role: str | None = None
    parent: str | None = None
    backend: str | None = None  # None for no pane
    session: str | None = None
    own_worktree: bool = False
    type_into: bool = False
    auto_turns: int = 0  # how many are left
    restored_for: int = -1  # no message up to this position brings it back
    acp: str | None = None  # the agent's name, if the command speaks the Agent Client Protocol
    started_by: str | None = None  # the person who first started it, if one did
    # These describe the agent's last start.
    skipped_permissions: bool = False
    endpoint: str = ""
    wrapper: str = ""  # the identity by which it can be ended, also when it has no binding left

    @property
    def kind(self) -> str | None:
        """Name the agent that it runs, such as claude or opencode."""
        return self.cli or self.acp

    @property
    def is_an_agent(self) -> bool:
        """Say whether the launch is an agent's.

        A shell, or a command with a job to do, is run again only on request.
        """
        return self.kind is not None or self.type_into


def agent_record(local: LocalState, member: str) -> AgentRecord | None:
    try:
        return AgentRecord(**local.get(AGENT, member))
    except TypeError:
        return None


def keep_record(local: LocalState, member: str, record: AgentRecord | None) -> None:
    if record is None:
        local.drop(AGENT, member)
    elif record != agent_record(local, member):
        local.put(AGENT, member, value=record._asdict())


def launches(local: LocalState) -> list[Launch]:
    try:
        return [Launch(**saved) for saved in local.get(_LAUNCHES).values()]
    except TypeError:
        return []


def launch_of(local: LocalState, member: str) -> Launch | None:
    return next((launch for launch in launches(local) if launch.id.casefold() == member.casefold()), None)


def keep_launch(local: LocalState, member: str, launch: Launch | None) -> None:
    kept = {**local.get(_LAUNCHES), member.casefold(): launch and launch._asdict()}
    local.put(_LAUNCHES, value={name: saved for name, saved in kept.items() if saved})


def wrappers_of(local: LocalState, member: str) -> set[str]:
    from foxroom.features.panes.bindings import routes_to

    launch = launch_of(local, member)
    return {launch.wrapper if launch else "", *(route.wrapper for route in routes_to(local, member))} - {""}


def mark_stopped(local: LocalState, member: str) -> None:
    local.put(_STOPPED, member, value={"processes": sorted(_processes_of(local, member))})


def was_stopped(local: LocalState, member: str) -> bool:
    """Say whether the agent was stopped by a user, and not started since, in whatever way."""
    ended = local.get(_STOPPED, member).get("processes")
    return ended is not None and _processes_of(local, member) <= set(ended)


def waiter_of(local: LocalState, member: str) -> str:
    """Return the identity of the last hook that began to wait, to wake this agent."""
    return str(local.get(WAITER, member).get("process", ""))


def set_waiter(local: LocalState, member: str, process: str) -> None:
    local.put(WAITER, member, value={"process": process})


def _processes_of(local: LocalState, member: str) -> set[str]:
    record = agent_record(local, member)
    return wrappers_of(local, member) | ({record.process} if record and record.process else set())
