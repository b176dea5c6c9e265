"""The window of `foxroom top` that `up` opens beside the agents' panes."""

import sys
from contextlib import suppress

from foxroom.features.agents.report import Agent
from foxroom.features.members.identity import Actor
from foxroom.store.store import Store
from foxroom.terminals.processes import find_process, is_running, process_called
from foxroom.terminals.tmux import Tmux, TmuxFailed
from foxroom.terminals.wrapped import ask_to_end

_TOP = "top window"  # local state, by room: its `process` and its `pane`


def open_for(store: Store, room: str, person: Actor, team: list[Agent]) -> str | None:
    """Return the id of its pane, which is opened if need be. None unless the team runs in tmux."""
    panes = (agent.delivery_binding for agent in team if agent.state == "running")
    if (beside := next((one for one in panes if one and one.mux_socket and one.mux_session), None)) is None:
        return None
    if is_running((known := store.local.get(_TOP, room)).get("process", "")):
        return str(known["pane"])
    command = [sys.executable, "-P", "-m", "foxroom", "top", room, f"--as={person.id}", "-C", store.checkout.root]
    with suppress(TmuxFailed):  # the team is up all the same
        pane = Tmux(beside.mux_socket).create_own_window(str(beside.mux_session), command)
        if process := find_process(pane.pid):
            store.local.put(_TOP, room, value={"process": process.identity, "pane": pane.id})
            return pane.id
    return None


def close(store: Store, only: str | None) -> None:
    for room in (room for room in store.local.keys_under(_TOP) if only in (None, room)):
        if process := process_called(store.local.get(_TOP, room).get("process", "")):
            ask_to_end(process.pid)
        store.local.drop(_TOP, room)
