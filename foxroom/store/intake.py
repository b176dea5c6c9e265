"""Taking the events of new and changed segments into the journal, if they are to be trusted."""

from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from foxroom.core.event import Event, in_timeline_order
from foxroom.core.files import LARGEST_SEGMENT, too_large
from foxroom.store import layout, scan
from foxroom.store.folding import Known
from foxroom.store.ledger import Ledger
from foxroom.store.lines import PART, Reader
from foxroom.store.progress import Meter

if TYPE_CHECKING:
    from foxroom.git.provenance import DefaultBranch


class _Read(NamedTuple):
    data: bytes
    digest: str
    reader: Reader


class _Judge:
    """Decides which files to trust.

    Only a file with news needs git's word, so this clone's own never cost a git call.
    """

    def __init__(self, ledger: Ledger, changes: scan.Changes) -> None:
        self._index, self._changes = ledger.index, changes
        self._default: DefaultBranch | None = None
        self.maybe_altered: set[str] = set()
        self._off_the_default_branch: set[str] = set()

    def untrusted(self, batch: dict[str, _Read], first_parts: dict[str, list[Event]]) -> list[str]:
        if self._changes.trusted or not (with_news := self._with_news(batch, first_parts)):
            return []
        from foxroom.git.provenance import DefaultBranch, provenance

        checkout = self._changes.checkout
        self._default = self._default or DefaultBranch(checkout)
        found = provenance(checkout, layout.ROOMS, {path: batch[path].data for path in with_news}, self._default)
        self._off_the_default_branch.update(path for path, origin in found.items() if origin.is_trusted_elsewhere)
        return [path for path, origin in found.items() if origin.unvouched is not None]

    def suspects(self) -> set[str]:
        """Return the segments that may hold altered lines, but for those that the walk of the default branch finds."""
        if not (self._default and self._off_the_default_branch):
            return self.maybe_altered
        from foxroom.git.file_history import changed_in_place

        changed = changed_in_place(self._changes.checkout, sorted(self._default.tips), layout.ROOMS)
        return self.maybe_altered | (changed & self._off_the_default_branch)

    def _with_news(self, batch: dict[str, _Read], first_parts: dict[str, list[Event]]) -> list[str]:
        found = {path for path in batch if batch[path].reader.has_more}
        for most in (1, None):  # in most files, the first line tells
            unsure = {path: events[:most] for path, events in first_parts.items() if path not in found}
            known = Known(self._index, {event.id for events in unsure.values() for event in events})
            found.update(path for path, events in unsure.items() if any(map(known.is_news, events)))
        return sorted(found)


def take_in(ledger: Ledger, changes: scan.Changes) -> None:
    checkout, placements, segments = changes.checkout, ledger.placements, changes.segments
    batch: dict[str, _Read] = {}
    waiting, judge = 0, _Judge(ledger, changes)
    with Meter(ledger, sum(min(changes.changed[path].st_size, LARGEST_SEGMENT) for path in segments)) as meter:
        for path in segments:
            if (data := read_changed(ledger, changes, path, LARGEST_SEGMENT)) is None:
                continue
            digest = sha256(data).hexdigest()[:32]
            if digest == placements.digest(path):  # as after a branch switch, or in a new worktree
                scan.record_file(ledger.index, checkout, path, changes.changed[path])
                meter.skip(len(data))
                continue
            batch[path] = _Read(data, digest, Reader(layout.locate(path)[0], data))
            if (waiting := waiting + len(data)) >= PART:
                _accept(ledger, changes, batch, meter, judge)
                batch, waiting = {}, 0
        _accept(ledger, changes, batch, meter, judge)
    if suspects := judge.suspects():
        from foxroom.store.alterations import look_for_alterations

        look_for_alterations(ledger, checkout, suspects)
    scan.forget_files(ledger.index, checkout, changes.gone)


def read_changed(ledger: Ledger, changes: scan.Changes, path: str, largest: int) -> bytes | None:
    status = changes.changed[path]
    try:
        if status.st_size <= largest:
            return layout.read_file(changes.checkout, path)
        problem = too_large(largest)
    except OSError as error:
        problem = str(error.strerror)
    scan.record_file(ledger.index, changes.checkout, path, status, f"1: {problem}")
    return None


def _accept(ledger: Ledger, changes: scan.Changes, batch: dict[str, _Read], meter: Meter, judge: _Judge) -> None:
    parts = {path: read.reader.next_part() for path, read in batch.items()}
    for path in judge.untrusted(batch, parts):
        scan.record_file(ledger.index, changes.checkout, path, changes.changed[path], held=True)
        del parts[path]
    lost = {path: set(ledger.placements.events_in(path)) for path in parts}
    read_before = set[int]().union(*lost.values())  # a file that changes such a line has been altered
    while parts:
        # What comes together arrives in timeline order, so a pane gets a question before its answer.
        together = in_timeline_order(event for events in parts.values() for event in events)
        indexed = ledger.take_in(together, settled=read_before)
        contradicted = {indexed.positions[event.room, event.id] for event in indexed.altered}
        for path, events in parts.items():
            data, digest, reader = batch[path]
            seqs = {event.id: indexed.positions[event.room, event.id] for event in events}
            lost[path].difference_update(seqs.values())
            is_whole = not (reader.has_more or reader.damage) and contradicted.isdisjoint(seqs.values())
            ledger.record_segment(reader.room, path, seqs, digest if is_whole else None)
            if not reader.has_more:
                _finish(ledger, changes, path, lost[path], reader.damage, data)
        judge.maybe_altered.update(path for seq in contradicted for path in ledger.placements.holders(seq))
        ledger.journal.flush(durably=False)  # `save` does that, before the index is committed
        meter.advance(sum(len(event.line) + 1 for events in parts.values() for event in events))
        parts = {path: batch[path].reader.next_part() for path in parts if batch[path].reader.has_more}


def _finish(ledger: Ledger, changes: scan.Changes, path: str, lost: set[int], damage: str | None, data: bytes) -> None:
    if lost:
        is_torn = bool(damage) and not data.endswith(b"\n")  # as by a power cut, so nobody meant to remove a line
        ledger.placements.take_out(path, lost, by_accident=is_torn)
        ledger.placements.set_may_have_unwritten(changes.checkout.name, True)
    scan.record_file(ledger.index, changes.checkout, path, changes.changed[path], damage)
