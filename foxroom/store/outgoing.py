"""Which events the sync branch holds."""

from collections.abc import Iterable, Sequence

from foxroom.core.event import Event
from foxroom.store.folding import Known
from foxroom.store.index import Index

_TIP = "sync tip"
# Values of `synced` besides 0 and 1. Only a sync by hand looks at these events again.
_DROPPED = 2  # the branch had it, and has been deleted or rewritten
_REMOVED = 3  # the user took it out of git's history before it was synced
_WITHHELD = "events INDEXED BY events_withheld"
_UNSYNCED = "FROM events INDEXED BY events_unsynced WHERE synced = 0"


class Outgoing:
    def __init__(self, index: Index) -> None:
        self._index = index

    @property
    def tip(self) -> str | None:
        """Return the commit of the sync branch whose events have been taken in."""
        tip: str | None = self._index.recall(_TIP)
        return tip

    def set_tip(self, tip: str | None) -> None:
        self._index.remember(_TIP, tip)

    def start_over(self, sent_before: int) -> None:
        """Forget a branch that is to be read anew. Events from before this position are known to have been on it."""
        self._index.run(
            f"UPDATE events SET synced = {_DROPPED} WHERE synced = 1 OR (synced = 0 AND seq < ?)", sent_before
        )
        self.set_tip(None)

    def withhold(self, removed: Iterable[int]) -> None:
        self._index.among(f"UPDATE events SET synced = {_REMOVED} WHERE synced = 0 AND seq IN (…)", removed)

    def release(self) -> None:
        self._index.run(f"UPDATE {_WITHHELD} SET synced = 0 WHERE synced > 1")

    def withheld(self) -> list[int]:
        return self._index.column(f"SELECT seq FROM {_WITHHELD} WHERE synced > 1")

    def dropped(self) -> list[int]:
        return self._index.column(f"SELECT seq FROM {_WITHHELD} WHERE synced > 1 AND synced = {_DROPPED}")

    def mark_synced(self, events: Sequence[Event]) -> None:
        """Mark events as synced, but not where this clone has a smaller line under the same id: the others need that
        one.
        """
        known = Known(self._index, {event.id for event in events})
        rows = ((known.rows[event.room, event.id], known.as_shown(event).line) for event in events)
        self._index.run_each(
            "UPDATE events SET synced = 1 WHERE seq = ?", ((row[0],) for row, line in rows if row[1] == line)
        )

    def is_synced(self, seq: int) -> bool:
        return bool(self._index.value("SELECT synced FROM events WHERE seq = ?", seq))

    def unsynced(self, limit: int = -1) -> list[int]:
        return self._index.column(f"SELECT seq {_UNSYNCED} ORDER BY seq LIMIT ?", limit)

    def has_unsynced(self, type: str) -> bool:
        return self._index.value(f"SELECT 1 {_UNSYNCED} AND type = ?", type) is not None
