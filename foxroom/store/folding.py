"""Putting events into the index, and folding again the entities that they touch.

The store knows no event types. It is handed `Rules`, which say what entity an event belongs to and what an
entity's events add up to.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from foxroom.core.event import Event
from foxroom.core.records import QuickTuple
from foxroom.store.index import Index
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


class Rules(QuickTuple):
    entity_of: Callable[[Event], str | None]
    fold: Callable[[str, list[Event]], Folded]  # given an entity's events in timeline order
    link_of: Callable[[Event], str | None]  # another entity that the event is about
    hides: Hides
    priority_of: Callable[[Event], int]  # one of PRIORITIES


Positions = dict[tuple[str, str], int]  # by room and id

_UPSERT = """
INSERT INTO events (seq, room, id, clock, type, sender, entity, link, writer, line)
VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?) ON CONFLICT (seq) DO UPDATE SET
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


def index_events(
    index: Index, rules: Rules, arrivals: Sequence[tuple[Event, str]], admit: Callable[[Event, str], int]
) -> tuple[Positions, list[Event], list[int]]:
    """Indexes those that are news, each with its writer and at the position that `admit` gives it.

    Returns the positions of all, the news, and the positions of those that replace no other line.
    """
    targets = note_redactions(index, rules.hides, [event for event, _ in arrivals if event.type != "message"])
    known = Known(index, {event.id for event, _ in arrivals} | targets)
    touched = _hide(index, known, targets) if targets else defaultdict(set)
    positions = {key: row[0] for key, row in known.rows.items()}
    fresh: dict[int, tuple[Event, str | None, str]] = {}  # by position, with its entity and writer
    news, firsts = [], []
    for given, writer in arrivals:
        event, key = known.as_shown(given) if known.hidden else given, (given.room, given.id)
        if (seq := positions.get(key)) is None:
            firsts.append(seq := positions.setdefault(key, admit(given, writer)))
        else:  # as in `Known.is_news`
            line, entity = (fresh[seq][0].line, fresh[seq][1]) if seq in fresh else known.rows[key][1:]
            if event.line >= line:
                continue
            admit(given, writer)
            touched[event.room].add(entity)
            writer = writer or (fresh[seq][2] if seq in fresh else "")  # noqa: PLW2901
        news.append(event := event if event.seq == seq else event.at_position(seq))
        fresh[seq] = event, rules.entity_of(event), writer
    _refold_with(index, rules, fresh, touched)
    return positions, news, firsts


def _hide(index: Index, known: Known, targets: set[str]) -> dict[str, set[str | None]]:
    """Returns the entities that this changes, by room."""
    touched: dict[str, set[str | None]] = defaultdict(set)
    for (room, id), (seq, line, entity) in list(known.rows.items()):
        if id in targets:
            hidden = known.as_shown(event_of((line, room, seq, None))).line
            index.run("UPDATE events SET line = ? WHERE seq = ?", hidden, seq)
            known.rows[room, id] = (seq, hidden, entity)
            touched[room].add(entity)
    return touched


def _refold_with(
    index: Index, rules: Rules, fresh: dict[int, tuple[Event, str | None, str]], touched: dict[str, set[str | None]]
) -> None:
    """Stores the fresh events. What their entities had before is read first, so that they are not read back."""
    new: dict[str, dict[str | None, list[Event]]] = defaultdict(lambda: defaultdict(list))
    last_words: dict[tuple[str, str], Event] = {}
    for event, entity, _ in fresh.values():
        new[event.room][entity].append(event)
        if last_words.setdefault((event.room, event.sender), event).clock < event.clock:
            last_words[event.room, event.sender] = event
    if fresh:
        _retire_stand_ins(index, fresh, touched)
    entities = {room: [one for one in {*new[room], *touched[room]} if one] for room in {*new, *touched}}
    stored = {room: _stored(index, room, its_entities) for room, its_entities in entities.items()}
    link_of = rules.link_of  # sqlite3 takes far longer to bind None and bytes than a string and a bytearray
    index.run_each(
        _UPSERT,
        (
            (seq, e.room, e.id, e.clock, e.type, e.sender, entity, link_of(e) or "", writer, bytearray(e.line))
            for seq, (e, entity, writer) in fresh.items()
        ),
    )
    index.run_each(_LAST_WORD, ((e.room, e.sender.casefold(), e.clock, e.seq) for e in last_words.values()))
    for room, its_entities in entities.items():
        events = {entity: new[room].get(entity, []) for entity in its_entities}
        for entity, earlier in stored[room].items():
            events[entity] = events[entity] + [event for event in earlier if event.seq not in fresh]
        _refold(index, rules, room, events, list(stored[room]))


