"""Whether this clone's loop runs."""

from typing import NamedTuple

from foxroom.store import layout
from foxroom.store.lock import is_held
from foxroom.store.store import Store

LOOP = "loop"  # local state: what the loop that holds the lock says of itself


class LoopStatus(NamedTuple):
    running: bool
    pid: int | None = None
    room: str | None = None  # the one room that it serves, if not all
    duties: bool = False  # it also reminds and nudges, which a relay does not
    started_at: str | None = None
    log: str | None = None  # of one that runs in the background
    syncs: bool = False

    def serves(self, room: str) -> bool:
        return self.running and self.room in (None, room)

    def looks_after(self, room: str) -> bool:
        """Say whether the loop serves the room, and is no mere relay."""
        return self.serves(room) and self.duties

    @property
    def how_to_start(self) -> str:
        """Return the command that starts a loop for every room."""
        return "foxroom loop stop && foxroom loop start" if self.running else "foxroom loop start"


def loop_status(store: Store) -> LoopStatus:
    if not is_held(f"{store.folder}/{layout.LOOP_LOCK}"):
        return LoopStatus(False)
    said = store.local.get(LOOP)
    return LoopStatus(True, **{name: said[name] for name in LoopStatus._fields[1:] if name in said})
