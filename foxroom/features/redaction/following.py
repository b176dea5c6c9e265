"""What a clone that has redactions does at every operation. It is quick, and loads the rest only if there is work."""

from collections.abc import Sequence

from foxroom.core.errors import Refused
from foxroom.core.event import Event
from foxroom.features.messages.model import forward_link
from foxroom.features.timeline.text_fields import COPYING
from foxroom.store import erasure, layout
from foxroom.store.folding import hide
from foxroom.store.redactions import has_redactions
from foxroom.store.scan import Changes
from foxroom.store.session import Session
from foxroom.store.store import Store

_COPIES_FROM_ANOTHER_ENTITY = ("proposal", "held_since")  # fields of a milestone's start, and of a renewal


def hide_copies(session: Session, arrivals: Sequence[Event] | None) -> None:
    """Hide the copies that no redaction names. With no list of `arrivals`, it looks at all that is redacted."""
    ledger = session.ledger
    suspects = hidden = erasure.hidden_entities(ledger.index)
    if hidden and arrivals is not None:
        suspects = set()
        for event in arrivals:
            key = event.room, ledger.rules.entity_of(event) or ""
            if key in hidden or any(name in event.fields for name in _COPIES_FROM_ANOTHER_ENTITY):
                suspects.add(key)
    for room, entity in suspects:
        if entity.startswith(COPYING):
            from foxroom.features.redaction.copies import Copies

            copies = Copies(session, room)
            copies.follow(entity)
            hide(ledger.index, ledger.rules, room, copies.hidden)


def hide_forwards(session: Session) -> None:
    """Hide the copies of redacted messages that a clone has forwarded before it heard of the redaction."""
    ledger = session.ledger
    while copies := erasure.unhidden_with_link(ledger.index, forward_link("")):
        for room, id in copies:
            hide(ledger.index, ledger.rules, room, {id: ["body", "subject"]})


def erase_if_due(session: Session, found: Sequence[Changes]) -> None:
    """Erase redacted text after a new redaction, and when a file that holds an old one's text has come back, as from a
    stash.
    """
    index, checkout = session.ledger.index, session.checkout
    made = erasure.progress(index)
    count = erasure.count_redactions(index)
    is_new = made.redactions != count
    due = {*made.waiting, *(changes.checkout.name for changes in found if _may_hold_hidden(session, changes))}
    if not (is_new or due):
        return
    checkouts = [one for one in (checkout, *checkout.siblings()) if is_new or one.name in due]
    busy = [one.name for one in checkouts if one.index_stamp() is None]
    free = [one for one in checkouts if one.name not in busy]
    if is_new or free:
        from foxroom.features.redaction.erasing import erase

        erase(session, free, everything=is_new)
    # This comes last, so that an erasing which is cut short runs again.
    if made != (now := erasure.Progress(count, busy)):
        erasure.note_progress(index, now)
        session.ledger.save()


def erase_before_commit(store: Store) -> None:
    """Erase redacted text before a commit.

    A reset can make a committed file uncommitted without touching it, so a commit looks at every such file.
    """
    if store.run(lambda session: has_redactions(session.ledger.index)):
        from foxroom.features.redaction.erasing import erase_uncommitted

        if problems := store.run(lambda session: erase_uncommitted(session, session.checkout)):
            raise Refused("not_erased", problems[0], "Then commit again.")


def _may_hold_hidden(session: Session, changes: Changes) -> bool:
    if erasure.any_holds_hidden(session.ledger.index, changes.segments):
        return True
    if not changes.views:
        return False
    from foxroom.features.task_files.kinds import entity_at

    shown = {(layout.locate(path)[0], entity_at(path)) for path in changes.views}
    return not shown.isdisjoint(erasure.hidden_entities(session.ledger.index))
