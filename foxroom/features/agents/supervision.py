"""Keeping an eye on the agents of this machine: what they are doing, and whether a task's owner needs help."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from foxroom.agent_clis import agent_running, looking
from foxroom.agent_clis.adapter import adapter_for
from foxroom.agent_clis.looking import Look
from foxroom.core import clock, durations
from foxroom.core.errors import FoxroomError
from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM, same_name
from foxroom.core.text import in_brief
from foxroom.features.agents.reviving import note_loss
from foxroom.features.approvals.queries import open_requests
from foxroom.features.delivery import notifications, outbox
from foxroom.features.delivery.keyboard import SCREEN_LAG
from foxroom.features.loop.duties import served_rooms
from foxroom.features.members import presence
from foxroom.features.members.agent_conditions import (
    AT_A_DIALOG,
    AT_LIMIT,
    EXITED,
    Condition,
    condition_of,
    has_ended,
    keep_condition,
)
from foxroom.features.members.agent_records import AgentRecord, agent_record, was_stopped
from foxroom.features.members.liveness import is_hidden
from foxroom.features.panes.bindings import Binding, all_bindings
from foxroom.features.panes.probing import DEAD, look_at
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import get_room
from foxroom.features.shifts.queries import running_shift
from foxroom.features.tasks.model import BLOCKED, IN_PROGRESS, IN_REVIEW
from foxroom.features.tasks.queries import list_tasks
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.features.waiting.idle_watches import note_activity
from foxroom.store.local import LocalState
from foxroom.store.session import Session
from foxroom.store.store import Store

EVERY = 3000  # milliseconds
_BY_SCREEN = {
    looking.READY: presence.IDLE,
    looking.DRAFT: presence.IDLE,
    looking.BUSY: presence.BUSY,
    looking.DIALOG: presence.WAITING,
}
_SAME_LIMIT_FOR = 3_600_000  # each message to an agent at its limit makes it try, and fail, again


class _Seen(NamedTuple):
    binding: Binding
    at: int
    gone: bool = False
    look: Look | None = None
    process: str = ""  # of the agent CLI that has its pane


def supervise(store: Store, only: str | None, on_alert: Callable[[Entry], None] | None) -> bool:
    """Return whether there is anyone to come back to. With no `on_alert` it only notes what they are doing."""
    watched = store.run(partial(_to_watch, only=only))
    seen = [_see(store.local, binding) for binding in watched if not is_hidden(store.local, binding.member)]

    def judge(session: Session) -> list[Entry]:
        bindings = all_bindings(session.local)  # one may have been restored since it was seen
        troubles = {one.binding.member: _note(session, one) for one in seen if one.binding in bindings}
        return list(_alerts(session, only, troubles)) if on_alert else []

    for alert in store.run(judge) if seen else ():
        if on_alert:
            on_alert(alert)
        notifications.run(store, alert.room, str(alert.fields["member"]), alert.task, alert.body)
    return any(not one.gone for one in seen)


def _to_watch(session: Session, only: str | None) -> list[Binding]:
    """Return one binding for each agent that runs under a wrapper, has hooks, owns a task or is in a shift."""
    bound = {one.member.casefold(): one for one in all_bindings(session.local) if not one.person}
    known = {name for name, one in bound.items() if one.wrapper or agent_record(session.local, name)}
    if known != set(bound):
        for room in _open_rooms(session, only):
            known |= {owner.casefold() for _, owner in _owned(session, room)}
            known |= set(_agents_of_a_shift(session, room))
    return [one for name, one in bound.items() if name in known]


def _see(local: LocalState, binding: Binding) -> _Seen:
    seen = _Seen(binding, clock.now_ms())
    health, _, terminal, program, _ = look_at(binding)
    if program and terminal and (cli := agent_running(program.argv)):
        with suppress(FoxroomError, OSError):
            seen = seen._replace(look=looking.look(adapter_for(cli.name), terminal.screen()))
        return seen._replace(process=program.identity)
    ended = has_ended(local, binding)
    return seen if ended is None else seen._replace(gone=ended or health == DEAD)


def _note(session: Session, seen: _Seen) -> Condition | None:
    """Return its condition if it is in trouble now."""
    local, name, now = session.local, seen.binding.member, clock.now_ms()
    old, reported_at = condition_of(local, name), local.touched_ms(presence.ACTIVITY, name)
    agent, activity = agent_record(local, name), presence.activity_of(local, name, now)
    shown = presence.IDLE if seen.gone and activity else _BY_SCREEN.get(seen.look.state) if seen.look else None
    if shown == presence.BUSY and _hides_a_dialog(local, name, agent):
        shown = None
    # No hook fires when the user interrupts a turn or answers a dialog, so the screen has the last word.
    if shown and shown != activity and presence.silent_for(local, name, seen.at) > SCREEN_LAG:
        note_activity(session, name, activity := shown)
        if shown == presence.IDLE:
            outbox.put_back_unconfirmed(session, name)
    at_limit = (agent and agent.at_limit) or (seen.look and seen.look.at_limit)
    trouble = EXITED if seen.gone else AT_LIMIT if at_limit else AT_A_DIALOG if activity == presence.WAITING else None
    new = old._replace(wrapper=seen.binding.wrapper, process=seen.process or old.process, has_passed=not trouble)
    goes_on = trouble == old.trouble and (trouble != AT_A_DIALOG or reported_at == old.reported_at)
    may_go_on = trouble is None and old.trouble == AT_LIMIT and abs(now - old.since) < _SAME_LIMIT_FOR
    if not (goes_on or may_go_on) or new.wrapper != old.wrapper:
        new = new._replace(trouble=trouble, since=now)
    new = new._replace(reported_at=local.touched_ms(presence.ACTIVITY, name) if trouble == AT_A_DIALOG else None)
    if new != old:
        keep_condition(local, name, new)
    return new if trouble else None


def _hides_a_dialog(local: LocalState, name: str, agent: AgentRecord | None) -> bool:
    """Say whether an agent only looks busy, since its hook waits for the person's answer."""
    is_asking = any(same_name(request["member"], name) for request in open_requests(local).values())
    hooks = adapter_for(agent.cli).hooks if agent and is_asking else None
    return hooks is not None and hooks.hides_its_dialog


