"""What a checkout's files say that no event does. It lives in the index alone, and goes when they stop saying it.

A stand-in is a file's word for an event that has not arrived. It is folded like that event.

A draft is a hand edit that is not on the default branch. It is only shown: no rule goes by it, so it wakes nobody,
frees nothing, and cannot get into an event that someone else adds.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from foxroom.core.event import Event
from foxroom.store.folding import Folded, Rules, refold
from foxroom.store.index import Index
from foxroom.store.timeline import DRAFT, PAST_EVERY_PREFIX, STAND_IN, event_of

NO_CHECKOUT = ""  # for a file that was read from a commit


class Source(NamedTuple):
    """A file of a checkout, and the entity that it shows."""

    checkout: str
    path: str
    room: str
    entity: str


class StandIns:
    def __init__(self, index: Index, rules: Rules) -> None:
        self._index, self._rules = index, rules
        self._whose: str | None = None  # the checkout whose drafts are asked for, or None for all
        self._are_asked_for = self._are_folded_in = False

    def replace(self, source: Source, stand_ins: Sequence[Event], drafts: Sequence[Event] = ()) -> None:
        """Note all that one file says, in place of what it said before."""
        self._index.run("DELETE FROM stand_ins WHERE checkout = ? AND path = ?", *source[:2])
        kinds = ((STAND_IN, stand_ins), (DRAFT, drafts))
        self._index.run_each(
            "INSERT OR REPLACE INTO stand_ins VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((*source, event.id, kind, event.line) for kind, events in kinds for event in events),
        )
        refold(self._index, self._rules, source.room, [source.entity])

    def forget_missing_files(self) -> None:
        sql = (
            "SELECT DISTINCT checkout, path, room, entity FROM stand_ins WHERE checkout != ? AND NOT EXISTS"
            " (SELECT 1 FROM files WHERE files.checkout = stand_ins.checkout AND files.path = stand_ins.path)"
        )
        for row in self._index.rows(sql, NO_CHECKOUT):
            self.replace(Source(*row), ())

    def paths(self, checkout: str) -> set[str]:
        """Return the checkout's files that have a stand-in or a draft."""
        return set(self._index.column("SELECT path FROM stand_ins WHERE checkout = ?", checkout))

    def ids(self, checkout: str, path: str) -> set[str]:
        return set(self._index.column("SELECT id FROM stand_ins WHERE checkout = ? AND path = ?", checkout, path))

    def drafted(self, room: str, start: str) -> list[Source]:
        """Return the files, in any checkout, that hold a draft of an entity whose name starts so."""
        where = f"room = ? AND entity >= ? AND entity < ? AND kind = {DRAFT}"
        sql = f"SELECT DISTINCT checkout, path, room, entity FROM stand_ins WHERE {where}"
        return [Source(*row) for row in self._index.rows(sql, room, start, start + PAST_EVERY_PREFIX)]

    def drafts(self, checkout: str | None = None) -> dict[Source, list[Event]]:
        """Return the drafts of one checkout, or of all."""
        sql = (
            f"SELECT checkout, path, room, entity, line FROM stand_ins WHERE kind = {DRAFT}"
            " AND (?1 IS NULL OR checkout = ?1) ORDER BY checkout, path"
        )
        found = defaultdict(list)
        for name, path, room, entity, line in self._index.rows(sql, checkout):
            found[Source(name, path, room, entity)].append(event_of((line, room, DRAFT, None)))
        return found

    @contextmanager
    def showing_drafts(self, checkout: str | None = None) -> Iterator[None]:
        """Within this, queries show the drafts of one checkout or of all, and no event may be added."""
        self._whose, self._are_asked_for = checkout, True
        try:
            self._fold_in()
            yield
        finally:
            self._are_asked_for = False
            self._take_out()

    @contextmanager
    def drafts_set_aside(self) -> Iterator[None]:
        """Set the drafts aside, for what must change the index while they may be shown."""
        were_asked_for, self._are_asked_for = self._are_asked_for, False
        self._take_out()
        yield
        if were_asked_for:
            self._are_asked_for = True
            self._fold_in()

    def _fold_in(self) -> None:
        by_entity: dict[tuple[str, str], dict[str, Event]] = defaultdict(dict)
        for source, events in self.drafts(self._whose).items():
            by_entity[source.room, source.entity].update((event.id, event) for event in events)
        if by_entity:
            self._index.run("SAVEPOINT drafts")
            self._are_folded_in = True
        for (room, entity), drafts in by_entity.items():
            fold = partial(_fold_with_drafts, self._rules, drafts.values())
            refold(self._index, self._rules.with_fold(fold), room, [entity])

    def _take_out(self) -> None:
        if self._are_folded_in:
            self._are_folded_in = False
            self._index.run("ROLLBACK TO drafts")
            self._index.run("RELEASE drafts")


def _fold_with_drafts(rules: Rules, drafts: Iterable[Event], entity: str, events: list[Event]) -> Folded:
    """Fold an entity with its drafts.

    The state is the drafts'. Who is told, and what is held back, still go by the events alone.
    """
    real, shown = rules.fold(entity, events), rules.fold(entity, sorted([*events, *drafts]))
    node = shown.node
    if node and real.node:
        node = node._replace(finished=real.node.finished, edges=[*{*real.node.edges, *node.edges}])
    elif node:
        node = node._replace(finished=False)
    return real._replace(state=shown.state and {**shown.state, "draft": True}, shelf=shown.shelf, node=node)
