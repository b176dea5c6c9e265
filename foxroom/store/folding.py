"""Putting events into the index, and folding again the entities that they touch.

The store knows no event types. It is handed `Rules`, which say what entity an event belongs to and what an
entity's events add up to.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from foxroom.core.event import Event
from foxroom.store.index import Index
from foxroom.store.journal import Arrival
from foxroom.store.redactions import Hides, hidden_fields, note_redactions, scrubbed
from foxroom.store.timeline import COLUMNS, END, STAND_IN_COLUMNS, event_of

if TYPE_CHECKING:
    from foxroom.store.graph import Node


class Notice(NamedTuple):
    """An event needs something of a member. One for no member is a label, by which the event can be found."""

    member: str
    reason: str
    event: Event


class Folded(NamedTuple):
    state: Mapping[str, Any] | None = None
    shelf: str = ""  # entities are listed and counted by shelf
    notices: Sequence[Notice] = ()
    superseded: Sequence[tuple[Event, str]] = ()
    awaits_merge: str | None = None  # the id of an event that reports a commit
    rank: int | None = None  # its place on the shelf; by default, the clock of its first event
    node: "Node | None" = None


class Rules(NamedTuple):
    entity_of: Callable[[Event], str | None]
    fold: Callable[[str, list[Event]], Folded]  # given an entity's events in timeline order
    link_of: Callable[[Event], str | None]  # another entity that the event is about
    hides: Hides
    priority_of: Callable[[Event], int]  # one of PRIORITIES


Positions = dict[tuple[str, str], int]  # by room and id

_UPSERT = """
INSERT INTO events (seq, room, id, clock, type, sender, entity, link, writer, line)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (seq) DO UPDATE SET
    clock = excluded.clock, type = excluded.type, sender = excluded.sender, entity = excluded.entity,
    link = excluded.link, line = excluded.line, superseded = NULL, synced = 0,
    writer = coalesce(nullif(excluded.writer, ''), writer)
