"""The merge driver for YAML views: field by field, and never with conflict markers."""

import os
from contextlib import suppress

from foxroom.core import files
from foxroom.core.document import BrokenDocument, Document, Field
from foxroom.core.errors import FoxroomError
from foxroom.core.event import Event
from foxroom.exchange.views import ViewRules, tag_of, updated
from foxroom.git import trees
from foxroom.git.checkout import Checkout
from foxroom.store import layout
from foxroom.store.lines import parse_segment
from foxroom.store.store import Store


def merge_files(store: Store, rules: ViewRules, base: str, ours: str, theirs: str, path: str) -> None:
    """Leaves the result in `ours`, as git expects."""
    ancestor, mine, other = (files.read(side, files.LARGEST_DOCUMENT) or b"" for side in (base, ours, theirs))
    files.replace(os.path.abspath(ours), merged_content(store, rules, ancestor, mine, other, path))


def merged_content(store: Store, rules: ViewRules, base: bytes, ours: bytes, theirs: bytes, path: str) -> bytes:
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
            f"Either side is safe to take: git checkout --ours {path} (or --theirs), then git add {path}",
        ) from None
    merged = merge_documents(ancestor, mine, other)
    if layout.is_view(path):
        with suppress(FoxroomError):  # without the room's word the file may be stale, which does no harm
            merged = _with_the_rooms_word(store, rules, merged, ancestor, other, path)
    return merged.to_bytes()


def merge_documents(base: Document, ours: Document, theirs: Document) -> Document:
    old, mine, other = map(_by_name, (base, ours, theirs))
    fields = filter(None, (_merge_field(old.get(name), mine.get(name), other.get(name)) for name in mine | other))
    return ours._replace(fields=tuple(fields), below=_merge_comments(base.below, ours.below, theirs.below))


def _by_name(document: Document) -> dict[str, Field]:
    return {field.name: field for field in document.fields}


def _merge_field(base: Field | None, ours: Field | None, theirs: Field | None) -> Field | None:
    if ours is None or theirs is None:
        only = ours or theirs
        return None if base and only and only.text == base.text else only  # deleted on the other side
    if base and base.text in (ours.text, theirs.text):
        chosen = theirs if ours.text == base.text else ours
    else:
        # A hand edit keeps its old tag, and is recorded nowhere else.
        chosen = (
            theirs
            if base and tag_of(theirs) == tag_of(base) != tag_of(ours) and theirs.content != base.content
            else ours
        )
    return chosen._replace(above=_merge_comments(base.above if base else "", ours.above, theirs.above))


def _merge_comments(base: str, ours: str, theirs: str) -> str:
    if ours == base:
        return theirs
    known = {*base.split("\n"), *ours.split("\n")}
    return ours + "".join(f"{line}\n" for line in theirs.split("\n") if line not in known)


def _with_edits_of(theirs: Document, merged: Document, base: Document, unrecorded: set[str]) -> Document:
    """Our side is checked out, so its edits have just been recorded. Theirs may be nowhere but in this file."""

    def chosen(field: Field) -> Field:
        if field.name not in unrecorded or (other := theirs.get(field.name)) is None:
            return field
        before = base.get(field.name)
        return field if before and before.content == other.content else other._replace(above=field.above)

    return merged._replace(fields=tuple(map(chosen, merged.fields)))


def _with_the_rooms_word(
    store: Store, rules: ViewRules, merged: Document, base: Document, theirs: Document, path: str
) -> Document:
    """Text cannot tell who won a race. The events can, if every one that the file names is at hand."""
    room, entity = layout.locate(path)[0], rules.entity_at(path)
    known = store.run(
        lambda session: session.timeline.of_entity(room, entity), suspects=[f"{store.checkout.root}/{path}"]
    )
    incoming = [event for event in _incoming_events(store.checkout, room) if store.rules.entity_of(event) == entity]
    smallest_last = sorted(known + incoming, key=lambda event: event.line, reverse=True)
    by_id = {event.id: event for event in smallest_last}
    events = sorted(by_id.values())
    merged = _with_edits_of(theirs, merged, base, rules.edits_in(path, theirs, events))
    fields = rules.fields_for(path, merged, events)
    tags = {tag_of(field, by_id) for field in merged.fields if field.name in fields} - {None}
    return updated(merged, fields, by_id) if tags <= by_id.keys() else merged


def _incoming_events(checkout: Checkout, room: str) -> list[Event]:
    """`git merge` names the commits that it merges. In a rebase, both sides' events are in the journal already."""
    events = []
    for commit in (name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")):
        changes = trees.changes_between(checkout, "HEAD", commit, f"{layout.ROOMS}/{room}/timeline")
        blobs = {change.path: change.new for change in changes if change.new and layout.is_segment(change.path)}
        for path, data in zip(blobs, trees.read_blobs(checkout, list(blobs.values())), strict=True):
            events += parse_segment(path, data).events
    return events
