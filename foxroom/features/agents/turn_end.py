"""Waiting for an agent to finish its turn. It needs no loop."""

import time

from foxroom.core import clock
from foxroom.core.errors import TimedOut
from foxroom.features.agents import supervision
from foxroom.features.agents.report import MAY_BE_RUNNING, Agent, get_agent
from foxroom.features.members import presence
from foxroom.store.store import Store

_POLL = 0.1  # seconds; a process that ends changes no file


def wait_for_turn_end(store: Store, name: str, timeout_ms: int | None) -> Agent:
    """Wait until an agent has finished its turn. A program that reports no turns is waited for until it ends."""
    ends = float("inf") if timeout_ms is None else time.monotonic() + timeout_ms / 1000
    next_look = 0.0
    while True:
        if time.monotonic() >= next_look:  # only the screen tells of an agent with no hooks, or an interrupted turn
            supervision.supervise(store, None, None)
            next_look = time.monotonic() + supervision.EVERY / 1000
        is_starting = presence.is_starting(store.local, name, clock.now_ms())
        agent = get_agent(store.local, name)
        if agent.state not in MAY_BE_RUNNING or (agent.activity == presence.IDLE and not is_starting):
            return agent
        if time.monotonic() >= ends:
            doing = "waits at a dialog" if agent.activity == presence.WAITING else "has not finished"
            raise TimedOut("timeout", f"{name} {doing}.", f"Look: foxroom agent watch {name}")
        time.sleep(_POLL)
