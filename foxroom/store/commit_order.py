"""One order of commits that every clone finds, whether it has read them one by one or all at once.

A commit's rank is its time, or just above its parents' ranks where that is more. Only such exceptions are stored.
"""

from collections.abc import Sequence

from foxroom.git.checkout import Checkout
from foxroom.git.file_history import Version
from foxroom.git.program import git
from foxroom.store.index import Index


def rank_commits(index: Index, checkout: Checkout, revisions: Sequence[str]) -> dict[str, int]:
    """Return the ranks of the commits in a range. Call it for each range after those before it."""
    options = ("--topo-order", "--reverse", "--boundary", "--timestamp", "--parents", "--ignore-missing", "--stdin")
    rows = [line.split() for line in git(checkout, "rev-list", *options, lines=revisions).splitlines()]
    ranks = {commit[1:]: int(seconds) * 1000 for seconds, commit, *_ in rows if commit.startswith("-")}
    ranks.update(index.among("SELECT * FROM commit_ranks WHERE id IN (…)", ranks))
    exceptions = []
    for seconds, commit, *parents in (row for row in rows if not row[1].startswith("-")):
        ranks[commit] = max([int(seconds) * 1000, *(ranks.get(parent, 0) + 1 for parent in parents)])
        exceptions += [(commit, ranks[commit])] if ranks[commit] != int(seconds) * 1000 else []
    index.run_each("INSERT OR IGNORE INTO commit_ranks VALUES (?, ?)", exceptions)
    return ranks


def from_the_first_of(versions: Sequence[Version], tips: Sequence[str]) -> list[str]:
    """Return the range that leaves out all history before these versions."""
    return [*tips, f"^{versions[0].commit}^@"] if versions else []
