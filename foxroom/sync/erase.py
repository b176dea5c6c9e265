"""Removing redacted text from what git has yet to commit, and finding out whether git has it already."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from itertools import chain

from foxroom.core import files
from foxroom.core.event import DamagedLine, Event, ids_in, parse
from foxroom.git import staging, trees
from foxroom.git.checkout import Checkout
from foxroom.git.objects import Objects
from foxroom.git.refs import unfinished_operation
from foxroom.store import layout
from foxroom.store.lock import is_held
from foxroom.store.redactions import scrubbed
from foxroom.store.session import Session

Hidden = Mapping[tuple[str, str], Collection[str]]  # the names of fields and items, by room and event id
Scrub = Callable[[str, bytes], bytes]  # given a file's path and content

_LARGEST_COPY = 1 << 21  # bytes; no segment or sync batch that Foxroom writes packs to more
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def scrubbed_segment(room: str, content: bytes, hidden: Hidden) -> bytes:
    """Blank the hidden text in a segment. Only the lines that still hold hidden text change."""
    lines = content.split(b"\n")
    for place, line in enumerate(lines):
        if any((room, id) in hidden for id in ids_in(line)):
            with suppress(DamagedLine):
                event = parse(line.removeprefix(_BYTE_ORDER_MARK).strip(), room)
                if (shown := scrubbed(event, hidden.get((room, event.id), ()))).fields != event.fields:
                    lines[place] = shown.line
    return b"\n".join(lines)


def rewrite_uncommitted(checkout: Checkout, is_suspect: Callable[[str], bool], scrub: Scrub) -> None:
    """Scrub the files that differ from HEAD, and what is staged. Nothing else gets staged.

    What a merge or a rebase is bringing in belongs to a commit already, and stays as it is.
    """
    paths, staged = set(staging.untracked(checkout, layout.ROOMS)), {}
    if not unfinished_operation(checkout):
        paths.update(staging.changed_paths(checkout, layout.ROOMS))
        changes = [change for change in trees.staged_changes(checkout, layout.ROOMS) if is_suspect(change.path)]
        blobs = {change.path: change.new for change in changes if change.new}
        staged = dict(zip(blobs, trees.read_blobs(checkout, list(blobs.values())), strict=True))
    for path in sorted(filter(is_suspect, paths | staged.keys())):
        _rewrite(checkout, path, staged.get(path), scrub)


def _rewrite(checkout: Checkout, path: str, staged: bytes | None, scrub: Scrub) -> None:
    on_disk = layout.read_file(checkout, path, files.LARGEST_SEGMENT)
    for_disk, for_staging = on_disk and scrub(path, on_disk), staged and scrub(path, staged)
    if (for_disk, for_staging) == (on_disk, staged):
        return
    new_path = path
    if layout.is_segment(path):
        objects = Objects(checkout)
        if objects.file("HEAD", path) is None and (staged or objects.has_seen(path)):
            # Some branch may have this segment, and two versions of one segment would conflict.
            new_path = layout.new_segment_path(layout.locate(path)[0])
    if for_staging and (new_path, for_staging) != (path, staged):
        staging.replace_staged(checkout, path, new_path, for_staging)
    if for_disk and (new_path, for_disk) != (path, on_disk):
        files.replace(layout.writable_path(checkout, new_path), for_disk, layout.state_folder(checkout))
        if new_path != path:
            files.remove(os.path.join(checkout.root, path))


def git_has(session: Session, events: Sequence[Event], views: Sequence[str]) -> bool:
    """Say whether git may have stored these events, or the fields that they set in these views."""
    checkout = session.checkout
    if is_held(f"{layout.state_folder(checkout)}/{layout.SYNC_LOCK}"):  # a sync may be pushing them right now
        return True
    if any(session.outgoing.is_synced(event.seq) or event.text("commit") for event in events):
        return True
    segments = {path for event in events for path in session.ledger.placements.holders(event.seq)}
    checkouts = [checkout, *checkout.siblings()]
    for one in checkouts:
        objects = Objects(one)
        if any(os.path.isfile(f"{one.root}/{path}") and objects.has_seen(path) for path in segments):
            return True
    # No tag tells which version of a file has a hand edit, so any that git has may.
    if any(event.flag("by_hand") for event in events) and any(any(trees.versions(checkout, path)) for path in views):
        return True
    # A reset, a dropped stash and a sync that was turned down all leave loose objects that no branch holds.
    stored = chain(
        chain.from_iterable(trees.versions(checkout, path) for path in (*segments, *views)),
        trees.loose_objects(checkout, _LARGEST_COPY),
    )
    signs = [
        sign.encode() for event in events for sign in (f'"id":"{event.id}"', f'"id": "{event.id}"', f"# {event.id}")
    ]
    return any(sign in data for data in stored for sign in signs)
