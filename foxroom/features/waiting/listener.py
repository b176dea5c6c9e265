"""A wait for one message that can be called off at any moment, and then loses nothing."""

import os
import threading
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from functools import partial

from foxroom.core import clock
from foxroom.core.durations import Duration, to_ms
from foxroom.core.errors import FoxroomError
from foxroom.core.event import Event
from foxroom.features.delivery import outbox
from foxroom.features.delivery.parcels import DELIVERING
from foxroom.features.messages.read_marks import mark_read, mark_unread
from foxroom.features.rooms.model import Member, Room
from foxroom.features.waiting.operations import Heard, Sighting, keep_looking, look_once
from foxroom.features.waiting.queries import oldest_unread
from foxroom.store import layout
from foxroom.store.session import Session
from foxroom.store.store import Store

_WHILE_ANOTHER_DELIVERS = 20  # ms between tries


class Listener:
    """Get one from `Room.listener`, and `wait` once."""

    def __init__(self, store: Store, room: str, member: Member) -> None:
        self._store, self._room, self._member = store, room, member
        self._looking, self._cancelled = threading.Lock(), False
        self._wake: Callable[[], None] = lambda: None
        self._taken: int | None = None

    def wait(self, timeout: Duration | None = None) -> Heard | None:
        """Mark the entry read. None if the time runs out; raises `FoxroomError` if it is cancelled."""
        ms = None if timeout is None else to_ms(timeout, "--timeout", may_be_zero=True)
        return keep_looking(self._store, self._member, partial(self._look, ms != 0), ms, self._wake_with)

    def cancel(self) -> None:
        """Call the wait off, from any thread.

        If `wait` has taken an entry, or has returned it, that is to be delivered again.
        """
        self._cancelled = True
        self._wake()
        with self._looking:
            taken, self._taken = self._taken, None
        if taken is not None:
            give_back(self._store, self._room, self._member.id, taken)

    def _wake_with(self, wake: Callable[[], None]) -> None:
        self._wake = wake

    def _look(self, would_wait: bool, waking: bool, changed: Collection[str]) -> Sighting:
        """Look once, under the member's lock on deliveries, so that no hook or pane is handing over the
        same message.
        """
        store, member = self._store, self._member
        delivering = store.local.lock(DELIVERING, member.id, wait=False) if store.is_writable() else nullcontext(True)
        with self._looking, delivering as had:
            if self._cancelled:
                raise FoxroomError("cancelled", "The wait was called off.", "Nothing is lost. Listen again.")
            if not had:
                return Sighting(None, clock.now_ms() + _WHILE_ANOTHER_DELIVERS)
            sighting = look_once(store, self._room, member, _oldest_undelivered, would_wait, waking, changed)
            self._taken = sighting.position
            return sighting


def _oldest_undelivered(session: Session, room: Room, member: Member, waking: bool) -> Event | None:
    while event := oldest_unread(session, room, member, waking):
        if session.provisional or not outbox.was_delivered(session, event, member.id):
            break
        mark_read(session, room.id, member.id, [event.seq])
    return event


def give_back(store: Store, room: str, member: str, position: int) -> None:
    """Make an entry unread and due again, since it did not reach the member after all."""
    store.run(lambda session: _put_back(session, room, member, position))
    with suppress(OSError):  # other waiters, hooks and the loop all watch it
        os.utime(f"{store.folder}/{layout.JOURNAL}")


def _put_back(session: Session, room: str, member: str, position: int) -> None:
    mark_unread(session, room, member, position)
    for event in session.timeline.at_positions([position]):
        outbox.put_back(session, event, member)
