"""Reading the room `mail` as a mailbox."""

from collections.abc import Sequence

from foxroom.core import clock
from foxroom.core.names import same_name
from foxroom.features.members.directory import directory, find_among
from foxroom.features.messages.filters import labelled
from foxroom.features.messages.model import priority_of
from foxroom.features.messages.needs import Needs, all_needs, most_pressing
from foxroom.features.messages.operations import root_of
from foxroom.features.rooms.model import EVERYONE, SEEN, UNREAD, Room
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.store.session import Session

_LEASES = "leases"  # local state, by reader: from when and until when each message is hidden


def mail_for(
    session: Session, room: Room, reader: str, *, only_unread: bool, task: str | None, stream: str | None, limit: int
) -> list[Entry]:
    """List a member's mail by priority, then oldest first.

    Where the limit leaves some out, those are the ones dealt with longest ago.
    """
    most = -1 if task or stream else limit
    needs = all_needs(session, room, reader, most)
    past: Needs = {
        place: []
        for member, reason in (() if only_unread else ((reader, UNREAD), (reader, SEEN), (EVERYONE, UNREAD)))
        for place in session.states.noticed(room.id, member, reason, newest=True, limit=most)
        if place not in needs
    }
    earlier = sorted(most_pressing(session, past, None), reverse=True)
    chosen = [
        (event, reasons)
        for event, reasons in most_pressing(session, needs, None) + earlier
        if (reasons or not same_name(event.sender, reader))
        and (task is None or task in (event.text("task"), event.text("task_id")))
        and (stream is None or same_name(stream, event.text("stream")))
    ][:limit]
    return [entry_of(session, *pair) for pair in sorted(chosen, key=lambda pair: (priority_of(pair[0]), pair[0][:2]))]


def conversation_with(session: Session, room: Room, name: str, id: str) -> str | None:
    """Return the root of a conversation's thread, if it has begun."""
    member = find_among(session, [listing.member for listing in directory(session)], name := name.removeprefix("@"))
    for event in labelled(session, room.id, "conversation", id):
        if event.text("conversation") == id and same_name(event.text("to"), member.id if member else name):
            return root_of(event)
    return None


def leases_of(session: Session, reader: str, now: int) -> dict[str, tuple[int, int]]:
    saved = (item for item in session.local.get(_LEASES, reader).items() if isinstance(item[1], list))
    return {id: (since, until) for id, (since, until) in saved if clock.due_after(since, until - since, now) > now}


def lease(session: Session, reader: str, entries: Sequence[Entry], until: int, now: int) -> None:
    """Hide them from the other workers of this name in this clone."""
    if entries:
        taken = {entry.id: (now, until) for entry in entries}
        session.local.put(_LEASES, reader, value=leases_of(session, reader, now) | taken)
