"""The SQLite index. It is a cache: the journal and the segments can always fill it again."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any, NamedTuple, TypeVar

from foxroom.core import files

VERSION = 15  # raise it with any change to the tables or to a fold, and every index is rebuilt

_SCHEMA = f"""
BEGIN;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;

CREATE TABLE rooms (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, room, id, clock, type, sender, entity, link, writer, synced DEFAULT 0, superseded, line
);
CREATE UNIQUE INDEX events_by_id ON events (id, room);
CREATE INDEX events_in_order ON events (room, clock, id);
CREATE INDEX events_by_type ON events (room, type, clock);
CREATE INDEX events_by_arrival ON events (room);
CREATE INDEX events_by_entity ON events (room, entity);
CREATE INDEX events_by_link ON events (room, link) WHERE link IS NOT NULL;
CREATE INDEX events_unsynced ON events (synced) WHERE synced = 0;
CREATE INDEX events_withheld ON events (synced) WHERE synced > 1;
CREATE INDEX events_pending ON events (room, entity) WHERE synced IS NULL;
CREATE TABLE last_words (room, sender, clock, seq, PRIMARY KEY (room, sender)) WITHOUT ROWID;
CREATE TABLE stand_ins (checkout, path, room, entity, id, kind, line, PRIMARY KEY (checkout, path, id)) WITHOUT ROWID;
CREATE INDEX stand_ins_by_id ON stand_ins (id);
CREATE INDEX stand_ins_by_entity ON stand_ins (room, entity);
CREATE TABLE file_versions (
    room, entity, path, commit_id, blob, parents, author, at_ms, rank, unresolved, PRIMARY KEY (commit_id, path)
) WITHOUT ROWID;
CREATE TABLE commit_ranks (id PRIMARY KEY, rank) WITHOUT ROWID;
CREATE INDEX file_versions_by_entity ON file_versions (entity, room);
CREATE INDEX file_versions_by_path ON file_versions (path);
CREATE TABLE redactions (room, target, fields, PRIMARY KEY (target, room, fields)) WITHOUT ROWID;
CREATE TABLE trailers (prefix, id, name, email, authored, subject, PRIMARY KEY (prefix, id)) WITHOUT ROWID;

CREATE TABLE states (room, entity, shelf, rank, awaits, state, PRIMARY KEY (room, entity)) WITHOUT ROWID;
CREATE INDEX states_by_shelf ON states (room, shelf, rank);
CREATE INDEX states_awaiting_merge ON states (room, awaits) WHERE awaits IS NOT NULL;
CREATE TABLE merged (id PRIMARY KEY, by_trailer) WITHOUT ROWID;
CREATE TABLE notices (
    room, member, reason, priority, seq, clock, PRIMARY KEY (room, member, reason, priority, seq)
) WITHOUT ROWID;
CREATE INDEX notices_by_event ON notices (seq);

CREATE TABLE nodes (
    room, entity, finished, awaits, priority, rank, holder, id, held, PRIMARY KEY (room, entity)
) WITHOUT ROWID;
CREATE INDEX nodes_by_id ON nodes (room, id);
CREATE INDEX nodes_on_offer ON nodes (room, held, priority, rank, entity, holder) WHERE priority IS NOT NULL;
CREATE TABLE edges (room, entity, kind, other, PRIMARY KEY (room, entity, kind, other)) WITHOUT ROWID;
CREATE INDEX edges_inward ON edges (room, other, kind);
CREATE TABLE facets (room, facet, entity, shelf, PRIMARY KEY (room, facet, entity)) WITHOUT ROWID;
CREATE INDEX facets_by_entity ON facets (room, entity);
CREATE TABLE freed (room, entity, PRIMARY KEY (room, entity)) WITHOUT ROWID;

