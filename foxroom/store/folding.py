"""Putting events into the index, and folding again the entities that they touch.

The store knows no event types. It is handed `Rules`, which say what entity an event belongs to and what an
entity's events add up to.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from foxroom.core.event import Event
from foxroom.store.index import Index
from foxroom.store.redactions import Hides, add_redactions, count_blanks, hidden_fields, note_redactions, scrubbed
from foxroom.store.timeline import COLUMNS, END, IS_PENDING, STAND_IN, event_of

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


class Rules:
    def __init__(
        self,
        entity_of: Callable[[Event], str | None],
        fold: Callable[[str, list[Event]], Folded],
        link_of: Callable[[Event], str | None],
        hides: Hides,
        priority_of: Callable[[Event], int],
        are_twins: Callable[[Event, Event], bool],
        references: Callable[[Event], list[str]],
    ) -> None:
        self.entity_of = entity_of
        self.fold = fold  # given an entity's events in timeline order
        self.link_of = link_of  # another entity that the event is about
        self.hides = hides
        self.priority_of = priority_of  # one of PRIORITIES
        self.are_twins = are_twins  # whether two lines under one id are two clones' records of one fact
        self.references = references  # the entities that an event relies on, its own among them

    def with_fold(self, fold: Callable[[str, list[Event]], Folded]) -> "Rules":
        return Rules(**{**vars(self), "fold": fold})


Positions = dict[tuple[str, str], int]  # by room and id

# These stand in the journal in place of an event's writer. No worktree can have such a name.
PENDING = "^"  # derived from the default branch; it stays in this clone until someone acts on it
RETRACTED = "?"  # what it was derived from is gone, and so is the event
RESTORED = ":"  # the first version of an event, in place of an altered line that was read before it

_UPSERT = f"""
INSERT INTO events (seq, room, id, clock, type, sender, entity, link, writer, synced, line)
VALUES (
    ?1, ?2, ?3, ?4, ?5, ?6, ?7, nullif(?8, ''),
    ltrim(?9, '{PENDING}{RESTORED}'), CASE WHEN ?9 != '{PENDING}' THEN 0 END, ?10
)
ON CONFLICT (seq) DO UPDATE SET
    clock = excluded.clock, type = excluded.type, sender = excluded.sender, entity = excluded.entity,
    link = excluded.link, line = excluded.line, superseded = NULL, synced = excluded.synced,
    writer = coalesce(nullif(excluded.writer, ''), writer)
