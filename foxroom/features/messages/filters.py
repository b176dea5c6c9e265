"""Reading only some of a room's entries."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated, NamedTuple

from foxroom.core.arguments import Priority, one_of
from foxroom.core.errors import BadInput, check_limit, use_one_of
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.core.text import is_utf8
from foxroom.features.messages.model import (
    MARKERS,
    NOBODY,
    NORMAL,
    TO_ALL,
    checked_priority,
    is_for_everyone,
    label,
    markers_of,
    named_in,
    priority_of,
)
from foxroom.features.messages.operations import headers, read
from foxroom.features.messages.read_marks import Span, is_unread, unread_spans
from foxroom.features.rooms.model import EVERYONE, UNREAD, Room
from foxroom.features.rooms.queries import find_member, get_event, get_member, membership
from foxroom.store.session import Session
from foxroom.store.timeline import END

_PAGE = 500


class Filter(NamedTuple):
    """What to read. An entry must fit all that is given."""

    sender: str | None = None
    to: str | None = None  # addressed to, or mentioning, this member
    priority: Priority = None  # this, or more urgent
    kind: str | None = None
    subject: str | None = None  # a part of it, in any case
    stream: str | None = None
    task: str | None = None
    marker: Annotated[str | None, one_of(MARKERS)] = None
    unread: bool = False


def checked(session: Session, room: Room, only: Filter) -> Filter:
    """Check a filter. A mistyped filter must not pass for an empty room."""
    headers(None, only.priority, only.kind, None)
    priority = None if only.priority is None else checked_priority(only.priority)
    marker = only.marker and only.marker.strip("[]").upper()
    if marker is not None and marker not in MARKERS:
        raise BadInput("bad_marker", f"There is no marker {only.marker!r}.", use_one_of(MARKERS, only.marker))
    if not is_utf8(only.stream or ""):
        raise BadInput("not_utf8", "The stream is not UTF-8.", "Spell it as it was sent.")
    to = EVERYONE if (only.to or "").lower() in TO_ALL else _id_of(session, room, only.to)
    return only._replace(priority=priority, marker=marker, sender=_id_of(session, room, only.sender), to=to)


def read_only_these(
    session: Session,
    room: Room,
    only: Filter,
    *,
    limit: int | None,
    after: str | None,
    thread: str | None,
    reader: str,
    of_task: list[Event],
) -> list[Event]:
    """Return the entries that fit a filter. `of_task` has the history of the filter's task."""
    check_limit(limit)
    in_task = {event.seq for event in of_task}
    unread = unread_spans(session, room.id, reader) if only.unread else [(0, END)]

    def fitting(events: Iterable[Event]) -> Iterator[Event]:
        return (
            event
            for event in events
            if fits(event, only) and (only.task is None or event.seq in in_task)
            if not only.unread or (is_unread(unread, event.seq) and not _is_own(event, reader))
        )

    if thread is not None:
        return list(fitting(read(session, room, limit=None, after=after, thread=thread)))[-(limit or 0) :]
    if after is not None or only.unread:
        start = -1 if after is None else get_event(session, room, after).seq
        return list(islice(fitting(_arrivals(session, room, start, unread)), limit))
    newest = reversed(of_task) if only.task else _candidates(session, room, only)
    return sorted(islice(fitting(newest), limit))


def fits(event: Event, only: Filter) -> bool:
    message = event.type == "message"
    addressed = named_in(event) if message and only.to else [event.text("to") or ""]
    return (
        (only.sender is None or same_name(event.sender, only.sender))
        and (
            only.to is None
            or any(same_name(only.to, name) for name in addressed)
            or (message and is_for_everyone(event))
        )
        and (only.priority is None or (message and priority_of(event) <= int(only.priority)))
        and (only.kind is None or event.text("kind") == only.kind)
        and (only.subject is None or (message and only.subject.casefold() in (event.text("subject") or "").casefold()))
        and (only.stream is None or same_name(event.text("stream"), only.stream))
        and (only.marker is None or only.marker in markers_of(event))
    )


def labelled(session: Session, room: str, name: str, value: object, after_clock: int = -1) -> Iterator[Event]:
    """Yield the entries that have a label, the latest arrivals first."""
    last = END
    while found := session.states.noticed(
        room, NOBODY, label(name, value), span=(0, last), after_clock=after_clock, newest=True, limit=_PAGE
    ):
        yield from sorted(session.timeline.at_positions(seq for _, seq in found), key=lambda event: -event.seq)
        last = found[-1][1] - 1


def _candidates(session: Session, room: Room, only: Filter) -> Iterator[Event]:
    """Yield the entries that may fit, newest first, by way of a label if one is asked for."""
    for name in ("marker", "kind", "stream"):
        if (value := getattr(only, name)) is not None:
            return labelled(session, room.id, name, value)
    if only.priority is not None and int(only.priority) < NORMAL:
        from heapq import merge

        each = (labelled(session, room.id, "priority", priority) for priority in range(1, int(only.priority) + 1))
        return merge(*each, key=lambda event: -event.seq)
    return _newest_first(session, room)


def _newest_first(session: Session, room: Room) -> Iterator[Event]:
    page = session.timeline.newest(room.id, 1)
    while page:
        yield from page
        page = session.timeline.before(room.id, page[-1], _PAGE)


def _arrivals(session: Session, room: Room, after: int, spans: list[Span]) -> Iterator[Event]:
    """Yield the arrivals within some spans. It skips the pages that lie between them."""
    for first, last in spans:
        while after < last and (page := session.timeline.arrived_after(room.id, max(after, first - 1), _PAGE)):
            yield from page
            after = page[-1].seq


def _is_own(event: Event, reader: str) -> bool:
    """Say whether an entry is the reader's own. A note to oneself is there to be read."""
    is_a_note = event.type == "message" and same_name(event.text("to"), reader)
    return same_name(event.sender, reader) and not is_a_note


def _id_of(session: Session, room: Room, name: str | None) -> str | None:
    """Return a member's id, also of one who has left, or who never joined but has written or been written to."""
    if name is None:
        return None
    if member := find_member(session, room, name):
        return member.id
    known = name.isprintable() and (
        membership(session, room, name)
        or session.timeline.last_word(room.id, name)
        or session.states.noticed(room.id, name, UNREAD, limit=1)
    )
    return name if known else get_member(session, room, name).id
