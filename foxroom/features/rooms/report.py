"""A room, and whoever is acting, as readers see them."""

from typing import Any, NamedTuple

from foxroom.features.members.admission import member_for
from foxroom.features.members.identity import Actor
from foxroom.features.rooms.model import AGENT, PERSON, Member
from foxroom.features.rooms.queries import get_room, members
from foxroom.features.rooms.settings import settings_of
from foxroom.features.turns.model import speaking_order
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


def identity_of(session: Session, actor: Actor, room: str | None) -> Identity:
    names = session.timeline.rooms() if room is None else [room]
    found = {name: member for name in names if (member := member_for(session, get_room(session, name), actor))}
    known = next(iter(found.values()), None)
    kind = known.kind if known else PERSON if actor.person else AGENT
    return Identity(known.id if known else actor.id, kind, actor.source, list(found))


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
