"""Which segments hold which events, and which of those segments a checkout or a commit has."""

from collections.abc import Collection, Iterable
from itertools import repeat

from foxroom.store.index import Index

NOTICED_BY = "~"  # before a checkout's name as writer: it recorded what a commit says, and did not act itself
_TAKEN_OUT = " (taken out)"  # after a segment's path, it stands for the lines that the file has lost
_NOWHERE = 0  # stands for a segment, for the events that have never been in one

_COMMITTED = "is_committed"
_PRESENT = "EXISTS (SELECT 1 FROM files WHERE checkout = ? AND files.path = segments.path)"


def _events_in_no_segment_that_is(kept: str, *, with_unplaced: bool = True) -> str:
    """Start from the segments that are not, since there are far fewer of those than there are events."""
    unplaced = f"UNION ALL SELECT {_NOWHERE}" if with_unplaced else ""
    return f"""
        SELECT DISTINCT suspect.seq FROM copies AS suspect
        WHERE suspect.segment IN (SELECT id FROM segments WHERE NOT {kept} {unplaced})
        AND NOT EXISTS (
            SELECT 1 FROM copies JOIN segments ON segments.id = copies.segment
            WHERE copies.seq = suspect.seq AND ({kept})
        )"""


class Placements:
    def __init__(self, index: Index) -> None:
        self._index = index

    def add_unplaced(self, seqs: Iterable[int]) -> None:
        self._index.run_each(f"INSERT OR IGNORE INTO copies VALUES ({_NOWHERE}, ?)", ((seq,) for seq in seqs))

    def add(self, path: str, seqs: Collection[int], digest: str | None = None) -> bool:
        """Return whether any of it is news. `digest` is that of the whole file, where it was read whole."""
        self._index.run(
            "INSERT INTO segments VALUES (NULL, ?1, ?2, ?1 IN (SELECT path FROM committed WHERE path = ?1))"
            " ON CONFLICT (path) DO UPDATE SET digest = ?2",
            path,
            digest,
        )
        segment = self._index.value("SELECT id FROM segments WHERE path = ?", path)
        news = self._index.run_each("INSERT OR IGNORE INTO copies VALUES (?, ?)", zip(repeat(segment), seqs))
        if self._index.value(f"SELECT 1 FROM copies WHERE segment = {_NOWHERE}"):
            self._index.among(f"DELETE FROM copies WHERE segment = {_NOWHERE} AND seq IN (…)", seqs)
        return news > 0

    def take_out(self, path: str, gone: set[int], *, by_accident: bool) -> None:
        """Note that the segment no longer holds these. What it lost `by_accident` is to be written again."""
        segment = self._index.value("SELECT id FROM segments WHERE path = ?", path)
        self._index.among("DELETE FROM copies WHERE segment = ? AND seq IN (…)", gone, segment)
        if by_accident:
            elsewhere = {seq for (seq,) in self._index.among("SELECT seq FROM copies WHERE seq IN (…)", gone)}
            self.add_unplaced(gone - elsewhere)
        else:
            self.add(path + _TAKEN_OUT, gone)

    def give_up(self, path: str) -> None:
        """Forget a segment that Foxroom has removed, once it had written the events to another."""
        self.take_out(path, set(self.events_in(path)), by_accident=True)
        self._index.run("DELETE FROM segments WHERE path = ?", path)

    def digest(self, path: str) -> str | None:
        digest: str | None = self._index.value("SELECT digest FROM segments WHERE path = ?", path)
        return digest

    def events_in(self, path: str) -> list[int]:
        return self._index.column("SELECT seq FROM segments JOIN copies ON segment = id WHERE path = ?", path)

    def holders(self, seq: int) -> list[str]:
        return self._index.column("SELECT path FROM copies JOIN segments ON id = segment WHERE seq = ?", seq)

    def past_holders(self, seqs: Iterable[int]) -> dict[str, set[int]]:
        """Return the segments that hold or have held these events, each with those of them."""
        found: dict[str, set[int]] = {}
        for path, seq in self._index.among(
            "SELECT path, seq FROM copies JOIN segments ON id = segment WHERE seq IN (…)", seqs
        ):
            found.setdefault(path.removesuffix(_TAKEN_OUT), set()).add(seq)
        return found

    def note_once_committed(self, paths: Iterable[str]) -> None:
        self._index.run_each("INSERT OR IGNORE INTO once_committed VALUES (?)", ((path,) for path in paths))

    def once_committed(self, paths: Iterable[str]) -> set[str]:
        return {path for (path,) in self._index.among("SELECT path FROM once_committed WHERE path IN (…)", paths)}

    def note_commits(self, added: Collection[tuple[str, str]], dropped: list[str] | None) -> None:
        """Take paths with the commits that add them, and the commits that no branch holds any more; None for all."""
        if dropped is None:
            self._index.run("DELETE FROM committed")
        self._index.among("DELETE FROM committed WHERE commit_id IN (…)", dropped or ())
        self._index.run_each("INSERT OR IGNORE INTO committed VALUES (?, ?)", added)
        self.note_once_committed(path for path, _ in added if path.endswith(".jsonl"))
        is_so = "EXISTS (SELECT 1 FROM committed WHERE committed.path = segments.path)"
        doubtful = "NOT is_committed" if dropped == [] else "true"
        self._index.run(f"UPDATE segments SET is_committed = {is_so} WHERE {doubtful} AND is_committed != {is_so}")

    def commits_adding(self, path: str) -> list[str]:
        return self._index.column("SELECT commit_id FROM committed WHERE path = ?", path)

    def committed_among(self, seqs: Iterable[int]) -> set[int]:
        sql = f"SELECT seq FROM copies JOIN segments ON id = segment WHERE {_COMMITTED} AND seq IN (…)"
        return {seq for (seq,) in self._index.among(sql, seqs)}

    def is_from_this_clone(self, seq: int) -> bool:
        return bool(self.writer_of(seq))

    def writer_of(self, seq: int) -> str:
        """Name the checkout that wrote an event. It is empty for one that came from elsewhere."""
        return str(self._index.value("SELECT writer FROM events WHERE seq = ?", seq) or "")

    def written_by(self, checkout: str, seqs: Iterable[int]) -> list[int]:
        # The + keeps SQLite from building an index of its own on `writer`.
        return [
            seq
            for (seq,) in self._index.among("SELECT seq FROM events WHERE +writer = ? AND seq IN (…)", seqs, checkout)
        ]

    def only_noticed(self, seqs: Iterable[int]) -> set[int]:
        """Return those of the events that this clone has derived from its commits, and neither written nor synced."""
        is_nowhere = f"EXISTS (SELECT 1 FROM copies WHERE segment = {_NOWHERE} AND copies.seq = events.seq)"
        where = f"(synced IS NULL OR (+synced = 0 AND writer GLOB '{NOTICED_BY}*' AND {is_nowhere}))"
        return {seq for (seq,) in self._index.among(f"SELECT seq FROM events WHERE {where} AND seq IN (…)", seqs)}

    def present(self, checkout: str, seqs: Iterable[int]) -> set[int]:
        sql = f"SELECT seq FROM copies JOIN segments ON id = segment WHERE {_PRESENT} AND seq IN (…)"
        return {seq for (seq,) in self._index.among(sql, seqs, checkout)}

    def unwritten(self, checkout: str) -> list[int]:
        """Return the events that the checkout has made or noticed, and that have yet to reach a segment."""
        sql = f"SELECT seq FROM copies CROSS JOIN events USING (seq) WHERE segment = {_NOWHERE} AND writer IN (?, ?)"
        return self._index.column(sql, checkout, NOTICED_BY + checkout)

    def absent(self, checkout: str) -> list[int]:
        return self._index.column(_events_in_no_segment_that_is(_PRESENT), checkout, checkout)

    def uncommitted(self, *, with_unplaced: bool = True) -> list[int]:
        """List the events that no commit holds, as of the last look at git's history.

        Where rooms travel by sync alone, every event is unplaced.
        """
        return self._index.column(_events_in_no_segment_that_is(_COMMITTED, with_unplaced=with_unplaced))

    def is_committed(self, path: str) -> bool:
        return self._index.value("SELECT 1 FROM committed WHERE path = ?", path) is not None

    def may_have_unwritten(self, checkout: str) -> bool:
        return bool(self._index.recall(f"may have unwritten {checkout}"))

    def set_may_have_unwritten(self, checkout: str, value: bool) -> None:
        if self.may_have_unwritten(checkout) != value:
            self._index.remember(f"may have unwritten {checkout}", value)
