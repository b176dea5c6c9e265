"""Finding the segments and views that are new, changed or gone, without looking at all of them.

A folder is listed only when its own stamp has changed. A file that grows does not change its folder, so the
most recently changed files are looked at as well.
"""

import os
import stat
from collections.abc import Collection, Iterable

from foxroom.core import clock, files
from foxroom.git.checkout import MAIN, Checkout
from foxroom.git.stamps import trust_stamp
from foxroom.store import layout
from foxroom.store.index import Index, StampCache

_RECENT_HERE, _RECENT_ELSEWHERE = 32, 4
_UNSETTLED = "?"  # before a stamp that is too fresh to rely on


class Changes:
    def __init__(
        self,
        checkout: Checkout,
        changed: dict[str, os.stat_result],
        gone: set[str],
        folders: dict[str, str],
        trusted: bool = False,
    ) -> None:
        self.checkout = checkout
        self.changed = changed
        self.gone = gone
        self.folders = folders  # new stamps, to record once the files have been read
        self.trusted = trusted  # whoever wrote them

    @property
    def segments(self) -> list[str]:
        return sorted(path for path in self.changed if path.endswith(".jsonl"))

    @property
    def views(self) -> list[str]:
        return sorted(path for path in self.changed if not path.endswith(".jsonl"))


def find_changes(index: Index, checkouts: list[Checkout], suspects: Collection[str], thorough: bool) -> list[Changes]:
    """Find the changed files.

    The first checkout is this one. `suspects` are absolute paths of files that are said to have changed.
    """
    known: dict[str, dict[str, str]] = {checkout.name: {} for checkout in checkouts}
    removed = set()
    for name, path, stamp in index.rows("SELECT checkout, path, stamp FROM folders"):
        if name in known:
            known[name][path] = stamp
        elif name != MAIN:  # a worktree cannot always find the main checkout
            removed.add(name)
    for table in ("folders", "files"):
        index.among(f"DELETE FROM {table} WHERE checkout IN (…)", removed)
    found = []
    for checkout in checkouts:
        changes = Changes(checkout, {}, set(), {})
        _look_at_folders(index, changes, known[checkout.name], thorough)
        _look_at_files(index, changes, _RECENT_HERE if checkout is checkouts[0] else _RECENT_ELSEWHERE, suspects)
        _look_at_held(index, changes)
        if changes.changed or changes.gone or changes.folders:
            found.append(changes)
    return found


def telltales(index: Index, checkouts: list[Checkout]) -> dict[str, str]:
    """Return absolute paths with their stamps at the last scan. While those stand, a scan would find no new segment."""
    stamps: dict[str, str] = {}
    for checkout in checkouts:
        recent = "SELECT path, stamp FROM files WHERE checkout = ? ORDER BY changed DESC LIMIT ?"
        rows = index.rows("SELECT path, stamp FROM folders WHERE checkout = ?", checkout.name)
        rows += index.rows(recent, checkout.name, _RECENT_HERE if checkout is checkouts[0] else _RECENT_ELSEWHERE)
        stamps.update((f"{checkout.root}/{path}", stamp) for path, stamp in rows)
    return stamps


def changes_among(index: Index, checkout: Checkout, paths: Collection[str]) -> Changes:
    changes = Changes(checkout, {}, set(), {})
    _compare(
        changes, index.among("SELECT path, stamp FROM files WHERE checkout = ? AND path IN (…)", paths, checkout.name)
    )
    return changes


def as_if_changed(index: Index, checkout: Checkout, paths: Collection[str]) -> Changes:
    """Return those of the files that the checkout is known to have, to be read again although they have not changed."""
    changes = Changes(checkout, {}, set(), {})
    _compare(
        changes, index.among("SELECT path, NULL FROM files WHERE checkout = ? AND path IN (…)", paths, checkout.name)
    )
    return changes


def held_changes(index: Index, checkout: Checkout) -> Changes:
    changes = Changes(checkout, {}, set(), {})
    _compare(changes, [(path, None) for path in held_in(index, checkout)])
    return changes


def files_in(index: Index, checkout: Checkout, folder: str, limit: int = -1) -> dict[str, str]:
    """List a folder's files, with their stamps."""
    sql = "SELECT path, stamp FROM files WHERE checkout = ? AND path > ? AND path < ? AND folder = ? LIMIT ?"
    return dict(index.rows(sql, checkout.name, f"{folder}/", f"{folder}0", folder, limit))  # 0 is the character after /


def record_file(
    index: Index,
    checkout: Checkout,
    path: str,
    status: os.stat_result,
    damage: str | None = None,
    *,
    held: bool = False,
) -> None:
    """Record a file as read. A file is `held` if it has news that no trusted commit vouches for."""
    row = (checkout.name, path, os.path.dirname(path), files.stamp_of(status), status.st_ctime_ns, damage, held)
    index.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", *row)


def record_damage(index: Index, checkout: Checkout, path: str, damage: str) -> None:
    index.run("UPDATE files SET damage = ? WHERE checkout = ? AND path = ?", damage, checkout.name, path)


def record_own_change(index: Index, checkout: Checkout, path: str, folder_before: str) -> None:
    """Record our own change of a folder, if it was the only one.

    The next command then need not list thousands of files.
    """
    folder = os.path.dirname(path)
    record_file(index, checkout, path, os.lstat(f"{checkout.root}/{path}"))
    sql = "UPDATE folders SET stamp = ? WHERE checkout = ? AND path = ? AND stamp IN (?, ?)"
    index.run(
        sql, files.stamp(f"{checkout.root}/{folder}"), checkout.name, folder, folder_before, _UNSETTLED + folder_before
    )


