"""A room as a viewer uses it: a page at a time, and marked read only when the viewer says so."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from foxroom.api.client import RoomClient
from foxroom.core import clock
from foxroom.core.errors import BadInput, check_limit
from foxroom.core.event import Event
from foxroom.features.members.admission import member_for
from foxroom.features.members.identity import Actor
from foxroom.features.messages import read_marks
from foxroom.features.messages.api import DEFAULT_LIMIT, read_filtered
from foxroom.features.messages.filters import Filter
from foxroom.features.messages.needs import all_needs, needs_of
from foxroom.features.messages.operations import read
from foxroom.features.messages.report import inbox
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import get_event, get_member, members
from foxroom.features.status.report import MemberStatus, member_status, probe_bindings
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.store.session import Session


class EntryPage(NamedTuple):
    entries: list[Entry]
    more: bool  # older ones or, for a page that goes by arrival, later ones
    last_entry: str | None  # the room's latest arrival: what comes `after` it was not here yet


class Stretch(NamedTuple):
    entries: list[Entry]  # in timeline order
    has_older: bool
    has_newer: bool
    last_entry: str | None  # as for a page


class Unread(NamedTuple):
    room: str
    unread: int
    capped: bool  # there are at least that many
    needs: int  # the entries in your inbox, counted as far
    last_entry: str | None


class Browser(RoomClient):
    """A room as a viewer uses it. Looking marks nothing read, and does not count as a sign of life."""

    def page(
        self,
        *,
        limit: int = DEFAULT_LIMIT,
        before: str | None = None,
        after: str | None = None,
        thread: str | None = None,
        only: Filter | None = None,
    ) -> EntryPage:
        """Return what `Room.read` gives, or the entries `before` one."""
        check_limit(limit)
        by_arrival = after is not None or bool(only and only.unread)
        if by_arrival and before is not None:
            raise BadInput("bad_cursor", "`before` goes with neither `after` nor `unread`.", "Give one of them.")
        actor = self._actor()

        def find(session: Session, room: Room) -> EntryPage:
            def fetch(most: int | None) -> list[Event]:
                if only is None:
                    return read(session, room, limit=most, after=after, thread=thread)
                return read_filtered(session, room, _viewer(session, room, actor), only, most, after, thread)

            most = None if thread else limit + 1  # a thread gives its last entries, also after one
            if by_arrival:
                events = sorted(fetch(most), key=lambda event: event.seq)
            elif before is None:
                events = fetch(most)
            elif only is None and thread is None:
                events = session.timeline.before(room.id, get_event(session, room, before), limit + 1)[::-1]
            else:
                events = _older_than(get_event(session, room, before), fetch, limit + 1)
            entries = [entry_of(session, event) for event in (events[:limit] if by_arrival else events[-limit:])]
            return EntryPage(entries, len(events) > limit, session.timeline.last_arrived_id(room.id))

        return self._read(find)

    def stretch(self, id: str | None, *, older: int, newer: int) -> Stretch:
        """Return an entry with so many on either side of it. With no `id`, that is the newest entry."""

        def find(session: Session, room: Room) -> Stretch:
            timeline = session.timeline
            middle = timeline.newest(room.id, 1) if id is None else [get_event(session, room, id)]
            if not middle:
                return Stretch([], False, False, None)
            before = timeline.before(room.id, middle[0], older + 1)
            after = timeline.following(room.id, middle[0], newer + 1)
            entries = [entry_of(session, event) for event in (*reversed(before[:older]), *middle, *after[:newer])]
            return Stretch(entries, len(before) > older, len(after) > newer, timeline.last_arrived_id(room.id))

        return self._read(find)

    def arrivals(self, after: str | None, limit: int) -> list[Entry]:
        """Return the next entries in order of arrival. With no entry to come `after`, they are the room's first."""

        def find(session: Session, room: Room) -> list[Entry]:
            start = -1 if after is None else get_event(session, room, after).seq
            return [entry_of(session, event) for event in session.timeline.arrived_after(room.id, start, limit)]

        return self._read(find)

    def last_entry(self) -> str | None:
        return self._read(lambda session, room: session.timeline.last_arrived_id(room.id))

    def entry(self, id: str) -> Entry:
        return self._read(lambda session, room: entry_of(session, get_event(session, room, id)))

    def inbox(self, *, limit: int = DEFAULT_LIMIT, after: str | None = None) -> tuple[list[Entry], str | None]:
        """Return what `Room.inbox` gives and, if there is more, what to give as `after` for it."""
        actor = self._actor()

        def find(session: Session, room: Room) -> tuple[list[Entry], str | None]:
            last = None if after is None else get_event(session, room, after)
            found = inbox(session, room, _viewer(session, room, actor).id, limit, last)
            if not (found.more and found.entries):
                return found.entries, None
            # Entries are chosen by arrival, and shown in timeline order.
            last_chosen = max(found.entries, key=lambda entry: (entry.priority, get_event(session, room, entry.id).seq))
            return found.entries, last_chosen.id

        return self._read(find)

    def members(self) -> list[MemberStatus]:
        return self._members(None)

    def member(self, name: str) -> MemberStatus:
        return self._members(name)[0]

    def mark_read(self, ids: Sequence[str] | None = None, *, keep_inbox: bool = False) -> Unread:
        """Mark entries read or, with no `ids`, the whole room. What you owe is still owed.

        With `keep_inbox`, those of the `ids` that are in your inbox stay unread.
        """
        actor = self._actor()

        def mark(session: Session, room: Room) -> Unread:
            name = _viewer(session, room, actor).id
            if ids is None:
                read_marks.mark_all_read(session, room.id, name)
            else:
                events = [get_event(session, room, id) for id in ids]
                seqs = [event.seq for event in events if not (keep_inbox and needs_of(session, event, name))]
                read_marks.mark_read(session, room.id, name, seqs)
            return unread_in(session, room, actor)

        return self._read(mark)

    def _members(self, name: str | None) -> list[MemberStatus]:
        bound = probe_bindings(self._store, self._room)

        def describe(session: Session, room: Room) -> list[MemberStatus]:
            wanted, now = members(session, room) if name is None else [get_member(session, room, name)], clock.now_ms()
            return [member_status(session, room, member, bound.get(member.id.casefold()), now) for member in wanted]

        return self._read(describe)


def unread_in(session: Session, room: Room, actor: Actor) -> Unread:
    name, most = _viewer(session, room, actor).id, read_marks.MOST_COUNTED
    count, needs = read_marks.count_unread(session, room.id, name), len(all_needs(session, room, name, most))
    return Unread(room.id, count, count >= most, min(needs, most), session.timeline.last_arrived_id(room.id))


def _older_than(edge: Event, newest: Callable[[int], list[Event]], wanted: int) -> list[Event]:
    """Return the filtered entries before one.

    A filter starts at the newest entry, so it is asked for more until it gets far enough.
    """
    most = wanted
    while True:
        found = newest(most := 2 * most)
        if len(older := [event for event in found if event < edge]) >= wanted or len(found) < most:
            return older


def _viewer(session: Session, room: Room, actor: Actor) -> Member:
    return member_for(session, room, actor) or Member(actor.id)
