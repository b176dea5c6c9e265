"""`foxroom uninstall`: taking out all that Foxroom added to a clone, outside `.foxroom/`."""

import os
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from foxroom.agent_clis import AGENT_CLIS
from foxroom.agent_clis.additions import additions_for
from foxroom.features.agents import stopping, team
from foxroom.features.landing.checking import worktree_path
from foxroom.features.loop import background
from foxroom.features.loop.report import loop_status
from foxroom.features.members.agent_records import launches
from foxroom.features.setup.agents import set_up
from foxroom.git import hooks, settings, worktrees
from foxroom.git.refs import delete_refs, own_refs
from foxroom.store import layout
from foxroom.store.lock import Lock
from foxroom.store.store import Store
from foxroom.sync.history import save_homeless_events


class Removal(NamedTuple):
    id: str  # a path, a setting of git's, a ref, or what was running
    action: str  # stopped, saved, cleaned, removed or kept
    why: str | None = None


def uninstall(store: Store, *, dry_run: bool) -> list[Removal]:
    if not dry_run:
        store.require_writable()
    rehearsal = list(_steps(store, dry_run=True))  # a file that cannot be read stops it before anything is changed
    return rehearsal if dry_run else list(_steps(store, dry_run=False))


def _steps(store: Store, dry_run: bool) -> Iterator[Removal]:
    had_state, started = os.path.isdir(store.folder), launches(store.local)
    names = settings.own_settings(store.checkout)  # before the agents' files, which take one along
    yield from _stop(store, dry_run)
    yield from _clean_agents_files(store, dry_run)
    yield from _clean_git(store, names, dry_run)
    if had_state:
        yield from _remove_state(store, dry_run)
    elif not dry_run:
        shutil.rmtree(store.folder, ignore_errors=True)  # the steps above may have made it
    for folder in dict.fromkeys(one.folder for one in started if one.own_worktree and os.path.isdir(one.folder)):
        yield Removal(folder, "kept", "it holds an agent's work; see `git worktree remove`")


def _stop(store: Store, dry_run: bool) -> Iterator[Removal]:
    running = [launch.id for launch in launches(store.local) if stopping.is_wrapped(store.local, launch.id)]
    if loop_status(store).running:
        running.append("the loop")
    if running and not dry_run:
        team.down(store, None)
        background.stop(store)
    return (Removal(name, "stopped") for name in running)


def _clean_agents_files(store: Store, dry_run: bool) -> Iterator[Removal]:
    found = {}
    for cli in (cli.name for cli in AGENT_CLIS if additions_for(cli.name)):
        for path, action, diff in set_up(store, cli, mcp=False, remove=True, dry_run=dry_run):
            is_kept = action == "skipped"
            done = "kept" if is_kept else "removed" if action == "removed" else "cleaned"
            found[path] = Removal(path, done, diff if is_kept else None)
    return iter(found.values())


def _clean_git(store: Store, names: list[str], dry_run: bool) -> Iterator[Removal]:
    checkout = store.checkout
    refs = own_refs(checkout)
    paths = [
        Removal(str(script), "removed" if hooks.is_only_ours(script, name) else "cleaned")
        for name in hooks.HOOKS
        if (script := hooks.installed(checkout, name))
    ]
    for_checks = worktrees.worktree_at(checkout, worktree_path(checkout))
    if for_checks:
        paths.append(Removal(for_checks.root, "removed"))
    if for_checks and not dry_run:
        worktrees.remove(checkout, for_checks.root)
    if not dry_run:
        hooks.uninstall(checkout)
        settings.remove_own_settings(checkout)
        delete_refs(checkout, refs)
    yield from paths
    yield from (Removal(name, "removed") for name in [*(f"git config {name}" for name in names), *refs])


def _remove_state(store: Store, dry_run: bool) -> Iterator[Removal]:
    """Remove the clone's state.

    The journal may hold the only copy of an event, so it goes only once files have them all.
    """
    is_local_only = os.path.exists(marker := f"{store.folder}/{layout.LOCAL_ONLY_MARK}")
    saved = 0
    while True:
        size = _journal_size(store)
        saved += save_homeless_events(store, dry_run=dry_run) if size else 0
        if dry_run:
            break
        with Lock(store.folder, store.warn):
            if _journal_size(store) == size:  # else another process has written meanwhile
                _empty(store.folder, but=layout.LOCAL_ONLY_MARK)
                break
    if saved:
        yield Removal(f"{store.checkout.root}/{layout.ROOMS}", "saved", f"events that no file or commit held: {saved}")
    yield Removal(store.folder, "cleaned" if is_local_only else "removed")
    if is_local_only:
        yield Removal(marker, "kept", "it keeps your rooms out of commits, should you use Foxroom here again")


def _journal_size(store: Store) -> int:
    return os.path.getsize(f"{store.folder}/{layout.JOURNAL}") if store.has_journal() else 0


def _empty(folder: str, but: str) -> None:
    for entry in list(os.scandir(folder)):
        if entry.name != but:
            (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.remove)(entry.path)
    if not os.listdir(folder):
        os.rmdir(folder)
