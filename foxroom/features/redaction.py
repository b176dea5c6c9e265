"""`foxroom redact`: hiding a text everywhere, and erasing it where that can still be done."""

import os
from typing import NamedTuple

from foxroom.core.errors import Refused
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.exchange.erase import erase, git_has
from foxroom.exchange.history import with_history
from foxroom.exchange.sync import catch_up_with_last_fetch
from foxroom.features.filing.files import Filed, record_of, update_files
from foxroom.features.filing.kinds import effects_of, form_of
from foxroom.features.folds import HIDEABLE, HIDEABLE_LISTS, hides
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import get_event, require_coordinator
from foxroom.features.tasks.links import ADDED
from foxroom.git import trees
from foxroom.git.checkout import Checkout
from foxroom.git.objects import Objects
from foxroom.store import responses, search_index
from foxroom.store.redactions import REDACTION
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.store.timeline import remarks_among


class Redacted(NamedTuple):
    id: str  # of the entry whose text is hidden
    erased: bool  # False if git has the text


def redact(session: Session, room: Room, member: Member, id: str) -> Event:
    target = get_event(session, room, id)
    if not same_name(target.sender, member.id) and member.kind != PERSON:
        require_coordinator(room, member, "redact what somebody else wrote, as may any person")
    entity = session.timeline.entity_of(target)
    related = session.timeline.of_entity(room.id, entity) if entity else []
    if earlier := remarks_among(related, target, REDACTION):
        return earlier[0]
    hidden = _copies(target, related)
    if not hidden[target.id]:
        raise Refused(
            "nothing_to_redact",
            f"Entry {target.id} holds no text of its own.",
            f"Find the one that does: foxroom read {room.id}",
        )
    later = [
        event.id
        for event in related
        if event != target and any(event.text(name) for name in ("description", "notes", "reason"))
    ]
    if target.type == ADDED and later:  # a task's id is that of the entry that added it
        session.warn(f"This hides the task's first text. Its later ones are entries of their own: {', '.join(later)}.")
    return session.add(room.id, member.id, REDACTION, {"target": target.id, "hides": hidden, "about": entity})


def _copies(target: Event, related: list[Event]) -> dict[str, list[str]]:
    """The fields that hold its text. Every event of a task or plan repeats the title, and an edit repeats a list."""
    gave_the_title = form_of([target]) is None or "title" in effects_of(target)
    had = target.texts("criteria_was")
    given = {item for name in HIDEABLE_LISTS for item in target.texts(name) if item not in had}
    hidden = {}
    for event in related:
        places = ((name, *pair) for name in HIDEABLE_LISTS for pair in enumerate(event.texts(name)))
        repeats_title = gave_the_title and event.text("title") == target.text("title") is not None
        if names := ["title"] * repeats_title + [f"{name}.{place}" for name, place, item in places if item in given]:
            hidden[event.id] = names
    own = [name for name in HIDEABLE if target.text(name) and (name != "title" or gave_the_title)]
    return hidden | {target.id: list(dict.fromkeys([*own, *hidden.get(target.id, ())]))}


def erase_redacted(store: Store, redaction: Event) -> Redacted:
    room, id, hidden = redaction.room, redaction.ref("target") or "", hides(redaction)

    def scrub(session: Session) -> tuple[bool, set[str], Filed | None, bool]:
        events = {event.id: event for id in hidden if (event := session.timeline.get(room, id))}
        holders = {path for event in events.values() for path in session.ledger.placements.holders(event.seq)}
        target = events.get(id)
        in_a_file = target and effects_of(target).keys() & {*HIDEABLE, *HIDEABLE_LISTS}
        entity = session.timeline.entity_of(target) if target and in_a_file else None
        filed = record_of(session, room, entity) if entity else None
        return erase(session, room, hidden), holders, filed, bool(target and target.flag("by_hand"))

    catch_up_with_last_fetch(store)
    in_git, holders, filed, by_hand = with_history(store, scrub)
    in_git = in_git or git_has(store.checkout, hidden, [*holders, *([filed.file] if filed else [])])
    if filed:
        # No tag tells which version of a file has a hand edit, so any that git has may.
        in_git = in_git or (by_hand and any(trees.versions(store.checkout, filed.file)))
        for checkout in store.checkouts():
            only_here = _differs_from_git(checkout, filed.file)
            if only_here or (in_git and checkout == store.checkout):
                update_files(store.through(checkout), [filed], always=only_here)
    store.run(lambda session: session.ledger.index.purge(), thorough=True)
    search_index.delete(store.folder, store.warn)
    responses.forget_all(store.folder)
    return Redacted(id, not in_git)


def _differs_from_git(checkout: Checkout, path: str) -> bool:
    return os.path.isfile(os.path.join(checkout.root, path)) and not Objects(checkout).has_seen(path)