"""
_LAST_WORD = """
INSERT INTO last_words VALUES (?, ?, ?, ?)
ON CONFLICT (room, sender) DO UPDATE SET clock = excluded.clock, seq = excluded.seq WHERE excluded.clock > clock
"""


class Indexed:
    def __init__(self, positions: Positions, news: list[Event], firsts: list[int], altered: list[Event]) -> None:
        self.positions = positions  # of all that were given
        self.news = news
        self.firsts = firsts  # the positions of those that this clone has not had before, or only as pending
        self.altered = altered  # lines that contradict the event which has their id


class Known:
    """What the index has under some ids."""

    def __init__(self, index: Index, ids: set[str]) -> None:
        found = index.among(f"SELECT room, id, seq, line, entity, {IS_PENDING} FROM events WHERE id IN (…)", ids)
        self.rows = {(room, id): (seq, line, entity) for room, id, seq, line, entity, _ in found}
        self.pending = {(room, id) for room, id, *_, is_pending in found if is_pending}
        self.hidden = hidden_fields(index, ids)

    def is_news(self, event: Event) -> bool:
        """Say whether the index may take the line: its id is new or only pending, or it may be a smaller twin."""
        earlier = self.rows.get(key := (event.room, event.id))
        return earlier is None or key in self.pending or _outranks(self.as_shown(event).line, earlier[1])

    def as_shown(self, event: Event) -> Event:
        names = self.hidden.get((event.room, event.id))
        return scrubbed(event, names) if names else event


def index_events(
    index: Index,
    rules: Rules,
    arrivals: Sequence[tuple[Event, str]],
    admit: Callable[[Event, str], int],
    settled: Container[int] = (),
) -> Indexed:
    """Index those that are news, each with its writer and at the position that `admit` gives it.

    The first line under an id stands, unless it is pending or a smaller twin arrives. Not even a twin replaces the
    events at the `settled` positions.
    """
    targets = note_redactions(index, rules.hides, [event for event, _ in arrivals if event.type != "message"])
    known = Known(index, {event.id for event, _ in arrivals} | targets)
    touched = _hide(index, known, targets) if targets else defaultdict(set)
    positions, pending = {key: row[0] for key, row in known.rows.items()}, known.pending
    fresh: dict[int, tuple[Event, str | None, str]] = {}  # by position, with its entity and writer
    indexed = Indexed(positions, [], [], [])
    for given, writer in arrivals:
        event, key = known.as_shown(given) if known.hidden else given, (given.room, given.id)
        if is_first := (seq := positions.get(key)) is None:
            seq = positions[key] = admit(given, writer)
        else:
            line, entity = (fresh[seq][0].line, fresh[seq][1]) if seq in fresh else known.rows[key][1:]
            if not _replaces(rules, event, writer, line, key in pending, seq in settled, indexed.altered):
                continue
            admit(given, writer)
            touched[event.room].add(entity)
        if writer == PENDING:
            pending.add(key)
        elif is_first or key in pending:
            indexed.firsts.append(seq)
            pending.discard(key)
        elif not writer and seq in fresh:
            writer = fresh[seq][2]  # noqa: PLW2901
        indexed.news.append(event := event if event.seq == seq else event.at_position(seq))
        fresh[seq] = event, rules.entity_of(event), writer
    _refold_with(index, rules, fresh, touched)
    return indexed


def _replaces(
    rules: Rules, event: Event, writer: str, line: bytes, is_pending: bool, is_settled: bool, altered: list[Event]
) -> bool:
    """Say whether an event takes the place of the line that has its id. If it contradicts that, it joins `altered`."""
    if writer == PENDING:
        return is_pending and event.line != line
    if is_pending or event.line == line:
        return is_pending
    if writer == RESTORED:
        return True
    if not is_settled and rules.are_twins(event, event_of((line, event.room, 0, None))):
        return _outranks(event.line, line)
    altered.append(event)
    return False


def _outranks(line: bytes, twin: bytes) -> bool:
    """Say whether a line replaces its twin.

    The smaller twin stands, unless it has a text blanked that no redaction hides.
    """
    return (count_blanks(line), line) < (count_blanks(twin), twin)


def remove_events(index: Index, rules: Rules, events: Iterable[Event]) -> None:
    """Take events out of the index as if they had never come."""
    for event in events:
        found = index.rows("SELECT seq, entity FROM events WHERE id = ? AND room = ?", event.id, event.room)
        for seq, entity in found:
            for table in ("events", "notices", "copies", "last_words"):
                index.run(f"DELETE FROM {table} WHERE seq = ?", seq)
            latest = "SELECT clock, seq FROM events WHERE room = ? AND sender = ? ORDER BY clock DESC LIMIT 1"
            for row in index.rows(latest, event.room, event.sender):
                index.run(_LAST_WORD, event.room, event.sender.casefold(), *row)
            refold(index, rules, event.room, [entity])


def hide(index: Index, rules: Rules, room: str, hidden: Mapping[str, list[str]]) -> None:
    """Hide fields of events, given by id, as a redaction does."""
    if hidden:
        add_redactions(index, [(room, id, json.dumps(names)) for id, names in hidden.items()])
        touched = _hide(index, Known(index, set(hidden)), set(hidden))
        refold(index, rules, room, list(filter(None, touched[room])))


def refold(index: Index, rules: Rules, room: str, entities: list[str]) -> None:
    """Fold entities anew from what the index holds. One that has nothing left is removed."""
    stored = _stored(index, room, entities)
    _refold(index, rules, room, {entity: stored[entity] for entity in entities}, entities)
    sql = "SELECT entity FROM states WHERE room = ? AND entity IN (…)"
    if gone := set(entities).difference(entity for (entity,) in index.among(sql, entities, room)):
        from foxroom.store.graph import Graph, Node

        Graph(index, room).place([(entity, Node(finished=False), "", 0, None) for entity in gone])
        index.among("DELETE FROM nodes WHERE room = ? AND entity IN (…)", gone, room)


def _hide(index: Index, known: Known, targets: set[str]) -> dict[str, set[str | None]]:
    """Return the entities that this changes, by room."""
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
    """Store the fresh events. What their entities had before is read first, so that they are not read back."""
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


def _retire_stand_ins(
    index: Index, arrived: dict[int, tuple[Event, str | None, str]], touched: dict[str, set[str | None]]
) -> None:
    if not index.value("SELECT 1 FROM stand_ins LIMIT 1"):
        return
    ids = {event.id for event, _, _ in arrived.values()}
    keys = {(event.room, event.id) for event, _, _ in arrived.values()}
    for room, entity, id, path in index.among("SELECT room, entity, id, path FROM stand_ins WHERE id IN (…)", ids):
        if (room, id) in keys:
            index.run("DELETE FROM stand_ins WHERE room = ? AND entity = ? AND id = ?", room, entity, id)
            # The file may differ from the real event, and so hold an edit: have the scan pick it up.
            index.run("UPDATE files SET stamp = '', changed = ? WHERE path = ?", END, path)
            touched[room].add(entity)


def _stored(index: Index, room: str, entities: list[str]) -> dict[str, list[Event]]:
    """Return the entities' events and stand-ins, and take back what their last fold noted of them."""
    events: dict[str, list[Event]] = defaultdict(list)
    marked = []
    queries = [f"SELECT entity, {COLUMNS} FROM events WHERE room = ? AND entity IN (…)"]
    if index.value("SELECT 1 FROM stand_ins LIMIT 1"):
        queries.append(
            f"SELECT entity, max(line), room, kind, NULL FROM stand_ins WHERE kind = {STAND_IN}"
            " AND room = ? AND entity IN (…) GROUP BY entity, id"
        )
    for sql in queries:
        for entity, line, _, seq, superseded in index.among(sql, entities, room):
            events[entity].append(event_of((line, room, seq, None)))
            marked += [seq] if superseded else []
    index.among("UPDATE events SET superseded = NULL WHERE seq IN (…)", marked)
    seqs = (event.seq for its_events in events.values() for event in its_events)
    index.among("DELETE FROM notices INDEXED BY notices_by_event WHERE seq IN (…)", seqs)
    return events


def _refold(index: Index, rules: Rules, room: str, events: dict[str, list[Event]], earlier: list[str]) -> None:
    """Fold the changed entities again. The `earlier` entities may have been folded before."""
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
