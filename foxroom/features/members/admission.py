"""From whoever is acting to a member of a room."""

from foxroom.core import clock, ids
from foxroom.core.errors import Refused, suggest
from foxroom.core.names import SYSTEM, checked_member_name
from foxroom.features.members.identity import Actor
from foxroom.features.rooms.model import AGENT, MAIL, PERSON, Member, Room
from foxroom.features.rooms.queries import find_member, get_member
from foxroom.store.session import Session

ALIVE = "alive"  # local state, by member: touched by each of their commands
CHILD = "child"  # local state, by member: the agent that started them, with no room
VISITING = "visiting"  # local state, by member: they work in another repository


def member_for(session: Session, room: Room, actor: Actor) -> Member | None:
    if member := find_member(session, room, actor.id):
        return member
    by_name = find_member(session, room, actor.name) if actor.name else None
    # A namesake with an address of their own is someone else.
    return by_name if by_name and by_name.kind == PERSON and by_name.name is None else None


def member_or_newcomer(session: Session, room: Room, actor: Actor) -> Member:
    """Return the member that an actor is, or would be after their first write."""
    return member_for(session, room, actor) or Member(actor.id, PERSON if actor.person else AGENT)


def name_in(session: Session, room: Room, actor: Actor) -> str:
    """Return what the room calls an actor, or will once they join."""
    return (member_for(session, room, actor) or actor).id


def reader(session: Session, room: Room, actor: Actor) -> Member:
    """Return the member who reads.

    A mistyped name must not pass for an empty inbox. The git user's cannot be mistyped, and mail takes any.
    """
    member = member_for(session, room, actor)
    if member is None and (actor.person or room.admits_anyone):
        member = Member(checked_member_name(actor.id), PERSON if actor.person else AGENT)
    member = member or get_member(session, room, actor.id)
    note_alive(session, member, actor)
    return member


def enlist(session: Session, room: Room, actor: Actor) -> Member:
    """Return the actor as a member. A writer who is not one joins with their first write."""
    if member := member_for(session, room, actor):
        return member
    if room.is_for_a_team and (parent := session.local.get(CHILD, actor.id).get("parent")):
        hint = "Tell them, and they pass on what the room should see: " + suggest("send", "mail", "TEXT", to=parent)
        raise Refused("private_child", f"{actor.id} is private to {parent}, and not in {room.id}.", hint)
    return add_member(session, room, actor, by=actor.id)


def admit(session: Session, room: Room, actor: Actor, *, even_if_closed: bool = False) -> Member:
    """Enlist someone who is about to write, if they may."""
    if not even_if_closed:
        require_open(room)
    if room.admits_anyone:
        start_mail(session)
    member = enlist(session, room, actor)
    if member.kind == PERSON and not actor.person:  # the git user has been looked at already
        from foxroom.features.members.persons import refuse_an_agent_as

        refuse_an_agent_as(session.local, member.id)
    if member.read_only:
        raise Refused(
            "read_only",
            f"{member.id} is a read-only member of {room.id}.",
            "The coordinator can change that: "
            + suggest("join", room.id, member.id, no_read_only=True, as_="COORDINATOR"),
        )
    note_alive(session, member, actor)
    return member


def start_mail(session: Session) -> None:
    if MAIL not in session.timeline.rooms():
        # One id, so that two clones that both start the mail have not raced.
        session.add(MAIL, SYSTEM, "room.created", {"title": "Mail"}, id=ids.derived_id("room", MAIL))


def require_open(room: Room) -> None:
    if room.closed:
        hint = f"The coordinator or a person can reopen it: foxroom reopen {room.id}"
        raise Refused("room_closed", f"The room {room.id} is closed, and takes no writes.", hint)


def note_alive(session: Session, member: Member, actor: Actor) -> None:
    session.local.touch(ALIVE, member.id, ms=clock.now_ms())
    if actor.project:
        session.local.cache(VISITING, member.id, value={"project": actor.project})


def add_member(
    session: Session, room: Room, actor: Actor, *, by: str, session_id: str | None = None, **more: object
) -> Member:
    details: dict[str, object] = {"member": checked_member_name(actor.id), "person": actor.person, "name": actor.name}
    details |= {"session": session_id, **more}
    session.add(room.id, by, "member.joined", {key: value for key, value in details.items() if value})
    return get_member(session, room, actor.id)
