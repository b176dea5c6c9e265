"""Following a room as it happens."""

import time
from collections.abc import Callable, Generator
from functools import partial

from foxroom.core.errors import FoxroomError
from foxroom.features.messages.operations import read
from foxroom.features.rooms.queries import get_room
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.features.watching.watcher import Watcher
from foxroom.store.session import Session
from foxroom.store.store import Store

Cursor = tuple[str, int]  # a journal's id, and a position in it

_BETWEEN_LOOKS = 0.01  # seconds: in a burst of writes, a look for each would make the writers wait for the lock


def subscribe(
    store: Store, room: str, limit: int | None, after: str | None, follow: bool
) -> Generator[Entry, None, None]:
    """Yield the latest entries, or all after one, and then each as it arrives."""

    def backlog(session: Session) -> tuple[list[Entry], Cursor]:
        events = read(session, get_room(session, room), limit=None if after else limit, after=after, thread=None)
        return [entry_of(session, event) for event in events], _end(session, room)

    entries, cursor = store.run(backlog)
    yield from entries
    if not follow:
        return
    with Watcher(store) as watcher:
        changed: set[str] = set()
        while True:
            entries, cursor = store.run(partial(_news, room=room, cursor=cursor), suspects=changed)
            yield from entries
            changed = watcher.wait()


class Lookout:
    def __init__(self, store: Store) -> None:
        self._store, self._watcher, self._stopping = store, Watcher(store, for_a_server=True), False

    def run(self, on_look: Callable[[set[str]], object]) -> None:
        """Watch until `stop`. After each look it reports the rooms that have had an arrival; at first, all of them."""
        known: dict[str, Cursor] = {}
        changed: set[str] = set()
        trouble = None
        with self._watcher as watcher:
            while not self._stopping:
                try:
                    ends, trouble = self._store.run(_ends, suspects=changed), None
                except FoxroomError as error:  # a full disk, say, which may pass
                    if error.message != trouble:
                        self._store.warn(str(error))
                    ends, trouble = known, error.message
                on_look({room for room, end in ends.items() if known.get(room) != end})
                time.sleep(_BETWEEN_LOOKS)
                known, changed = ends, watcher.wait()

    def stop(self) -> None:
        """End the watch. It is safe from any thread."""
        self._stopping = True
        self._watcher.wake()


def _ends(session: Session) -> dict[str, Cursor]:
    return {room: _end(session, room) for room in session.timeline.rooms()}


def _news(session: Session, room: str, cursor: Cursor) -> tuple[list[Entry], Cursor]:
    same_journal = cursor[0] == session.ledger.journal.id  # a new one holds all of history again
    events = session.timeline.arrived_after(room, cursor[1]) if same_journal else []
    return [entry_of(session, event) for event in events], _end(session, room)


def _end(session: Session, room: str) -> Cursor:
    return session.ledger.journal.id, session.timeline.last_arrival(room)
