"""How entities wait for each other. What that holds back is kept up as they change, so no query walks the graph."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from foxroom.store.index import Facets, Index, having_clause, load

NEEDS, PART_OF = "needs", "part of"  # the kinds of edges
# What holds a node back, as flags: at most one of the first two, and perhaps the last.
BY_OPEN_WORK, BY_A_MERGE, BY_ITS_PARTS = 4, 2, 1
_MOST_CYCLES = 20

_HOLD = f"""
CASE WHEN needed.finished IS NOT 1 THEN {BY_OPEN_WORK}
WHEN needed.awaits IS NOT NULL AND needed.awaits NOT IN (SELECT id FROM merged) THEN {BY_A_MERGE} ELSE 0 END"""
_NEEDED = (
    "edges LEFT JOIN nodes AS needed INDEXED BY nodes_by_id ON needed.room = edges.room AND needed.id = edges.other"
)
_PARTS = f"""
FROM edges INDEXED BY edges_inward JOIN nodes AS part ON part.room = edges.room AND part.entity = edges.entity
WHERE edges.room = nodes.room AND edges.other = nodes.id AND edges.kind = '{PART_OF}' AND NOT part.finished"""
_HELD = f"""
SELECT entity, held, (
    SELECT coalesce(max({_HOLD}), 0) FROM {_NEEDED}
    WHERE edges.room = nodes.room AND edges.entity = nodes.entity AND edges.kind = '{NEEDS}'
) + {BY_ITS_PARTS} * EXISTS (SELECT 1 {_PARTS}) FROM nodes WHERE room = ? AND NOT finished AND entity IN (…)"""


class Node(NamedTuple):
    finished: bool
    facets: Sequence[str] = ()  # by which it is found and counted
    edges: Sequence[tuple[str, str]] = ()  # each a kind, and the `id` of another node
    priority: int | None = None  # if it is on offer; the lowest goes first
    holder: str = ""  # to whom alone it is on offer
    id: str | None = None  # how edges name it: the part of its entity after the colon. None if none may


class Cycle(NamedTuple):
    kind: str
    path: list[str]  # it ends where it starts


Placed = tuple[str, Node, str, int, str | None]  # with its entity, shelf and rank, and the merge that it awaits


class Graph:
    def __init__(self, index: Index, room: str) -> None:
        self._index, self._room, self._cycles_key = index, room, f"cycles {room}"

    def place(self, placed: Sequence[Placed]) -> None:
        index, room, entities = self._index, self._room, [entity for entity, *_ in placed]
        these = "WHERE room = ? AND entity IN (…)"
        old_ends = set(index.among(f"SELECT entity, finished, awaits FROM nodes {these}", entities, room))
        old_edges = set(index.among(f"SELECT entity, kind, other FROM edges {these}", entities, room))
        edges = {(entity, *edge) for entity, node, *_ in placed for edge in node.edges}
        index.among(f"DELETE FROM facets INDEXED BY facets_by_entity {these}", entities, room)
        index.run_each(
            "INSERT OR IGNORE INTO facets VALUES (?, ?, ?, ?)",
            ((room, facet, entity, shelf) for entity, node, shelf, *_ in placed for facet in node.facets),
        )
        index.run_each(
            "DELETE FROM edges WHERE room = ? AND entity = ? AND kind = ? AND other = ?",
            ((room, *edge) for edge in old_edges - edges),
        )
        index.run_each("INSERT INTO edges VALUES (?, ?, ?, ?)", ((room, *edge) for edge in edges - old_edges))
        index.run_each(
            "INSERT INTO nodes VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 0) ON CONFLICT (room, entity) DO UPDATE"
            " SET finished = ?3, awaits = ?4, priority = ?5, rank = ?6, holder = ?7, id = ?8, held = held * (NOT ?3)",
            (
                (room, e, node.finished, awaits, node.priority, rank, node.holder, node.id)
                for e, node, _, rank, awaits in placed
            ),
        )
        ended = {entity for entity, node, *_, awaits in placed if (entity, node.finished, awaits) not in old_ends}
        if changed := ended | {entity for entity, _, _ in edges ^ old_edges}:
            wholes = {other for entity, kind, other in edges | old_edges if kind == PART_OF and entity in changed}
            self._hold(changed | self._entities_of(wholes) | set(self.leading_to(ended, NEEDS)))
            self._doubt_cycles(changed & {entity for entity, _, _ in edges})

    def after_merge(self, entity: str) -> None:
        self._hold(self.leading_to([entity], NEEDS))

    def leading_to(self, entities: Iterable[str], kind: str) -> list[str]:
        """Return the entities that have an edge of this kind to any of these: that need them, or are their parts."""
        sql = "SELECT entity FROM edges INDEXED BY edges_inward WHERE room = ? AND kind = ? AND other IN (…)"
        return [entity for (entity,) in self._index.among(sql, list(map(id_of, entities)), self._room, kind)]

    def is_needed_by_a_part(self, entity: str) -> bool:
        """Say whether one of the entity's parts waits for it, directly or not. It must then come before its parts."""
        parts = self.leading_to([entity], PART_OF) if self.leading_to([entity], NEEDS) else []
        return any(self.path(id_of(part), id_of(entity), NEEDS) for part in parts)

    def holding(self, entity: str, least: int) -> list[str]:
        """Return the ids of what the entity needs and is held back by, with a hold of at `least` this strength."""
        where = f"edges.room = ? AND edges.entity = ? AND kind = '{NEEDS}' AND {_HOLD} >= ?"
        return self._index.column(f"SELECT other FROM {_NEEDED} WHERE {where}", self._room, entity, least)

    def on_offer(self, holds: Iterable[int], holder: str | None, having: Facets, limit: int) -> list[Any]:
        """Return the states of the nodes on offer that have one of these `holds`: by priority, then oldest first."""
        clause, facets = having_clause("nodes", having)
        sql = (
            "SELECT priority, rank, entity FROM nodes INDEXED BY nodes_on_offer WHERE priority IS NOT NULL"
            f" AND held = ? AND room = ? AND (? IS NULL OR holder = ?){clause} ORDER BY priority, rank, entity LIMIT ?"
        )
        values = (self._room, holder, holder, *facets, limit)
        rows = sorted(row for held in holds for row in self._index.rows(sql, held, *values))
        best = [entity for _, _, entity in (rows if limit < 0 else rows[:limit])]
        sql = "SELECT entity, state FROM states WHERE room = ? AND entity IN (…)"
        states = dict(self._index.among(sql, best, self._room))
        return [load(states[entity]) for entity in best]

    def count_on_offer(self, holds: Iterable[int], having: Facets) -> int:
        clause, facets = having_clause("nodes", having)
        sql = (
            "SELECT count(*) FROM nodes INDEXED BY nodes_on_offer WHERE priority IS NOT NULL AND held = ? AND room = ?"
        )
        return sum(self._index.value(sql + clause, held, self._room, *facets) for held in holds)

    def path(self, start: str, end: str, kind: str) -> list[str] | None:
        """Return the ids on the shortest way from one id to another, along edges of a kind."""
        came_from, front = {start: ""}, [start]
        sql = (
            "SELECT id, other FROM nodes INDEXED BY nodes_by_id CROSS JOIN edges USING (room, entity)"
            " WHERE room = ? AND kind = ? AND id IN (…)"
        )
        while front and end not in came_from:
            steps = self._index.among(sql, front, self._room, kind)
            reached = {other: id for id, other in steps if other not in came_from}
            came_from |= reached
            front = list(reached)
        path = [end] if end in came_from else []
        while path and came_from[path[-1]]:
            path.append(came_from[path[-1]])
        return path[::-1] or None

    def cycles(self) -> list[Cycle]:
        """List the cycles among what is unfinished. No two of a kind share a node."""
        if (known := self._index.recall(self._cycles_key)) is None:
            known = [(kind, path) for kind in (NEEDS, PART_OF) for path in _cycles_in(self._open_edges(kind))]
            self._index.remember(self._cycles_key, known)
        return [Cycle(*cycle) for cycle in known]

    def _open_edges(self, kind: str) -> dict[str, list[str]]:
        sql = "SELECT id, other FROM edges JOIN nodes USING (room, entity) WHERE room = ? AND kind = ?"
        edges = defaultdict(list)
        for id, other in self._index.rows(f"{sql} AND NOT finished ORDER BY id, other", self._room, kind):
            edges[id].append(other)
        return edges

    def _entities_of(self, ids: Iterable[str]) -> set[str]:
        sql = "SELECT entity FROM nodes INDEXED BY nodes_by_id WHERE room = ? AND id IN (…)"
        return {entity for (entity,) in self._index.among(sql, ids, self._room)}

    def _hold(self, entities: Iterable[str]) -> None:
        rows = [row for row in self._index.among(_HELD, entities, self._room) if row[1] != row[2]]
        self._index.run_each(
            "UPDATE nodes SET held = ? WHERE room = ? AND entity = ?",
            ((held, self._room, entity) for entity, _, held in rows),
        )
        freed = (entity for entity, was, held in rows if held & ~BY_ITS_PARTS < was & ~BY_ITS_PARTS)
        self._index.run_each("INSERT OR IGNORE INTO freed VALUES (?, ?)", ((self._room, entity) for entity in freed))

    def _doubt_cycles(self, with_edges: set[str]) -> None:
        """Forget the known cycles if they may have changed.

        A new cycle goes through a changed node that has edges both ways.
        """
        known = self._index.recall(self._cycles_key)
        if known or (known == [] and any(self.leading_to(with_edges, kind) for kind in (NEEDS, PART_OF))):
            self._index.remember(self._cycles_key, None)


def id_of(entity: str) -> str:
    return entity.partition(":")[2]


def _cycles_in(edges: dict[str, list[str]]) -> list[list[str]]:
    from graphlib import CycleError, TopologicalSorter

    cycles: list[list[str]] = []
    while len(cycles) < _MOST_CYCLES:
        try:
            TopologicalSorter(edges).prepare()
            break
        except CycleError as error:
            ring = error.args[1][:0:-1]
            first = ring.index(min(ring))
            cycles.append([*ring[first:], *ring[: first + 1]])
            for entity in ring:
                del edges[entity]
    return cycles
