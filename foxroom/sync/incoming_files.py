"""Which files a checkout must not create: git refuses a pull, a merge or a pop that brings an untracked path."""

import os
from collections.abc import Collection, Iterable
from itertools import islice

from foxroom.git import trees
from foxroom.git.checkout import Checkout
from foxroom.git.program import ask
from foxroom.store.session import Session
from foxroom.sync.history import branch_tips

_QUESTIONS_AT_ONCE = 500


def existing_elsewhere(session: Session, paths: Collection[str]) -> set[str]:
    """Return those of the paths that another worktree, a branch or a stash has. Call it within `with_history`."""
    if not paths:
        return set()
    checkout, others = session.checkout, session.checkout.siblings()
    found = {path for path in paths if any(os.path.lexists(os.path.join(other.root, path)) for other in others)}
    found |= _at_any(checkout, branch_tips(session), set(filter(session.ledger.placements.is_committed, paths)) - found)
    stashes = (ask(checkout, "rev-list", "--walk-reflogs", "refs/stash", "--") or "").split()
    return found | _at_any(checkout, (f"{stash}^3" for stash in stashes), set(paths) - found)  # its untracked files


def _at_any(checkout: Checkout, revisions: Iterable[str], paths: set[str]) -> set[str]:
    rest, waiting = set(paths), iter(revisions)
    while rest and (some := list(islice(waiting, max(1, _QUESTIONS_AT_ONCE // len(rest))))):
        asked = [(revision, path) for revision in some for path in rest]
        blobs = trees.read_blobs(checkout, [f"{revision}:{path}" for revision, path in asked])
        rest -= {path for (_, path), blob in zip(asked, blobs, strict=True) if blob}
    return paths - rest
