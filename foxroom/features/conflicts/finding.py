"""Finding conflicts by real merges. Looking changes no index, ref or file, and leaves no object behind."""

import os
import time
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache, partial
from itertools import combinations
from pathlib import PurePosixPath
from typing import NamedTuple

from foxroom.core import files
from foxroom.core.text import in_brief
from foxroom.features.conflicts.hunks import Hunk, first_hunk
from foxroom.features.conflicts.sides import Side, sides_of
from foxroom.git import merging, trees
from foxroom.git.checkout import Checkout
from foxroom.git.program import GitFailed
from foxroom.git.snapshots import UNTRACKED, snapshot, uncommitted, with_scratch_objects
from foxroom.store import layout
from foxroom.store.store import Store

_LARGEST_UNTRACKED, _MOST_UNTRACKED, _MOST_HUNKS = 10 << 20, 2000, 5
_SHORTEST_REST, _REST_FACTOR = 2.0, 20  # seconds, and times what a look at it took, before a quiet checkout's next


class Found(NamedTuple):
    sides: tuple[Side, Side]  # the one that is likely to land first comes first
    files: list[str]
    hunks: list[Hunk]


class _Contents(NamedTuple):
    """What a side holds. While two stay the same, so does their merge."""

    commit: str
    uncommitted: tuple[tuple[str, str], ...]  # each file, with its stamp


class _Changed(NamedTuple):
    side: Side
    contents: _Contents
    paths: frozenset[str]  # all that it has changed since it left the base
    folders: frozenset[str]  # those that hold any of them


class Finder:
    """It remembers what it has seen, so that the next look merges only what has changed."""

    def __init__(self, store: Store, on_skip: Callable[[str], None]) -> None:
        self._store, self._on_skip = store, on_skip
        self._statuses: dict[Checkout, tuple[float, dict[str, str]]] = {}  # each with the time until which it will do
        self._merges: dict[tuple[_Contents, _Contents], tuple[list[str], list[Hunk]]] = {}

    def look(self, active: Collection[str] | None = None) -> list[Found]:
        """Find all conflicts. Given the members who have just been `active`, others' checkouts are read less often."""
        sides = sides_of(self._store, self._on_skip)
        if len(sides) < 2 and all(side.base is None or side.base.commit == side.commit for side in sides):
            return []
        with ThreadPoolExecutor(os.cpu_count()) as pool, with_scratch_objects(self._store.checkout) as scratch:
            read = [one for one in pool.map(partial(self._read, active=active), sides) if one and one[0].paths]
            pairs = [(base, own) for own, base in read if base]
            pairs += [_in_landing_order(*pair) for pair in combinations((own for own, _ in read), 2)]
            earlier, self._merges = self._merges, {}
            merger = _Merger(scratch)
            found = [self._compare(merger, first, second, earlier) for first, second in pairs]
        return _without_echoes([one for one in found if one], {own.side.name: own.paths for own, _ in read})

    def _read(self, side: Side, active: Collection[str] | None) -> tuple[_Changed, _Changed | None] | None:
        """Return what a side has changed, and what its base has since they parted."""
        here, base = self._store.checkout, side.base
        try:
            stamps = self._uncommitted(side, active)
            fork = (
                merging.fork_of(here, side.commit, [base.commit])
                if base and base.commit != side.commit
                else side.commit
            )
            if fork is None:
                self._on_skip(f"{side.name}, which has no history in common with {base and base.name}")
                return None
            own = _changed(side, stamps, _paths_between(here, fork, side.commit))
            if base is None or not own.paths or fork == base.commit:
                return own, None
            return own, _changed(Side(base.name, base.commit, None), {}, _paths_between(here, fork, base.commit))
        except GitFailed as error:
            self._on_skip(f"{side.name}, since {error.message}")
            return None

    def _uncommitted(self, side: Side, active: Collection[str] | None) -> dict[str, str]:
        if (checkout := side.checkout) is None:
            return {}
        began = time.monotonic()
        good_until, status = self._statuses.get(checkout, (began, {}))
        if active is None or good_until <= began or any(name.casefold() in active for name in side.members):
            status = uncommitted(checkout, layout.FOLDER)
            rest = max(_SHORTEST_REST, _REST_FACTOR * (time.monotonic() - began))
            self._statuses[checkout] = began + rest, status
        untracked = [path for path, how in status.items() if how == UNTRACKED]
        if too_many := untracked[_MOST_UNTRACKED:]:
            self._on_skip(f"{len(too_many)} of the untracked files in {checkout.root}, which has too many")
        if huge := [
            path for path in untracked[:_MOST_UNTRACKED] if _size_of(f"{checkout.root}/{path}") > _LARGEST_UNTRACKED
        ]:
            self._on_skip(f"{in_brief(huge, 3)} in {checkout.root}: untracked, and too large")
        return {path: files.stamp(f"{checkout.root}/{path}") for path in sorted(status.keys() - {*too_many, *huge})}

    def _compare(
        self,
        merger: "_Merger",
        first: _Changed,
        second: _Changed,
        earlier: dict[tuple[_Contents, _Contents], tuple[list[str], list[Hunk]]],
    ) -> Found | None:
        key = first.contents, second.contents
        try:
            self._merges[key] = paths, hunks = earlier.get(key) or merger.conflicts_of(first, second)
        except (GitFailed, OSError) as error:  # as when a file goes while it is read
            self._on_skip(f"{first.side.name} with {second.side.name}, since {str(error).partition(chr(10))[0]}")
            return None
        return Found((first.side, second.side), paths, hunks) if paths else None


