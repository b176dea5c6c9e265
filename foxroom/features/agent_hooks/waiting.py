"""A hook that waits in the background of an idle agent, and wakes it by ending. It needs no loop and no pane."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from foxroom.agent_clis.adapter import Adapter
from foxroom.core import clock
from foxroom.features.agent_hooks import batches, callers
from foxroom.features.delivery import outbox, wake_policy
from foxroom.features.delivery.parcels import DELIVERING, LONGEST_BATCH
from foxroom.features.members import presence
from foxroom.features.members.agent_records import AgentRecord, agent_record, keep_record, set_waiter, waiter_of
from foxroom.features.panes.bindings import routes_to
from foxroom.features.waiting.idle_watches import note_activity
from foxroom.features.watching.home import Home
from foxroom.features.watching.watcher import SLOW_POLL, Watcher
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.terminals.processes import is_running, own_identity


def wait(store: Store, adapter: Adapter, payload: Mapping[str, Any], say: Callable[[str], None]) -> bool:
    """Return whether it has said something. The agent's next such hook takes over from this one."""
    mark = adapter.hooks and adapter.hooks.waits_if
    if not mark or os.environ.get(mark[0]) not in mark[1]:
        return False
    caller = callers.caller_of(store, adapter, str(payload.get("session_id") or ""))
    found = caller.name and store.run(lambda session: callers.member_rooms(session, caller.name or ""))
    if not found or caller.process is None:
        return False
    member, me, changed = found[0], own_identity(), set[str]()
    set_waiter(store.local, member, me)
    with Home(store) as repository, Watcher(store, events_only=True, of_presence=True) as watcher:
        while repository.exists() and is_running(caller.process.identity) and waiter_of(store.local, member) == me:
            is_due, pause = store.run(lambda session: _look(session, adapter, member, caller.session), suspects=changed)
            if is_due and _deliver(store, adapter, member, say):
                return True
            changed = watcher.wait(pause)
    return False


def _look(session: Session, adapter: Adapter, member: str, session_id: str) -> tuple[bool, float]:
    """Say whether something is due, and how long until a digest is."""
    now, agent = clock.now_ms(), agent_record(session.local, member)
    if agent is None or agent.session != session_id or agent.ended or presence.is_in_a_turn(session.local, member, now):
        return False, SLOW_POLL
    rooms = [route.room for route in routes_to(session.local, member)]
    dues = [wake_policy.due(session, room, member, outbox.collect(session, room, member), now) for room in rooms]
    pause = min(((due.later - now) / 1000 for due in dues if due.later), default=SLOW_POLL)
    return any(due.positions or due.unread for due in dues) or _was_not_prolonged(adapter, agent), pause


def _was_not_prolonged(adapter: Adapter, agent: AgentRecord) -> bool:
    """Say whether its turn ended only because the CLI lets hooks prolong it no more. This hook then takes over."""
    return adapter.hooks is not None and adapter.hooks.prolongs_no_more(agent.stops_in_a_row)


def _take(session: Session, adapter: Adapter, member: str) -> batches.Handful:
    handful = batches.take(session, member, LONGEST_BATCH, wakes=True)
    if (agent := agent_record(session.local, member)) and _was_not_prolonged(adapter, agent):
        keep_record(session.local, member, agent._replace(stops_in_a_row=0))
        return handful._replace(text=handful.text or batches.carry_on(session, member))
    return handful


def _deliver(store: Store, adapter: Adapter, member: str, say: Callable[[str], None]) -> bool:
    with store.local.lock(DELIVERING, member, wait=True):
        handful = store.run(lambda session: _take(session, adapter, member))
        if not handful.text:
            return False
        say(handful.text)

        def finish(session: Session) -> None:
            batches.hand_over(session, handful, f"by a hook that woke {adapter.name}")
            note_activity(session, member, presence.BUSY)

        store.run(finish)
    return True
