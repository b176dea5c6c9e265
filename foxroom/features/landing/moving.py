"""Where a landing starts from, and moving the base to its result: here, and on the remote."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from foxroom.core import files
from foxroom.core.text import in_brief, one_line
from foxroom.features.landing.base import HEADS, Bases, Branch
from foxroom.features.task_files.kinds import entity_at
from foxroom.features.task_files.writing import view_of
from foxroom.git import merging, staging, trees
from foxroom.git.checkout import Checkout
from foxroom.git.head import branch_of
from foxroom.git.orphan import commit_tree
from foxroom.git.program import ask, git, run_git, unattended
from foxroom.git.refs import unfinished_operation
from foxroom.git.settings import Settings
from foxroom.store import layout
from foxroom.store.session import Session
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
            raise Stuck(f"{settings.remote} cannot be reached: {_gist(said)}")
        if failed:
            git(checkout, "update-ref", "-d", bases.remote_prefix + name)


def start_of(checkout: Checkout, settings: Settings, bases: Bases, *, push: bool) -> Start:
    """Work out what the finished work is merged into. A base of its own keeps up with the default branch."""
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
    if is_squashed and base.remote is None and _holder_of(checkout, base.name) is None:
        return Start(base, theirs)
    merged, message = merging.merge(checkout, tip, theirs), f"Merge branch '{default.name}' into {base.name}"
    if merged.conflicts and not is_squashed:
        why = f"{base.name} conflicts with {default.name} in {in_brief(merged.conflicts)}"
        raise Stuck(f"{why}. Merge them by hand: git switch {base.name} && git merge {default.name}")
    tree = f"{theirs}^{{tree}}" if merged.conflicts else merged.tree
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
        raise Stuck(f"{settings.remote} did not take the push to {base.name}: {_gist(errors + output)} {hint}")


def move_here(store: Store, base: Branch, commit: str, new_files: list[str]) -> None:
    """Move this clone's base by compare-and-swap. Where it is checked out, it moves as `git merge --ff-only` does."""
    checkout, ref = store.checkout, HEADS + base.name
    if ask(checkout, "rev-parse", "--verify", "--quiet", ref) != base.local:
        raise BaseMoved
    holder = _holder_of(checkout, base.name)
    if holder and (unfinished := unfinished_operation(holder)):
        raise Stuck(f"{holder.root} has {base.name} checked out, and is in the middle of a {unfinished}")
    with _own_files_out_of_the_way(store, holder, base, commit, new_files), unattended(None):
        if holder:
            options = ("--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
            failed, _, said = run_git(holder, ["merge", *options, commit], env={"GIT_REFLOG_ACTION": "foxroom land"})
        else:
            failed, _, said = run_git(checkout, ["update-ref", "-m", "foxroom land", ref, commit, base.local or ""])
        if failed and ask(checkout, "rev-parse", "--verify", "--quiet", ref) != base.local:
            raise BaseMoved
        if failed:
            where = (
                f"{base.name} is checked out in {holder.root}, and cannot move"
                if holder
                else f"{base.name} cannot move"
            )
            raise Stuck(f"{where}: {_gist(said)}")


def _holder_of(checkout: Checkout, name: str) -> Checkout | None:
    """Find the checkout that is on a branch, or that is rebasing it."""
    for one in (checkout, *checkout.siblings()):
        rebased = (files.read(f"{one.git_dir}/{folder}/head-name") for folder in ("rebase-merge", "rebase-apply"))
        if branch_of(one) == name or f"{HEADS}{name}\n".encode() in rebased:
            return one
    return None


@contextmanager
def _own_files_out_of_the_way(
    store: Store, holder: Checkout | None, base: Branch, commit: str, new_files: list[str]
) -> Iterator[None]:
    """Take away our unedited files that would stop this merge or a later pull. They come back if the move fails."""
    coming = (
        [one.path for one in trees.changes_between(store.checkout, base.local, commit, layout.ROOMS)] if holder else []
    )
    kept: dict[str, bytes] = {}
    try:
        for checkout in (store.checkout, *store.checkout.siblings()):
            paths = [path for path in (coming if checkout == holder else new_files) if layout.is_view(path)]
            present = [path for path in paths if os.path.isfile(f"{checkout.root}/{path}")]
            changed = staging.changed_paths(checkout, layout.ROOMS) if present else {}
            in_the_way = ("??", " M") if checkout == holder else ("??",)
            suspects = [path for path in present if changed.get(path) in in_the_way]
            unedited = store.run(partial(_unedited, checkout=checkout, paths=suspects)) if suspects else {}
            kept |= {f"{checkout.root}/{path}": content for path, content in unedited.items()}
            for path in unedited:
                if changed[path] == "??":
                    files.remove(f"{checkout.root}/{path}")
                else:
                    git(checkout, "checkout-index", "--force", "-u", "--", path)
        yield
    except BaseException:
        for path, content in kept.items():
            files.replace(path, content, scratch=store.folder)
        raise


def _unedited(session: Session, checkout: Checkout, paths: list[str]) -> dict[str, bytes]:
    """Return those of a checkout's files that are just as Foxroom wrote them."""
    found = {}
    for path in paths:
        view, content = view_of(session, layout.locate(path)[0], entity_at(path)), layout.read_file(checkout, path)
        if view and content and view.own_keys(content):
            found[path] = content
    return found


def _gist(said: bytes) -> str:
    lines = (line.strip() for line in said.decode(errors="replace").splitlines())
    return one_line(" ".join(line for line in lines if line and not line.startswith("hint:")))[:600]