class _Merger:
    """The merges of one look. Their objects last as long as the scratch folder."""

    def __init__(self, scratch: Checkout) -> None:
        self._scratch = scratch
        self._commit_of = cache(self._snapshot)

    def conflicts_of(self, first: _Changed, second: _Changed) -> tuple[list[str], list[Hunk]]:
        if not (self._may_clash(first, second) or self._may_clash(second, first)):
            return [], []
        scratch, commits = self._scratch, [self._commit_of(one.side.checkout, one.contents) for one in (first, second)]
        merged = merging.merge(scratch, *commits, with_our_driver=False)
        paths = [path for path in merged.conflicts if not path.startswith(f"{layout.FOLDER}/")]
        if not paths or any(self._has_landed(one) for one in (first, second)):
            return [], []
        shown = [path for path in paths if path.isprintable()][:_MOST_HUNKS]
        blobs = trees.read_blobs(
            scratch, [f"{tree}:{path}" for path in shown for tree in (merged.tree, *commits)], files.LARGEST_DOCUMENT
        )
        return paths, [first_hunk(path, next(blobs), [next(blobs), next(blobs)]) for path in shown]

    def _may_clash(self, one: _Changed, other: _Changed) -> bool:
        """Say whether both change a path, or one has renamed or replaced a folder in which the other changes any."""
        if one.paths & (other.paths | other.folders):
            return True
        shared = [folder for folder in one.folders & other.folders if folder.isprintable()]
        if (checkout := one.side.checkout) and all(_is_still_there(checkout, folder, one) for folder in shared):
            return False
        commit = self._commit_of(checkout, one.contents) if shared else ""
        return len(merging.existing(self._scratch, [f"{commit}:{folder}" for folder in shared])) < len(shared)

    def _has_landed(self, one: _Changed) -> bool:
        """Say whether a side is only what is left of work that was squashed into its base."""
        if one.contents.uncommitted or (base := one.side.base) is None:
            return False
        return merging.commit_with_its_content(self._scratch, one.side.commit, base.commit, layout.FOLDER) is not None

    def _snapshot(self, checkout: Checkout | None, contents: _Contents) -> str:
        if checkout is None or not contents.uncommitted:
            return contents.commit
        return snapshot(checkout._replace(scratch=self._scratch.scratch), contents.commit, dict(contents.uncommitted))


def _is_still_there(checkout: Checkout, folder: str, changed: _Changed) -> bool:
    """Say whether a folder is surely still there, since one of the side's own changes is a file in it."""
    return any(os.path.isfile(f"{checkout.root}/{path}") for path in changed.paths if path.startswith(f"{folder}/"))


def _changed(side: Side, stamps: dict[str, str], committed: Iterable[str]) -> _Changed:
    paths = frozenset((*stamps, *committed))
    folders = frozenset(str(folder) for path in paths for folder in PurePosixPath(path).parents[:-1])
    return _Changed(side, _Contents(side.commit, tuple(stamps.items())), paths, folders)


@lru_cache(maxsize=64)
def _paths_between(checkout: Checkout, old: str, new: str) -> list[str]:
    return [] if old == new else merging.changed_files(checkout, old, new, layout.FOLDER)


def _size_of(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0


def _in_landing_order(one: _Changed, other: _Changed) -> tuple[_Changed, _Changed]:
    """Guess which lands first: what the other needs, what is finished, what is all committed, what began earlier."""

    def rank(own: _Changed, rival: _Changed) -> tuple[bool, bool, str, bool, str]:
        task, rivals = own.side.task, rival.side.task
        needs_the_rival = bool(task and rivals and rivals.id in task.depends_on)
        finished_at, since = (task.closed_at or "", task.heartbeat_at or "") if task else ("", "")
        return needs_the_rival, not finished_at, finished_at, bool(own.contents.uncommitted), since

    return (one, other) if rank(one, other) <= rank(other, one) else (other, one)


def _without_echoes(found: list[Found], changed: dict[str, frozenset[str]]) -> list[Found]:
    """Leave out of a pair the files in which one side only conflicts with newer code of the base that the other has."""
    with_base = {one.sides[1].name: set(one.files) for one in found if one.sides[0].base is None}
    kept = []
    for one in found:
        echoes: set[str] = set()
        if one.sides[0].base:
            for side, other in (one.sides, one.sides[::-1]):
                echoes |= with_base.get(side.name, set()) - changed[other.name]
        if paths := [path for path in one.files if path not in echoes]:
            kept.append(Found(one.sides, paths, [hunk for hunk in one.hunks if hunk.file in paths]))
    return kept
