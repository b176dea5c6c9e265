"""Which events git's history holds, and writing again those of ours that nothing holds."""

from collections.abc import Callable
from typing import TypeVar

from foxroom.git.history import history_since
from foxroom.store import layout
from foxroom.store.placements import NOTICED_BY
from foxroom.store.segments import SegmentWriter, set_ignored
from foxroom.store.session import Session
from foxroom.store.store import Store

T = TypeVar("T")

_TIPS = "history tips"


def with_history(store: Store, operation: Callable[[Session], T], *, thorough: bool = False) -> T:
    """Runs an operation that asks what is committed. Git does its part outside the lock."""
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
    """Within `with_history`."""
    return list(session.ledger.index.recall(_TIPS) or [])


def lost_events(session: Session) -> list[int]:
    """Written by this checkout, and now neither in its files nor in a branch's history."""
    placements, checkout = session.ledger.placements, session.checkout.name
    uncommitted = placements.uncommitted()
    ours = placements.written_by(checkout, uncommitted) + placements.written_by(NOTICED_BY + checkout, uncommitted)
    return sorted(set(ours) - placements.present(checkout, ours))


def restore_lost_events(store: Store) -> None:
    def restore(session: Session) -> None:
        # Under a new name: `git stash pop` may yet bring the old file back.
        if lost := session.timeline.at_positions(lost_events(session)):
            SegmentWriter(session.ledger, session.checkout).write(lost)
        session.ledger.placements.set_may_have_lost(session.checkout.name, False)

    with_history(store, restore)


def save_homeless_events(store: Store, *, dry_run: bool) -> int:
    """Writes those that no commit and no checkout's file holds into this checkout. Returns how many."""

    def save(session: Session) -> int:
        placements = session.ledger.placements
        homeless = set(placements.uncommitted())
        for checkout in store.checkouts():
            homeless -= placements.present(checkout.name, homeless)
        if homeless and not dry_run:
            set_ignored(session.checkout, not session.writes_files, always=True)
            SegmentWriter(session.ledger, session.checkout).write(session.timeline.at_positions(homeless))
        return len(homeless)

    return with_history(store, save, thorough=True)
