"""Settling the YAML views that a merge has left in conflict, and restoring timeline lines that were altered."""

import os
import re
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import NamedTuple

from foxroom.core import files
from foxroom.core.conflicts import conflict_sides
from foxroom.core.document import BrokenDocument, Document
from foxroom.core.errors import FoxroomError
from foxroom.git import staging
from foxroom.git.trees import read_blobs
from foxroom.store import layout
from foxroom.store.alterations import restore_segment
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.merge_driver import Conflict, Namesakes, merged_content
from foxroom.sync.views import ViewRules, tag_of


class Settled(NamedTuple):
    id: str  # the file's path
    staged: bool


def reconcile(store: Store, rules: ViewRules, record_drafts: Callable[[Store, list[str]], None]) -> list[Settled]:
    checkout = store.checkout
    unmerged = {
        path: stages for path, stages in staging.unmerged(checkout, layout.ROOMS).items() if layout.is_view(path)
    }
    damaged, altered = store.run(lambda session: (session.damage(), session.altered()), thorough=True)
    marked = [path for path, problem in damaged if layout.is_view(path) and problem.endswith(layout.MARKERS)]
    settled, problems = [], []
    for path in altered:
        store.run(partial(_restore, path))
        settled.append(Settled(path, staged=False))
    for path in sorted({*unmerged, *marked}):
        try:
            written = _settle(store, rules, path, unmerged.get(path))
        except FoxroomError as error:
            problems.append(error)
        else:
            record_drafts(store, written[1:])  # once it is staged in a merge, a new file looks like a stranger's
            settled += [Settled(one, path in unmerged) for one in written]
    staging.add(checkout, [file.id for file in settled if file.staged])
    if problems:
        raise problems[0]
    return settled


def _restore(path: str, session: Session) -> None:
    restore_segment(session.ledger, session.checkout, path)


def _settle(store: Store, rules: ViewRules, path: str, stages: dict[int, str] | None) -> list[str]:
    """Return the files that now hold both sides.

    With no markers left, the user has settled it, or one side deleted it: what is there stays.
    """
    absolute = layout.writable_path(store.checkout, path)
    present = files.read(absolute, files.LARGEST_DOCUMENT) or b""
    if sides := conflict_sides(present):
        base = sides[0]
        if stages:
            base = next(read_blobs(store.checkout, [stages[1]], files.LARGEST_DOCUMENT)) if 1 in stages else b""
        try:
            files.replace(absolute, merged_content(store, rules, base, *sides[1:], path))
        except Namesakes as namesakes:
            return _keep_both(store, path, namesakes)
        except Conflict as conflict:
            files.replace(absolute, conflict.content)
            raise
        return [path]
    try:
        Document.parse(present)
    except BrokenDocument as error:
        raise FoxroomError(
            "broken_file",
            f"{path}:{error}, and not as git leaves them."
            if str(error).endswith(layout.MARKERS)
            else f"{path}:{error}.",
            "Mend it in an editor. Then run: foxroom reconcile",
        ) from None
    return [path]


def _keep_both(store: Store, path: str, namesakes: Namesakes) -> list[str]:
    """Keep two files of one name. One file gets a new name. It loses its tags, which name the events of the old one."""
    stem, suffix = os.path.splitext(path)
    names = (f"{stem}-{number}{suffix}" for number in count(2))
    new_path = next(name for name in names if not os.path.lexists(f"{store.checkout.root}/{name}"))
    remark = f"# This was {os.path.basename(path)}, until a merge brought another.{namesakes.moving.newline}"
    moved = remark.encode() + namesakes.moving.to_bytes()
    for tag in filter(None, map(tag_of, namesakes.moving.fields)):
        moved = re.sub(rb" *# %s(?=\r?\n)| %s\b" % (tag.encode(), tag.encode()), b"", moved)
    files.replace(layout.writable_path(store.checkout, new_path), moved)
    files.replace(layout.writable_path(store.checkout, path), namesakes.staying.to_bytes())
    return [path, new_path]
