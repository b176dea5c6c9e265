"""What the folds have worked out: each entity's state, and what events need of members."""

from collections.abc import Iterable
from typing import Any

from foxroom.store.index import Among, Facets, Index, group_condition, having_clause, load
from foxroom.store.timeline import END, PAST_EVERY_PREFIX

PRIORITIES = (1, 2, 3, 4, 5)
_ANY_PRIORITY = f"priority IN {PRIORITIES}"  # spelled out, so that SQLite can go on to the position in its index
_OF_MEMBER = f"room = ? AND member = ? AND reason = ? AND {_ANY_PRIORITY}"


def facet(name: str, value: object) -> str:
    """Spell a fact about an entity, such as a label, by which it can be found."""
    return f"{name}:{str(value).casefold()}"


class States:
    def __init__(self, index: Index) -> None:
        self._index = index

    def get(self, room: str, entity: str) -> Any:
        stored = self._index.value("SELECT state FROM states WHERE room = ? AND entity = ?", room, entity)
        return None if stored is None else load(stored)

    def with_prefix(self, room: str, prefix: str, limit: int) -> list[Any]:
        sql = "SELECT state FROM states WHERE room = ? AND entity >= ? AND entity < ? ORDER BY entity LIMIT ?"
        return [load(stored) for stored in self._index.column(sql, room, prefix, prefix + PAST_EVERY_PREFIX, limit)]

    def on_shelves(
        self, room: str, shelves: Iterable[str], limit: int | None = None, having: Facets = (), after: str | None = None
    ) -> list[Any]:
        """List states, oldest first, or from `after` an entity.

        A query a shelf, so that SQLite sorts no more than is asked for.
        """
        clause, values = having_clause("states", having)
        if after:
            clause += " AND (rank, entity) > (SELECT rank, entity FROM states WHERE room = ? AND entity = ?)"
            values += [room, after]
        # The + keeps SQLite from going through a whole shelf for a few entities.
        its_shelf = "+shelf" if any(isinstance(group, Among) for group in having) else "shelf"
        where = f"room = ? AND {its_shelf} = ?{clause}"
        sql = f"SELECT rank, entity, state FROM states WHERE {where} ORDER BY rank, entity LIMIT ?"
        most = -1 if limit is None else limit
        rows = sorted(row for shelf in shelves for row in self._index.rows(sql, room, shelf, *values, most))
        return [load(stored) for _, _, stored in rows[:limit]]

    def has(self, room: str, entity: str, having: Facets) -> bool:
        clause, values = having_clause("states", having)
        return bool(
            self._index.value(f"SELECT 1 FROM states WHERE room = ? AND entity = ?{clause}", room, entity, *values)
        )

    def with_facet(self, room: str, facet: str) -> list[Any]:
        """List the states that have a facet, oldest first. It is for a facet that few have."""
        sql = "SELECT state FROM facets CROSS JOIN states USING (room, entity) WHERE room = ? AND facet = ?"
        return [load(stored) for stored in self._index.column(f"{sql} ORDER BY rank, entity", room, facet)]

    def count_by_shelf(self, room: str, having: Facets) -> dict[str, int]:
        """Count the entities on each shelf. No entity may have two facets of the first group."""
        return dict(self._found("shelf, count(*)", room, having, "GROUP BY shelf"))

    def shelves_of(self, room: str, having: Facets, limit: int) -> dict[str, str]:
        """Return some of the entities that have these facets, each with its shelf."""
        return dict(self._found("entity, shelf", room, having, f"LIMIT {limit}"))

    def _found(self, columns: str, room: str, having: Facets, end: str) -> list[Any]:
        """Go through the facets of the first group, which should be the rarest, and check the others."""
        (first, own), (clause, values) = group_condition(having[0]), having_clause("found", having[1:])
        sql = f"SELECT {columns} FROM facets AS found WHERE room = ? AND {first}{clause} {end}"
        return self._index.rows(sql, room, *own, *values)

    def take_freed(self) -> list[tuple[str, str]]:
        """Return the rooms and entities that have come to wait for less since the last call."""
        if freed := self._index.rows("SELECT room, entity FROM freed"):
            self._index.run("DELETE FROM freed")
        return freed

    def ranked_above(self, room: str, shelf: str, rank: int) -> list[Any]:
        sql = "SELECT state FROM states WHERE room = ? AND shelf = ? AND rank > ? ORDER BY rank, entity"
        return [load(stored) for stored in self._index.column(sql, room, shelf, rank)]

    def entities(self) -> list[tuple[str, str]]:
        """Return every entity that has a state, with its room."""
        return self._index.rows("SELECT room, entity FROM states")

    def note_merged(self, room: str, entity: str, id: str, *, by_trailer: bool) -> None:
        """Note that the code which this event reports has landed, by a trailer's word or by what git holds."""
        from foxroom.store.graph import Graph

        if self._index.run("INSERT OR IGNORE INTO merged VALUES (?, ?)", id, by_trailer):
            Graph(self._index, room).after_merge(entity)
        elif by_trailer:
            self._index.run("UPDATE merged SET by_trailer = 1 WHERE id = ?", id)

    def forget_merged(self, room: str, entity: str, ids: Iterable[str], *, by_trailer: bool) -> None:
        """Forget that code has landed, where that was known in this way."""
        from foxroom.store.graph import Graph

        self._index.among("DELETE FROM merged WHERE by_trailer = ? AND id IN (…)", ids, by_trailer)
        Graph(self._index, room).after_merge(entity)

    def has_any_with_code(self) -> bool:
        return bool(self._index.value("SELECT 1 FROM states INDEXED BY states_awaiting_merge WHERE awaits IS NOT NULL"))

    def with_code(self, room: str) -> list[Any]:
        """List the states of the finished work that has commits of its own, whether they have landed or not."""
        sql = "SELECT state FROM states INDEXED BY states_awaiting_merge WHERE room = ? AND awaits IS NOT NULL"
        return [load(stored) for stored in self._index.column(f"{sql} ORDER BY rank", room)]

    def is_merged(self, id: str) -> bool:
        return self._index.value("SELECT 1 FROM merged WHERE id = ?", id) is not None

    def unmerged(self, room: str) -> list[Any]:
        sql = (
            "SELECT state FROM states INDEXED BY states_awaiting_merge"
            " WHERE room = ? AND awaits IS NOT NULL AND awaits NOT IN (SELECT id FROM merged) ORDER BY rank"
        )
        return [load(stored) for stored in self._index.column(sql, room)]

    def count(self, room: str, shelf: str) -> int:
        return int(self._index.value("SELECT count(*) FROM states WHERE room = ? AND shelf = ?", room, shelf))

    def noticed(
        self,
        room: str,
        member: str,
        reason: str,
        *,
        span: tuple[int, int] = (0, END),
        after_clock: int = -1,
        unless: tuple[str, str] = ("", ""),
        newest: bool = False,
        oldest: bool = False,
        limit: int,
    ) -> list[tuple[int, int]]:
        """Return the priority and position of the events that need this of a member: the most urgent, then the oldest.

        Or the `newest` or `oldest`, whatever their priority. Events that have the notice `unless` are left out.
        """
        sql = (
            f"SELECT priority, seq FROM notices AS one WHERE {_OF_MEMBER} AND seq BETWEEN ? AND ? AND clock > ?"
            " AND NOT EXISTS (SELECT 1 FROM notices WHERE room = one.room AND member = ? AND reason = ?"
            " AND priority = one.priority AND seq = one.seq)"
        )
        values = (room, member.casefold(), reason, *span, after_clock, unless[0].casefold(), unless[1], limit)
        if not (newest or oldest):
            return self._index.rows(f"{sql} ORDER BY priority, seq LIMIT ?", *values)
        each = f"{sql.replace(_ANY_PRIORITY, 'priority = {}')} ORDER BY seq {'DESC' * newest} LIMIT ?"
        rows = [row for priority in PRIORITIES for row in self._index.rows(each.format(priority), *values)]
        return sorted(rows, key=lambda row: row[1], reverse=newest)[: None if limit < 0 else limit]

    def count_noticed(self, room: str, member: str, reason: str, after_clock: int) -> int:
        sql = f"SELECT count(*) FROM notices WHERE {_OF_MEMBER} AND clock > ?"
        return int(self._index.value(sql, room, member.casefold(), reason, after_clock))

    def members_noticed(self, room: str) -> list[str]:
        """Return everyone of whom an event needs anything, by folded name.

        It steps from name to name, and reads no more.
        """
        names, sql = [""], "SELECT min(member) FROM notices WHERE room = ? AND member > ?"
        while name := self._index.value(sql, room, names[-1]):
            names.append(name)
        return names[1:]

    def all_noticed(self, room: str, reason: str) -> list[int]:
        return self._index.column("SELECT seq FROM notices WHERE room = ? AND reason = ?", room, reason)

    def has_notice(self, room: str, member: str, reason: str, seq: int) -> bool:
        sql = f"SELECT 1 FROM notices WHERE {_OF_MEMBER} AND seq = ?"
        return self._index.value(sql, room, member.casefold(), reason, seq) is not None
