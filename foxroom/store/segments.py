"""Writing segments.

A checkout appends to its open segment only while git cannot have seen it. After that the segment is sealed for
ever, so commits only ever add timeline files, and those never conflict.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

from foxroom.core import files
from foxroom.core.event import Event
from foxroom.git.checkout import Checkout
from foxroom.store import layout, scan
from foxroom.store.ledger import Ledger
from foxroom.store.timeline import Timeline

FULL = 1 << 20  # bytes; a segment that changes behind our back is read again whole
_IGNORE_FILE, _IGNORE_ALL = f"{layout.ROOMS}/.gitignore", b"# Foxroom keeps these out of commits here.\n*\n"


class OpenSegment(NamedTuple):
    path: str
    git_index: str | None  # the stamp of git's index before the segment was made
    stamp: str  # its own, after our last line
    home: str


class SegmentWriter:
    def __init__(self, ledger: Ledger, checkout: Checkout) -> None:
        self._ledger, self._checkout, self._timeline = ledger, checkout, Timeline(ledger.index)
        self._key = f"open segments {checkout.name}"
        self._open = {room: OpenSegment(*saved) for room, saved in (ledger.index.recall(self._key) or {}).items()}
        # This value differs in a copy of the checkout, whether cp made it or a container image.
        self._home = f"{os.uname().nodename}:{os.stat(checkout.git_dir).st_ino}:{checkout.root}"

    def write(self, events: Sequence[Event]) -> None:
        self._replace_inherited()
        for room in dict.fromkeys(event.room for event in events):
            its_events = [event for event in events if event.room == room]
            if not self._append(room, its_events):
                self.write_new(room, its_events)

    def write_new(self, room: str, events: Sequence[Event]) -> None:
        if pending := self._timeline.pending_among(events):
            self._ledger.accept(pending, self._checkout.name)  # in a file, they no longer depend on their commit
        for part in _in_parts(events):
            path, git_index = layout.new_segment_path(room), self._checkout.index_stamp()
            absolute = layout.writable_path(self._checkout, path)
            files.replace(absolute, _lines(part), scratch=layout.state_folder(self._checkout))
            self._record(room, path, git_index, part)

    def remove(self, room: str, path: str) -> None:
        """Remove a segment that git has never seen, once another holds its events."""
        files.remove(os.path.join(self._checkout.root, path))
        scan.forget_files(self._ledger.index, self._checkout, [path])
        self._ledger.give_up_segment(room, path)

    def _append(self, room: str, events: Sequence[Event]) -> bool:
        if (segment := self._open.get(room)) is None or segment.git_index is None:
            return False
        try:
            descriptor = os.open(os.path.join(self._checkout.root, segment.path), os.O_WRONLY | os.O_APPEND)
        except OSError:
            return False
        with open(descriptor, "ab") as file:
            before = os.fstat(descriptor)
            untouched = files.stamp_of(before) == segment.stamp and before.st_size < FULL
            if not untouched or self._checkout.index_stamp() != segment.git_index:
                return False
            file.write(_lines(events))
            file.flush()
            if self._checkout.index_stamp() != segment.git_index and self._staged_size(segment) == before.st_size:
                file.truncate(before.st_size)  # a `git add` got in between the look and the write
                return False
        self._record(room, segment.path, segment.git_index, events)
        return True

    def _staged_size(self, segment: OpenSegment) -> int | None:
        from foxroom.git.staging import staged_size

        return staged_size(self._checkout, segment.path)

    def _record(self, room: str, path: str, git_index: str | None, events: Sequence[Event]) -> None:
        status = os.stat(os.path.join(self._checkout.root, path))
        self._ledger.record_segment(room, path, {event.id: event.seq for event in events})
        scan.record_file(self._ledger.index, self._checkout, path, status)
        self._open[room] = OpenSegment(path, git_index, files.stamp_of(status), self._home)
        self._ledger.index.remember(self._key, self._open)

    def _replace_inherited(self) -> None:
        """Replace the open segments of a copied clone.

        The original may go on appending to these, and two versions of one file would conflict.
        """
        for room, segment in list(self._open.items()):
            if segment.home != self._home:
                from foxroom.git.staging import untracked

                del self._open[room]
                if untracked(self._checkout, segment.path):
                    seqs = self._ledger.placements.events_in(segment.path)
                    self.write_new(room, self._timeline.at_positions(seqs))
                    self.remove(room, segment.path)


def set_ignored(checkout: Checkout, ignored: bool, *, always: bool = False) -> None:
    """Hide the segments from git, or show them.

    Where history does not go with the code, git must not see segments: earlier ones, or a sandbox's.
    """
    path = os.path.join(checkout.root, _IGNORE_FILE)
    if not ignored and files.read(path) == _IGNORE_ALL:
        files.remove(path)
    elif ignored and not os.path.lexists(path) and (always or os.path.isdir(os.path.dirname(path))):
        files.replace(layout.writable_path(checkout, _IGNORE_FILE), _IGNORE_ALL)


def _in_parts(events: Sequence[Event]) -> list[list[Event]]:
    """Split events into parts, each of which fills a segment, but for the last."""
    parts: list[list[Event]] = []
    size = FULL
    for event in events:
        if size >= FULL:
            parts.append([])
            size = 0
        parts[-1].append(event)
        size += len(event.line) + 1
    return parts


def _lines(events: Sequence[Event]) -> bytes:
    return b"".join(event.line + b"\n" for event in events)
