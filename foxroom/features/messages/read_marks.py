"""What a member has read in this clone.

Kept as the spans of arrival order that are still unread, so its size does not grow with what has been read.
"""

from collections.abc import Iterable

from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.messages.model import is_traffic_for
from foxroom.features.rooms.model import EVERYONE, SEEN, UNREAD, Room, member_entity
from foxroom.store.session import Session
from foxroom.store.timeline import END

Span = tuple[int, int]

MOST_COUNTED = 100
_MOST_LOOKED_AT = 1000
_MOST_OWN = 20
_MOST_SPANS = 200  # past this, the oldest count as read unless something in them is addressed to the member


def unread_spans(session: Session, room: str, member: str) -> list[Span]:
    return [(first, last) for first, last in session.bookmark("read", room, member).get("unread", [(0, END)])]


def is_unread(spans: list[Span], seq: int) -> bool:
    return next((seq <= last for first, last in reversed(spans) if first <= seq), False)


def mark_read(session: Session, room: str, member: str, seqs: Iterable[int]) -> None:
    from bisect import bisect_left, bisect_right

    read, old, new = sorted(seqs), unread_spans(session, room, member), []
    for first, last in old:
        inside = read[bisect_left(read, first) : bisect_right(read, last)]
        pieces = zip([first, *(seq + 1 for seq in inside)], [*(seq - 1 for seq in inside), last], strict=True)
        new += [piece for piece in pieces if not inside or piece[1] == END or _has_news(session, room, member, piece)]
    if len(new) > _MOST_SPANS:
        forgettable = new[: _MOST_SPANS // 2]
        new[: len(forgettable)] = [span for span in forgettable if addressed_in(session, room, member, [span], 1)]
    if new != old:
        session.set_bookmark("read", room, member, value={"unread": new})


def mark_unread(session: Session, room: str, member: str, seq: int) -> None:
    if not is_unread(spans := unread_spans(session, room, member), seq):
        session.set_bookmark("read", room, member, value={"unread": sorted([*spans, (seq, seq)])})


def mark_all_read(session: Session, room: str, member: str) -> None:
    session.set_bookmark("read", room, member, value={"unread": [(session.timeline.last_arrival(room) + 1, END)]})


def _has_news(session: Session, room: str, member: str, span: Span) -> bool:
    """Say whether a span holds news for a member.

    What they wrote is none, or it would leave a span between any two reads.
    """
    senders = [sender for _, _, sender in session.timeline.headers(room, *span, _MOST_OWN)]
    if len(senders) == _MOST_OWN or not all(same_name(sender, member) for sender in senders):
        return True
    return bool(senders and addressed_in(session, room, member, [span], 1))


def addressed_in(session: Session, room: str, member: str, spans: list[Span], limit: int) -> list[tuple[int, int]]:
    """Return the priority and position of what is addressed to a member within the spans, at most `limit` from each."""
    noticed = session.states.noticed
    found = {row for span in spans for row in noticed(room, member, UNREAD, span=span, limit=limit)}
    if spans and noticed(room, EVERYONE, UNREAD, span=(spans[0][0], spans[-1][1]), limit=1):
        since, seen = _hears_all_since(session, room, member), (member, SEEN)
        for span in spans:
            found.update(noticed(room, EVERYONE, UNREAD, span=span, after_clock=since, unless=seen, limit=limit))
    return sorted(found)


def is_addressed(session: Session, event: Event, member: str) -> bool:
    return bool(addressed_in(session, event.room, member, [(event.seq, event.seq)], 1))


def _hears_all_since(session: Session, room: str, member: str) -> int:
    """Return the clock from which a member hears what is for everyone.

    Mail to everyone waits for those who start later.
    """
    state = None if Room(room).admits_anyone else session.states.get(room, member_entity(member))
    return int(state["joined_clock"]) if state else -1


def count_unread(session: Session, room: str, member: str, besides: Iterable[int] = ()) -> int:
    """Count no further than MOST_COUNTED, and only among the latest arrivals."""
    count, budget, left_out = 0, _MOST_LOOKED_AT, set(besides)
    for span in reversed(unread_spans(session, room, member)):
        headers = session.timeline.headers(room, *span, budget)
        count += sum(is_traffic_for(member, type, sender) for seq, type, sender in headers if seq not in left_out)
        budget -= len(headers)
        if count >= MOST_COUNTED or not budget:
            break
    return min(count, MOST_COUNTED)
