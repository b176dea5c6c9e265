"""The files of commits, in bulk: one git process for any number of them, which also serves a partial clone."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from foxroom.core import files
from foxroom.core.errors import FoxroomError, NotFound
from foxroom.git.checkout import Checkout
from foxroom.git.program import GitFailed, ask, git, git_bytes

DEEPEN = (
    "This clone is shallow. Fetch the branches with their history: "
    "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
)
_REGULAR = ("100644", "100755")
_BYTES_AT_ONCE = 1 << 24


class FileChange(NamedTuple):
    path: str
    old: str | None  # a blob's id; None where there is no regular file
    new: str | None
    is_link: bool  # now a symbolic link or a submodule
    commit: str


class _Blob(NamedTuple):
    id: str
    size: int


def resolve(checkout: Checkout, revision: str) -> str:
    if commit := ask(checkout, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"):
        return commit
    hint = "Check the name, or fetch it: git fetch origin BRANCH"
    if exists(checkout, f"refs/remotes/origin/{revision}"):
        hint = f"Did you mean origin/{revision}?"
    raise NotFound("unknown_revision", f"Git knows no commit {revision!r} here.", unless_shallow(checkout, hint))


def shallow_ends(checkout: Checkout) -> list[str]:
    """Return the commits whose parents a shallow clone lacks."""
    return (files.read(f"{checkout.common_dir}/shallow") or b"").decode().split()


def unless_shallow(checkout: Checkout, hint: str) -> str:
    """Say what to do about a commit that is missing."""
    return DEEPEN if shallow_ends(checkout) else hint


def exists(checkout: Checkout, name: str) -> bool:
    return ask(checkout, "cat-file", "-e", "--", name) is not None


def is_ancestor(checkout: Checkout, commit: str, of: str) -> bool:
    return ask(checkout, "merge-base", "--is-ancestor", commit, of) is not None


def changes_between(checkout: Checkout, old: str | None, new: str, *paths: str) -> list[FileChange]:
    """List the changes between two commits or, with no `old`, every file of `new`."""
    return list(parse_changes(_diff(checkout, old, new, paths, "-z")))


def is_partial(checkout: Checkout) -> bool:
    packs = f"{checkout.common_dir}/objects/pack"
    return os.path.isdir(packs) and any(name.endswith(".promisor") for name in os.listdir(packs))


def fetch_blobs(checkout: Checkout, old: str | None, new: str, *paths: str) -> None:
    """Have a partial clone fetch both sides of these changes in one request, where reading would make one a file."""
    if not is_partial(checkout):
        return
    try:
        _diff(checkout, old, new, paths, "--shortstat")
    except GitFailed as error:
        raise FoxroomError(
            "not_fetched",
            f"This partial clone lacks files of {new[:12]}, and could not fetch them: {error.message}",
            "Try again when the remote can be reached.",
        ) from None


def staged_changes(checkout: Checkout, *paths: str) -> list[FileChange]:
    return list(
        parse_changes(git(checkout, "diff", "--cached", "--raw", "--no-abbrev", "--no-renames", "-z", "--", *paths))
    )


def changes_by(checkout: Checkout, commits: Sequence[str], *paths: str) -> list[FileChange]:
    if not commits:
        return []
    options = ("--stdin", "--root", "-r", "-c", "--raw", "--no-renames", "-z")  # -c: a merge can add files of its own
    return list(parse_changes(git(checkout, "diff-tree", *options, "--", *paths, lines=commits)))


def read_blobs(checkout: Checkout, names: Sequence[str], most: int = files.LARGEST_SEGMENT) -> Iterator[bytes]:
    """Yield blobs in the order asked for.

    One that is missing comes as empty, and one of over `most` bytes as TOO_LARGE.
    """
    for blobs in _in_batches(_sized(checkout, names)):
        ids = [blob.id for blob in blobs if 0 < blob.size <= most]
        asked = "".join(f"{id}\n" for id in ids).encode()
        answer, place = git_bytes(checkout, "cat-file", "--batch", stdin=asked) if ids else b"", 0
        for blob in blobs:
            if 0 < blob.size <= most:
                start = answer.index(b"\n", place) + 1
                place = start + blob.size + 1
                yield answer[start : place - 1]
            else:
                yield files.TOO_LARGE if blob.size else b""


def versions(checkout: Checkout, path: str) -> Iterator[bytes]:
    """Yield what git's index and any commit hold at a path, stashes and commits that only a reflog has among them."""
    commits = git(checkout, "rev-list", "--all", "--reflog", "--full-history", "--", f":(literal){path}").split()
    return filter(None, read_blobs(checkout, [f"{place}:{path}" for place in (":0", *commits)]))


def loose_objects(checkout: Checkout, largest: int) -> Iterator[bytes]:
    """Yield what git has stored lately, also where nothing refers to it any more. `largest` is a size on disk."""
    folders = (folder for folder in os.scandir(f"{checkout.common_dir}/objects") if len(folder.name) == 2)
    ids = [
        folder.name + file.name
        for folder in folders
        for file in os.scandir(folder)
        if file.name.isalnum() and file.stat().st_size <= largest
    ]
    return read_blobs(checkout, ids)


def literal(paths: Sequence[str], folder: str) -> list[str]:
    """Return pathspecs for these files, or for their whole folder where naming each would cost more."""
    return [f":(literal){path}" for path in paths] if len(paths) <= 100 else [folder]


def _sized(checkout: Checkout, names: Sequence[str]) -> Iterator[_Blob]:
    """Yield each blob's id and size.

    A few kilobytes in a pack can stand for gigabytes, so sizes are asked for first.
    """
    for line in git(checkout, "cat-file", "--batch-check", lines=names).split("\n") if names else ():
        id, *_, size = line.split(" ")
        yield _Blob(id, int(size) if size.isdigit() else 0)


def _in_batches(blobs: Iterable[_Blob]) -> Iterator[list[_Blob]]:
    batch: list[_Blob] = []
    size = 0
    for blob in blobs:
        if batch and size + blob.size > _BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
        batch.append(blob)
        size += blob.size
    yield batch


def _diff(checkout: Checkout, old: str | None, new: str, paths: Sequence[str], form: str) -> str:
    start = old or git(checkout, "hash-object", "-t", "tree", "--stdin")
    return git(checkout, "diff-tree", "-r", "--no-renames", form, start, new, "--", *paths)


def parse_changes(output: str) -> Iterator[FileChange]:
    """Read what git prints with `--raw -z`."""
    words, commit = iter(output.split("\0")), ""
    for word in words:
        if not word.startswith(":"):
            commit = word
            continue
        columns = word.lstrip(":").split()
        sides = len(columns) // 2
        old, new = (columns[sides + side] if columns[side] in _REGULAR else None for side in (0, sides - 1))
        if (path := next(words)).isprintable():
            yield FileChange(path, old, new, columns[sides - 1] not in (*_REGULAR, "000000"), commit)
