"""Moving in from another tracker."""

import os
from collections.abc import Callable

from foxroom.api.client import RoomClient
from foxroom.features.imports.operations import Imported, Options, run_import
from foxroom.features.imports.sources import Export, File, Progress, read_backlog, read_beads, read_github
from foxroom.features.members.admission import admit
from foxroom.features.rooms.queries import get_room
from foxroom.store.session import Session


class Imports(RoomClient):
    """Get it from `Room.imports`. Importing again adds nothing twice, and picks up what has changed at the source.

    Each method takes the same options. `dry_run` gives the same result and stores nothing. `allow_secret` also stores
    text that looks like a key or token. `allow_older` also takes a record that is dated before the version that the
    room has. `on_progress` is called with a step, how many records it has done, and of how many if that is known.
    """

    def beads(
        self,
        file: File,
        *,
        dry_run: bool = False,
        allow_secret: bool = False,
        allow_older: bool = False,
        on_progress: Progress | None = None,
    ) -> Imported:
        """Import from `.beads/issues.jsonl` or the output of `bd export`: a path, or a file that is open for bytes."""
        options = Options(dry_run, allow_secret, allow_older, on_progress or _unwatched)
        return self._import(lambda: read_beads(file, options.progress), options)

    def backlog(
        self,
        folder: str | os.PathLike[str],
        *,
        dry_run: bool = False,
        allow_secret: bool = False,
        allow_older: bool = False,
        on_progress: Progress | None = None,
    ) -> Imported:
        """Import from a Backlog.md project: its repository, its backlog folder, or one folder in that."""
        options = Options(dry_run, allow_secret, allow_older, on_progress or _unwatched)
        return self._import(lambda: read_backlog(folder, options.progress), options)

    def github(
        self,
        file: File,
        *,
        dry_run: bool = False,
        allow_secret: bool = False,
        allow_older: bool = False,
        on_progress: Progress | None = None,
    ) -> Imported:
        """Import from the output of `gh issue list --json`: a path, or a file that is open for bytes."""
        options = Options(dry_run, allow_secret, allow_older, on_progress or _unwatched)
        return self._import(lambda: read_github(file, options.progress), options)

    def _import(self, read: Callable[[], Export], options: Options) -> Imported:
        actor = self._actor()

        def check(session: Session) -> None:  # before a long read, and for a dry run too
            admit(session, get_room(session, self._room), actor)
            session.withdraw()

        self._store.run(check)
        return run_import(
            self._store, self._room, read(), options, lambda batch: self._write(lambda session, *_: batch(session))
        )


def _unwatched(step: str, done: int, total: int | None) -> None:
    return None
