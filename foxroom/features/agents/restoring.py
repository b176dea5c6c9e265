"""Restoring an agent for whom a message waits, in a room that allows it."""

from functools import partial

from foxroom.core import clock
from foxroom.core.errors import FoxroomError
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM, same_name
from foxroom.features.agents import launching, spawning
from foxroom.features.agents.report import is_alive
from foxroom.features.delivery import outbox, wake_policy
from foxroom.features.loop.duties import served_rooms
from foxroom.features.members.agent_records import Launch, keep_launch, launches
from foxroom.features.messages.model import is_for_everyone, named_in
from foxroom.features.rooms.model import MAIL
from foxroom.features.rooms.queries import find_member, get_room
from foxroom.features.shifts.budget import take_turn
from foxroom.store.session import Session
from foxroom.store.store import Store


def restore_the_mentioned(store: Store, only: str | None) -> bool:
    """Return whether there was one. Each message gives one try, so an agent that cannot start makes no loop."""
    if not store.run(partial(_mentioned, only=only)):
        return False
    with launching.alone(store):
        for launch in store.run(partial(_mentioned, only=only)):  # a command may have come first
            if not store.run(partial(_use_its_try, launch=launch)):
                continue
            try:
                launching.start(store, [spawning.restart_of(store, launch, spawning.Options())])
            except (FoxroomError, OSError) as error:
                store.warn(f"{launch.id} was not restored: {error}")
    return True


def _mentioned(session: Session, only: str | None) -> list[Launch]:
    found, served = [], served_rooms(session, only)
    for launch in launches(session.local):
        room = get_room(session, launch.room) if launch.room and launch.room in served else None
        if room is None or room.closed or not room.restore_on_mention or not launch.is_an_agent:
            continue
        if not is_alive(session.local, launch.id) and find_member(session, room, launch.id):
            queue = outbox.collect(session, room.id, launch.id)
            due = set(wake_policy.due(session, room.id, launch.id, queue, clock.now_ms()).positions) & set(
                queue.addressed
            )
            events = session.timeline.at_positions(seq for seq in due if seq > launch.restored_for)
            if seqs := [event.seq for event in events if _calls(event, launch.id)]:
                found.append(launch._replace(restored_for=max(seqs)))
    return found


def _calls(event: Event, name: str) -> bool:
    """Say whether an entry calls for this agent. The loop's reminders do not, and nor does what is for everyone."""
    to_all = event.type == "message" and is_for_everyone(event)
    return event.sender != SYSTEM and (not to_all or any(same_name(name, named) for named in named_in(event)))


def _use_its_try(session: Session, launch: Launch) -> bool:
    if may_wake := take_turn(session, [launch.room or MAIL], launch.id, "a restore for a mention"):
        keep_launch(session.local, launch.id, launch)
    return may_wake
