"""Merging and comparing commits without a working tree. `besides` names a folder that is no part of the code."""

import os
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from foxroom.core.errors import FoxroomError
from foxroom.git.checkout import Checkout
from foxroom.git.program import GitFailed, ask, git, git_bytes, git_paths, run_git
from foxroom.git.trees import literal

_USAGE = 129  # git's exit code for an option that it does not know
_MOST_COMPARED = 20  # commits that touch the same files


class Merge(NamedTuple):
    tree: str
    conflicts: list[str]


def merge(checkout: Checkout, ours: str, theirs: str, *, with_our_driver: bool = True) -> Merge:
    """Merge two commits as `git merge` would. Our driver takes the store's lock, so leave it out under that lock."""
    config = [] if with_our_driver else ["-c", "merge.foxroom.driver=false"]
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    code, output, errors = run_git(checkout, [*config, "merge-tree", *options, ours, theirs])
    if code == _USAGE:
        raise FoxroomError("old_git", "This git cannot merge without a working tree.", "Install git 2.38 or later.")
    if not output:
        raise GitFailed("merge", errors.decode(errors="replace").strip())
    tree, *conflicts = filter(None, os.fsdecode(output).split("\0"))
    # Git moves a file that is in a folder's way to `NAME~COMMIT`, and names no file for a folder that was split.
    named = dict.fromkeys(path.removesuffix(f"~{ours}").removesuffix(f"~{theirs}") for path in conflicts)
    return Merge(tree, list(named) or (["(a renamed folder)"] if code else []))


def existing(checkout: Checkout, names: Collection[str]) -> set[str]:
    """Return those of the objects that this clone has. A name may be `COMMIT:PATH`."""
    if not names:
        return set()
    asked = os.fsencode("".join(f"{name}\n" for name in names))
    answers = git_bytes(checkout, "cat-file", "--batch-check", stdin=asked, env={"GIT_NO_LAZY_FETCH": "1"})
    pairs = zip(names, answers.splitlines(), strict=True)
    return {name for name, answer in pairs if not answer.endswith((b" missing", b" ambiguous"))}


def reached_from(checkout: Checkout, tips: Collection[str], commits: Collection[str]) -> set[str]:
    """Return those of the commits that are in the history of any of the tips."""
    known = existing(checkout, commits) if tips else set()
    if not known:
        return set()
    return known.difference(git(checkout, "rev-list", "--stdin", lines=[*known, *(f"^{tip}" for tip in tips)]).split())


def has_own_commits(checkout: Checkout, tip: str, others: Collection[str], besides: str) -> bool:
    """Say whether a commit's history changes code in a commit that none of the `others` has."""
    revisions = [tip, *(f"^{other}" for other in others)]
    options = ("-1", "--no-merges", "--full-history", "--ignore-missing", "--stdin")
    return bool(git(checkout, "rev-list", *options, "--", *outside(besides), lines=revisions))


def fork_of(checkout: Checkout, commit: str, others: Sequence[str]) -> str | None:
    """Return the last commit that a commit's history shares with any of the others."""
    return ask(checkout, "merge-base", commit, *others) if others else None


def commit_with_its_content(checkout: Checkout, commit: str, tip: str, besides: str) -> str | None:
    """Find a commit of a branch that holds all that another commit changes, as after a squash or a rebase."""
    if (fork := fork_of(checkout, commit, [tip])) is None:
        return None
    changed = changed_files(checkout, fork, commit, besides)
    if not changed:
        return tip
    paths = literal(changed, ".")
    for candidate in git(checkout, "rev-list", f"-{_MOST_COMPARED}", tip, f"^{commit}", "--", *paths).split():
        merged = merge(checkout, candidate, commit, with_our_driver=False)
        is_clean = all(path.startswith(f"{besides}/") for path in merged.conflicts)
        if is_clean and not changed_files(checkout, candidate, merged.tree, besides):
            return candidate
    return None


def changed_files(checkout: Checkout, old: str, new: str, besides: str) -> list[str]:
    return git_paths(checkout, "diff-tree", "-r", "--name-only", "--no-renames", old, new, "--", *outside(besides))


def diffstat(checkout: Checkout, old: str, new: str, besides: str) -> str:
    """Sum up a change, as in `2 files, +10 -3`."""
    rows = re.findall(
        r"(?m)^(\S+)\t(\S+)\t", git(checkout, "diff-tree", "-r", "-M", "--numstat", old, new, "--", *outside(besides))
    )
    added, removed = (sum(int(row[side]) for row in rows if row[side].isdecimal()) for side in (0, 1))
    return f"{len(rows)} {'file' if len(rows) == 1 else 'files'}, +{added} -{removed}"


def patch(checkout: Checkout, old: str, new: str, besides: str) -> str:
    output = git_bytes(checkout, "diff-tree", "-r", "-M", "-p", old, new, "--", *outside(besides))
    return output.decode(errors="replace")


def outside(folder: str) -> tuple[str, str]:
    """Return the pathspecs for all but one folder."""
    return ".", f":(exclude){folder}"
