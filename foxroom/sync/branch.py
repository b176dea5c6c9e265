"""The sync branch, which only ever gains files: batches of events, in a folder a day."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby

from foxroom.core import clock, ids
from foxroom.core.errors import FoxroomError
from foxroom.core.event import Event, in_timeline_order
from foxroom.core.files import LARGEST_SEGMENT
from foxroom.git import trees
from foxroom.git.checkout import Checkout
from foxroom.git.objects import Objects
from foxroom.git.orphan import commit_files
from foxroom.git.program import GitFailed, git_paths, unattended
from foxroom.git.remote import RemoteRef
from foxroom.store import layout
from foxroom.store.lines import parse_lines
from foxroom.store.session import Session
from foxroom.store.store import Store

_SENT = "sent"  # local state: the position `before` which the sync branch has had every event
_MARKER = "FOXROOM.md"
_VERCEL, _NO_DEPLOYMENT = "vercel.json", b'{ "git": { "deploymentEnabled": false } }\n'
_SIGNATURE = b"Foxroom exchanges its rooms on this branch."
_EXPLANATION = _SIGNATURE + b" Do not merge it, edit it or force-push it.\n"
_EVENTS_PER_FILE, _FILES_AT_ONCE = 5000, 200
_BYTES_PER_FILE = LARGEST_SEGMENT // 8  # other clones would not read one that is past the limit


def commit_batch(store: Store, remote: RemoteRef, parent: str | None, events: Sequence[Event]) -> str:
    day, _, moment = clock.to_iso(clock.now_ms()).partition("T")
    files = {} if parent else {_MARKER: _EXPLANATION}
    files |= _against_deployments(store.checkout, parent)
    for room, group in groupby(sorted(events, key=lambda event: event.room), key=lambda event: event.room):
        for content in _in_files(group):
            name = f"{day}/{moment[:8].replace(':', '')}Z-{ids.random_id()}@{room.replace('/', '~')}.jsonl"
            files[name] = content
    message = f"chore: sync {len(events)} Foxroom {'event' if len(events) == 1 else 'events'} [skip ci]"
    with unattended(remote.stopping):
        return commit_files(store.checkout, remote.settings, parent, files, message)


def _against_deployments(checkout: Checkout, parent: str | None) -> dict[str, bytes]:
    """Return the files that turn deployments off.

    Vercel ignores `[skip ci]`. It reads this file in each project's root folder, which may be below the top.
    """
    if parent and trees.exists(checkout, f"{parent}:{_VERCEL}"):
        return {}
    in_the_code = git_paths(checkout, "ls-files", "--", f":(glob)**/{_VERCEL}")
    return dict.fromkeys([_VERCEL, *filter(str.isprintable, in_the_code)], _NO_DEPLOYMENT)


def _in_files(events: Iterable[Event]) -> Iterator[bytes]:
    content, count = bytearray(), 0
    for event in events:
        if count >= _EVENTS_PER_FILE or len(content) >= _BYTES_PER_FILE:
            yield bytes(content)
            content, count = bytearray(), 0
        content += event.line + b"\n"
        count += 1
    yield bytes(content)


def take_in(store: Store, remote: RemoteRef, seen: str | None, tip: str | None) -> int:
    """Return how many events were news."""
    with unattended(remote.stopping):
        changes = _added_since(store.checkout, remote, seen, tip)
    if changes is None:
        with unattended(remote.stopping):
            changes = _whole_branch(store.checkout, remote, tip) if tip else []
        store.run(lambda session: session.outgoing.start_over(session.bookmark(_SENT).get("before", 0)))
    batches = [(change.path, change.new) for change in changes if change.new and change.path.endswith(".jsonl")]
    received = 0
    for start in range(0, len(batches) or 1, _FILES_AT_ONCE):
        with unattended(remote.stopping):
            events = _read(store, batches[start : start + _FILES_AT_ONCE], remote.ref)
        received += store.run(partial(_accept, events, tip if start + _FILES_AT_ONCE >= len(batches) else None))
    if received:
        store.run(lambda _: None)  # an operation first erases what has been redacted
    return received


def note_sent(session: Session) -> None:
    """Note how far the branch has had everything, so that not even a new index refills it unasked."""
    before = min(session.outgoing.unsynced(1), default=session.ledger.journal.end)
    if before > session.bookmark(_SENT).get("before", 0):
        session.set_bookmark(_SENT, value={"before": before})


def _added_since(
    checkout: Checkout, remote: RemoteRef, seen: str | None, tip: str | None
) -> list[trees.FileChange] | None:
    """Return the files that the branch has gained. None at a first look, and if it was deleted or rewritten."""
    if seen and tip:
        with suppress(GitFailed):  # git has pruned the old commit
            changes = Objects(checkout).changes_between(seen, tip)
            if not any(change.old or _is_code(change) for change in changes):
                remote.fetch_files(seen, tip)
                return changes
    return None


def _whole_branch(checkout: Checkout, remote: RemoteRef, tip: str) -> list[trees.FileChange]:
    changes = Objects(checkout).changes_between(None, tip)
    marker = next(trees.read_blobs(checkout, [f"{tip}:{_MARKER}"]))
    if not marker.startswith(_SIGNATURE) or any(map(_is_code, changes)):
        raise FoxroomError(
            "not_a_sync_branch",
            f"{remote.ref} holds something other than Foxroom's events, so it was left alone.",
            f"Set sync_ref in {layout.CONFIG} to a ref that nothing else uses.",
        )
    remote.fetch_files(None, tip)
    return changes


def _is_code(change: trees.FileChange) -> bool:
    """Tell a branch of code that the sync branch has been merged into."""
    return change.path == layout.CONFIG


def _read(store: Store, batches: list[tuple[str, str]], ref: str) -> list[Event]:
    events = []
    for (path, _), data in zip(batches, trees.read_blobs(store.checkout, [blob for _, blob in batches]), strict=True):
        lines = parse_lines(path.rpartition("@")[2].removesuffix(".jsonl").replace("~", "/"), data)
        events += lines.events
        if lines.damage:
            store.warn(layout.problem_with_lines(f"{ref}:{path}", lines.damage, may_mend=False))
    return in_timeline_order(events)


def _accept(events: list[Event], completed: str | None, session: Session) -> int:
    """Take in events from the branch. `completed` is the commit whose last events these are."""
    before = session.ledger.admitted
    session.ledger.accept(events, unplaced=True)
    session.outgoing.mark_synced(events)
    if completed:
        session.outgoing.set_tip(completed)
        note_sent(session)
    return session.ledger.admitted - before
