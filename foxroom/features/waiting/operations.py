"""Waiting for a message. It needs no loop."""

import time
from collections.abc import Callable, Collection
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import Refused, suggest
from foxroom.core.event import Event
from foxroom.features.delivery import wake_policy
from foxroom.features.members.admission import ALIVE
from foxroom.features.members.agent_records import WAITER
from foxroom.features.members.presence import LISTENING, set_listening
from foxroom.features.messages.needs import needs_of
from foxroom.features.messages.read_marks import mark_read
from foxroom.features.rooms.model import PERSON, UNREAD, Member, Room
from foxroom.features.rooms.queries import find_member, get_room, membership
from foxroom.features.shifts import budget
from foxroom.features.shifts.queries import running_shift
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.features.turns.operations import Turn, announce_turn, turn_for
from foxroom.store.session import Session
from foxroom.store.store import Store


class Heard(NamedTuple):
    entry: Entry
    turn: Turn  # whether the member may answer now


Find = Callable[[Session, Room, Member, bool], Event | None]  # the last says whether the member has had to wait


class Sighting(NamedTuple):
    heard: Heard | None
    look_again_at: int | None = None  # whether or not a file changes, as when the floor passes on
    position: int | None = None  # of the entry


Look = Callable[[bool, Collection[str]], Sighting]  # takes whether it has had to wait, and the files that changed


def wait_for(store: Store, room: str, member: Member, find: Find, timeout_ms: int | None) -> Heard | None:
    return keep_looking(store, member, partial(look_once, store, room, member, find, timeout_ms != 0), timeout_ms)


def keep_looking(
    store: Store,
    member: Member,
    look: Look,
    timeout_ms: int | None,
    on_watch: Callable[[Callable[[], None]], None] = lambda wake: None,
) -> Heard | None:
    """Look until something comes, or the time is up. `on_watch` gets a function that has it look again at once."""
    ends = float("inf") if timeout_ms is None else time.monotonic() + timeout_ms / 1000
    if (heard := look(False, ()).heard) or timeout_ms == 0:
        return heard
    from foxroom.features.watching.watcher import Watcher

    with ExitStack() as stack:
        watcher, changed = stack.enter_context(Watcher(store, events_only=True)), set[str]()
        stack.callback(set_listening, store.local, member.id, None)
        on_watch(watcher.wake)
        while True:  # it looks once more after the watch has begun, so that nothing slips in between
            heard, again_at, _ = look(True, changed)
            if heard or (left := ends - time.monotonic()) <= 0:
                return heard
            changed = watcher.wait(min(left, (again_at - clock.now_ms()) / 1000) if again_at else left)


def look_once(
    store: Store, room: str, waiter: Member, find: Find, would_wait: bool, waking: bool, changed: Collection[str]
) -> Sighting:
    """Look for an entry.

    The entry is marked read under the lock, so of two who wait under one name only one gets it.
    """
    return store.run(lambda session: _look(session, room, waiter, find, would_wait, waking), suspects=changed)


def _look(session: Session, name: str, waiter: Member, find: Find, would_wait: bool, waking: bool) -> Sighting:
    room, now = get_room(session, name), clock.now_ms()
    member = find_member(session, room, waiter.id) or waiter
    session.local.touch(ALIVE, member.id, ms=now)
    next_turn = announce_turn(session, room, now)
    event = find(session, room, member, waking)
    if event and would_wait and not wake_policy.may_end_a_wait(session, member, event, waking, now):
        event = None
    if waking:
        _note_listening(session, room, member, None if event else now)
    elif would_wait and member.kind != PERSON and budget.is_held(session, room.id, member.id, now):
        session.warn(f"Whatever comes has to wait: {budget.HELD}.")
    if event:
        mark_read(session, room.id, member.id, [event.seq])
        if session.provisional:
            session.warn("The git folder is read-only here, so this is not marked read, and `next` gives it again.")
        entry = entry_of(session, event, tuple(need for need in needs_of(session, event, member.id) if need != UNREAD))
        return Sighting(Heard(entry, turn_for(session, room, member, now)), position=event.seq)
    _refuse_if_nothing_can_come(session, room, waiter)
    return Sighting(None, next_turn)


def _note_listening(session: Session, room: Room, member: Member, now: int | None) -> None:
    begins = session.local.touched_ms(LISTENING, member.id) is None
    set_listening(session.local, member.id, now)
    if now and begins and running_shift(session, room.id, now):  # the loop may have work for it
        session.local.touch(WAITER, member.id, room.id, ms=now)


def _refuse_if_nothing_can_come(session: Session, room: Room, waiter: Member) -> None:
    if room.closed:
        raise Refused(
            "room_closed", f"The room {room.id} is closed, and all is read.", "List the rooms: " + suggest("ls")
        )
    known = membership(session, room, waiter.id)
    if waiter.joined_at and known and not known.present:
        raise Refused("not_a_member", f"{waiter.id} is no longer in {room.id}.", "See why: " + suggest("read", room.id))