CREATE TABLE segments (id INTEGER PRIMARY KEY, path TEXT UNIQUE, digest, is_committed);
CREATE INDEX segments_uncommitted ON segments (id) WHERE NOT is_committed;
CREATE TABLE copies (segment INTEGER, seq INTEGER, PRIMARY KEY (segment, seq)) WITHOUT ROWID;
CREATE INDEX copies_by_event ON copies (seq);
CREATE TABLE committed (path TEXT, commit_id, PRIMARY KEY (path, commit_id)) WITHOUT ROWID;
CREATE TABLE once_committed (path TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE folders (checkout, path TEXT, stamp, PRIMARY KEY (checkout, path)) WITHOUT ROWID;
CREATE TABLE files (
    checkout, path TEXT, folder, stamp, changed, damage, held, PRIMARY KEY (checkout, path)
) WITHOUT ROWID;
CREATE INDEX files_held ON files (checkout) WHERE held = 1;
CREATE INDEX files_by_change ON files (checkout, changed);
CREATE INDEX files_with_damage ON files (checkout) WHERE damage IS NOT NULL;
PRAGMA user_version = {VERSION};
COMMIT;
"""
_NOT_THE_FILES_FAULT = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_NOMEM", "SQLITE_BUSY")
_MOST_VARIABLES = 900
_USUAL_CACHE, _LARGE_CACHE = 2000, 60_000  # KiB
UNFLUSHED = "-unflushed"  # after the path of the index: the file by which a resident process says that it is


class StaleIndex(Exception):
    """The index is damaged, of another version, or of another journal."""


class Index:
    def __init__(self, path: str | None) -> None:
        self._db = sqlite3.connect(path or ":memory:", check_same_thread=False)  # the lock keeps threads apart
        if path:
            files.share(path)  # SQLite gives its rollback journal the same permissions
        self._committed_changes = 0
        self._durably: bool | None = None  # until it is set up

    @classmethod
    def in_memory_copy(cls, path: str) -> "Index":
        """Copy the index into memory, for a read-only git folder.

        The copy can be brought up to date, and is then thrown away.
        """
        index = cls(None)
        copy_if_readable(path, index._db)
        return index

    def prepare(self, *, durably: bool = True) -> None:
        """Get ready before each operation."""
        if self._durably != durably:
            self._set_up(durably)
        self._db.execute("BEGIN")  # also for reads, each of which would lock and check the file anew

    def _set_up(self, durably: bool) -> None:
        # Not WAL, which cannot be read from a read-only folder.
        self._db.execute("PRAGMA journal_mode = TRUNCATE")
        self._db.execute(f"PRAGMA synchronous = {'NORMAL' if durably else 'OFF'}")
        version = self.value("PRAGMA user_version")
        if version == 0:
            self._db.executescript(_SCHEMA)
        elif version != VERSION:
            raise StaleIndex
        self._durably = durably

    def set_cache(self, *, large: bool) -> None:
        """Size SQLite's cache. A long intake needs the indexes of random keys in memory."""
        self._db.execute(f"PRAGMA cache_size = -{_LARGE_CACHE if large else _USUAL_CACHE}")

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self._db.execute(sql, values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self._db.execute(sql, values)]

    def value(self, sql: str, *values: object) -> Any:
        row = self._db.execute(sql, values).fetchone()
        return row[0] if row else None

    def run(self, sql: str, *values: object) -> int:
        """Return how many rows changed."""
        return self._db.execute(sql, values).rowcount

    def run_each(self, sql: str, rows: Iterable[Sequence[object]]) -> int:
        listed = list(rows)
        return self._db.executemany(sql, listed).rowcount if listed else 0  # it would still compile the statement

    def among(self, sql: str, many: Iterable[object], *values: object) -> list[Any]:
        """Run a statement whose last parameter, written `(…)`, is a list of any length."""
        found: list[Any] = []
        for part in _chunks(list(many)):
            found += self.rows(sql.replace("(…)", f"({','.join('?' * len(part))})"), *values, *part)
        return found

    def recall(self, key: str) -> Any:
        stored = self.value("SELECT value FROM meta WHERE key = ?", key)
        return None if stored is None else load(stored)

    def remember(self, key: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, json.dumps(value))

    def commit(self) -> None:
        if self._db.total_changes != self._committed_changes:
            self._db.commit()
            self._committed_changes = self._db.total_changes
            self._db.execute("BEGIN")

    def rollback(self) -> None:
        self._db.rollback()

    def purge(self) -> None:
        """Leave nothing in the file that has been overwritten or deleted."""
        self._db.commit()
        self._db.execute("VACUUM")

    def close(self) -> None:
        self._db.close()


def copy_if_readable(path: str, into: sqlite3.Connection) -> None:
    from urllib.parse import quote

    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{quote(path)}?mode=ro", uri=True)) as stored:
        stored.backup(into)


def load(stored: str) -> Any:
    try:
        return json.loads(stored)
    except (ValueError, TypeError):
        raise StaleIndex from None


def needs_rebuild(error: Exception) -> bool:
    return not getattr(error, "sqlite_errorname", "").startswith(_NOT_THE_FILES_FAULT)


def delete(path: str) -> None:
    for file in (f"{path}-journal", path, path + UNFLUSHED):
        files.remove(file)


def _chunks(items: list[object]) -> Iterator[list[object]]:
    return (items[start : start + _MOST_VARIABLES] for start in range(0, len(items), _MOST_VARIABLES))


class Containing(NamedTuple):
    """Any facet of this name whose value has this text in it."""

    name: str
    text: str


class Among(NamedTuple):
    """In place of facets, the few entities that are known to have them."""

    entities: Sequence[str]


Group = Sequence[str] | Containing | Among
Facets = Sequence[Group]  # an entity must have one of each group


def having_clause(table: str, having: Facets) -> tuple[str, list[object]]:
    """Return a condition on the entities of a table, and its values."""
    clause, values = "", list[object]()
    for group in having:
        condition, own = group_condition(group)
        if not isinstance(group, Among):
            # For a range of facets, SQLite would rather read the whole range for each entity.
            facets = "facets INDEXED BY facets_by_entity" if isinstance(group, Containing) else "facets"
            same = f"room = {table}.room AND entity = {table}.entity"
            condition = f"EXISTS (SELECT 1 FROM {facets} WHERE {same} AND {condition})"
        clause += f" AND {condition}"
        values += own
    return clause, values


def group_condition(group: Group) -> tuple[str, Sequence[object]]:
    """Return a condition on a row of `facets`, and its values."""
    if isinstance(group, Containing):
        values = (f"{group.name}:", f"{group.name};", len(group.name) + 2, group.text.casefold())
        return "facet >= ? AND facet < ? AND instr(substr(facet, ?), ?)", values
    column, items = ("entity", group.entities) if isinstance(group, Among) else ("facet", group)
    return f"{column} IN ({','.join('?' * len(items))})", items


T = TypeVar("T")


class StampCache:
    """One cached answer. Stamps and answers must come back from JSON as they were, so use lists and not tuples."""

    def __init__(self, index: Index, key: str) -> None:
        self._index, self._key = index, key
        kept: list[Any] = index.recall(key) or [None, None]
        self._stamp, self.answer = kept  # the last answer, also if it is out of date

    def is_current(self, stamp: object) -> bool:
        return self._stamp is not None and self._stamp == stamp

    def keep(self, stamp: object, answer: Any = None) -> None:
        """Remember an answer. Take its stamp before you work it out, so that no change in between is missed."""
        self._stamp, self.answer = stamp, answer
        self._index.remember(self._key, (stamp, answer))

    def get(self, stamp: object, work_out: Callable[[], T]) -> T:
        if not self.is_current(stamp):
            self.keep(stamp, work_out())
        answer: T = self.answer
        return answer
