"""An agent's hooks as a transport: they report what it is doing, and bring it what waits."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from foxroom.agent_clis import adapter as phases
from foxroom.agent_clis.adapter import Adapter, Hooks
from foxroom.core import clock
from foxroom.core.text import to_json
from foxroom.features.agent_hooks import callers, confirming
from foxroom.features.agent_hooks.batches import Handful, carry_on, counts_in, hand_over, handful_of, parcels_for, take
from foxroom.features.agent_hooks.callers import Caller
from foxroom.features.agent_hooks.quiet import Quiet, quiet_after, stamps_before_a_look
from foxroom.features.conflicts import notices
from foxroom.features.delivery import outbox
from foxroom.features.delivery.parcels import DELIVERING, LONGEST_BATCH
from foxroom.features.members import presence
from foxroom.features.members.agent_records import AgentRecord, agent_record, keep_record
from foxroom.features.members.liveness import note_namespace
from foxroom.features.messages.model import OWED
from foxroom.features.messages.needs import all_needs, most_pressing, owed
from foxroom.features.panes.bindings import Binding, routes_to
from foxroom.features.rooms.queries import get_room
from foxroom.features.waiting.idle_watches import note_activity
from foxroom.store.session import Session
from foxroom.store.store import Store

_ACTIVITY = {
    **dict.fromkeys((phases.PROMPT, phases.STEP), presence.BUSY),
    **dict.fromkeys((phases.STOP, phases.RESTING, phases.FAILED, phases.END), presence.IDLE),
    phases.DIALOG: presence.WAITING,
}
# Seconds to wait for whoever else is delivering. At a prompt that may be the loop, which has just typed it.
_PATIENCE = {phases.STEP: 1.0, phases.STOP: 3.0}
_MOST_CAUGHT_UP, _CAUGHT_UP_FOR = 20, 86_400_000  # what a first session gets in full of what came before it
_LEAST_BETWEEN_PRIMES = 1_200_000  # for a hook that only says that there may be a compaction
_NOT_THEM = (
    "Foxroom: {} is another agent that runs here. Do not read or write under that name. If your user asks you to "
    "take part, run `foxroom join ROOM NAME` with a name of your own, and add `--as NAME` to every command."
)


def answer(store: Store, adapter: Adapter, payload: Mapping[str, Any], say: Callable[[str], None]) -> Quiet | None:
    event = str(payload.get("hook_event_name"))
    if (hooks := adapter.hooks) is None:
        return None
    if (phase := hooks.phases.get(f"{event}:{payload.get('notification_type')}") or hooks.phases.get(event)) is None:
        return None
    in_a_subagent = bool(payload.get("agent_id"))
    if in_a_subagent and phase not in (phases.STEP, phases.DIALOG):
        return None
    stamps = stamps_before_a_look(store)
    caller = callers.caller_of(store, adapter, str(payload.get("session_id") or ""))
    found = caller.name and store.run(lambda session: callers.member_rooms(session, caller.name or ""))
    member, rooms = found or (None, [])
    if member is None or not store.is_writable():  # what could not be recorded would be delivered at every step
        if phase == phases.START:
            text = caller.mistaken_for and _NOT_THEM.format(caller.mistaken_for)
            say(_output(adapter, event, phase, text or store.run(lambda session: _prime(session, member))))
        is_quiet = member is None and phase == phases.STEP
        return store.run(lambda session: quiet_after(session, store, adapter, None, stamps)) if is_quiet else None
    if in_a_subagent:  # what it is told never reaches the agent itself

        def note_subagent(session: Session) -> Quiet | None:
            _report_subagent(session, member, phase)
            return quiet_after(session, store, adapter, member, stamps) if phase == phases.STEP else None

        return store.run(note_subagent)
    before = agent_record(store.local, member)
    if phase == phases.END and before and before.session != caller.session:
        return None  # its successor has started already
    unsettled = [room for room in rooms if room not in callers.record_for(adapter, caller, before).rooms]
    pane = callers.own_pane(store, caller) if unsettled else None
    with _delivering(store, member, _PATIENCE.get(phase, 0)) as had:

        def respond(session: Session) -> Handful:
            agent = _note(session, adapter, caller, member, rooms, pane)
            return _respond(session, member, agent, hooks, phase, payload, may_deliver=had)

        if (handful := store.run(respond)).text:
            say(_output(adapter, event, phase, handful.text))

        def finish(session: Session) -> Quiet | None:
            hand_over(session, handful, f"by a hook of {adapter.name}")
            confirming.note_said(session, member, hooks, phase, payload, handful)
            is_quiet = had and phase == phases.STEP and _has_nothing_to_do(session, member, hooks)
            return quiet_after(session, store, adapter, member, stamps) if is_quiet else None

        return store.run(finish) if handful.taken or phase == phases.STEP else None


@contextmanager
def _delivering(store: Store, member: str, patience: float) -> Iterator[bool]:
    deadline = time.monotonic() + patience
    while True:
        with store.local.lock(DELIVERING, member, wait=False) as had:
            if had or time.monotonic() >= deadline:
                yield had
                return
        time.sleep(0.01)


def _has_nothing_to_do(session: Session, member: str, hooks: Hooks) -> bool:
    """Say whether the agent's next step can skip its look. Other hooks may have run since this one answered."""
    agent, activity = agent_record(session.local, member), presence.activity_of(session.local, member, clock.now_ms())
    if agent is None or agent.compacted or activity != presence.BUSY or notices.has_any(session.local, member):
        return False
    return not parcels_for(session, member) and not confirming.awaits_a_step(session, member, hooks)


