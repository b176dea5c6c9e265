"""Hand edits on the default branch, derived from its history.

The index keeps the versions of files that may hold one. An entity's edits are always derived whole, so that a clone
that follows the branch commit by commit agrees with one that reads it at once. They stay pending until someone acts on
the entity, and go again if the branch drops their commit before that.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from foxroom.core.event import Event
from foxroom.core.files import LARGEST_DOCUMENT
from foxroom.core.names import is_room_name
from foxroom.features.task_files.authors import Author
from foxroom.features.task_files.kinds import key_of
from foxroom.features.task_files.reading import is_plain
from foxroom.features.task_files.values import Unreadable
from foxroom.git import file_history
from foxroom.git.log import log
from foxroom.git.trees import read_blobs
from foxroom.store import layout
from foxroom.store.folding import PENDING
from foxroom.store.session import Session

if TYPE_CHECKING:
    from foxroom.features.task_files.edits import Edits
    from foxroom.features.task_files.entity_file import EntityFile, Lines

Key = tuple[str, str]  # a room and an entity
_AT_ONCE = 500  # entities whose versions are in memory


class Stored(NamedTuple):
    """A version of a file, as the index keeps it. Its text stays in git."""

    path: str
    commit: str
    blob: str | None
    parents: list[str]
    author: Author


def note_versions(session: Session, versions: Sequence[file_history.Version], ranks: Mapping[str, int]) -> set[Key]:
    """Keep those that may hold an edit or undo one, and all later ones of their files. Return their entities."""
    index, checkout = session.ledger.index, session.checkout
    versions = [one for one in versions if layout.is_view(one.path) and is_room_name(layout.locate(one.path)[0])]
    blobs = sorted({(one.path, blob) for one in versions for blob in (one.blob, *one.parents) if blob})
    file_history.fetch_missing(checkout, [blob for _, blob in blobs])
    contents = zip(blobs, read_blobs(checkout, [blob for _, blob in blobs], LARGEST_DOCUMENT), strict=True)
    doubtful: set[tuple[str, str]] = set()
    for path, its_contents in groupby(contents, lambda pair: pair[0][0]):
        events = session.timeline.of_entity(*key_of(path))
        doubtful.update(blob for blob, content in its_contents if not is_plain(content, events))
    paths = {one.path for one in versions}
    followed = {path for (path,) in index.among("SELECT path FROM file_versions WHERE path IN (…)", paths)}
    kept = []
    for one in versions:
        if one.path in followed or any((one.path, blob) in doubtful for blob in (one.blob, *one.parents)):
            followed.add(one.path)
            kept.append(one)
    commits = log(checkout, sorted({one.commit for one in kept}), "--no-walk") if kept else []
    authors = {commit.id: Author.of(commit) for commit in commits}
    index.run_each(
        "INSERT OR IGNORE INTO file_versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
        (
            (
                *key_of(one.path),
                one.path,
                one.commit,
                one.blob,
                json.dumps(one.parents),
                *authors[one.commit][:2],
                ranks.get(one.commit, 0),
            )
            for one in kept
        ),
    )
    return {key_of(one.path) for one in kept}


def derive_edits(session: Session, keys: Collection[Key]) -> set[str]:
    """Bring the entities' pending events in line with the versions. Return the paths of the files concerned."""
    paths: set[str] = set()
    ordered = sorted(keys)
    for start in range(0, len(ordered), _AT_ONCE):
        stored = {key: stored_versions(session, key) for key in ordered[start : start + _AT_ONCE]}
        contents = contents_of(session, (one for versions in stored.values() for one in versions))
        derived, retracted = [], []
        for key, versions in stored.items():
            pending = {event.id: event for event in session.timeline.pending(*key) if event.flag("by_hand")}
            settled = [event for event in session.timeline.of_entity(*key) if event.id not in pending]
            events = {event.id: event for event in _derive(session, key, versions, contents, settled)}
            derived += [session.screened(event, mask=True) for event in events.values()]
            retracted += [event for id, event in pending.items() if id not in events]
            paths.update(one.path for one in versions)
            paths.update([state["file"]] if (state := session.states.get(*key)) else [])
        session.ledger.retract(retracted)
        session.ledger.accept(sorted(derived), PENDING)
    return paths


def keep_edits(session: Session, versions: Sequence[file_history.Version]) -> None:
    """Record for good what was derived from versions that the default branch lacks, and forgets those versions."""
    index, commits = session.ledger.index, {one.commit for one in versions}
    keys = set(index.among("SELECT room, entity FROM file_versions WHERE commit_id IN (…)", commits))
    session.ledger.accept(sorted(event for key in keys for event in session.timeline.pending(*key)), unplaced=True)
    index.among("DELETE FROM file_versions WHERE commit_id IN (…)", commits)


