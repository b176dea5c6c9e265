"""Settling the YAML views that a merge without our driver has left in conflict."""

from typing import NamedTuple

from foxroom.core import files
from foxroom.core.conflicts import conflict_sides
from foxroom.core.document import BrokenDocument, Document
from foxroom.core.errors import FoxroomError
from foxroom.exchange.merge import merged_content
from foxroom.exchange.views import ViewRules
from foxroom.git import staging
from foxroom.git.trees import read_blobs
from foxroom.store import layout
from foxroom.store.store import Store


class Settled(NamedTuple):
    id: str  # the file's path
    staged: bool


def reconcile(store: Store, rules: ViewRules) -> list[Settled]:
    checkout = store.checkout
    unmerged = {
        path: stages for path, stages in staging.unmerged(checkout, layout.ROOMS).items() if layout.is_view(path)
    }
    damaged = store.run(lambda session: session.damage(), thorough=True)
    marked = [path for path, problem in damaged if layout.is_view(path) and problem.endswith(layout.MARKERS)]
    settled, problems = [], []
    for path in sorted({*unmerged, *marked}):
        try:
            _settle(store, rules, path, unmerged.get(path, {}).get(1))
        except FoxroomError as error:
            problems.append(error)
        else:
            settled.append(Settled(path, path in unmerged))
    staging.add(checkout, [file.id for file in settled if file.staged])
    if problems:
        raise problems[0]
    return settled


def _settle(store: Store, rules: ViewRules, path: str, base_blob: str | None) -> None:
    """With no markers left, the user has settled it, or one side deleted it: what is there stays."""
    absolute = layout.writable_path(store.checkout, path)
    present = files.read(absolute, files.LARGEST_DOCUMENT) or b""
    if sides := conflict_sides(present):
        base = next(read_blobs(store.checkout, [base_blob], files.LARGEST_DOCUMENT)) if base_blob else sides[0]
        return files.replace(absolute, merged_content(store, rules, base, *sides[1:], path))
    try:
        Document.parse(present)
    except BrokenDocument as error:
        raise FoxroomError(
            "broken_file",
            f"{path}:{error}, and not as git leaves them."
            if str(error).endswith(layout.MARKERS)
            else f"{path}:{error}.",
            "Mend it in an editor; either side is safe to keep. Then run: foxroom reconcile",
        ) from None
    return None