def _report_subagent(session: Session, member: str, phase: str) -> None:
    """Note a subagent's step. It may work behind an idle agent, so its steps only show that a dialog has closed."""
    was = presence.activity_of(session.local, member, clock.now_ms())
    if activity := _ACTIVITY[phase] if phase == phases.DIALOG or was == presence.WAITING else was:
        note_activity(session, member, activity)


def _note(
    session: Session, adapter: Adapter, caller: Caller, member: str, rooms: list[str], pane: Binding | None
) -> AgentRecord:
    before = agent_record(session.local, member)
    agent = callers.record_for(adapter, caller, before)
    note_namespace(session.local)
    unsettled = [room for room in rooms if room not in agent.rooms]
    was_bound = {route.room for route in routes_to(session.local, member)}
    callers.settle_in(session, member, unsettled, agent, pane)
    for route in routes_to(session.local, member):
        if route.room not in was_bound:  # what was asked of a member before their agent started is no history
            needs = all_needs(session, get_room(session, route.room), member, _MOST_CAUGHT_UP)
            events = (event for event, _ in most_pressing(session, needs, _MOST_CAUGHT_UP))
            outbox.requeue(session, route.room, member, (e for e in events if e.ms > clock.now_ms() - _CAUGHT_UP_FOR))
    return agent._replace(rooms=[*agent.rooms, *unsettled])


def _respond(
    session: Session,
    member: str,
    agent: AgentRecord,
    hooks: Hooks,
    phase: str,
    payload: Mapping[str, Any],
    *,
    may_deliver: bool,
) -> Handful:
    if _ends_a_subagent(hooks, phase, payload) and not agent.subagents:
        outbox.put_back_unconfirmed(session, member)  # no hook told of its start, so it may have had these
    confirming.review_earlier(session, member, hooks, phase, payload)
    agent = _counting(_after(agent, phase, payload), hooks, phase, payload)
    now, handful = clock.now_ms(), Handful("", [])
    activity = _activity(session, member, phase, payload)
    if phase in (phases.PROMPT, phases.STEP) and activity:
        note_activity(session, member, activity)  # first, so that the digest waits
    if _is_heard(agent, hooks, phase, payload):
        primer = _prime(session, member) if phase == phases.START or (agent.compacted and phase != phases.STOP) else ""
        agent = agent._replace(primed_at=now, compacted=False) if primer else agent
        if phase == phases.STOP:
            _queue_unseen_debts(session, member)
        warnings = notices.take(session, member) if phase in (phases.PROMPT, phases.STEP) else ""
        budget = LONGEST_BATCH - len(primer.encode()) - len(warnings.encode())
        if may_deliver and phase == phases.START:  # no turn follows, so a letter would lie there and wake nobody
            handful = handful_of(counts_in(parcels_for(session, member)), budget)
        elif may_deliver:
            ends = phase == phases.STOP
            handful = take(session, member, budget, turn_ends=ends, wakes=ends, turn_begins=phase == phases.PROMPT)
        more = handful.text or (carry_on(session, member) if phase == phases.STOP else "")
        handful = handful._replace(text="\n".join(filter(None, (primer, more, warnings))))
    keep_record(session.local, member, agent)
    if activity:
        note_activity(session, member, presence.BUSY if phase == phases.STOP and handful.text else activity)
    return handful


