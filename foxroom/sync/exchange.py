"""Live exchange through an orphan branch of the user's remote.

A push is a compare-and-swap, which is what makes a confirmed claim exclusive.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import BadInput, FoxroomError, Refused
from foxroom.core.event import Event
from foxroom.git import trees
from foxroom.git.remote import Overtaken, Rejected, RemoteRef, Unreachable, clear_stale_locks, local_tip
from foxroom.store import layout
from foxroom.store.config import Config
from foxroom.store.layout import LOCAL_ONLY
from foxroom.store.lock import held_for_long
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.branch import commit_batch, note_sent, take_in
from foxroom.sync.history import homeless_events, with_history

_MOST_TRIES = 100  # each race has a winner, so n machines need at most n rounds
_MOST_STALLS = 5  # lost races with no winner in sight: its push may take a moment to show

Draft = Callable[[Session], object]  # an operation whose events count only once the remote has them


class Synced(NamedTuple):
    id: str | None  # the commit of the sync branch
    remote: str
    ref: str
    received: int
    sent: int


def sync(
    store: Store,
    *,
    draft: Draft | None = None,
    push: bool = True,
    by_hand: bool = False,
    stopping: threading.Event | None = None,
) -> Synced:
    """Take in what the remote has, and give it what it lacks. With `stopping`, it never prompts.

    Only a sync `by_hand` fills a branch again that was deleted or rewritten.
    """
    remote = remote_for(store, stopping)
    if not store.is_initialized() and remote.fetch():  # its `.foxroom` may never have been committed
        store.create()
    store.require_init()
    lock = held_for_long(f"{store.folder}/{layout.SYNC_LOCK}", store.warn, stopping)
    with lock, _outcome_noted(store, push, stopping):
        clear_stale_locks(store.checkout)
        return _exchange(store, remote, draft, push, by_hand)


def remote_for(store: Store, stopping: threading.Event | None = None) -> RemoteRef:
    config = store.run(_config_for_sync) if store.is_initialized() else Config()
    return RemoteRef(store.checkout, config.sync_ref, stopping)


def catch_up_with_last_fetch(store: Store) -> None:
    """Read the sync branch as it was last fetched. A new index does not know what the sync branch holds."""
    if store.run(lambda session: session.outgoing.tip) is None and (tip := local_tip(store.checkout)):
        with suppress(FoxroomError):  # the next sync says what is wrong
            take_in(store, remote_for(store), None, tip)


def _config_for_sync(session: Session) -> Config:
    if session.config.history == LOCAL_ONLY:
        raise Refused(
            "local_only", "This clone keeps its rooms to itself.", "To share them: foxroom init --history code"
        )
    if session.provisional:
        raise FoxroomError("read_only", "Syncing needs to write to the git folder.", "Run it outside the sandbox.")
    return session.config


def _exchange(store: Store, remote: RemoteRef, draft: Draft | None, push: bool, by_hand: bool) -> Synced:
    received, stalls, tip = 0, 0, remote.fetch()
    for tries in range(1, _MOST_TRIES + 1):
        seen, has_news = store.run(partial(_standing, by_hand))
        if seen != tip or (tip is None and has_news):  # a new index does not know that the branch was deleted
            received += take_in(store, remote, seen, tip)
            _, has_news = store.run(partial(_standing, by_hand))
        waiting, drafted = _outgoing(store, draft, by_hand) if push and (has_news or draft) else ([], [])
        if not waiting and not drafted:
            return Synced(tip, remote.name, remote.ref, received, 0)
        now: str | None
        now = commit = commit_batch(store, remote, tip, waiting + drafted)
        try:
            remote.push(commit, tip)
        except (Overtaken, Unreachable) as failure:
            # Waiting for a random while, longer each time, keeps a crowd from colliding again.
            time.sleep(min(0.02 * 2**tries, 2) * os.urandom(1)[0] / 255)
            now = _fetch_after(failure, remote, certain=bool(drafted))
            if not (now and trees.is_ancestor(store.checkout, commit, now)):
                stalls, tip = stalls + 1 if now == tip else 0, now
                if isinstance(failure, Unreachable) or stalls == _MOST_STALLS:
                    raise
                continue
        store.run(partial(_pushed, tip, commit, waiting, drafted))
        received += take_in(store, remote, commit, now) if now != commit else 0
        return Synced(now, remote.name, remote.ref, received, len(waiting) + len(drafted))
    raise FoxroomError("remote_busy", f"Others pushed first, {_MOST_TRIES} times running.", "Try again: foxroom sync")


def _fetch_after(failure: FoxroomError, remote: RemoteRef, *, certain: bool) -> str | None:
    try:
        return remote.fetch()
    except Unreachable:
        if not isinstance(failure, Unreachable):
            raise
        if certain:
            failure.hint = "The remote may or may not have the claim. `foxroom sync` will tell, once it works."
        raise failure from None


def _standing(by_hand: bool, session: Session) -> tuple[str | None, bool]:
    """Return the last commit that was taken in, and whether anything may be waiting."""
    outgoing = session.outgoing
    return outgoing.tip, bool(outgoing.unsynced(1) or (by_hand and outgoing.withheld()))


def _outgoing(store: Store, draft: Draft | None, by_hand: bool) -> tuple[list[Event], list[Event]]:
    """Return the events that wait, and those that the draft would add."""

    def choose(session: Session) -> None:
        if by_hand:
            session.outgoing.release()
        session.outgoing.withhold([*homeless_events(session).removed, *_altered(session)])

    def collect(session: Session) -> tuple[list[Event], list[Event]]:
        waiting = session.timeline.at_positions(session.outgoing.unsynced())
        if draft:
            draft(session)
        return waiting, session.withdraw()

    with_history(store, choose)
    return store.run(collect)


def _altered(session: Session) -> Iterator[int]:
    """Yield the events whose line was changed here. That may have been done to get rid of a secret."""
    for path, problem in session.altered().items():
        from foxroom.store.alterations import altered_events

        session.warn(f"Not synced: {layout.problem_with_lines(path, problem)}")
        yield from (event.seq for event in altered_events(session.ledger, session.checkout, path))


def _pushed(parent: str | None, commit: str, waiting: list[Event], drafted: list[Event], session: Session) -> None:
    session.adopt(drafted)
    session.outgoing.mark_synced(waiting + drafted)
    if session.outgoing.tip == parent:
        session.outgoing.set_tip(commit)
    note_sent(session)


@contextmanager
def _outcome_noted(store: Store, pushing: bool, stopping: threading.Event | None) -> Iterator[None]:
    """Note how a sync ends, for `status`. A host's refusal stands until a push gets through."""
    state = store.local.get(layout.SYNC_STATE)
    try:
        yield
    except (BadInput, Refused):
        raise  # the draft's fault: the remote did its part
    except FoxroomError as error:
        cut_short = stopping is not None and stopping.is_set()
        if isinstance(error, Rejected) or not (state.get("rejected") or cut_short):
            store.local.cache(
                layout.SYNC_STATE, value={**state, "error": str(error), "rejected": isinstance(error, Rejected)}
            )
        raise
    standing = state if state.get("rejected") and not pushing else {}
    store.local.cache(layout.SYNC_STATE, value={**standing, "last_worked_at": clock.to_iso(clock.now_ms())})
