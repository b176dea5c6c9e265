"""Finding rooms, members and entries by what a user calls them."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from foxroom.core.errors import BadInput, NotFound, Refused, did_you_mean, suggest
from foxroom.core.event import Event
from foxroom.core.ids import is_id, meant_by
from foxroom.core.names import is_room_name, same_name
from foxroom.core.text import is_utf8
from foxroom.features.members.identity import in_this_clone, seats
from foxroom.features.rooms.model import PERSON, PRESENT, ROOM, Member, Membership, Room, member_entity
from foxroom.store.session import Session

T = TypeVar("T")
Finder = Callable[[str], Sequence[tuple[str, T]]]  # from the start of an id to what has it, in order of id

MOST_CANDIDATES = 6
SHORTEST_SESSION = 8


def get_room(session: Session, name: str) -> Room:
    if is_room_name(name) and (state := session.states.get(name, ROOM)):
        return Room(**state)
    rooms = session.timeline.rooms()
    if name in rooms or Room(name).admits_anyone:  # its first events have not arrived
        return Room(name)
    if is_id(name) and len(name) > 3 and (home := next((room for room in rooms if _holds(session, room, name)), None)):
        raise NotFound("unknown_room", f"{name} is an id, not a room.", f"Put the room before it: {home} {name}")
    create = suggest("create", name if is_room_name(name) else "ROOM")
    sync = "If a colleague has made it, run `foxroom sync`. " if session.config.syncs_live else ""
    raise NotFound(
        "unknown_room",
        f"There is no room {name!r}.",
        f"{did_you_mean(name, rooms)}{sync}List the rooms with " + suggest("ls") + ", or make one: " + create,
    )


def implied_room(session: Session, id: str | None) -> str:
    """Return the room that is meant when none is named: that of an id, FOXROOM_ROOM, or the only one."""
    rooms, preferred = session.timeline.rooms(), os.environ.get("FOXROOM_ROOM")
    holding = [room for room in rooms if id and _holds(session, room, id)]
    if preferred and (preferred in holding or len(holding) != 1):
        return preferred
    # A room cannot be deleted, so one that was made by mistake and left must not get in the way.
    rooms = [room for room in rooms if session.states.count(room, PRESENT)] or rooms
    rooms = [room for room in rooms if Room(room).is_for_a_team and not get_room(session, room).closed] or rooms
    if len(holding or rooms) == 1:
        return (holding or rooms)[0]
    if not rooms:
        raise NotFound("unknown_room", "There is no room yet.", "Make one: " + suggest("create", "ROOM"))
    if id and not holding:
        near = _near(partial(_events, session, None), id) or did_you_mean(id, rooms)
        hint = f"{near}Look it up: " + suggest("task list", "ROOM") + ", or " + suggest("read", "ROOM")
        raise NotFound("unknown_id", f"Nothing in any room has the id {id!r}.", hint)
    raise BadInput("which_room", f"Which room: {', '.join(holding or rooms)}?", "Name it first, or set FOXROOM_ROOM.")


def _holds(session: Session, room: str, prefix: str) -> bool:
    """Say whether a room has this id.

    What was made by hand has its file's name for an id, and no entry does. Nor does any have an imported id.
    """
    named = (session.states.with_prefix(room, f"{family}:{prefix}", 1) for family in ("task", "plan"))
    imported = session.states.with_facet(room, f"old id:{prefix.casefold()}") if is_utf8(prefix) else []
    return bool(imported) or (is_id(prefix) and bool(session.timeline.with_prefix(room, prefix, 1) or any(named)))


def members(session: Session, room: Room) -> list[Member]:
    """List a room's members, in the order in which they first joined."""
    return [Member(**state["member"]) for state in session.states.on_shelves(room.id, [PRESENT])]


def membership(session: Session, room: Room, name: str) -> Membership | None:
    state = session.states.get(room.id, member_entity(name)) if is_utf8(name) else None
    return Membership(**{**state, "member": Member(**state["member"])}) if state else None


def has_left(session: Session, room: Room, name: str) -> bool:
    known = membership(session, room, name)
    return known is not None and not known.present and known.left_clock >= 0


def find_member(session: Session, room: Room, name: str) -> Member | None:
    if (found := membership(session, room, name)) and found.present:
        return found.member
    namesakes = [member for member in members(session, room) if answers_to(session, member, name)]
    return namesakes[0] if len(namesakes) == 1 else None


