"""What an earlier owner of a task has left behind: a branch, commits and uncommitted files."""

import os
import shutil
from collections.abc import Iterable
from typing import NamedTuple

from foxroom.core import files
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM
from foxroom.features.landing.base import HEADS, Bases
from foxroom.git import merging, worktrees
from foxroom.git.checkout import MAIN, Checkout
from foxroom.git.log import Commit, log
from foxroom.git.program import object_named
from foxroom.git.snapshots import uncommitted, with_scratch_objects
from foxroom.store import layout


class EarlierWork(NamedTuple):
    member: str
    branch: str  # as git knows it here, such as api or origin/api
    commit: str | None  # None if this clone does not have the branch
    subjects: list[str]  # of its commits that have not landed, newest first
    worktree: Checkout | None
    uncommitted: list[str]
    is_local: bool


def branches_before(events: Iterable[Event], claim: Event | None) -> dict[str, str]:
    """Return who worked on each branch before this claim, the latest first."""
    earlier = sorted((event for event in events if claim and event < claim and not event.superseded), reverse=True)
    found: dict[str, str] = {}
    for event in earlier:
        if (branch := event.text("branch")) and branch.isprintable() and event.sender != SYSTEM:
            found.setdefault(branch, event.sender)
    return found


def earlier_work(here: Checkout, bases: Bases, branches: dict[str, str], elsewhere: set[str]) -> EarlierWork | None:
    """Find the latest of the branches that holds anything. `elsewhere` names the members who work in other clones."""
    for branch, member in branches.items():
        if branch not in bases.names and (work := _on_branch(here, bases, branch, member, member in elsewhere)):
            return work
    return None


def _on_branch(here: Checkout, bases: Bases, branch: str, member: str, is_elsewhere: bool) -> EarlierWork | None:
    local = None if is_elsewhere else object_named(here, HEADS + branch)
    commit = local or object_named(here, bases.remote_prefix + branch)
    if commit is None:
        return EarlierWork(member, branch, None, [], None, [], False) if is_elsewhere else None
    holder = worktrees.holder_of(here, branch) if local else None
    worktree = holder if holder and holder.name != MAIN else None  # the main checkout's files may be anyone's
    changed = sorted(uncommitted(worktree, layout.FOLDER)) if worktree else []
    subjects = [one.subject for one in unlanded_commits(here, commit, bases.tips)]
    name = branch if local else bases.remote_prefix.removeprefix("refs/remotes/") + branch
    return EarlierWork(member, name, commit, subjects, worktree, changed, bool(local)) if subjects or changed else None


def unlanded_commits(checkout: Checkout, commit: str, tips: list[str]) -> list[Commit]:
    """List the commits of code that lead to one and are in none of the tips, unless a squash has brought them all."""
    commits = log(checkout, [commit, *(f"^{tip}" for tip in tips)], "--no-merges", paths=merging.outside(layout.FOLDER))
    return [] if not commits or has_landed(checkout, commit, tips) else commits


def has_landed(checkout: Checkout, commit: str, tips: Iterable[str]) -> bool:
    """Say whether one of the tips holds all of a commit's code, also by a squash."""
    with with_scratch_objects(checkout) as scratch:
        return any(merging.commit_with_its_content(scratch, commit, tip, layout.FOLDER) for tip in tips)


def copy_uncommitted(work: EarlierWork, to: Checkout) -> None:
    """Give another worktree the same uncommitted changes, but for files of its own. The earlier one stays as it is."""
    assert work.worktree
    its_own = uncommitted(to, layout.FOLDER)
    paths = [(f"{work.worktree.root}/{path}", f"{to.root}/{path}") for path in work.uncommitted if path not in its_own]
    for _, target in paths:
        if _is_a_file(target):
            files.remove(target)
    for source, target in paths:
        if _is_a_file(source) and not os.path.isdir(target):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy(source, target, follow_symlinks=False)


def _is_a_file(path: str) -> bool:
    return os.path.islink(path) or os.path.isfile(path)