def stored_versions(session: Session, key: Key) -> list[Stored]:
    """List a file's versions in an order that is the same in every clone: by time, but each after those that it was
    made from.
    """
    sql = "SELECT path, commit_id, blob, parents, author, at_ms FROM file_versions WHERE room = ? AND entity = ?"
    rows = session.ledger.index.rows(f"{sql} ORDER BY rank, commit_id, path", *key)
    return [
        Stored(path, commit, blob, json.loads(parents), Author(*author))
        for path, commit, blob, parents, *author in rows
    ]


def contents_of(session: Session, versions: Iterable[Stored]) -> dict[str, bytes]:
    blobs = sorted({blob for one in versions for blob in (one.blob, *one.parents) if blob})
    return dict(zip(blobs, read_blobs(session.checkout, blobs, LARGEST_DOCUMENT), strict=True))


def replay_versions(file: "EntityFile", edits: "Edits", versions: list[Stored], contents: Mapping[str, bytes]) -> bool:
    """Have `edits` read the versions of one file. One that cannot be read leaves things as they were before it.

    Returns whether the last ones were left out, since they give a removed file's name to other work.
    """
    from foxroom.features.task_files.edits import Version

    lines: dict[str, Lines | None] = {}
    for one in versions:
        for blob in filter(None, (*one.parents, one.blob)):
            if blob not in lines:
                lines[blob] = file.read_if_sound(contents[blob])
        if one.blob and lines[one.blob] is None and one.parents:
            lines[one.blob] = lines[one.parents[0]]
    after_removal = max((place + 1 for place, one in enumerate(versions) if one.blob is None), default=len(versions))
    first_after = [
        lines[one.blob] for one in versions[after_removal : after_removal + 1] if one.blob and not one.parents
    ]
    is_reused = any(its_lines and file.is_of_other_work(its_lines) for its_lines in first_after)
    for one in _of_the_last_file(versions[:after_removal] if is_reused else versions, lines):
        if one.blob and (its_lines := lines[one.blob]):
            parents = [parent for blob in one.parents if (parent := lines[blob])]
            with suppress(Unreadable):
                edits.read(Version(its_lines, parents, lambda _, author=one.author: author))  # type: ignore[misc]
    return is_reused


def _derive(
    session: Session, key: Key, versions: list[Stored], contents: Mapping[str, bytes], settled: list[Event]
) -> list[Event]:
    index = session.ledger.index
    if all(is_plain(contents[blob], settled) for one in versions for blob in (one.blob, *one.parents) if blob):
        index.run("DELETE FROM file_versions WHERE room = ? AND entity = ?", *key)  # their events have come since
        return []
    from foxroom.features.task_files.edits import Edits
    from foxroom.features.task_files.entity_file import EntityFile
    from foxroom.features.task_files.references import Names

    def has_file(entity: str) -> bool:
        return bool(index.value("SELECT 1 FROM file_versions WHERE room = ? AND entity = ?", key[0], entity))

    events, is_unresolved = settled, False
    for path, its_versions in _by_file(versions, has_events=bool(settled)).items():
        file = EntityFile(session, path, events)
        edits = Edits(file, Names(session, key[0], has_file))
        replay_versions(file, edits, its_versions, contents)
        events, is_unresolved = file.events, is_unresolved or bool(edits.problems)
    index.run("UPDATE file_versions SET unresolved = ? WHERE room = ? AND entity = ?", is_unresolved, *key)
    return events[len(settled) :]


def _by_file(versions: list[Stored], *, has_events: bool) -> dict[str, list[Stored]]:
    """Group versions by file. Two names may lead to one entity. The second counts only once the first is gone."""
    by_path: dict[str, list[Stored]] = defaultdict(list)
    for one in versions:
        by_path[one.path].append(one)
    counted = {}
    for path, its_versions in by_path.items():
        first, last = its_versions[0], its_versions[-1]
        was_reverted = last.blob is None and not first.parents and last.parents == [first.blob]
        if has_events or not was_reverted:
            counted[path] = its_versions
        if last.blob:
            break
    return counted


def _of_the_last_file(versions: list[Stored], lines: Mapping[str, "Lines | None"]) -> list[Stored]:
    """Leave out the versions of a file that a merge dropped. Two branches may each have made a file of this name."""

    def title(blob: str | None) -> object:
        said = (lines.get(blob or "") or {}).get("title")
        return said and said.value

    first_of: dict[str | None, str | None] = {}  # by blob: the version with which its file began
    for one in versions:
        parent = next((blob for blob in one.parents if title(blob) == title(one.blob)), next(iter(one.parents), None))
        first_of.setdefault(one.blob, first_of.setdefault(parent, parent) if parent else one.blob)
    last = next((first_of[one.blob] for one in reversed(versions) if one.blob), None)
    made_by_hand = {one.blob for one in versions if not one.parents and not _has_tags(lines.get(one.blob or ""))}
    dropped = {blob for blob in made_by_hand if title(blob) != title(last)}
    return [one for one in versions if first_of[one.blob] not in dropped]


def _has_tags(lines: "Lines | None") -> bool:
    return any(said.tag for said in (lines or {}).values())