def forget_files(index: Index, checkout: Checkout, paths: Iterable[str]) -> None:
    index.among("DELETE FROM files WHERE checkout = ? AND path IN (…)", paths, checkout.name)


def record_folders(index: Index, changes: Changes) -> None:
    for path, stamp in changes.folders.items():
        if stamp == files.MISSING and path != layout.ROOMS:
            index.run("DELETE FROM folders WHERE checkout = ? AND path = ?", changes.checkout.name, path)
        else:
            index.run("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", changes.checkout.name, path, stamp)


def damage_in(index: Index, checkout: Checkout) -> list[tuple[str, str]]:
    sql = "SELECT path, damage FROM files INDEXED BY files_with_damage WHERE checkout = ? AND damage IS NOT NULL"
    return index.rows(sql, checkout.name)


def doubt_damage(index: Index) -> None:
    """Have the views that may have named something before it arrived looked at again.

    A problem that starts with "it" is of the file itself, which may be slow to read, and would only be found again.
    """
    may_mend = "damage IS NOT NULL AND path NOT GLOB '*.jsonl' AND ltrim(damage, '0123456789') NOT GLOB ': it *'"
    index.run(f"UPDATE files INDEXED BY files_with_damage SET stamp = '' WHERE {may_mend}")


def held_in(index: Index, checkout: Checkout) -> list[str]:
    return index.column("SELECT path FROM files INDEXED BY files_held WHERE checkout = ? AND held = 1", checkout.name)


def _look_at_folders(index: Index, changes: Changes, known: dict[str, str], thorough: bool) -> None:
    root = changes.checkout.root
    waiting = list({layout.ROOMS, *known})
    while waiting:
        folder = waiting.pop()
        stamp = _folder_stamp(f"{root}/{folder}")
        if stamp.removeprefix(_UNSETTLED) == known.get(folder) and not thorough:
            continue
        if stamp != known.get(folder):
            changes.folders[folder] = stamp
        present, subfolders = _list(root, folder)
        waiting += [path for path in subfolders if path not in known]
        recorded = files_in(index, changes.checkout, folder) if layout.locate(folder)[1] else {}
        changes.gone.update(recorded.keys() - present.keys())
        changes.changed.update(item for item in present.items() if files.stamp_of(item[1]) != recorded.get(item[0]))


def _look_at_files(index: Index, changes: Changes, recent: int, suspects: Collection[str]) -> None:
    name, root = changes.checkout.name, f"{changes.checkout.root}/"
    rows = index.rows("SELECT path, stamp FROM files WHERE checkout = ? ORDER BY changed DESC LIMIT ?", name, recent)
    named = [path.removeprefix(root) for path in suspects if path.startswith(root) and path.isprintable()]
    named += [path for path, _ in damage_in(index, changes.checkout)]  # someone may be mending them
    named += index.column("SELECT path FROM stand_ins WHERE checkout = ?", name)  # they go when their file changes
    rows += index.among("SELECT path, stamp FROM files WHERE checkout = ? AND path IN (…)", named, name)
    _compare(changes, rows)


def _look_at_held(index: Index, changes: Changes) -> None:
    """Look at the held files again if a ref has moved.

    A merge, a fetch or a push can vouch for a file without touching it.
    """
    if held := held_in(index, changes.checkout):
        cache, stamp = StampCache(index, f"held {changes.checkout.name}"), trust_stamp(changes.checkout)
        if not cache.is_current(stamp):
            cache.keep(stamp)
            _compare(changes, [(path, None) for path in held])


def _compare(changes: Changes, stamps: Iterable[tuple[str, str | None]]) -> None:
    for path, stamp in stamps:
        try:
            status = os.lstat(f"{changes.checkout.root}/{path}")
        except OSError:
            continue  # its folder has changed too, and says so
        if files.stamp_of(status) != stamp and stat.S_ISREG(status.st_mode) and path not in changes.gone:
            changes.changed[path] = status


def _folder_stamp(path: str) -> str:
    try:
        status = os.lstat(path)
    except OSError:
        return files.MISSING
    # A second change within one tick of the file system's clock would leave the stamp as it is.
    tick_ms = 20 if status.st_ctime_ns % 1_000_000_000 else 2000
    fresh = abs(clock.now_ms() - status.st_ctime_ns // 1_000_000) < tick_ms
    return _UNSETTLED * fresh + files.stamp_of(status)


def _list(root: str, folder: str) -> tuple[dict[str, os.stat_result], list[str]]:
    """Return a folder's segments or views, and the folders in it that may lead to more. Links are never followed."""
    absolute = os.path.join(root, folder)
    present, subfolders = {}, []
    try:
        entries = list(os.scandir(absolute)) if os.path.realpath(absolute) == absolute else []
    except (FileNotFoundError, NotADirectoryError):
        entries = []
    kind = layout.locate(folder)[1]
    for entry in entries:
        path = f"{folder}/{entry.name}"
        if not entry.name.isprintable():
            continue
        if entry.is_dir(follow_symlinks=False):
            if kind in (None, "timeline") or layout.is_view(f"{path}/any.yaml"):
                subfolders.append(path)
        elif (path.endswith(".jsonl") if kind == "timeline" else layout.is_view(path)) and entry.is_file(
            follow_symlinks=False
        ):
            try:
                present[path] = entry.stat(follow_symlinks=False)
            except FileNotFoundError:  # git is switching branches
                continue
    return present, subfolders
