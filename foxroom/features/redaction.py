"""`foxroom redact`: hiding a text everywhere, and erasing it where that can still be done."""

import os
from typing import NamedTuple

from foxroom.core.errors import Refused
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.exchange.erase import erase, git_has
from foxroom.exchange.history import with_history
from foxroom.exchange.sync import catch_up_with_last_fetch
from foxroom.features.filing.files import update_files
from foxroom.features.folds import HIDEABLE, hides
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import get_event, require_coordinator
from foxroom.features.tasks.links import ADDED, task_id_of
from foxroom.features.tasks.model import Task, effects
from foxroom.features.tasks.queries import find_task
from foxroom.git import trees
from foxroom.git.checkout import Checkout
from foxroom.git.objects import Objects
from foxroom.store import search_index
from foxroom.store.redactions import REDACTION
from foxroom.store.session import Session
from foxroom.store.store import Store


class Redacted(NamedTuple):
    id: str  # of the entry whose text is hidden
    erased: bool  # False if git has the text


def redact(session: Session, room: Room, member: Member, id: str) -> Event:
    target = get_event(session, room, id)
    if not same_name(target.sender, member.id) and member.kind != PERSON:
        require_coordinator(room, member, "redact what somebody else wrote, as may any person")
    entity = session.timeline.entity_of(target)
    related = session.timeline.of_entity(room.id, entity) if entity else []
    if earlier := [event for event in related if event.type == REDACTION and event.ref("target") == target.id]:
        return earlier[0]
    gave_the_title = not target.type.startswith("task.") or "title" in effects(target)
    # Every event of a task repeats its title.
    repeats = [event for event in related if gave_the_title and event.text("title") == target.text("title") is not None]
    hidden = {event.id: ["title"] for event in repeats}
    hidden[target.id] = [name for name in HIDEABLE if target.text(name) and (name != "title" or gave_the_title)]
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


def erase_redacted(store: Store, redaction: Event) -> Redacted:
    room, id, hidden = redaction.room, redaction.ref("target") or "", hides(redaction)

    def scrub(session: Session) -> tuple[bool, set[str], Task | None, bool]:
        events = {event.id: event for id in hidden if (event := session.timeline.get(room, id))}
        holders = {path for event in events.values() for path in session.ledger.placements.holders(event.seq)}
        target = events.get(id)
        in_a_file = target and effects(target).keys() & {"title", "description"}
        task = find_task(session, room, task_id_of(target) or "") if target and in_a_file else None
        return erase(session, room, hidden), holders, task, bool(target and target.flag("by_hand"))

    catch_up_with_last_fetch(store)
    in_git, holders, task, by_hand = with_history(store, scrub)
    in_git = in_git or git_has(store.checkout, hidden, [*holders, *([task.file] if task else [])])
    if task:
        # No tag tells which version of a file has a hand edit, so any that git has may.
        in_git = in_git or (by_hand and any(trees.versions(store.checkout, task.file)))
        for checkout in store.checkouts():
            only_here = _differs_from_git(checkout, task.file)
            if only_here or (in_git and checkout == store.checkout):
                update_files(store.through(checkout), [task], always=only_here)
    store.run(lambda session: session.ledger.index.purge(), thorough=True)
    search_index.delete(store.folder, store.warn)
    return Redacted(id, not in_git)


def _differs_from_git(checkout: Checkout, path: str) -> bool:
    return os.path.isfile(os.path.join(checkout.root, path)) and not Objects(checkout).has_seen(path)
