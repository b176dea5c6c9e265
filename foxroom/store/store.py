"""The way into a clone's rooms: lock, catch up, run one operation, store what it added."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from foxroom.core.errors import FoxroomError
from foxroom.git.checkout import Checkout
from foxroom.store import index as index_file
from foxroom.store import layout, scan
from foxroom.store.config import leaves_out_rooms, load_config
from foxroom.store.folding import Rules
from foxroom.store.index import UNFLUSHED, Index, StaleIndex
from foxroom.store.journal import Journal, NotStored, Request
from foxroom.store.ledger import Ledger, OnProgress
from foxroom.store.local import LocalState
from foxroom.store.lock import Lock
from foxroom.store.session import Observer, Session

if TYPE_CHECKING:
    from foxroom.store.open_index import Resident


T = TypeVar("T")

_residents: dict[str, "Resident"] = {}  # by state folder, so that all of this process's stores of a clone share one


class Repeated(Exception):
    """A request with this key has been stored before."""

    def __init__(self, earlier: Request) -> None:
        self.earlier = earlier


class Store:
    """Holds nothing open between operations unless it is `staying`. Threads and long-lived programs can share one."""

    def __init__(
        self,
        checkout: Checkout,
        rules: Rules,
        observer: Observer,
        warn: Callable[[str], None],
        on_progress: OnProgress = lambda *_: None,
    ) -> None:
        self.checkout, self.rules, self._observer, self.warn = checkout, rules, observer, warn
        self.on_progress = on_progress
        self.folder = layout.state_folder(checkout)
        self.local = LocalState(self.folder)
        self._index_path, self._journal_path = f"{self.folder}/{layout.INDEX}", f"{self.folder}/{layout.JOURNAL}"
        self._request: Request | None = None

    def for_request(self, request: Request) -> "Store":
        """Return a store whose first write records the request.

        Operations raise `Repeated` if another store's has done so.
        """
        store = self.through(self.checkout)
        store._request = request
        return store

    def through(self, checkout: Checkout) -> "Store":
        return Store(checkout, self.rules, self._observer, self.warn, self.on_progress)

    @contextmanager
    def staying(self) -> Iterator[None]:
        from foxroom.store.open_index import Resident

        resident = Resident(self.folder, self.warn)
        try:
            _residents.setdefault(self.folder, resident)
            yield
        finally:
            if _residents.get(self.folder) is resident:
                _residents.pop(self.folder).leave()

    def checkouts(self) -> list[Checkout]:
        """List the clone's checkouts, this one first."""
        return [self.checkout, *self.checkout.siblings()]

    def has_journal(self) -> bool:
        return os.path.exists(self._journal_path)

    def is_writable(self) -> bool:
        """Say whether the state folder can be written. In an agent's sandbox it may not be."""
        return os.access(self.folder if os.path.exists(self.folder) else self.checkout.common_dir, os.W_OK)

    def require_writable(self) -> None:
        if not self.is_writable():
            raise FoxroomError("read_only", "The git folder is read-only here.", "Run this outside the sandbox.")

    def is_initialized(self) -> bool:
        return (
            self.has_journal()
            or any(os.path.isdir(os.path.join(checkout.root, layout.FOLDER)) for checkout in self.checkouts())
            or leaves_out_rooms(None, self.checkout)
        )

    def require_init(self) -> None:
        if not self.is_initialized():
            raise FoxroomError(
                "not_initialized",
                f"Foxroom is not set up in {self.checkout.root}.",
                "Run: foxroom init (or, if a teammate has set it up: foxroom sync)",
            )

    def create(self) -> None:
        """Start the journal, for a clone that has no `.foxroom`."""
        with Lock(self.folder, self.warn) as lock:
            Journal(self._journal_path, read_only=lock.read_only).flush()

    def run(self, operation: Callable[[Session], T], *, suspects: Collection[str] = (), thorough: bool = False) -> T:
        """Run an operation under the lock; once more, on a new index, if the old one proves damaged.

        `suspects` names segments that may have changed in place, and `thorough` looks at every one.
        """
        self.require_init()
        try:
            with Lock(self.folder, self.warn) as lock:
                try:
                    return self._attempt(operation, lock.read_only, suspects, thorough)
                except (sqlite3.DatabaseError, StaleIndex, NotStored) as error:
                    if isinstance(error, NotStored) or not index_file.needs_rebuild(error):
                        with suppress(OSError, sqlite3.DatabaseError, StaleIndex):  # a read may need no space
                            return self._attempt(operation, False, suspects, thorough, unsaved=True)
                        raise
                return self._attempt(operation, lock.read_only, suspects, thorough, rebuild=True)
        except (OSError, sqlite3.OperationalError) as error:
            raise FoxroomError(
                "storage_failed",
                f"Could not use Foxroom's files: {error}.",
                f"Check the free space and the permissions of {self.folder} and {layout.FOLDER}, then try again.",
            ) from error

    def _attempt(
        self,
        operation: Callable[[Session], T],
        read_only: bool,
        suspects: Collection[str],
        thorough: bool,
        *,
        rebuild: bool = False,
        unsaved: bool = False,
    ) -> T:
        local = LocalState(self.folder, read_only=read_only)
        opening: AbstractContextManager[Index] = self._open_index(read_only, rebuild)
        if unsaved:
            from foxroom.store.full_disk import UnsavedState, refuse, unsaved_index

            local, opening = UnsavedState(self.folder), unsaved_index(self._index_path)
        with opening as index:
            checkouts = self.checkouts()
            config = load_config(index, checkouts)
            journal = Journal(self._journal_path, read_only=read_only or unsaved)
            ledger = Ledger(journal, index, self.rules, self.on_progress)
            ledger.catch_up()
            sparse = leaves_out_rooms(index, self.checkout)
            session = Session(
                self.checkout,
                config,
                ledger,
                local,
                self.warn,
                self._observer,
                provisional=read_only,
                leaves_out_rooms=sparse,
            )
            refresh(session, found := scan.find_changes(index, checkouts, suspects, thorough))
            ledger.save()
            if not journal.read_only:
                self._observer.erase(session, found)
            if self._request and (earlier := ledger.earlier_request(self._request.key)):
                raise Repeated(earlier)
            admitted = ledger.admitted
            result = operation(session)
            if session.withdrawn:
                return result
            if unsaved and (session.added or ledger.admitted > admitted):
                refuse()
            if ledger.admitted > admitted:  # a trailer may have been waiting for one of them
                session.observe()
            self._store(session)
            return result

    @contextmanager
    def _open_index(self, read_only: bool, rebuild: bool) -> Iterator[Index]:
        """Open the index. What the operation has not committed is dropped."""
        path, resident = self._index_path, None if read_only else _residents.get(self.folder)
        if os.path.exists(path + UNFLUSHED):
            from foxroom.store.open_index import may_be_torn

            rebuild = rebuild or may_be_torn(path)
        if read_only:
            index = Index(None) if rebuild else Index.in_memory_copy(path)
        else:
            if rebuild:
                index_file.delete(path)
            index = (resident and resident.take()) or Index(path)
        try:
            index.prepare(durably=not (resident and resident.defers_flushing()))
            yield index
        except BaseException:
            index.close()
            raise
        if resident:
            resident.keep(index)
        else:
            index.close()

    def _store(self, session: Session) -> None:
        if not session.added:
            return session.ledger.save()
        from foxroom.store.segments import SegmentWriter, set_ignored

        if session.provisional:
            set_ignored(self.checkout, not session.writes_files, always=True)
            writer = SegmentWriter(session.ledger, self.checkout)
            for room in dict.fromkeys(event.room for event in session.added):  # a file that grew may go unnoticed
                writer.write_new(room, [event for event in session.added if event.room == room])
            return self.warn(
                "This write is provisional: the git folder is read-only here. Other worktrees see it, and it is safe "
                "from git clean, once any foxroom command has run outside this sandbox."
            )
        if self._request:
            session.ledger.record_request(self._request._replace(events=[(new.room, new.id) for new in session.added]))
        session.ledger.journal.flush()
        self._request = None
        if resident := _residents.get(self.folder):
            resident.note_write()
        # The events are now stored, so nothing below may fail the operation or run it again. With the index left
        # behind the journal, the next command finishes the job.
        try:
            if not session.leaves_out_rooms:
                set_ignored(self.checkout, not session.writes_files)
            if session.writes_files:
                SegmentWriter(session.ledger, self.checkout).write(session.added)
            session.ledger.save(durably=False)
        except (OSError, FoxroomError) as error:
            self.warn(f"Stored, but not yet in {layout.FOLDER}; the next write tries again. {error}")
        except (sqlite3.DatabaseError, StaleIndex) as error:
            if index_file.needs_rebuild(error):
                index_file.delete(self._index_path)
        return None


def refresh(session: Session, found: list[scan.Changes]) -> None:
    for changes in found:
        if changes.segments or changes.gone:
            from foxroom.store.intake import take_in

            take_in(session.ledger, changes)
    session.stand_ins.forget_missing_files()
    # After the segments of every checkout, since a view names events.
    session.observe([changes for changes in found if changes.views])
    for changes in found:
        scan.record_folders(session.ledger.index, changes)
