"""The merge driver for YAML views."""

import os
from contextlib import suppress

from foxroom.core import files
from foxroom.core.document import BrokenDocument, Document
from foxroom.core.errors import FoxroomError
from foxroom.core.event import Event
from foxroom.core.text import in_brief
from foxroom.git import trees
from foxroom.git.checkout import Checkout
from foxroom.store import layout
from foxroom.store.lines import parse_segment
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.field_merge import Merged, Side, marked, merge_documents
from foxroom.sync.views import ViewRules, tag_of, updated


class Conflict(FoxroomError):
    """A conflict that only a person can settle. `content` is the file with conflict markers."""

    def __init__(self, message: str, hint: str, content: bytes) -> None:
        super().__init__("merge_conflict", message, hint)
        self.content = content


class Namesakes(Conflict):
    """Each side has made a different file of this name."""

    def __init__(self, path: str, ours: Document, theirs: Document, *, ours_has_the_name: bool) -> None:
        content = marked(*(side._replace(newline="\n").to_bytes().decode() for side in (ours, theirs))).encode()
        super().__init__(f"Both sides made a {path}, for different work.", "To keep both: foxroom reconcile", content)
        self.staying, self.moving = (ours, theirs) if ours_has_the_name else (theirs, ours)


def merge_files(store: Store, rules: ViewRules, base: str, ours: str, theirs: str, path: str) -> None:
    """Leave the result in `ours`, as git expects."""
    ancestor, mine, other = (files.read(side, files.LARGEST_DOCUMENT) or b"" for side in (base, ours, theirs))
    try:
        files.replace(os.path.abspath(ours), merged_content(store, rules, ancestor, mine, other, path))
    except Conflict as conflict:
        files.replace(os.path.abspath(ours), conflict.content)
        raise


def merged_content(store: Store, rules: ViewRules, base: bytes, ours: bytes, theirs: bytes, path: str) -> bytes:
    """Raise `Conflict`."""
    try:
        ancestor = Document.parse(base)
    except BrokenDocument:
        ancestor = Document()
    try:
        mine, other = Document.parse(ours), Document.parse(theirs)
    except BrokenDocument as error:
        raise FoxroomError(
            "broken_file",
            f"One side of {path} cannot be read (line {error}), so it was not merged.",
            f"Mend it, or take one side: git checkout --ours {path} (or --theirs). Then: git add {path}",
        ) from None
    events = _events_of(store, rules, path) if layout.is_view(path) else []
    if layout.is_view(path) and not base and (first := rules.first_namesake(mine, other, events)):
        raise Namesakes(path, mine, other, ours_has_the_name=first is mine)
    merged = merge_documents(ancestor, *(Side(one, rules.edits_in(path, one, events)) for one in (mine, other)))
    if merged.conflicts:
        raise Conflict(
            f"Both sides changed the {in_brief(list(merged.conflicts))} of {path}.",
            f"Choose between the marked lines in an editor, then run: git add {path}",
            merged.to_bytes(),
        )
    return _with_the_rooms_word(rules, merged, events, path).to_bytes()


def _events_of(store: Store, rules: ViewRules, path: str) -> list[Event]:
    """Return both sides' events for a file. Pending ones are left out: their edits stay in the file as they are."""
    room, entity = layout.locate(path)[0], rules.entity_at(path)

    def recorded(session: Session) -> list[Event]:
        pending = session.timeline.pending(room, entity)
        return [event for event in session.timeline.of_entity(room, entity) if event not in pending]

    with suppress(FoxroomError):  # without the room's word the file may be stale, which does no harm
        known = store.run(recorded, suspects=[f"{store.checkout.root}/{path}"])
        incoming = [one for one in _incoming_events(store.checkout, room) if store.rules.entity_of(one) == entity]
        return sorted({event.id: event for event in (*incoming, *known)}.values())
    return []


def _with_the_rooms_word(rules: ViewRules, merged: Merged, events: list[Event], path: str) -> Document:
    """Settle races by the room's events.

    Text cannot tell who won a race. The events can, if every one that the file names is at hand.

    A hand edit stays, also where it looks like a stale line, as the revert of an earlier edit does.
    """
    document, ids = merged.document, {event.id for event in events}
    fields = {name: one for name, one in rules.fields_for(path, document, events).items() if name not in merged.by_hand}
    tags = {tag_of(field, ids) for field in document.fields if field.name in fields} - {None}
    return updated(document, fields, ids) if tags <= ids else document


def _incoming_events(checkout: Checkout, room: str) -> list[Event]:
    """Return the events that a merge brings.

    `git merge` names the commits that it merges. In a rebase, both sides' events are in the journal already.
    """
    events = []
    for commit in (name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")):
        changes = trees.changes_between(checkout, "HEAD", commit, f"{layout.ROOMS}/{room}/timeline")
        blobs = {change.path: change.new for change in changes if change.new and layout.is_segment(change.path)}
        for path, data in zip(blobs, trees.read_blobs(checkout, list(blobs.values())), strict=True):
            events += parse_segment(path, data).events
    return events
