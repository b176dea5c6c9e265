"""Following a commit through the amends and rebases of its branch."""

from itertools import pairwise

from foxroom.git.checkout import Checkout
from foxroom.git.program import git, object_named
from foxroom.git.refs import reflog
from foxroom.git.trees import is_ancestor

_MOST_MOVES = 50
_REWRITES = ("commit (amend)", "rebase", "pull")  # how a reflog's line starts; a reset only drops commits


def successor(checkout: Checkout, commit: str, ref: str) -> str | None:
    """Return the commit that stands for this one on its branch today. None if the branch has dropped it."""
    if is_ancestor(checkout, commit, ref):
        return commit
    for before, move in pairwise(reversed(reflog(checkout, f"-{_MOST_MOVES}", ref))):
        if is_ancestor(checkout, commit, before.commit) and not is_ancestor(checkout, commit, move.commit):
            later = int(git(checkout, "rev-list", "--count", "--first-parent", f"{commit}..{before.commit}"))
            # Commits that were made after it must have come through as they were, or it cannot be told from them.
            is_intact = _last(checkout, before.commit, later) == _last(checkout, move.commit, later)
            if not (move.how.startswith(_REWRITES) and is_intact):
                return None
            commit = object_named(checkout, f"{move.commit}~{later}") or commit
    return commit if is_ancestor(checkout, commit, ref) else None


def _last(checkout: Checkout, tip: str, count: int) -> str:
    """Describe a branch's last commits by what a rebase leaves as it is."""
    return git(checkout, "log", f"-{count}", "--first-parent", "--no-show-signature", "--format=%at %ae %s", tip)
