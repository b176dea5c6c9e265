"""Which files the history of the clone's branches holds, worked out from what is new since the last look."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from foxroom.git.checkout import Checkout
from foxroom.git.program import GitFailed, ask, git
from foxroom.git.trees import changes_by


class HistoryChange(NamedTuple):
    tips: list[str]
    added: list[tuple[str, str]]  # a path, and a commit that adds it
    dropped: list[str] | None  # commits that no branch holds any more; None if everything was looked at anew


def history_since(checkout: Checkout, old_tips: Sequence[str], folder: str) -> HistoryChange:
    tips = sorted(git(checkout, "rev-list", "--no-walk", "--ignore-missing", "--branches", "--remotes", "HEAD").split())
    if tips == list(old_tips):
        return HistoryChange(tips, [], [])
    dropped = dropped_commits(checkout, old_tips, tips)
    new = _commits(checkout, tips, without=() if dropped is None else old_tips)
    return HistoryChange(tips, _additions(checkout, new, folder), dropped)


def dropped_commits(checkout: Checkout, old_tips: Sequence[str], tips: Sequence[str]) -> list[str] | None:
    """Return those that only the old tips held, or None if git has pruned one of them."""
    return _only_in(checkout, tuple(sorted(set(old_tips) - set(tips))), tuple(tips))


@lru_cache(maxsize=1)  # after a pull, both the files and the trailers of the default branch ask
def _only_in(checkout: Checkout, left: Sequence[str], tips: Sequence[str]) -> list[str] | None:
    try:
        if not (dropped := _commits(checkout, left, without=tips)) or not tips:
            return dropped
    except GitFailed:
        return None
    # Where commits' dates are out of order, git lists too many. It finds the places where histories meet regardless.
    meetings = (ask(checkout, "merge-base", "--all", tip, *tips) or "" for tip in set(left).intersection(dropped))
    return _commits(checkout, left, without=[*tips, *" ".join(meetings).split()])


def _commits(checkout: Checkout, tips: Sequence[str], without: Sequence[str]) -> list[str]:
    if not tips:
        return []
    return git(checkout, "rev-list", "--stdin", lines=[*tips, *(f"^{tip}" for tip in without)]).split()


def _additions(checkout: Checkout, commits: list[str], folder: str) -> list[tuple[str, str]]:
    return [(file.path, file.commit) for file in changes_by(checkout, commits, folder) if file.new]


def added_by_left_commits(checkout: Checkout, tips: Sequence[str], folder: str) -> set[str]:
    """Return the files that were added by commits which only reflogs still hold. A stash is no such commit."""
    visited = (
        ask(checkout, "log", "-g", "--format=%H", "--no-show-signature", "HEAD", "--branches", "--remotes") or ""
    ).split()
    return {path for path, _ in _additions(checkout, _commits(checkout, visited, without=tips), folder)}
