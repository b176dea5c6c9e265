"""Taking in what a commit holds, straight from git's objects."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from foxroom.core.errors import NotFound
from foxroom.core.event import Event, in_timeline_order
from foxroom.core.files import LARGEST_DOCUMENT, LARGEST_SEGMENT
from foxroom.features.folds import RULES
from foxroom.features.task_files.changed_files import examine_revision
from foxroom.features.task_files.history import derive_edits, note_versions
from foxroom.features.tasks.commits import closings_in
from foxroom.features.tasks.trailers import complete_from_history
from foxroom.git import trees
from foxroom.git.checkout import Checkout
from foxroom.git.file_history import Version, modified_by, versions_in
from foxroom.git.log import commits_with_trailers
from foxroom.store import layout
from foxroom.store.alterations import as_first_committed
from foxroom.store.commit_order import from_the_first_of, rank_commits
from foxroom.store.lines import parse_segment
from foxroom.store.redactions import add_redactions, all_redactions
from foxroom.store.session import Session
from foxroom.store.snapshot import empty_session
from foxroom.store.store import Store


def files_at(checkout: Checkout, commit: str, since: str | None = None) -> dict[str, bytes]:
    """Return the segments and views of a commit, or those that differ from the commit `since`."""
    trees.fetch_blobs(checkout, since, commit, layout.ROOMS)
    changes = trees.changes_between(checkout, since, commit, layout.ROOMS)
    contents: dict[str, bytes] = {}
    for is_of_kind, most in ((layout.is_view, LARGEST_DOCUMENT), (layout.is_segment, LARGEST_SEGMENT)):
        wanted = {file.path: file.new for file in changes if file.new and is_of_kind(file.path)}
        contents.update(zip(wanted, trees.read_blobs(checkout, list(wanted.values()), most), strict=True))
    return contents


def events_in(contents: Mapping[str, bytes]) -> list[Event]:
    segments = (parse_segment(path, data) for path, data in contents.items() if layout.is_segment(path))
    return in_timeline_order(event for segment in segments for event in segment.events)


def take_in_files(
    session: Session, commit: str, contents: Mapping[str, bytes], versions: Sequence[Version] = ()
) -> dict[str, str]:
    """Take in a commit's files, and the hand edits among `versions`. Return the problem of each unreadable view."""
    segments = [(path, parse_segment(path, data)) for path, data in contents.items() if layout.is_segment(path)]
    positions = session.ledger.accept(in_timeline_order(event for _, lines in segments for event in lines.events))
    for path, lines in segments:
        session.ledger.record_segment(
            lines.room, path, {event.id: positions[event.room, event.id] for event in lines.events}
        )
    if versions:
        ranks = rank_commits(session.ledger.index, session.checkout, from_the_first_of(versions, [commit]))
        derive_edits(session, note_versions(session, versions, ranks))
    return examine_revision(session, commit, {path: data for path, data in contents.items() if layout.is_view(path)})


def take_in_trailers(session: Session, revisions: Sequence[str], *, merged: bool) -> None:
    complete_from_history(session, closings_in(commits_with_trailers(session.checkout, revisions)), merged=merged)


@contextmanager
def scratch_session(store: Store) -> Iterator[Session]:
    """Open a session that is empty, but for what this clone knows to be redacted."""
    session = empty_session(store.checkout, RULES, store.warn)
    with closing(session.ledger.index):
        if store.has_journal():
            add_redactions(session.ledger.index, store.run(lambda live: all_redactions(live.ledger.index)))
        yield session


@contextmanager
def session_at(store: Store, revision: str, room: str) -> Iterator[Session]:
    """Open a session on the rooms as a commit had them, less what has been redacted since. It must have had `room`."""
    commit = trees.resolve(store.checkout, revision)
    if not store.has_journal() and store.is_initialized():
        store.create()  # a new clone has yet to read the redactions in its files
    with scratch_session(store) as session:
        versions = versions_in(store.checkout, [commit], layout.ROOMS)
        modified = set(filter(layout.is_segment, modified_by(versions)))
        contents = as_first_committed(store.checkout, commit, files_at(store.checkout, commit), modified)
        take_in_files(session, commit, contents, versions)
        if room not in (rooms := session.timeline.rooms()):
            hint = f"It has: {', '.join(rooms)}." if rooms else "Name a commit that has it, or leave out --at."
            raise NotFound("unknown_room", f"Commit {commit[:12]} has no room {room!r}.", hint)
        take_in_trailers(session, [commit], merged=True)
        yield session
