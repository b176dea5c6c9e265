"""Claims on files."""

import builtins
from functools import partial

from foxroom.api.client import RoomClient
from foxroom.core import clock
from foxroom.core.durations import Duration
from foxroom.features.reservations import operations
from foxroom.features.reservations.globs import from_root
from foxroom.features.reservations.model import Reservation
from foxroom.features.reservations.queries import reservations


class Reservations(RoomClient):
    """Get it from `Room.reservations`. A reservation is advice between members: it locks no file."""

    _folder: str | None = None

    def reserve(
        self,
        *globs: str,
        ttl: Duration | None = None,
        task: str | None = None,
        reason: str | None = None,
        allow_secret: bool = False,
    ) -> Reservation:
        """Raise `Refused` if someone else holds any of the files. It ends with `task`; by default, your only one."""
        patterns = [self._from_root(glob) for glob in globs]
        return self._allowing(allow_secret)._write(
            partial(operations.reserve, globs=patterns, ttl=ttl, task=task, reason=reason, now=clock.now_ms())
        )

    def release(self, *globs_or_ids: str) -> builtins.list[Reservation]:
        """Release reservations or, with none named, all of yours. The coordinator and people may release anyone's."""
        named = {word: self._from_root(word) for word in globs_or_ids}
        return self._write(partial(operations.release, named=named, now=clock.now_ms()))

    def list(self) -> builtins.list[Reservation]:
        """List the reservations of every room, since the files are the same."""
        return self._read(lambda session, _: reservations(session, clock.now_ms()))

    def _from_root(self, glob: str) -> str:
        return from_root(glob, self._store.checkout.root, self._folder or self._store.checkout.root)
