"""The chores that a write does and a read never does."""

from collections.abc import Callable
from typing import TypeVar

from foxroom.core.errors import FoxroomError
from foxroom.store.layout import DRIVER_REGISTERED
from foxroom.store.session import Session
from foxroom.store.store import Store

T = TypeVar("T")


def write(store: Store, operation: Callable[[Session], T]) -> T:
    def run(session: Session) -> tuple[T, bool, bool]:
        result = operation(session)
        if session.provisional or not session.writes_files:
            return result, False, False
        new_clone = not session.ledger.index.recall(DRIVER_REGISTERED)
        return result, new_clone, session.ledger.placements.may_have_unwritten(store.checkout.name)

    result, new_clone, may_have_unwritten = store.run(run)
    if new_clone:
        from foxroom.sync.merge_driver_setup import register_merge_driver

        after_storing(store, "register the merge driver", lambda: store.run(register_merge_driver))
    if may_have_unwritten:
        after_storing(store, "write earlier events", lambda: store.run(_write_unwritten))
    return result


def _write_unwritten(session: Session) -> None:
    """Write what a read has derived, or a crash has left in the journal. Never what has vanished from a file."""
    from foxroom.store.segments import SegmentWriter

    placements, checkout = session.ledger.placements, session.checkout
    SegmentWriter(session.ledger, checkout).write(session.timeline.at_positions(placements.unwritten(checkout.name)))
    placements.set_may_have_unwritten(checkout.name, False)


def look_for_room(store: Store, name: str) -> None:
    """Sync before making a room: with live sync, a colleague's may be on the sync branch alone."""
    if store.run(lambda session: session.config.syncs_live and name not in session.timeline.rooms()):
        from foxroom.sync.exchange import sync

        try:
            sync(store, push=False)
        except FoxroomError as error:
            store.warn(f"Could not ask the remote whether it has the room {name}: {error.message}")


def after_storing(store: Store, what: str, chore: Callable[[], object]) -> None:
    """Do a chore after the events are stored, and only warn if it fails.

    Failing now would make the user send them twice.
    """
    try:
        chore()
    except (FoxroomError, OSError) as error:
        store.warn(f"Stored, but could not {what}: {error}")
