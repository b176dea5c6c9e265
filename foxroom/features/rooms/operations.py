"""Making and governing a room."""

from collections.abc import Mapping

from foxroom.core.errors import Refused, suggest
from foxroom.core.names import checked_member_name, checked_room_name
from foxroom.core.text import checked_text
from foxroom.features.members.admission import enlist, note_alive
from foxroom.features.members.identity import Actor, take_seat
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import coordinates, find_member, get_member, get_room, oversees, require_coordinator
from foxroom.features.rooms.settings import checked_settings, settings_of
from foxroom.store.session import Session

_LONGEST_ROLE = 64


def create(session: Session, name: str, actor: Actor, settings: Mapping[str, object]) -> Room:
    room = open_room(session, name, actor, settings)
    if (creator := enlist(session, room, actor)).kind != PERSON:
        take_seat(session.local, "" if actor.project else session.checkout.name, name, creator.id)
    note_alive(session, creator, actor)
    return room


def open_room(session: Session, name: str, actor: Actor, settings: Mapping[str, object]) -> Room:
    if checked_room_name(name) in session.timeline.rooms() and get_room(session, name).created_at:
        raise Refused("room_exists", f"The room {name} exists already.", "Join it: " + suggest("join", name, "NAME"))
    session.add(name, checked_member_name(actor.id), "room.created", checked_settings(settings))
    return get_room(session, name)


def patch(session: Session, room: Room, member: Member, settings: Mapping[str, object]) -> None:
    require_coordinator(room, member, "change the room")
    present = settings_of(room)
    if changes := {name: value for name, value in checked_settings(settings).items() if value != present[name]}:
        session.add(room.id, member.id, "room.patched", changes)


def set_closed(session: Session, room: Room, member: Member, closed: bool) -> None:
    require_coordinator(room, member, "close the room" if closed else "reopen the room")
    if closed != room.closed:
        session.add(room.id, member.id, "room.closed" if closed else "room.reopened", {})


def set_role(session: Session, room: Room, by: Member, member: Member, role: str | None) -> None:
    if (role := checked_role(role)) == member.role:
        return
    if not oversees(room, by):
        raise Refused(
            "not_coordinator",
            f"Only the coordinator ({room.coordinator or 'there is none'}) may change the role of {member.id}.",
            f"The coordinator runs: foxroom patch {room.id} --role {member.id}=ROLE",
        )
    session.add(room.id, by.id, "member.changed", {"member": member.id, "role": role})


def set_coordinator(session: Session, room: Room, by: Member, name: str) -> Room:
    successor = get_member(session, room, name)
    if successor.read_only:
        raise Refused("read_only", f"{successor.id} is read-only, and cannot coordinate.", "Name another member.")
    vacant = room.coordinator is None or find_member(session, room, room.coordinator) is None
    forced = not (vacant or coordinates(room, by))
    if forced:
        require_coordinator(room, by, "hand the role on")
    if successor.muted:
        session.add(room.id, by.id, "member.unmuted", {"member": successor.id})
    if not coordinates(room, successor):
        session.add(room.id, by.id, "coordinator.changed", {"to": successor.id, **({"forced": True} if forced else {})})
    return get_room(session, room.id)


def checked_role(role: str | None) -> str | None:
    return checked_text(role or "", "role", _LONGEST_ROLE, may_be_empty=True).strip() or None
