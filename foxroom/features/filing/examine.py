"""Looking through files that have changed, for edits and for whose they are."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from foxroom.core.files import LARGEST_DOCUMENT
from foxroom.core.names import is_room_name
from foxroom.features.filing.kinds import entity_at
from foxroom.features.filing.reading import keys_at_a_glance
from foxroom.features.filing.values import Unreadable
from foxroom.git.checkout import Checkout
from foxroom.store import layout, scan
from foxroom.store.intake import read_changed
from foxroom.store.session import Session

if TYPE_CHECKING:
    from foxroom.features.filing.edits import EditedFile

_AT_ONCE, _BYTES_AT_ONCE = 2000, 1 << 24  # of files in memory


def examine_checkout(session: Session, changes: scan.Changes) -> None:
    contents: dict[str, bytes] = {}
    size = 0
    for path in changes.views:
        if (data := read_changed(session.ledger, changes, path, LARGEST_DOCUMENT)) is not None:
            contents[path], size = data, size + len(data)
        if len(contents) >= _AT_ONCE or size >= _BYTES_AT_ONCE:
            _examine(session, changes, contents)
            contents, size = {}, 0
    _examine(session, changes, contents)


def _examine(session: Session, changes: scan.Changes, contents: Mapping[str, bytes]) -> None:
    checkout = changes.checkout
    with_news, problems = _with_news(session, contents)
    held = set() if changes.trusted else _drop_strangers_words(checkout, with_news, contents)
    for path, file in with_news.items():
        known = session.states.get(*_entity(path))
        if known and known["file"] != path and os.path.lexists(f"{checkout.root}/{known['file']}"):
            kind = known.get("kind", "task")
            problems[path] = f"1: its name makes it the {kind} {known['id']}, whose file is {known['file']}; rename it"
        elif known or path not in held:
            problems |= _record(file, path, checkout, ["HEAD", "MERGE_HEAD"])
    for path in contents:
        status = changes.changed[path]
        scan.record_file(session.ledger.index, checkout, path, status, problems.get(path), held=path in held)


def examine_revision(session: Session, revision: str, contents: Mapping[str, bytes]) -> dict[str, str]:
    """For files that are read from a commit, and trusted. Returns the problem of each that cannot be read."""
    with_news, problems = _with_news(session, contents)
    for path, file in with_news.items():
        problems |= _record(file, path, session.checkout, [revision])
    return problems


def _record(file: "EditedFile", path: str, checkout: Checkout, revisions: list[str]) -> dict[str, str]:
    try:
        file.record(checkout, revisions)
    except Unreadable as why:
        return {path: str(why)}
    return {}


def _entity(path: str) -> tuple[str, str]:
    return layout.locate(path)[0], entity_at(path)


def _with_news(session: Session, contents: Mapping[str, bytes]) -> tuple[dict[str, "EditedFile"], dict[str, str]]:
    with_news, problems = {}, {}
    for path, content in contents.items():
        room, entity = _entity(path)
        if not is_room_name(room):
            problems[path] = f"1: {room!r} cannot name a room"
        elif not keys_at_a_glance(content, {event.id: event for event in session.timeline.fold_input(room, entity)}):
            from foxroom.features.filing.edits import EditedFile

            try:
                if (file := EditedFile(session, path, content)).news():
                    with_news[path] = file
            except Unreadable as why:
                problems[path] = str(why)
    return with_news, problems


def _drop_strangers_words(
    checkout: Checkout, files: Mapping[str, "EditedFile"], contents: Mapping[str, bytes]
) -> set[str]:
    """Returns the files in which they were news. The user's own edit on top of them still counts."""
    if not files:
        return set()
    from foxroom.core.conflicts import conflict_sides
    from foxroom.git.provenance import provenance
    from foxroom.git.trees import read_blobs

    held = set()
    for path, origin in provenance(checkout, layout.ROOMS, {path: contents[path] for path in files}).items():
        if origin.unvouched is None:
            continue
        file, versions = files[path], conflict_sides(origin.unvouched) or [origin.unvouched]
        # Field by field, since a merge or a rebase makes a version that no trusted commit holds from two that do.
        trusted = read_blobs(checkout, origin.vouched, LARGEST_DOCUMENT)
        vouched = {said.words for version in trusted for said in file.said_by(version)}
        strangers = {said.words for version in versions for said in file.said_by(version)} - vouched
        if any(said.words in strangers for said in file.news()):
            held.add(path)
        file.said = [said for said in file.said if said.words not in strangers]
    return held
