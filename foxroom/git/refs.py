"""Branches, and what git is in the middle of."""

import os
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple, TypeVar, cast

from foxroom.git.checkout import Checkout
from foxroom.git.program import ask, git
from foxroom.git.settings import Settings
from foxroom.git.stamps import refs_stamp

T = TypeVar("T")

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Move(NamedTuple):
    ref: str
    commit: str
    how: str


def current_branch(checkout: Checkout) -> str | None:
    return (_target_of(checkout, "HEAD") or "").removeprefix("refs/heads/") or None


def default_branch_candidates(checkout: Checkout) -> list[str]:
    """Return the remote's HEAD, then each name that the default branch may have: here, and on the remote."""
    remote = f"refs/remotes/{_until_moved(_remote_name, checkout) or 'origin'}/"
    named = _until_moved(_target_of, checkout, f"{remote}HEAD")
    names = dict.fromkeys([*([named.removeprefix(remote)] if named else []), *_USUAL_DEFAULTS])
    return [f"{remote}HEAD", *(place + name for name in names for place in ("refs/heads/", remote))]


def default_branch(checkout: Checkout, candidates: list[str] | None = None) -> dict[str, str]:
    """Return the branch that origin/HEAD names, else the first with a usual name: the commit of each ref of it that
    exists.
    """
    wanted = (candidates or default_branch_candidates(checkout))[1:]
    existing = _until_moved(refs_named, checkout, *wanted)
    for local, remote in zip(wanted[::2], wanted[1::2], strict=True):
        if found := {ref: existing[ref] for ref in (local, remote) if ref in existing}:
            return found
    return {}


def trusted_tips(checkout: Checkout) -> list[str]:
    """Return the default branch, and the branches of the remote. Not pull requests that are fetched in among them."""
    settings, tips = Settings(checkout), set(default_branch(checkout).values())
    if remote := settings.remote:
        refspecs = (refspec.lstrip("+").partition(":") for refspec in settings.values.get(f"remote.{remote}.fetch", ()))
        others = [
            target
            for source, _, target in refspecs
            if source.startswith("refs/") and not source.startswith("refs/heads/")
        ]
        # One that was fetched by hand is in no refspec. Of a branch, git notes `storing head`.
        moves = reflog(checkout, f"--glob=refs/remotes/{remote}/*")
        others += [move.ref for move in moves if move.how.endswith(": storing ref")]
        branches = refs_named(checkout, f"refs/remotes/{remote}/").items()
        tips.update(tip for ref, tip in branches if not any(fnmatchcase(ref, pattern) for pattern in others))
    return sorted(tips)


def branch_names(checkout: Checkout) -> set[str]:
    """List the branches, here or on any remote."""
    refs = refs_named(checkout, "refs/heads/", "refs/remotes/")
    return {ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs}


def _until_moved(question: Callable[..., T], checkout: Checkout, *refs: str) -> T:
    """Return git's last answer, unless the config or these refs have changed.

    After a pull, three parts ask the same.
    """
    return cast("T", _remembered(question, checkout, refs, tuple(refs_stamp(checkout, refs))))


@lru_cache(maxsize=32)
def _remembered(question: Callable[..., object], checkout: Checkout, refs: tuple[str, ...], _stamp: object) -> object:
    return question(checkout, *refs)


def _remote_name(checkout: Checkout) -> str | None:
    return Settings(checkout).remote


def _target_of(checkout: Checkout, ref: str) -> str | None:
    return ask(checkout, "symbolic-ref", "--quiet", ref)


def refs_named(checkout: Checkout, *patterns: str) -> dict[str, str]:
    listing = git(checkout, "for-each-ref", "--format=%(refname) %(objectname)", *patterns)
    # Not `split()`: a name may hold any white space but ASCII's.
    return {name: commit for name, _, commit in (line.partition(" ") for line in listing.split("\n") if line)}


def unfinished_operation(checkout: Checkout) -> str | None:
    return next((name for file, name in _UNFINISHED.items() if os.path.exists(f"{checkout.git_dir}/{file}")), None)


def reflog(checkout: Checkout, *refs: str) -> list[Move]:
    """List a ref's moves, newest first."""
    shown = ask(checkout, "log", "-g", "--no-show-signature", "--format=%gD %H %gs", *refs, "--") or ""
    rows = (line.split(" ", 2) for line in shown.split("\n") if line)
    return [Move(place.rpartition("@{")[0], commit, how) for place, commit, how in rows]


def last_head_move(checkout: Checkout) -> str:
    """Return how HEAD got where it is, in the reflog's words: `commit`, `commit (amend)`, `cherry-pick` and so on."""
    return (ask(checkout, "log", "-g", "-1", "--no-show-signature", "--format=%gs", "HEAD") or "").partition(":")[0]


def own_refs(checkout: Checkout) -> list[str]:
    return list(refs_named(checkout, "refs/foxroom/"))


def delete_refs(checkout: Checkout, refs: list[str]) -> None:
    for ref in refs:
        git(checkout, "update-ref", "-d", ref)
    with suppress(OSError):  # git leaves the empty folder
        os.rmdir(f"{checkout.common_dir}/refs/foxroom")
