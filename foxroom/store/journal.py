"""The journal: all that this clone has accepted, in order of arrival, out of git's reach.

A record's byte offset is its position (`seq`), so positions outlive the index.
"""

import fcntl
import json
import os
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from foxroom.core import files, ids
from foxroom.core.errors import FoxroomError
from foxroom.core.event import Event, ids_in, parse

_HEADER = b"foxroom-journal\t"
_BATCH = 1 << 21  # bytes in memory at once


class NotStored(FoxroomError):
    """The journal could not be written."""


class Arrival(NamedTuple):
    event: Event
    writer: str  # the checkout that wrote it; empty if it came from elsewhere


class Placement:
    """A segment holds these events. With none, the segment has been given up."""

    def __init__(self, room: str, path: str, ids: list[str], digest: str | None = None) -> None:
        self.room = room
        self.path = path
        self.ids = ids
        self.digest = digest  # of the whole file, if it was read to its end


class Request(NamedTuple):
    """What a caller who may retry has asked for. It is stored with its events, so a crash keeps both or neither."""

    key: str
    fingerprint: str
    events: Sequence[tuple[str, str]] = ()  # the room and id of each


Record = Arrival | Placement | Request


class Journal:
    """Use it under the lock. Records are staged, and reach the file together in `flush`."""

    def __init__(self, path: str, *, read_only: bool) -> None:
        self._path, self.read_only = path, read_only
        self._staged, self._is_synced = bytearray(), True
        self.size, first_line, last_byte = 0, b"", b"\n"
        with suppress(FileNotFoundError), open(path, "rb") as file:
            self.size, first_line = os.fstat(file.fileno()).st_size, file.readline(80)
            last_byte = os.pread(file.fileno(), 1, max(self.size - 1, 0)) or b"\n"
        if not self.size:
            first_line = _HEADER + ids.random_id().encode() + b"\n"
            self._staged += first_line
        elif last_byte != b"\n":  # torn by a crash: the next record must not be joined to it
            self._staged += b"\n"
        self.id = first_line.removeprefix(_HEADER).strip().hex()[:24]

    @property
    def end(self) -> int:
        return self.size + len(self._staged)

    def stage_event(self, event: Event, writer: str) -> int:
        seq = self.size + len(self._staged)
        self._staged += b"event\t%s\t%s\t%s\n" % (
            event.room.encode(),
            os.fsencode(writer) if writer else b"",
            event.line,
        )
        return seq

    def stage_placement(self, placement: Placement) -> None:
        fields = [placement.room, placement.path, placement.ids, *([placement.digest] if placement.digest else [])]
        self._staged += b"segment\t%s\n" % json.dumps(fields, separators=(",", ":")).encode()

    def stage_request(self, request: Request) -> None:
        self._staged += b"request\t%s\n" % json.dumps(request, separators=(",", ":")).encode()

    def flush(self, *, durably: bool = True) -> None:
        if self.read_only or not (self._staged or (durably and not self._is_synced)):
            return
        with open(self._path, "ab", buffering=0) as file:
            if not self.size:
                files.share(self._path)
            try:
                written = 0
                while written < len(self._staged):
                    written += file.write(self._staged[written:])
                if durably:
                    _flush_to_disk(file.fileno())
            except OSError as error:
                with suppress(OSError):
                    file.truncate(self.size)  # what is reported as failed must not turn up later
                raise NotStored(
                    "not_stored",
                    f"Could not write {self._path}: {error.strerror}. Nothing was stored.",
                    "Free some space or fix the file's permissions, then try again.",
                ) from None
        if not self.size:
            flush_path(os.path.dirname(self._path))
        self.size, self._staged, self._is_synced = self.end, bytearray(), durably

    def take_new_id(self) -> None:
        """Give a new id to a journal that has lost its end.

        Other events will get those positions, so saved ones must not count.
        """
        if not self.read_only:
            with open(self._path, "r+b") as file:
                file.write(_HEADER + ids.random_id().encode())

    def overwrite(self, ids: Container[str], shorter: Callable[[Event], bytes | None]) -> None:
        """Replace the lines of the events that have these ids. Padding keeps every position where it is."""
        self.flush()
        with open(self._path, "r+b") as file:
            start = 0
            for line in file:
                record = any(id in ids for id in ids_in(line)) and _parse(line.removesuffix(b"\n"), start)
                if (
                    isinstance(record, Arrival)
                    and (new := shorter(record.event))
                    and len(new) <= len(record.event.line)
                ):
                    os.pwrite(file.fileno(), new.ljust(len(record.event.line)), start + line.index(record.event.line))
                start += len(line)
            _flush_to_disk(file.fileno())

    def records(self, start: int) -> Iterator[Record]:
        return (record for batch, _ in self.batches(start) for record in batch)

    def batches(self, start: int) -> Iterator[tuple[list[Record], int]]:
        """Yield the batches of records, each with the position at which it ends."""
        with open(self._path, "rb") as file:
            file.seek(start)
            while lines := file.readlines(_BATCH):
                batch = []
                for line in lines:
                    if (record := _parse(line.removesuffix(b"\n"), start)) is not None:
                        batch.append(record)
                    start += len(line)
                yield batch, start


def _parse(line: bytes, seq: int) -> Record | None:
    kind, _, rest = line.partition(b"\t")
    try:
        if kind == b"event":
            room, writer, event = rest.split(b"\t", 2)
            return Arrival(parse(event.rstrip(), room.decode(), seq), os.fsdecode(writer) if writer else "")
        if kind == b"request":
            request = Request(*json.loads(rest))
            _require_texts(
                request.key, request.fingerprint, *(one for room, id in request.events for one in (room, id))
            )
            return request
        if kind == b"segment":
            placement = Placement(*json.loads(rest))
            _require_texts(
                placement.room, placement.path, "" if placement.digest is None else placement.digest, *placement.ids
            )
            return placement
        return None
    except (ValueError, TypeError, RecursionError):  # torn, so never acknowledged
        return None


def _require_texts(*values: str) -> None:
    """Refuse a record whose fields are no texts.

    A record that is damaged may still be JSON. Taken in, it would fail every rebuild of the index.
    """
    "".join(values).encode()


def flush_path(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        _flush_to_disk(descriptor)
    finally:
        os.close(descriptor)


def _flush_to_disk(descriptor: int) -> None:
    """Flush a file. On macOS, `fsync` leaves the data in the drive's cache, where a power cut loses it."""
    if full_flush := getattr(fcntl, "F_FULLFSYNC", None):
        with suppress(OSError):  # some file systems, such as network ones, refuse it
            fcntl.fcntl(descriptor, full_flush)
            return
    os.fsync(descriptor)
