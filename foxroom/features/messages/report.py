"""What needs a member."""

from typing import NamedTuple

from foxroom.core.errors import check_limit
from foxroom.core.event import Event
from foxroom.features.messages.needs import all_needs, is_missed_turn, most_pressing
from foxroom.features.messages.read_marks import MOST_COUNTED, count_unread
from foxroom.features.rooms.model import MAIL, Room
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.store.session import Session


class Inbox(NamedTuple):
    entries: list[Entry]  # by priority, then oldest first
    more: bool  # the limit left some out
    other_unread: int
    other_unread_capped: bool  # there are at least that many
    has_mail: bool  # something needs them in the room `mail` too


def inbox(session: Session, room: Room, member: str, limit: int | None, after: Event | None = None) -> Inbox:
    """Return what needs a member.

    `after` is the last that was chosen for an earlier page, which may have left the inbox since.
    """
    check_limit(limit)
    needs = all_needs(session, room, member, -1 if limit is None or after else limit + 1)
    if after:
        last = session.ledger.rules.priority_of(after), after.seq
        needs = {place: reasons for place, reasons in needs.items() if place > last}
    shown = most_pressing(session, needs, limit)
    others = (
        0
        if not room.has_an_audience
        else count_unread(session, room.id, member, besides=(event.seq for event, _ in shown))
    )
    has_mail = (
        room.is_for_a_team and MAIL in session.timeline.rooms() and bool(all_needs(session, Room(MAIL), member, 1))
    )
    entries = [entry_of(session, event, reasons) for event, reasons in shown if not is_missed_turn(session, event)]
    return Inbox(entries, len(needs) > len(shown), others, others >= MOST_COUNTED, has_mail)
