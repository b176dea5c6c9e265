"""A hook that brings an agent's request for permission to the person, and waits for their answer."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from foxroom.agent_clis.adapter import Adapter
from foxroom.core import clock
from foxroom.core.errors import FoxroomError
from foxroom.core.text import to_json
from foxroom.features.agent_hooks import callers
from foxroom.features.approvals.requests import summary_of, wait_for_answer
from foxroom.features.members import presence
from foxroom.features.members.agent_records import launch_of
from foxroom.features.panes.bindings import TMUX, routes_to
from foxroom.store.store import Store
from foxroom.terminals.processes import ancestors, is_running, terminal_of
from foxroom.terminals.tmux import Tmux

_LOOK_EVERY = 1.0  # seconds
_QUESTIONS = ("AskUserQuestion", "ExitPlanMode")  # their dialogs take more than a yes or a no


def ask_the_person(store: Store, adapter: Adapter, payload: Mapping[str, Any]) -> str | None:
    """Return the hook's output, or None to leave it to the agent's own dialog."""
    hooks, tool = adapter.hooks, payload.get("tool_name")
    if hooks is None or not tool or tool in _QUESTIONS or not store.is_writable():
        return None
    if hooks.waits_if and os.environ.get(hooks.waits_if[0], hooks.waits_if[1][0]) not in hooks.waits_if[1]:
        return None  # a run for a single prompt has nobody to wait for
    caller = callers.caller_of(store, adapter, str(payload.get("session_id") or ""))
    found = caller.name and store.run(lambda session: callers.member_rooms(session, caller.name or ""))
    if not found or (hooks.hides_its_dialog and _may_be_watched(store, found[0])):
        return None
    member, next_look = found[0], 0.0

    def gives_way() -> bool:
        nonlocal next_look
        if not hooks.hides_its_dialog and presence.activity_of(store.local, member, clock.now_ms()) != presence.WAITING:
            return True  # its own dialog has been answered
        if time.monotonic() < next_look:
            return False
        next_look = time.monotonic() + _LOOK_EVERY
        has_ended = not os.path.isdir(store.folder) or (caller.process and not is_running(caller.process.identity))
        return bool(has_ended or (hooks.hides_its_dialog and _may_be_watched(store, member)))

    approved = wait_for_answer(store, member, summary_of(str(tool), payload.get("tool_input")), gives_way)
    if approved is None:
        return None
    decision = {"behavior": "allow"} if approved else {"behavior": "deny", "message": "Your user has denied this."}
    return to_json({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})


def _may_be_watched(store: Store, member: str) -> bool:
    """Say whether someone may be looking at an agent's terminal. Only of a tmux pane, or of none, can that be known."""
    route, launch = next(reversed(routes_to(store.local, member)), None), launch_of(store.local, member)
    if route and route.backend == TMUX:
        with suppress(FoxroomError):
            return Tmux(route.socket).is_watched(route.pane_id)
    return not (launch and launch.backend is None) and _has_a_terminal()


def _has_a_terminal() -> bool:
    return any(terminal_of(process.pid) for process in islice(ancestors(), 4))