"""
_LAST_WORD = """
INSERT INTO last_words VALUES (?, ?, ?, ?)
ON CONFLICT DO UPDATE SET clock = excluded.clock, seq = excluded.seq WHERE excluded.clock > clock
"""


class Known:
    """What the index has under some ids."""

    def __init__(self, index: Index, ids: set[str]) -> None:
        sql = "SELECT room, id, seq, line, entity FROM events WHERE id IN (…)"
        self.rows = {(room, id): (seq, line, entity) for room, id, seq, line, entity in index.among(sql, ids)}
        self.hidden = hidden_fields(index, ids)

    def is_news(self, event: Event) -> bool:
        """Among lines that share an id, the bytewise smallest wins."""
        earlier = self.rows.get((event.room, event.id))
        return earlier is None or self.as_shown(event).line < earlier[1]

    def as_shown(self, event: Event) -> Event:
        names = self.hidden.get((event.room, event.id))
        return scrubbed(event, names) if names else event


def index_events(index: Index, rules: Rules, arrivals: Sequence[Arrival], admit: Callable[[Arrival], int]) -> Positions:
    """Indexes the arrivals that are news, each at the position that `admit` gives it."""
    targets = note_redactions(index, rules.hides, (arrival.event for arrival in arrivals))
    known = Known(index, {arrival.event.id for arrival in arrivals} | targets)
    fresh: dict[int, Event] = {}
    touched: dict[str, set[str | None]] = defaultdict(set)
    for (room, id), (seq, line, entity) in list(known.rows.items()) if targets else ():
        if id in targets:
            hidden = known.as_shown(event_of((line, room, seq, None))).line
            index.run("UPDATE events SET line = ? WHERE seq = ?", hidden, seq)
            known.rows[room, id] = (seq, hidden, entity)
            touched[room].add(entity)
    rows = []
    for arrival in arrivals:
        if not known.is_news(arrival.event):
            continue
        seq, event = admit(arrival), known.as_shown(arrival.event)
        room, entity = event.room, rules.entity_of(event)
        if earlier := known.rows.get((room, event.id)):
            seq = earlier[0]
            touched[room].add(earlier[2])
        touched[room].add(entity)
        known.rows[room, event.id] = (seq, event.line, entity)
        fresh[seq] = event._replace(seq=seq)
        link = rules.link_of(event)
        rows.append(
            (seq, room, event.id, event.clock, event.type, event.sender, entity, link, arrival.writer, event.line)
        )
    if rows:
        index.run_each(_UPSERT, rows)
        index.run_each(_LAST_WORD, ((e.room, e.sender.casefold(), e.clock, e.seq) for e in fresh.values()))
        _retire_stand_ins(index, fresh, touched)
    for room, entities in touched.items():
        _refold(index, rules, room, [entity for entity in entities if entity], fresh)
    return {key: row[0] for key, row in known.rows.items()}


def add_stand_in(index: Index, rules: Rules, entity: str, path: str, event: Event) -> None:
    """What the file at `path` says of an event that has not arrived. It is folded, but never shown or passed on."""
    sql = "INSERT INTO stand_ins VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET line = excluded.line"
    index.run(sql, event.room, entity, event.id, path, event.line)
    _refold(index, rules, event.room, [entity], {})


def _retire_stand_ins(index: Index, arrived: dict[int, Event], touched: dict[str, set[str | None]]) -> None:
    if not index.value("SELECT 1 FROM stand_ins LIMIT 1"):
        return
    keys = {(event.room, event.id) for event in arrived.values()}
    for room, entity, id, path in index.rows("SELECT room, entity, id, path FROM stand_ins"):
        if (room, id) in keys:
            index.run("DELETE FROM stand_ins WHERE room = ? AND entity = ? AND id = ?", room, entity, id)
            # The file may differ from the real event, and so hold an edit: have the scan pick it up.
            index.run("UPDATE files SET stamp = '', changed = ? WHERE path = ?", END, path)
            touched[room].add(entity)


def _refold(index: Index, rules: Rules, room: str, entities: list[str], parsed: dict[int, Event]) -> None:
    events: dict[str, list[Event]] = defaultdict(list)
    marks: dict[int, str | None] = {}
    for table, columns in (("events", COLUMNS), ("stand_ins", STAND_IN_COLUMNS)):
        sql = f"SELECT entity, {columns} FROM {table} WHERE room = ? AND entity IN (…)"
        for entity, line, _, seq, superseded in index.among(sql, entities, room):
            events[entity].append(parsed.get(seq) or event_of((line, room, seq, None)))
            if superseded:
                marks[seq] = None
    states, notices, nodes = [], [], []
    for entity, its_events in events.items():
        its_events.sort()
        folded = rules.fold(entity, its_events)
        if folded.state is not None:
            rank = folded.rank or next((event.clock for event in its_events if event.seq >= 0), END)
            states.append((room, entity, folded.shelf, rank, folded.awaits_merge, json.dumps(folded.state)))
            nodes += [(entity, folded.node, folded.shelf, rank, folded.awaits_merge)] if folded.node else []
        for member, reason, event in folded.notices:
            if event.seq >= 0:
                priority = rules.priority_of(event)
                notices.append((room, member.casefold(), reason, priority, event.seq, event.clock, entity))
        marks.update((event.seq, why) for event, why in folded.superseded)
    index.run("INSERT OR IGNORE INTO rooms VALUES (?)", room)
    index.among("DELETE FROM states WHERE room = ? AND entity IN (…)", entities, room)
    index.among("DELETE FROM notices INDEXED BY notices_by_entity WHERE room = ? AND entity IN (…)", entities, room)
    index.run_each("INSERT INTO states VALUES (?, ?, ?, ?, ?, ?)", states)
    index.run_each("INSERT OR IGNORE INTO notices VALUES (?, ?, ?, ?, ?, ?, ?)", notices)
    index.run_each("UPDATE events SET superseded = ? WHERE seq = ?", ((why, seq) for seq, why in marks.items()))
    if nodes:
        from foxroom.store.graph import Graph

        Graph(index, room).place(nodes)
