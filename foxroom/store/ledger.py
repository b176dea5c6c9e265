"""The journal and its index, kept in step: the index never records what the journal has not."""

from collections.abc import Iterable, Sequence
from itertools import islice

from foxroom.core.event import Event
from foxroom.store.folding import Positions, Rules, index_events
from foxroom.store.index import Index, StaleIndex
from foxroom.store.journal import Arrival, Journal, Placement, Request
from foxroom.store.placements import NOTICED_BY, Placements

BATCH = 10_000  # events in memory at once


class Ledger:
    def __init__(self, journal: Journal, index: Index, rules: Rules) -> None:
        self.journal, self.index, self.rules = journal, index, rules
        self.admitted = 0  # how many events have been news
        self._arrivals: list[Event] = []
        self.placements = Placements(index)
        journal_id, indexed = index.recall("journal") or (journal.id, 0)
        self._indexed: int = indexed
        if journal_id != journal.id or self._indexed > journal.size:
            raise StaleIndex

    def catch_up(self) -> None:
        """Indexes what the index lacks: the last write before a crash, or everything."""
        if self._indexed >= self.journal.size:
            return
        records = self.journal.records(self._indexed)
        while batch := list(islice(records, BATCH)):
            arrivals = [record for record in batch if isinstance(record, Arrival)]
            positions = index_events(self.index, self.rules, arrivals, lambda arrival: arrival.event.seq)
            self._note_unplaced(positions, arrivals)
            self._arrivals += [event for event, _ in arrivals if event.type != "message"]
            for writer in {arrival.writer for arrival in arrivals if arrival.writer}:
                self.placements.set_may_have_lost(writer.removeprefix(NOTICED_BY), True)
            for record in batch:
                if isinstance(record, Placement):
                    self._replay(record)
                elif isinstance(record, Request):
                    self.index.remember(f"request {record.key}", record)

    def accept(self, events: Iterable[Event], writer: str = "", *, unplaced: bool = False) -> Positions:
        """Stages those events that are news, and returns the positions of all. `unplaced` ones are in no segment."""
        admitted: list[Arrival] = []

        def admit(arrival: Arrival) -> int:
            seq = self.journal.stage_event(*arrival)
            admitted.append(Arrival(arrival.event._replace(seq=seq), writer))
            return seq

        positions = index_events(self.index, self.rules, [Arrival(event, writer) for event in events], admit)
        if unplaced:
            self._note_unplaced(positions, admitted)
        self.admitted += len(admitted)
        self._arrivals += [event for event, _ in admitted if event.type != "message"]
        return positions

    def take_arrivals(self) -> list[Event]:
        """What has arrived since the last call, but for messages."""
        arrivals, self._arrivals = self._arrivals, []
        return arrivals

    def record_segment(self, room: str, path: str, seqs_by_id: dict[str, int], digest: str | None = None) -> None:
        if self.placements.add(path, seqs_by_id.values(), digest):
            self.journal.stage_placement(Placement(room, path, list(seqs_by_id)))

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
        if self._indexed != self.journal.end:
            self.index.remember("journal", (self.journal.id, self.journal.end))
            self._indexed = self.journal.end
        self.index.commit()

    def _note_unplaced(self, positions: Positions, arrivals: Sequence[Arrival]) -> None:
        first_arrivals = (event.seq for event, _ in arrivals if positions[event.room, event.id] == event.seq)
        self.placements.add_unplaced(first_arrivals)

    def _replay(self, placement: Placement) -> None:
        if not placement.ids:
            return self.placements.give_up(placement.path)
        rows = self.index.among("SELECT seq FROM events WHERE +room = ? AND id IN (…)", placement.ids, placement.room)
        self.placements.add(placement.path, [seq for (seq,) in rows])
        return None