def _alerts(session: Session, only: str | None, troubles: dict[str, Condition | None]) -> Iterator[Entry]:
    for name, condition in troubles.items():
        if condition:
            alerts = (_alert(session, room, name, condition, clock.now_ms()) for room in _open_rooms(session, only))
            yield from filter(None, alerts)


def _alert(session: Session, room: Room, name: str, condition: Condition, now: int) -> Entry | None:
    trouble, since = condition.trouble or "", condition.since
    if trouble == EXITED and (shift := running_shift(session, room.id, now)):
        loss = note_loss(session, room, shift, name, since)
        return loss and entry_of(session, loss)
    too_soon = trouble == AT_A_DIALOG and not clock.is_overdue(since, room.dialog_alert_after, now)
    id = derived_id("trouble", room.id, name.casefold(), trouble, str(since))
    if too_soon or was_stopped(session.local, name) or session.timeline.get(room.id, id):
        return None
    if not (tasks := [task for task, owner in _owned(session, room) if same_name(owner, name)]):
        return None
    advice = {
        EXITED: f"Bring it back: foxroom restore {room.id} {name}",
        AT_LIMIT: f"Wait, or move the work: foxroom task reassign {room.id} {tasks[0]} --to NAME",
        AT_A_DIALOG: f"It has for {durations.roughly(now - since)}. See: foxroom approvals",
    }
    body = f"{name} {trouble}, and owns task{'s' * (len(tasks) > 1)} {in_brief(tasks)}.\n{advice[trouble]}"
    # A coordinator that is in trouble cannot hear of it.
    to = None if same_name(room.coordinator, name) else room.coordinator
    fields: dict[str, object]
    fields = {"to": to, "body": body, "kind": "alert", "priority": 2 if to else 1, "task": tasks[0], "mentions": []}
    return entry_of(session, session.add(room.id, SYSTEM, "message", {**fields, "member": name}, id=id))


def _open_rooms(session: Session, only: str | None) -> list[Room]:
    rooms = (get_room(session, name) for name in served_rooms(session, only) if Room(name).is_for_a_team)
    return [room for room in rooms if not room.closed]


def _agents_of_a_shift(session: Session, room: Room) -> list[str]:
    """List a shift's agents whose panes need watching.

    One that is typed into whatever it does needs no look at its pane while its process runs.
    """
    bindings = all_bindings(session.local) if running_shift(session, room.id, clock.now_ms()) else []
    theirs = (one for one in bindings if one.room == room.id)
    return [one.member.casefold() for one in theirs if not one.type_into or has_ended(session.local, one)]


def _owned(session: Session, room: Room) -> list[tuple[str, str]]:
    """List the id and the owner of each task or story that is being worked on or is blocked."""
    begun = list_tasks(session, room, (IN_PROGRESS, BLOCKED), None)
    return [(task.id, task.owner) for task in begun if task.owner and task.status != IN_REVIEW]
