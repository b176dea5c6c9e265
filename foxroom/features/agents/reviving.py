"""When an agent dies in a shift: its work goes back, and it is restored a few times."""

from collections.abc import Iterator
from functools import partial

from foxroom.core import clock
from foxroom.core.errors import FoxroomError
from foxroom.core.event import Event
from foxroom.core.ids import derived_id
from foxroom.core.names import same_name
from foxroom.core.text import in_brief
from foxroom.features.agents import launching, spawning
from foxroom.features.agents.report import is_alive
from foxroom.features.loop.duties import served_rooms
from foxroom.features.members.agent_records import Launch, launch_of, was_stopped
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import find_member, get_room
from foxroom.features.shifts import wording
from foxroom.features.shifts.budget import take_turn
from foxroom.features.shifts.model import LOST, RESTORED, Shift
from foxroom.features.shifts.operations import relieve_lead, say
from foxroom.features.shifts.queries import events_of, running_shift
from foxroom.features.tasks.model import CLAIMABLE, IN_PROGRESS, Task
from foxroom.features.tasks.operations import take_back
from foxroom.features.tasks.queries import held_by
from foxroom.store.session import Session
from foxroom.store.store import Store

_MOST_RESTORES = 3  # of one agent in one shift


def note_loss(session: Session, room: Room, shift: Shift, name: str, since: int) -> Event | None:
    """Record that an agent has died, once for each exit."""
    id = derived_id(LOST, shift.id, name.casefold(), str(since))
    if session.timeline.get(room.id, id) or not find_member(session, room, name):
        return None
    tries = _restores_of(session, shift, name)
    is_old_news = (
        bool(tries[-1].text("failure")) if tries else name in shift.absent and name.casefold() not in shift.turns
    )
    launch, by_a_user = launch_of(session.local, name), was_stopped(session.local, name)
    restores = bool(launch and launch.is_an_agent) and len(tries) < _MOST_RESTORES and not (by_a_user or is_old_news)
    what = "was stopped" if by_a_user else "exited"
    freed = _free_its_work(session, room, shift, name, what, for_good=not restores)
    if is_old_news and not freed:
        return None
    coordinator = get_room(session, room.id).coordinator
    body = f"{name} {what}, and {'will' if restores else 'will not'} be restored"
    body += f". Its work is on offer again: {in_brief([task.id for task in freed])}" if freed else ""
    fields = {
        "to": coordinator if (freed or not restores) and not same_name(coordinator, name) else None,
        "body": body,
        "member": name,
        "why": what,
        "restores": restores,
        "tasks": [task.id for task in freed],
        "task": freed[0].id if freed else None,
    }
    return say(session, shift, LOST, fields, id)


def _free_its_work(session: Session, room: Room, shift: Shift, name: str, why: str, *, for_good: bool) -> list[Task]:
    """Put a dead agent's work on offer again.

    Blocked work stays as it is, since nobody else could go on with it either.
    """
    statuses = (IN_PROGRESS, *CLAIMABLE) if for_good else (IN_PROGRESS,)
    freed = [task for task in held_by(session, room, name) if task.status in statuses]
    for task in freed:
        take_back(session, room, task, f"{name} {why}")
    if for_good and same_name(name, shift.terms.lead):
        relieve_lead(session, shift)
    return freed


def restore_the_lost(store: Store, only: str | None) -> bool:
    """Return whether there was one."""
    if not store.run(lambda session: list(_lost(session, only))):
        return False
    with launching.alone(store):
        for shift, launch in store.run(lambda session: list(_lost(session, only))):  # a command may have come first
            if store.run(partial(take_turn, rooms=[shift.room], member=launch.id, how="a restore")):
                store.run(partial(_note_restore, shift=shift, name=launch.id, failure=_restore(store, launch)))
    return True


def _restore(store: Store, launch: Launch) -> str | None:
    """Return why it failed, if it did."""
    try:
        launching.start(store, [spawning.restart_of(store, launch, spawning.Options())])
    except (FoxroomError, OSError) as error:
        store.warn(f"{launch.id} was not restored: {error}")
        return error.code if isinstance(error, FoxroomError) else "system_error"
    return None


def _note_restore(session: Session, shift: Shift, name: str, failure: str | None) -> None:
    """Record that an agent was restored. A lead may have lost its memory, so it is told again what to do."""
    fields: dict[str, object] = {"body": f"restored {name}", "member": name}
    if failure:  # the error itself quotes the agent's screen, which is not for the room
        fields |= {"body": f"could not restore {name}; the loop's log says why", "failure": failure}
    elif same_name(name, shift.terms.lead):
        briefing = f"The shift goes on {wording.terms_of(shift.terms)}. {wording.briefing(shift.room, shift.terms)}"
        fields |= {"to": name, "body": f"restored {name}. {briefing}"}
    say(session, shift, RESTORED, fields)
    if failure:
        _free_its_work(session, get_room(session, shift.room), shift, name, "could not be restored", for_good=True)


def _lost(session: Session, only: str | None) -> Iterator[tuple[Shift, Launch]]:
    for shift in filter(None, (running_shift(session, room, clock.now_ms()) for room in served_rooms(session, only))):
        last = {loss.text("member") or "": loss for loss in events_of(session, shift, LOST)}
        for name, loss in last.items():
            is_due = loss.flag("restores") and all(tried < loss for tried in _restores_of(session, shift, name))
            if not is_due or is_alive(session.local, name) or was_stopped(session.local, name):
                continue
            if (launch := launch_of(session.local, name)) and find_member(session, get_room(session, shift.room), name):
                yield shift, launch


def _restores_of(session: Session, shift: Shift, name: str) -> list[Event]:
    return [event for event in events_of(session, shift, RESTORED) if same_name(event.text("member"), name)]
