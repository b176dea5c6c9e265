"""Bringing a session up to date with the checkouts' files."""

from foxroom.store import scan
from foxroom.store.session import Session


def refresh(session: Session, found: list[scan.Changes]) -> None:
    for changes in found:
        if changes.segments or changes.gone:
            from foxroom.store.intake import take_in

            take_in(session.ledger, changes)
    session.stand_ins.forget_missing_files()
    # After the segments of every checkout, since a view names events.
    session.observe([changes for changes in found if changes.views])
    for changes in found:
        scan.record_folders(session.ledger.index, changes)