def add_stand_in(index: Index, rules: Rules, entity: str, path: str, event: Event) -> None:
    """What the file at `path` says of an event that has not arrived. It is folded, but never shown or passed on."""
    sql = "INSERT INTO stand_ins VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET line = excluded.line"
    index.run(sql, event.room, entity, event.id, path, event.line)
    _refold(index, rules, event.room, _stored(index, event.room, [entity]), [entity])


def _retire_stand_ins(
    index: Index, arrived: dict[int, tuple[Event, str | None, str]], touched: dict[str, set[str | None]]
) -> None:
    if not index.value("SELECT 1 FROM stand_ins LIMIT 1"):
        return
    keys = {(event.room, event.id) for event, _, _ in arrived.values()}
    for room, entity, id, path in index.rows("SELECT room, entity, id, path FROM stand_ins"):
        if (room, id) in keys:
            index.run("DELETE FROM stand_ins WHERE room = ? AND entity = ? AND id = ?", room, entity, id)
            # The file may differ from the real event, and so hold an edit: have the scan pick it up.
            index.run("UPDATE files SET stamp = '', changed = ? WHERE path = ?", END, path)
            touched[room].add(entity)


def _stored(index: Index, room: str, entities: list[str]) -> dict[str, list[Event]]:
    """With their stand-ins. What their last fold noted of them is taken back."""
    events: dict[str, list[Event]] = defaultdict(list)
    marked = []
    for table, columns in (("events", COLUMNS), ("stand_ins", STAND_IN_COLUMNS)):
        if table == "events" or index.value("SELECT 1 FROM stand_ins LIMIT 1"):
            sql = f"SELECT entity, {columns} FROM {table} WHERE room = ? AND entity IN (…)"
            for entity, line, _, seq, superseded in index.among(sql, entities, room):
                events[entity].append(event_of((line, room, seq, None)))
                marked += [seq] if superseded else []
    index.among("UPDATE events SET superseded = NULL WHERE seq IN (…)", marked)
    seqs = (event.seq for its_events in events.values() for event in its_events)
    index.among("DELETE FROM notices INDEXED BY notices_by_event WHERE seq IN (…)", seqs)
    return events


def _refold(index: Index, rules: Rules, room: str, events: dict[str, list[Event]], earlier: list[str]) -> None:
    """The `earlier` entities may have been folded before."""
    states, notices, nodes, marks = [], [], [], []
    fold, priority_of = rules.fold, rules.priority_of
    for entity, its_events in events.items():
        its_events.sort()
        folded = fold(entity, its_events)
        if folded.state is not None:
            rank = folded.rank or next((event.clock for event in its_events if event.seq >= 0), END)
            states.append((room, entity, folded.shelf, rank, folded.awaits_merge, json.dumps(folded.state)))
            nodes += [(entity, folded.node, folded.shelf, rank, folded.awaits_merge)] if folded.node else []
        for member, reason, event in folded.notices:
            if event.seq >= 0:
                notices.append((room, member.casefold(), reason, priority_of(event), event.seq, event.clock))
        for event, why in folded.superseded:
            marks.append((why, event.seq))
    index.run("INSERT OR IGNORE INTO rooms VALUES (?)", room)
    index.among("DELETE FROM states WHERE room = ? AND entity IN (…)", earlier, room)
    index.run_each("INSERT INTO states VALUES (?, ?, ?, ?, ?, ?)", states)
    index.run_each("INSERT OR IGNORE INTO notices VALUES (?, ?, ?, ?, ?, ?)", notices)
    index.run_each("UPDATE events SET superseded = ? WHERE seq = ?", marks)
    if nodes:
        from foxroom.store.graph import Graph

        Graph(index, room).place(nodes)
