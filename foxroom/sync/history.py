"""Which events git's history holds, and which have left every file and branch."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from foxroom.git.history import added_by_left_commits, history_since
from foxroom.store import layout
from foxroom.store.segments import SegmentWriter, set_ignored
from foxroom.store.session import Session
from foxroom.store.store import Store

T = TypeVar("T")

_TIPS = "history tips"
_REMOVED = "removed segments"  # local state, which outlives both the index and git's reflogs


class Homeless(NamedTuple):
    """The events that have been in a segment, and that neither a checkout nor a branch holds now."""

    vanished: set[int]  # as by `git clean`, a stash or the removal of a worktree
    removed: set[int]  # a commit once held them, so somebody has taken them out of history

    @property
    def all(self) -> set[int]:
        return self.vanished | self.removed


def with_history(store: Store, operation: Callable[[Session], T], *, thorough: bool = False) -> T:
    """Run an operation that asks what is committed. Git does its part outside the lock."""
    old_tips = store.run(lambda session: session.ledger.index.recall(_TIPS) or [])
    change = history_since(store.checkout, old_tips, layout.ROOMS)

    def run(session: Session) -> T:
        index = session.ledger.index
        tips = index.recall(_TIPS) or []
        # Another process, or a rebuild, may have changed the index meanwhile.
        news = change if tips == old_tips else history_since(store.checkout, tips, layout.ROOMS)
        if news.tips != tips:
            session.ledger.placements.note_commits(news.added, news.dropped)
            index.remember(_TIPS, news.tips)
        return operation(session)

    return store.run(run, thorough=thorough)


def branch_tips(session: Session) -> list[str]:
    """Return the commits at the tips of the branches. Call it within `with_history`."""
    return list(session.ledger.index.recall(_TIPS) or [])


def homeless_events(session: Session) -> Homeless:
    """Find the events that no file holds any more. Call it within `with_history`."""
    placements = session.ledger.placements
    holders = placements.past_holders(_in_no_file(session, set(placements.uncommitted(with_unplaced=False))))
    known = set(session.local.get(_REMOVED))
    removed = known.intersection(holders) | placements.once_committed(holders)
    if holders.keys() - removed:
        removed |= added_by_left_commits(session.checkout, branch_tips(session), layout.ROOMS).intersection(holders)
    if removed - known:
        session.local.cache(_REMOVED, value=dict.fromkeys(sorted(known | removed), True))
    seqs = set[int]().union(*(holders[path] for path in removed))
    return Homeless(set[int]().union(*holders.values()) - seqs, seqs)


def save_homeless_events(store: Store, *, dry_run: bool) -> int:
    """Write those that only the journal holds into this checkout, unless they were removed. Return how many."""

    def save(session: Session) -> int:
        removed = homeless_events(session).removed
        seqs = _in_no_file(session, set(session.ledger.placements.uncommitted())) - removed
        if removed:
            session.warn(f"Events that were removed from git's history go with the journal: {len(removed)}.")
        if seqs and not dry_run:
            set_ignored(session.checkout, not session.writes_files, always=True)
            SegmentWriter(session.ledger, session.checkout).write(session.timeline.at_positions(seqs))
        return len(seqs)

    return with_history(store, save, thorough=True)


def _in_no_file(session: Session, seqs: set[int]) -> set[int]:
    for checkout in (session.checkout, *session.checkout.siblings()) if seqs else ():
        seqs = seqs - session.ledger.placements.present(checkout.name, seqs)
    return seqs
