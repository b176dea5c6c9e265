"""`foxroom conflicts`, and what `status` and `catchup` show of it."""

import time
from collections.abc import Callable
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import FoxroomError
from foxroom.features.conflicts.hunks import Hunk
from foxroom.store.store import Store

_LAST_LOOK = "last conflicts"  # local state
_QUICK, _REST_FACTOR = 0.5, 20  # a look that takes more seconds stands for so many times as long


class Conflict(NamedTuple):
    """Two branches that would conflict. The lists of two follow `branches`, whose first is likely to land first."""

    branches: list[str]
    files: list[str]
    members: list[str | None]
    tasks: list[str | None]
    rooms: list[str | None]
    hunks: list[Hunk]  # for the first few files


def conflicts(store: Store, room: str | None, on_skip: Callable[[str], None]) -> list[Conflict]:
    """Look now. With a `room`, what is only between other rooms' work is left out."""
    from foxroom.features.conflicts.finding import Finder

    by_pair: dict[frozenset[str], Conflict] = {}
    for sides, paths, hunks in Finder(store, on_skip).look():
        names = [side.name for side in sides]
        members = [next(iter(side.members), None) for side in sides]
        tasks, rooms = [side.task.id if side.task else None for side in sides], [side.room or None for side in sides]
        # The base may also be a checkout's branch. Its commits and its uncommitted files are then shown as one.
        known = by_pair.setdefault(frozenset(names), Conflict(names, [], members, tasks, rooms, hunks))
        known.files.extend(path for path in paths if path not in known.files)
    return _of_room(list(by_pair.values()), room)


def open_conflicts(store: Store, room: str | None) -> list[Conflict]:
    """Look for a report, which must stay quick: in a large repository, a recent look will do."""
    last, now = store.local.get(_LAST_LOOK), clock.now_ms()
    if last.get("at", 0) <= now < last.get("until", 0):
        return _of_room([Conflict(*row) for row in last["found"]], room)
    began = time.monotonic()
    try:
        found = [one._replace(hunks=[]) for one in conflicts(store, None, lambda _: None)]
    except (FoxroomError, OSError):  # as where git is too old; `conflicts` says why
        return []
    if (seconds := time.monotonic() - began) > _QUICK:
        store.local.cache(
            _LAST_LOOK, value={"at": now, "until": now + int(seconds * _REST_FACTOR * 1000), "found": found}
        )
    return _of_room(found, room)


def _of_room(found: list[Conflict], room: str | None) -> list[Conflict]:
    return [one for one in found if room is None or room in one.rooms or not any(one.rooms)]