def answers_to(session: Session, member: Member, name: str) -> bool:
    """Say whether a member goes by a name.

    A person answers to their git name, and an agent to the start of its session's id.
    """
    if same_name(member.name, name):
        return True
    if member.id.startswith(f"{name}-") and member.id == in_this_clone(session.local, name):
        return True  # `claude` is this clone's claude, and never a colleague's
    id = session_of(session, member) if len(name) >= SHORTEST_SESSION else None
    return id is not None and id.casefold().startswith(name.casefold())


def session_of(session: Session, member: Member) -> str | None:
    """Return a member's session: the one given on joining, else that of the agent CLI that joined under
    this name here.
    """
    joined_from = [seat["session"] for seat in seats(session.local) if same_name(seat["member"], member.id)]
    return member.session or next(filter(None, reversed(joined_from)), None)


def is_person(session: Session, room: Room, name: str) -> bool:
    known = membership(session, room, name)
    return known is not None and known.member.kind == PERSON


def get_member(session: Session, room: Room, name: str) -> Member:
    """Find a member by name, also by `@name` or `@coordinator`."""
    if same_name(name, "@coordinator") and room.coordinator is None:
        raise NotFound(
            "unknown_member", f"{room.id} has no coordinator.", f"Name one: foxroom coordinator set {room.id} NAME"
        )
    wanted = room.coordinator if room.coordinator and same_name(name, "@coordinator") else name.removeprefix("@")
    if member := find_member(session, room, wanted):
        return member
    near = did_you_mean(wanted, [*(member.id for member in members(session, room)), "@coordinator"])
    raise NotFound(
        "unknown_member", f"{room.id} has no member {wanted!r}.", f"{near}See who is there: " + suggest("info", room.id)
    )


def get_writer(session: Session, room: Room, name: str) -> Member:
    """Return a member who can answer."""
    if (member := get_member(session, room, name)).read_only:
        raise Refused("read_only", f"{member.id} is read-only, and cannot answer.", "Name another member.")
    return member


def get_event(session: Session, room: Room, prefix: str) -> Event:
    return the_one(partial(_events, session, room.id), prefix, f"entry in {room.id}", suggest("read", room.id))


def _events(session: Session, room: str | None, prefix: str) -> list[tuple[str, Event]]:
    found = session.timeline.with_prefix(room, prefix, MOST_CANDIDATES) if is_id(prefix) else []
    return [(event.id, event) for event in found]


def the_one(find: Finder[T], prefix: str, what: str, listing: str) -> T:
    """Return the thing whose id is, or alone starts with, the prefix."""
    if candidates := find(prefix):
        return unambiguous(candidates, prefix, what)
    raise no_such_id(find, prefix, what, listing)


def no_such_id(find: Finder[T], prefix: str, what: str, listing: str) -> NotFound:
    """Make the error for an unknown id.

    It looks for what was meant with hundreds of queries, so make it only for a reader.
    """
    return NotFound("unknown_id", f"No {what} has the id {prefix!r}.", f"{_near(find, prefix)}Look it up: " + listing)


def unambiguous(candidates: Sequence[tuple[str, T]], prefix: str, what: str) -> T:
    if len(candidates) > 1 and candidates[0][0] != prefix:
        ids = ", ".join(id for id, _ in candidates)
        raise BadInput("ambiguous_id", f"More than one {what} starts with {prefix!r}: {ids}.", "Give more of the id.")
    return candidates[0][1]


def among(things: Mapping[str, T]) -> Finder[T]:
    return lambda start: [(id, things[id]) for id in sorted(things) if start and id.startswith(start)]


def _near(find: Finder[T], mistyped: str) -> str:
    return did_you_mean(mistyped, {id for start in meant_by(mistyped) for id, _ in find(start)}, likeness=0)


def coordinates(room: Room, member: Member) -> bool:
    return same_name(room.coordinator, member.id)


def oversees(room: Room, member: Member) -> bool:
    """Say whether a member may direct the room.

    A person counts beside the coordinator, so that a dead agent never locks a room.
    """
    return member.kind == PERSON or coordinates(room, member)


def require_coordinator(room: Room, member: Member, to_do: str) -> None:
    if not oversees(room, member):
        why = f"Only the coordinator ({room.coordinator or 'there is none'}) or a person may {to_do}."
        raise Refused("not_coordinator", why, ask_the_coordinator(room))


def ask_the_coordinator(room: Room) -> str:
    """Return the hint for what only the coordinator may do."""
    if room.coordinator is None:
        return f"Name a coordinator: foxroom coordinator set {room.id} NAME"
    return "Ask: " + suggest("send", room.id, "TEXT", to="@coordinator")
