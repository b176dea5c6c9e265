"""The journal and its index, kept in step: the index never records what the journal has not."""

from collections.abc import Callable, Container, Iterable, Sequence
from itertools import groupby

from foxroom.core.event import Event
from foxroom.store.folding import PENDING, RESTORED, RETRACTED, Indexed, Positions, Rules, index_events, remove_events
from foxroom.store.index import Index, StaleIndex
from foxroom.store.journal import Arrival, Journal, Placement, Record, Request
from foxroom.store.segment_map import NOTICED_BY, Placements

_MOST_ARRIVALS = 5000

OnProgress = Callable[[int, int], None]  # told how many bytes of a long history are indexed, and of how many


class Ledger:
    def __init__(self, journal: Journal, index: Index, rules: Rules, on_progress: OnProgress = lambda *_: None) -> None:
        self.journal, self.index, self.rules, self.on_progress = journal, index, rules, on_progress
        self.admitted = 0  # how many events have been news
        self.placements = Placements(index)
        journal_id, indexed, was_cut_short = index.recall("journal") or (journal.id, 0, False)
        self._saved: tuple[int, bool] = indexed, was_cut_short
        self._arrivals: list[Event] | None = None if was_cut_short else []
        self._incomplete: set[str] = set()  # segments with events that a replay of the journal did not find
        if journal_id != journal.id or indexed > journal.size:
            if journal_id == journal.id and index.value("SELECT 1 FROM events WHERE seq >= ?", journal.size):
                journal.take_new_id()
            raise StaleIndex

    def catch_up(self) -> None:
        """Index what the index lacks: the last write before a crash, or everything."""
        if (start := self._saved[0]) >= self.journal.size:
            return
        from foxroom.store.progress import Meter

        with Meter(self, self.journal.size - start) as meter:
            for batch, end in self.journal.batches(start):
                for is_retraction, records in groupby(batch, _is_retraction):
                    if is_retraction:
                        remove_events(
                            self.index, self.rules, (one.event for one in records if isinstance(one, Arrival))
                        )
                    else:
                        self._replay(list(records))
                meter.advance(end - start, indexed_to=end)
                start = end

    def accept(self, events: Iterable[Event], writer: str = "", *, unplaced: bool = False) -> Positions:
        """Stage those events that are news, and return the positions of all. `unplaced` ones are in no segment."""
        indexed = self.take_in(events, writer)
        if unplaced:
            self.placements.add_unplaced(indexed.firsts)
        return indexed.positions

    def take_in(self, events: Iterable[Event], writer: str = "", settled: Container[int] = ()) -> Indexed:
        arrivals = [(event, writer) for event in events]
        indexed = index_events(self.index, self.rules, arrivals, self.journal.stage_event, settled)
        self.admitted += len(indexed.news)
        self._note(indexed.news)
        return indexed

    def retract(self, events: Sequence[Event]) -> None:
        """Take back derived events that have not left this clone, since the commits that state them are gone."""
        for event in events:
            self.journal.stage_event(event, RETRACTED)
        remove_events(self.index, self.rules, events)

    def take_arrivals(self) -> list[Event] | None:
        """Return what has arrived since the last call, but for messages. None if that is too much to list."""
        arrivals, self._arrivals = self._arrivals, []
        return arrivals

    def record_segment(self, room: str, path: str, seqs_by_id: dict[str, int], digest: str | None = None) -> None:
        if self.placements.add(path, seqs_by_id.values(), digest):
            self.journal.stage_placement(Placement(room, path, list(seqs_by_id), digest))

    def give_up_segment(self, room: str, path: str) -> None:
        self.placements.give_up(path)
        self.journal.stage_placement(Placement(room, path, []))

    def record_request(self, request: Request) -> None:
        self.journal.stage_request(request)
        self.index.remember(f"request {request.key}", request)

    def earlier_request(self, key: str) -> Request | None:
        saved = self.index.recall(f"request {key}")
        return Request(*saved) if saved else None

    def save(self, *, durably: bool = True) -> None:
        self.journal.flush(durably=durably)
        self._commit(self.journal.end, cut_short=self._arrivals is None)

    def checkpoint(self, indexed_to: int | None) -> None:
        """Commit the index in the middle of a long intake, whose arrivals nobody has looked at yet."""
        self.journal.flush()
        self._commit(indexed_to or self.journal.end, cut_short=True)

    def _commit(self, indexed_to: int, *, cut_short: bool) -> None:
        if self._saved != (indexed_to, cut_short):
            self._saved = indexed_to, cut_short
            self.index.remember("journal", (self.journal.id, *self._saved))
        self.index.commit()

    def _note(self, events: Iterable[Event]) -> None:
        if self._arrivals is not None:
            self._arrivals += [event for event in events if event.type != "message"]
            self._arrivals = self._arrivals if len(self._arrivals) <= _MOST_ARRIVALS else None

    def _replay(self, batch: Sequence[Record]) -> None:
        arrivals = [record for record in batch if isinstance(record, Arrival)]
        indexed = index_events(self.index, self.rules, arrivals, lambda event, _: event.seq)
        self._note(event for event, _ in arrivals)
        for writer in {arrival.writer for arrival in arrivals} - {"", PENDING, RESTORED}:
            self.placements.set_may_have_unwritten(writer.removeprefix(NOTICED_BY), True)
        unplaced = set(indexed.firsts)
        for record in batch:
            if isinstance(record, Request):
                self.index.remember(f"request {record.key}", record)
            elif isinstance(record, Placement) and record.ids:
                seqs = self._positions_of(record, indexed.positions)
                if len(seqs) < len(record.ids):  # the journal is damaged, so the file must be read again
                    self._incomplete.add(record.path)
                self.placements.add(record.path, seqs, None if record.path in self._incomplete else record.digest)
                unplaced.difference_update(seqs)
            elif isinstance(record, Placement):
                self.placements.give_up(record.path)
        self.placements.add_unplaced(unplaced)

    def _positions_of(self, placement: Placement, known: Positions) -> list[int]:
        room, sql = placement.room, "SELECT seq FROM events WHERE +room = ? AND id IN (…)"
        earlier = self.index.among(sql, [id for id in placement.ids if (room, id) not in known], room)
        return [known[room, id] for id in placement.ids if (room, id) in known] + [seq for (seq,) in earlier]


def _is_retraction(record: Record) -> bool:
    return isinstance(record, Arrival) and record.writer == RETRACTED
