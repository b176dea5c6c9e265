"""Git's index, and making a commit of some files."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress

from foxroom.git.checkout import Checkout
from foxroom.git.program import GitFailed, ask, git, git_bytes, git_paths

_LONGEST_WAIT = 5.0
_MANY_PATHS = 500


def untracked(checkout: Checkout, folder: str) -> list[str]:
    return git_paths(checkout, "ls-files", "--others", "--", f":(literal){folder}")


def is_tracked(checkout: Checkout, path: str) -> bool:
    return ask(checkout, "ls-files", "--error-unmatch", "--", path) is not None


def tracked_among(checkout: Checkout, paths: Sequence[str]) -> set[str]:
    named = [os.path.commonpath(paths)] if len(paths) > _MANY_PATHS else paths
    return set(git_paths(checkout, "ls-files", "--", *(f":(literal){path}" for path in named))).intersection(paths)


def is_ignored(checkout: Checkout, path: str) -> bool:
    return ask(checkout, "check-ignore", "--quiet", "--", path) is not None


def staged_size(checkout: Checkout, path: str) -> int | None:
    """Return how many bytes of a file git has staged, once the git command that is running has finished."""
    deadline = time.monotonic() + _LONGEST_WAIT
    while checkout.index_stamp() is None and time.monotonic() < deadline:
        time.sleep(0.005)
    size = ask(checkout, "cat-file", "-s", f":0:{path}")
    return None if size is None else int(size)


def staged_paths(checkout: Checkout) -> list[str]:
    """Return what the commit under way changes.

    `git commit -a` and `git commit FILE` each name an index of their own.
    """
    index = os.environ.get("GIT_INDEX_FILE")
    committing = checkout._replace(index_file=os.path.join(checkout.root, index)) if index else checkout
    changes = ("diff", "--cached", "--name-only", "--no-renames", "--no-relative")
    paths = git_paths(committing, *changes)
    if ask(checkout, "rev-parse", "--quiet", "--verify", "MERGE_HEAD") is None:
        return paths
    not_merely_merged = set(git_paths(committing, *changes, "MERGE_HEAD", "--"))
    return [path for path in paths if path in not_merely_merged]


def changed_paths(checkout: Checkout, folder: str) -> dict[str, str]:
    """Return what a commit could add or change below a folder, with git's two status letters. Never a deletion."""
    return {path: how for path, how in _status(checkout, folder).items() if os.path.lexists(f"{checkout.root}/{path}")}


def unmerged(checkout: Checkout, folder: str) -> dict[str, dict[int, str]]:
    """Return each conflicted file's blobs: 1 is the base, 2 ours and 3 theirs."""
    found: dict[str, dict[int, str]] = {}
    for about, _, path in (
        entry.partition("\t") for entry in git_paths(checkout, "ls-files", "--unmerged", "--", folder)
    ):
        found.setdefault(path, {})[int(about.split()[2])] = about.split()[1]
    return found


def is_sparse(checkout: Checkout) -> bool:
    return ask(checkout, "config", "--bool", "core.sparseCheckout") == "true"


def add(checkout: Checkout, paths: Sequence[str]) -> None:
    _on_paths(checkout, paths, "add", "--ignore-removal", *(["--sparse"] if paths and is_sparse(checkout) else []))


def replace_staged(checkout: Checkout, path: str, new_path: str, content: bytes) -> None:
    """Stage this content in place of what is staged at `path`, whatever the working tree holds."""
    blob = git_bytes(checkout, "hash-object", "-w", "--stdin", stdin=content).decode().strip()
    entries = f"0 {'0' * len(blob)}\t{path}\0" + f"100644 {blob}\t{new_path}\0"
    git_bytes(checkout, "update-index", "-z", "--index-info", stdin=os.fsencode(entries))


def commit_only(checkout: Checkout, changed: dict[str, str], message: str) -> str:
    """Commit these paths, leave whatever else is staged as it is, and return the commit's id."""
    new = [path for path, letters in changed.items() if letters == "??"]
    add(checkout, new)
    try:
        _on_paths(checkout, list(changed), "commit", "--quiet", "--only", "--message", message)
    except GitFailed:
        with suppress(GitFailed):
            _on_paths(checkout, new, "reset", "--quiet")
        raise
    return git(checkout, "rev-parse", "HEAD")


def _status(checkout: Checkout, folder: str) -> dict[str, str]:
    entries = git_paths(checkout, "status", "--porcelain", "--no-renames", "--untracked-files=all", "--", folder)
    return {entry[3:]: entry[:2] for entry in entries}


def _pathspecs(checkout: Checkout, paths: Sequence[str]) -> list[str]:
    """Return pathspecs for some files.

    Git tries each on every file. So thousands of changed files are named as their folder, less its other changes.
    """
    if len(paths) > _MANY_PATHS and (folder := os.path.commonpath(paths)):
        others = _status(checkout, f":(literal){folder}").keys() - set(paths)
        if len(others) < len(paths):
            return [f":(literal){folder}", *(f":(exclude,literal){path}" for path in others)]
    return [f":(literal){path}" for path in paths]


def _on_paths(checkout: Checkout, paths: Sequence[str], *command: str) -> None:
    if paths:  # with none, git would act on everything
        listed = b"\0".join(map(os.fsencode, _pathspecs(checkout, paths)))
        git_bytes(checkout, *command, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listed)
