"""Where a landing starts from, and moving the base to its result: here, and on the remote."""

import re
from typing import NamedTuple

from foxroom.core.text import in_brief
from foxroom.features.landing.base import HEADS, Bases, Branch
from foxroom.features.worktrees import own_files
from foxroom.git import merging, trees, worktrees
from foxroom.git.checkout import Checkout
from foxroom.git.orphan import commit_tree
from foxroom.git.program import gist, git, object_named, run_git, unattended
from foxroom.git.refs import unfinished_operation
from foxroom.git.settings import Settings
from foxroom.store import layout
from foxroom.store.store import Store

_OVERTAKEN = r"fetch first|non-fast-forward|failed to (update|lock)|cannot lock ref|incorrect old value|stale info"


class Stuck(Exception):
    """Nothing can land until someone acts. Its text says why."""


class BaseMoved(Exception):
    """Someone else has moved the base, so the landing starts over."""


class Start(NamedTuple):
    base: Branch
    commit: str  # the base, with what it has to take from the remote and from the default branch


def fetch(checkout: Checkout, settings: Settings, bases: Bases) -> None:
    """Fetch the base and the default branch. A branch that the remote has deleted is forgotten."""
    if settings.remote is None:
        raise Stuck("this clone has no remote to push to. Add one: git remote add origin URL")
    for name in bases.names:
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        refspec = f"+{HEADS}{name}:{bases.remote_prefix}{name}"
        failed, _, said = run_git(checkout, ["fetch", *options, "--", settings.remote, refspec], env={"LC_ALL": "C"})
        if failed and b"couldn't find remote ref" not in said:
            raise Stuck(f"{settings.remote} cannot be reached: {gist(said)}")
        if failed:
            git(checkout, "update-ref", "-d", bases.remote_prefix + name)


def start_of(checkout: Checkout, settings: Settings, bases: Bases, squashed: list[str], *, push: bool) -> Start:
    """Work out what the finished work is merged into.

    The `squashed` landings go back into its history. Git would otherwise take their changes for part of the work
    that is built on them.
    """
    base, commit = _up_to_date(checkout, settings, bases, push)
    if lacking := sorted(set(squashed) - merging.reached_from(checkout, [commit], squashed)):
        parents = [commit, *git(checkout, "merge-base", "--independent", *lacking).split()]
        message = "Merge the squashed history that unfinished work builds on"
        commit = commit_tree(checkout, settings, f"{commit}^{{tree}}", parents, message)
    return Start(base, commit)


def _up_to_date(checkout: Checkout, settings: Settings, bases: Bases, push: bool) -> Start:
    """Merge into the base what it lacks. A base of its own keeps up with the default branch."""
    base, default = bases.base, bases.default
    if base is None or not bases.tips:
        raise Stuck("there is no default branch to land on. Name one: git remote set-head origin --auto")
    tip = _newest(checkout, settings, base, push)
    if default is None or default.name == base.name:
        return Start(base, tip or "")
    theirs = (default.remote if push else None) or _newest(checkout, settings, default, False) or ""
    if tip is None or trees.is_ancestor(checkout, tip, theirs):
        return Start(base, theirs)
    if trees.is_ancestor(checkout, theirs, tip):
        return Start(base, tip)
    is_squashed = merging.commit_with_its_content(checkout, tip, theirs, layout.FOLDER) is not None
    # Dropping its old commits would take a forced push, or a reset of someone's checkout.
    if is_squashed and base.remote is None and worktrees.holder_of(checkout, base.name) is None:
        return Start(base, theirs)
    tree, conflicts = (f"{theirs}^{{tree}}", []) if is_squashed else merging.merge(checkout, tip, theirs)
    if conflicts:
        why = f"{base.name} conflicts with {default.name} in {in_brief(conflicts)}"
        raise Stuck(f"{why}. Merge them by hand: git switch {base.name} && git merge {default.name}")
    message = f"Merge branch '{default.name}' into {base.name}"
    return Start(base, commit_tree(checkout, settings, tree, [tip, theirs], message))


def _newest(checkout: Checkout, settings: Settings, branch: Branch, push: bool) -> str | None:
    """Return a branch's commit here, or the remote's if that is ahead. For a push, it must have both."""
    local, remote = branch.local, branch.remote
    if not (local and remote) or local == remote or trees.is_ancestor(checkout, local, remote):
        return remote or local
    if not push or trees.is_ancestor(checkout, remote, local):
        return local
    if (merged := merging.merge(checkout, remote, local)).conflicts:
        raise Stuck(f"{branch.name} conflicts with the remote's in {in_brief(merged.conflicts)}. Merge them: git pull")
    return commit_tree(checkout, settings, merged.tree, [remote, local], f"Merge branch '{branch.name}'")


def push_base(checkout: Checkout, settings: Settings, base: Branch, commit: str) -> None:
    """Move the remote's base, never by force, and through the user's hooks."""
    options = ("--porcelain", "--no-follow-tags", "--recurse-submodules=check")
    target = (str(settings.remote), f"{commit}:{HEADS}{base.name}")
    failed, output, errors = run_git(checkout, ["push", *options, "--", *target], env={"LC_ALL": "C"})
    if failed and re.search(_OVERTAKEN, output.decode(errors="replace")):
        raise BaseMoved
    if failed:
        hint = "If that branch is protected, land on one of your own: foxroom patch --base night"
        raise Stuck(f"{settings.remote} did not take the push to {base.name}: {gist(errors + output)} {hint}")


def move_here(store: Store, base: Branch, commit: str, new_files: list[str]) -> None:
    """Move this clone's base by compare-and-swap. Where it is checked out, it moves as `git merge --ff-only` does."""
    checkout, ref = store.checkout, HEADS + base.name
    if object_named(checkout, ref) != base.local:
        raise BaseMoved
    holder = worktrees.holder_of(checkout, base.name)
    if holder and (unfinished := unfinished_operation(holder)):
        raise Stuck(f"{holder.root} has {base.name} checked out, and is in the middle of a {unfinished}")
    coming = dict.fromkeys(store.checkouts(), new_files)
    if holder:
        coming[holder] = [one.path for one in trees.changes_between(checkout, base.local, commit, layout.ROOMS)]
    with own_files.out_of_the_way(store, coming, holder), unattended(None):
        if holder:
            options = ("--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
            failed, _, said = run_git(holder, ["merge", *options, commit], env={"GIT_REFLOG_ACTION": "foxroom land"})
        else:
            failed, _, said = run_git(checkout, ["update-ref", "-m", "foxroom land", ref, commit, base.local or ""])
        if failed and object_named(checkout, ref) != base.local:
            raise BaseMoved
        if failed:
            where = (
                f"{base.name} is checked out in {holder.root}, and cannot move"
                if holder
                else f"{base.name} cannot move"
            )
            raise Stuck(f"{where}: {gist(said)}")
