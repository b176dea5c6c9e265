"""The indexed events."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from foxroom.core.clock import absurd_clock
from foxroom.core.event import CLOCK_LIMIT, DamagedLine, Event, parse
from foxroom.core.ids import derived_id
from foxroom.store.index import Index, StaleIndex

COLUMNS = "line, room, seq, superseded"
STAND_IN, DRAFT = -1, -2  # in place of a position, for what only a file says; see `stand_ins.py`
IS_PENDING = "synced IS NULL"  # marks an event that is not to be passed on until someone acts on it
END = CLOCK_LIMIT - 1  # after every position
PAST_EVERY_PREFIX = "\U0010ffff"


def event_of(row: Any) -> Event:
    line, room, seq, superseded = row
    try:
        event = parse(line, room, seq)
    except (DamagedLine, TypeError, AttributeError):
        raise StaleIndex from None
    return event._replace(superseded=superseded) if superseded else event


def remarks_among(events: Iterable[Event], target: Event, type: str) -> list[Event]:
    """Return the events of a type that name one of these as their `target`."""
    return [event for event in events if event.type == type and event.ref("target") == target.id]


class Timeline:
    def __init__(self, index: Index) -> None:
        self._index = index

    def rooms(self) -> list[str]:
        return self._index.column("SELECT name FROM rooms ORDER BY name")

    def highest_clock(self) -> int:
        highest = "SELECT max(clock) FROM events WHERE room = name AND clock < ?"
        return self._index.value(f"SELECT max(({highest})) FROM rooms", absurd_clock()) or 0

    def newest(self, room: str, limit: int | None) -> list[Event]:
        """Return the last events in timeline order, oldest first."""
        return self._select("room = ? ORDER BY clock DESC, id DESC LIMIT ?", room, -1 if limit is None else limit)[::-1]

    def before(self, room: str, event: Event, limit: int) -> list[Event]:
        """Return the events that precede one in timeline order, newest first."""
        where = "room = ? AND (clock, id) < (?, ?) ORDER BY clock DESC, id DESC LIMIT ?"
        return self._select(where, room, event.clock, event.id, limit)

    def following(self, room: str, event: Event | None, limit: int) -> list[Event]:
        """Return the events that follow one in timeline order, or else the first."""
        place = (event.clock, event.id) if event else (-1, "")
        return self._select("room = ? AND (clock, id) > (?, ?) ORDER BY clock, id LIMIT ?", room, *place, limit)

    def of_type(
        self, room: str, type: str, *, after_clock: int = -1, sender: str | None = None, limit: int = -1
    ) -> list[Event]:
        """Return the events of a type, newest first."""
        where = "room = ? AND type = ? AND clock > ? AND (? IS NULL OR sender = ?) ORDER BY clock DESC LIMIT ?"
        return self._select(where, room, type, after_clock, sender, sender, limit, index="events_by_type")

    def glance_at(
        self, room: str, type: str, text: bytes, after_clock: int, sender: str, limit: int
    ) -> tuple[int, bool]:
        """Say how many events `of_type` would give, and whether a line of them has these bytes. It parses none."""
        where = "room = ? AND type = ? AND clock > ? AND sender = ? ORDER BY clock DESC LIMIT ?"
        lines = f"SELECT line FROM events INDEXED BY events_by_type WHERE {where}"
        sql = f"SELECT count(*), max(instr(line, ?)) FROM ({lines})"
        ((found, place),) = self._index.rows(sql, text, room, type, after_clock, sender, limit)
        return found, bool(place)

    def senders(self, room: str, type: str, besides: str, limit: int) -> list[tuple[int, str]]:
        """Return the clock and sender of the newest events of a type, newest first."""
        where = "room = ? AND type = ? AND sender != ? ORDER BY clock DESC LIMIT ?"
        sql = f"SELECT clock, sender FROM events INDEXED BY events_by_type WHERE {where}"
        return self._index.rows(sql, room, type, besides, limit)

    def last_word(self, room: str, sender: str) -> Event | None:
        seq = self._index.value("SELECT seq FROM last_words WHERE room = ? AND sender = ?", room, sender.casefold())
        return next(iter(self._select("seq = ?", seq)), None)

    def containing(self, room: str | None, text: bytes, before: int, limit: int) -> list[Event]:
        """Return the latest arrivals whose line has these bytes. It reads every line until it has found enough."""
        where = "seq < ? AND (? IS NULL OR +room = ?) AND instr(line, ?) ORDER BY seq DESC LIMIT ?"
        return self._select(where, before, room, room, text, limit)

    def arrived_anywhere_after(self, seq: int, limit: int) -> list[Event]:
        return self._select("seq > ? ORDER BY seq LIMIT ?", seq, limit)

    def arrived_after(self, room: str, seq: int, limit: int | None = None) -> list[Event]:
        return self._select("room = ? AND seq > ? ORDER BY seq LIMIT ?", room, seq, -1 if limit is None else limit)

    def first_arrival(self, room: str, type: str, span: tuple[int, int], besides: str) -> Event | None:
        """Return the first event of a type between two positions, from any sender but one."""
        where = "room = ? AND seq BETWEEN ? AND ? AND type = ? AND sender != ? COLLATE NOCASE ORDER BY seq LIMIT 1"
        return next(iter(self._select(where, room, *span, type, besides, index="events_by_arrival")), None)

    def last_arrived_id(self, room: str) -> str | None:
        id: str | None = self._index.value("SELECT id FROM events WHERE seq = ?", self.last_arrival(room))
        return id

    def last_arrival(self, room: str) -> int:
        return self._index.value("SELECT max(seq) FROM events WHERE room = ?", room) or 0

    def headers(self, room: str, first: int, last: int, limit: int) -> list[tuple[int, str, str]]:
        """Return the position, type and sender of the latest arrivals between two positions."""
        where = "room = ? AND seq BETWEEN ? AND ? ORDER BY seq DESC LIMIT ?"
        return self._index.rows(f"SELECT seq, type, sender FROM events WHERE {where}", room, first, last, limit)

    def of_entity(self, room: str, entity: str) -> list[Event]:
        return sorted(self._select("room = ? AND entity = ?", room, entity))

    def fold_input(self, room: str, entity: str) -> list[Event]:
        """Return the entity's events, with the stand-ins for those that have not arrived."""
        sql = f"SELECT max(line), room, kind, NULL FROM stand_ins WHERE room = ? AND entity = ? AND kind = {STAND_IN}"
        stand_ins = self._index.rows(f"{sql} GROUP BY id", room, entity)
        return sorted([*self._select("room = ? AND entity = ?", room, entity), *map(event_of, stand_ins)])

    def pending(self, room: str, entity: str) -> list[Event]:
        """Return those of the entity's events that the default branch states, and that nobody has acted on."""
        return sorted(self._select(f"room = ? AND entity = ? AND {IS_PENDING}", room, entity, index="events_pending"))

    def pending_among(self, events: Sequence[Event]) -> list[Event]:
        sql = f"SELECT seq FROM events WHERE {IS_PENDING} AND seq IN (…)"
        seqs = {seq for (seq,) in self._index.among(sql, (event.seq for event in events))} if self.has_pending() else ()
        return [event for event in events if event.seq in seqs]

    def has_pending(self) -> bool:
        return self._index.value(f"SELECT 1 FROM events INDEXED BY events_pending WHERE {IS_PENDING}") is not None

    def entities_with_pending(self) -> list[tuple[str, str]]:
        return self._index.rows(
            f"SELECT DISTINCT room, entity FROM events INDEXED BY events_pending WHERE {IS_PENDING}"
        )

    def linked_to(self, room: str, entity: str) -> list[Event]:
        return sorted(self._select("room = ? AND link = ?", room, entity))

    def entity_of(self, event: Event) -> str | None:
        entity: str | None = self._index.value("SELECT entity FROM events WHERE seq = ?", event.seq)
        return entity

    def remarks_on(self, target: Event, type: str) -> list[Event]:
        related = self.of_entity(target.room, entity) if (entity := self.entity_of(target)) else []
        return remarks_among(related, target, type)

    def first_unused(self, room: str, *cause: str) -> tuple[int, str]:
        """Return the lowest number from 1 whose id, derived with the cause, no event has; and that id."""
        numbered = ((number, derived_id(*cause, str(number))) for number in count(1))
        return next((number, id) for number, id in numbered if self.get(room, id) is None)

    def at_positions(self, seqs: Iterable[int]) -> list[Event]:
        return sorted(map(event_of, self._index.among(f"SELECT {COLUMNS} FROM events WHERE seq IN (…)", seqs)))

    def count_in(self, room: str, seqs: Iterable[int]) -> int:
        counts = self._index.among("SELECT count(*) FROM events WHERE +room = ? AND seq IN (…)", seqs, room)
        return sum(number for (number,) in counts)

    def get(self, room: str, id: str) -> Event | None:
        return next(iter(self._select("id = ? AND room = ?", id, room)), None)

    def with_prefix(self, room: str | None, prefix: str, limit: int) -> list[Event]:
        # The + keeps SQLite to the index of ids.
        where = "id >= ? AND id < ? AND (? IS NULL OR +room = ?) ORDER BY id LIMIT ?"
        return self._select(where, prefix, prefix + PAST_EVERY_PREFIX, room, room, limit)

    def _select(self, where: str, *values: object, index: str | None = None) -> list[Event]:
        table = f"events INDEXED BY {index}" if index else "events"
        return [event_of(row) for row in self._index.rows(f"SELECT {COLUMNS} FROM {table} WHERE {where}", *values)]
