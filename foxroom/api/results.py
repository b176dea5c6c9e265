"""Results that put several features' values together."""

from typing import Any, NamedTuple

from foxroom.features.entries import Entry, entry_of
from foxroom.features.messages.turns import speaking_order
from foxroom.features.rooms.enlisting import member_for
from foxroom.features.rooms.identity import Actor
from foxroom.features.rooms.model import AGENT, PERSON, Member, Room
from foxroom.features.rooms.queries import get_room, members
from foxroom.features.rooms.settings import settings_of
from foxroom.features.tasks.model import Task
from foxroom.git.log import CommitLine
from foxroom.store.session import Session


class RoomInfo(NamedTuple):
    id: str
    title: str
    topic: str
    coordinator: str | None
    created_at: str | None
    closed: bool
    mode: str
    members: list[Member]
    settings: dict[str, Any]  # all of them, with durations spelled as in 1h30m


class Identity(NamedTuple):
    id: str
    kind: str  # agent or person
    source: str  # where the name came from
    rooms: list[str]


class TaskHistory(NamedTuple):
    task: Task
    history: list[Entry]  # with the messages that were sent about it
    commits: list[CommitLine]  # those whose trailers name it
    subtasks: list[str]
    needed_by: list[str]  # the tasks that depend on it


def identity_of(session: Session, actor: Actor, room: str | None) -> Identity:
    names = session.timeline.rooms() if room is None else [room]
    found = {name: member for name in names if (member := member_for(session, get_room(session, name), actor))}
    known = next(iter(found.values()), None)
    kind = known.kind if known else PERSON if actor.person else AGENT
    return Identity(known.id if known else actor.id, kind, actor.source, list(found))


def task_history(session: Session, room: Room, id: str) -> TaskHistory:
    """Without its commits, which git is asked for outside the lock."""
    from foxroom.features.tasks.queries import get_current_task, history
    from foxroom.features.tasks.ready import tasks_leading_to
    from foxroom.store.graph import NEEDS, PART_OF

    task = get_current_task(session, room, id)
    events = history(session, task)
    related = (tasks_leading_to(session, task, kind) for kind in (PART_OF, NEEDS))
    return TaskHistory(task, [entry_of(session, event) for event in events], [], next(related), next(related))


def room_info(session: Session, name: str) -> RoomInfo:
    room = get_room(session, name)
    present = members(session, room)
    mode = speaking_order(room, present)[0]
    return RoomInfo(
        room.id,
        room.title,
        room.topic,
        room.coordinator,
        room.created_at,
        room.closed,
        mode,
        present,
        settings_of(room),
    )
