"""`notify-idle`: one mention when a member's turn ends."""

from foxroom.core import clock
from foxroom.core.errors import NotFound, suggest
from foxroom.core.event import Event
from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM, as_member_name, same_name
from foxroom.features.members.admission import ALIVE
from foxroom.features.members.agent_records import launches
from foxroom.features.members.directory import directory, find_among
from foxroom.features.members.identity import Actor
from foxroom.features.members.presence import IDLE, activity_of, is_here, is_in_a_turn, is_starting, set_activity
from foxroom.features.rooms.model import AGENT, Member, Room
from foxroom.features.rooms.queries import find_member, get_member, get_room, membership
from foxroom.store.session import Session

WATCHED = "idle.watched"


def watch(session: Session, room: Room, watcher: Member, name: str, now: int) -> Event:
    """Watch for the end of a member's turn.

    Return the mention, if it is posted at once, or else the entry that waits for it.
    """
    watched = _watchable(session, room, name)
    waiting = [
        event
        for event in _waiting(session, room, now)
        if same_name(event.sender, watcher.id) and same_name(event.text("member"), watched.id)
    ]
    fields = {"body": f"asked to be told when {watched.id} is idle", "member": watched.id}
    event = waiting[0] if waiting else session.add(room.id, watcher.id, WATCHED, fields)
    tell_watchers(session, room, now)
    return session.timeline.get(room.id, _mention_id(event)) or event


def report_activity(session: Session, actor: Actor, state: str) -> str:
    """Return the member's id."""
    listing = next((listing for listing in directory(session) if same_name(listing.member.id, actor.id)), None)
    if listing is None:
        hint = "Join one first: " + suggest("join", "ROOM", as_member_name(actor.id))
        raise NotFound("unknown_member", f"{actor.id} is in no room.", hint)
    note_activity(session, listing.member.id, state)
    return listing.member.id


def note_activity(session: Session, member: str, state: str) -> None:
    """Note what an agent is doing.

    An agent's hooks call this at its every step, so the same state again is only a sign of life.
    """
    now = clock.now_ms()
    if activity_of(session.local, member, now) == state:
        session.local.touch(ALIVE, member, ms=now)
    else:
        set_activity(session.local, member, state, now)
    for room in session.timeline.rooms() if state == IDLE else ():
        tell_watchers(session, get_room(session, room), now)


def tell_watchers(session: Session, room: Room, now: int) -> None:
    """Post the mentions that are due.

    Only the clone where a member works knows of their turns, so a watch on anyone else waits for that one.
    """
    for event in () if room.closed else _waiting(session, room, now):
        if news := _end_of_turn(session, room, event.text("member") or "", now):
            fields = {"to": event.sender, "body": f"@{event.sender} {news}.", "mentions": [event.sender]}
            session.add(room.id, SYSTEM, "message", {**fields, "kind": "status"}, id=_mention_id(event))


def _watchable(session: Session, room: Room, name: str) -> Member:
    """Find a member, or an agent that is in another room or in none, such as a private child."""
    try:
        return get_member(session, room, name)
    except NotFound:
        known = {launch.id.casefold(): Member(launch.id, AGENT) for launch in launches(session.local)}
        known |= {member.id.casefold(): member for member, _ in directory(session)}
        if outsider := find_among(session, list(known.values()), name.removeprefix("@")):
            return outsider
        raise


def _end_of_turn(session: Session, room: Room, name: str, now: int) -> str | None:
    local, known = session.local, membership(session, room, name)
    if known and not known.present:
        return f"{name} has left" if known.left_clock >= 0 else None
    if not is_here(local, name) or is_in_a_turn(local, name, now) or is_starting(local, name, now):
        return None
    return f"{name} {'is idle' if activity_of(local, name, now) == IDLE else 'reports no turn under way'}"


def _waiting(session: Session, room: Room, now: int) -> list[Event]:
    recent = session.timeline.of_type(room.id, WATCHED, after_clock=now - room.notify_idle_ttl)
    return [
        event
        for event in recent
        if now - event.ms < room.notify_idle_ttl
        and session.timeline.get(room.id, _mention_id(event)) is None
        and find_member(session, room, event.sender)
    ]


def _mention_id(watch: Event) -> str:
    return derived_id(WATCHED, watch.id)
