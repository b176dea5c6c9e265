"""Ending an agent that runs under a wrapper, and removing its worktree."""

import time
from collections.abc import Sequence
from functools import partial

from foxroom.core.errors import Refused, TimedOut
from foxroom.core.names import same_name
from foxroom.features.agents.report import is_alive
from foxroom.features.members.agent_records import Launch, keep_launch, launch_of, launches, mark_stopped, wrappers_of
from foxroom.features.members.presence import ACTIVITY, IDLE
from foxroom.features.waiting.idle_watches import note_activity
from foxroom.features.watching.home import from_main_checkout
from foxroom.git import worktrees
from foxroom.git.staging import changed_paths
from foxroom.store import layout
from foxroom.store.local import LocalState
from foxroom.store.segments import SegmentWriter
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.history import with_history
from foxroom.terminals.processes import is_running, process_called
from foxroom.terminals.wrapped import ask_to_end

_PATIENCE, _POLL = 20.0, 0.02  # seconds


def with_children(local: LocalState, names: Sequence[str]) -> list[str]:
    family = list(names)
    for parent in family:
        private = (one.id for one in launches(local) if one.room is None and same_name(one.parent, parent))
        family += [child for child in private if child not in family]
    return family


def is_wrapped(local: LocalState, name: str) -> bool:
    return any(map(is_running, wrappers_of(local, name)))


def stop(store: Store, names: Sequence[str]) -> None:
    """Stop agents.

    Their tasks stay theirs, and their messages wait. One that a user has started in a terminal is left alone.
    """
    names = [name for name in names if is_wrapped(store.local, name) or not is_alive(store.local, name)]
    # Note the stop first, so that the loop does not take it for a crash.
    wrappers = store.run(lambda session: [wrapper for name in names for wrapper in _note_stop(session, name)])
    for wrapper in filter(None, map(process_called, wrappers)):  # by id and start time, so never another program
        ask_to_end(wrapper.pid)
    deadline = time.monotonic() + _PATIENCE
    while stuck := next(filter(None, map(process_called, wrappers)), None):
        if time.monotonic() > deadline:
            raise TimedOut("timeout", f"Process {stuck.pid} does not end.", f"Run: kill -9 {stuck.pid}")
        time.sleep(_POLL)
    for name in names:
        store.run(partial(_note_end, name=name))


def _note_stop(session: Session, name: str) -> set[str]:
    mark_stopped(session.local, name)
    if (launch := launch_of(session.local, name)) and launch.room:  # only a later message brings it back
        keep_launch(session.local, name, launch._replace(restored_for=session.timeline.last_arrival(launch.room)))
    return wrappers_of(session.local, name)


def _note_end(session: Session, name: str) -> None:
    mark_stopped(session.local, name)  # its last hooks may have told of another process
    session.local.drop(ACTIVITY, name)  # no first turn is to come any more
    note_activity(session, name, IDLE)


def require_removable(store: Store, name: str, *, force: bool) -> Launch:
    """Refuse to remove a worktree that has unsaved work, or another agent."""
    if (launch := launch_of(store.local, name)) is None or not launch.own_worktree:
        raise Refused("no_worktree", f"{name} has no worktree of its own.", "Leave out --remove-worktree.")
    family = with_children(store.local, [launch.id])
    for other in launches(store.local):
        if other.folder == launch.folder and other.id not in family and is_alive(store.local, other.id):
            hint = f"End that one first: foxroom agent stop {other.id}"
            raise Refused("worktree_in_use", f"{other.id} is running in {launch.folder} too.", hint)
    worktree = None if force else worktrees.worktree_at(store.checkout, launch.folder)
    if worktree and (
        unsaved := worktrees.unsaved_work(worktree, layout.ROOMS) or _unsaved_edit(store.through(worktree))
    ):
        raise Refused(
            "unsaved_work",
            f"{launch.folder} has work that no branch holds, such as {unsaved}.",
            "Commit it to a branch there, or add --force to lose it.",
        )
    return launch


def _unsaved_edit(store: Store) -> str | None:
    """Return a task file of the checkout with a hand edit that is neither recorded nor committed."""

    def unrecorded(session: Session) -> set[str]:
        drafts = (source.path for source in session.stand_ins.drafts(session.checkout.name))
        return {*drafts, *(path for path, _ in session.damage()), *session.held()}

    paths = store.run(unrecorded, thorough=True)
    return min(paths.intersection(changed_paths(store.checkout, layout.ROOMS)), default=None)


def remove_worktree(store: Store, path: str) -> None:
    """Remove an agent's worktree.

    The events that only it holds first go to this checkout's files, or to the main one's.
    """
    worktree = worktrees.worktree_at(store.checkout, path)
    store = from_main_checkout(store) if store.checkout == worktree else store

    def save(session: Session) -> None:
        placements = session.ledger.placements
        theirs = placements.present(worktree.name, placements.uncommitted()) if worktree else set()
        if session.writes_files and (missing := theirs - placements.present(session.checkout.name, theirs)):
            SegmentWriter(session.ledger, session.checkout).write(session.timeline.at_positions(missing))

    with_history(store, save, thorough=True)
    worktrees.remove(store.checkout, path)