def _activity(session: Session, member: str, phase: str, payload: Mapping[str, Any]) -> str | None:
    was = presence.activity_of(session.local, member, clock.now_ms())
    if phase == phases.START:  # a compaction may come in the middle of a turn
        return was if payload.get("source") == "compact" else presence.IDLE
    return _ACTIVITY.get(phase)


def _after(agent: AgentRecord, phase: str, payload: Mapping[str, Any]) -> AgentRecord:
    if phase == phases.END:
        return agent._replace(ended=payload.get("reason") not in ("clear", "resume"))
    if phase == phases.FAILED:
        return agent._replace(at_limit=bool(re.search("rate_limit|billing", str(payload.get("error")))))
    if phase == phases.COMPACTED:
        is_sure = payload.get("trigger") != "auto" or payload.get("hook_event_name") != "PreCompress"
        return agent._replace(compacted=is_sure or abs(clock.now_ms() - agent.primed_at) > _LEAST_BETWEEN_PRIMES)
    resumable = agent.resumable or phase != phases.START or payload.get("source") in ("resume", "compact")
    return agent._replace(ended=False, resumable=resumable, at_limit=agent.at_limit and phase == phases.RESTING)


def _counting(agent: AgentRecord, hooks: Hooks, phase: str, payload: Mapping[str, Any]) -> AgentRecord:
    """Keep count of the agent's subagents, and of how often in a row its turn has come to an end."""
    if phase == phases.DELEGATING and payload.get("tool_name") == hooks.subagent_tool:
        return agent._replace(subagents=agent.subagents + 1)
    if phase == phases.STEP:
        ended = 1 if agent.subagents and _ends_a_subagent(hooks, phase, payload) else 0
        return agent._replace(subagents=agent.subagents - ended, stops_in_a_row=0)
    if phase == phases.STOP:
        earlier = agent.stops_in_a_row if payload.get("stop_hook_active") else 0
        return agent._replace(subagents=0, stops_in_a_row=earlier + 1)
    return agent._replace(subagents=0) if phase in (phases.START, phases.PROMPT) else agent


def _ends_a_subagent(hooks: Hooks, phase: str, payload: Mapping[str, Any]) -> bool:
    return phase == phases.STEP and hooks.subagent_tool is not None and payload.get("tool_name") == hooks.subagent_tool


def _is_heard(agent: AgentRecord, hooks: Hooks, phase: str, payload: Mapping[str, Any]) -> bool:
    """Say whether the CLI would give this hook's answer to the agent itself."""
    if phase == phases.STOP:
        return not hooks.prolongs_no_more(agent.stops_in_a_row)
    if phase == phases.STEP:
        response = payload.get("tool_response")
        has_failed = isinstance(response, dict) and response.get("error")
        return not agent.subagents and not (has_failed and hooks.ignores_hooks_of_failed_tools)
    return phase in (phases.START, phases.PROMPT)


def _queue_unseen_debts(session: Session, member: str) -> None:
    for route in routes_to(session.local, member):
        debts = owed(session, get_room(session, route.room), member, OWED, _MOST_CAUGHT_UP)
        outbox.requeue(session, route.room, member, (event for event, _ in most_pressing(session, debts, None)))


def _prime(session: Session, member: str | None) -> str:
    from foxroom.features.status.prime_report import prime

    return prime(session, member).text


def _output(adapter: Adapter, event: str, phase: str, text: str) -> str:
    if phase == phases.STOP and adapter.hooks and adapter.hooks.continues_by_blocking:
        return to_json({"decision": "block", "reason": text})
    return to_json({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})
