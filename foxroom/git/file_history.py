"""The versions that commits gave to files, found in one walk."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from foxroom.git.checkout import Checkout
from foxroom.git.program import ask, git, run_git
from foxroom.git.settings import Settings
from foxroom.git.trees import FileChange, is_partial, parse_changes


class Version(NamedTuple):
    path: str
    commit: str
    blob: str | None  # None if the commit removed the file
    parents: tuple[str, ...]  # the file's blobs in those of the commit's parents that have it


def versions_in(checkout: Checkout, revisions: Sequence[str], *paths: str) -> list[Version]:
    """List each after all that it was made from. The walk ends where these paths first appeared."""
    options = ("--topo-order", "--reverse", "--full-history", "--remove-empty", "--ignore-missing", "--format=%H %P")
    listed = git(checkout, "rev-list", *options, "--stdin", "--", *paths, lines=revisions).splitlines()
    rows = (line.split() for line in listed if not line.startswith("commit "))
    parent_counts = {commit: len(parents) for commit, *parents in rows}
    if not (commits := list(parent_counts)):
        return []
    listing = ("--root", "-m", "-r", "--raw", "--no-renames", "-z")
    changes: dict[tuple[str, str], list[FileChange]] = defaultdict(list)
    for change in parse_changes(git(checkout, "diff-tree", "--stdin", *listing, "--", *paths, lines=commits)):
        changes[change.commit, change.path].append(change)
    versions = []
    for (commit, path), against_parents in changes.items():
        blob = against_parents[0].new
        # Git lists no change against a parent that has the same version.
        unchanged = [blob] if len(against_parents) < parent_counts[commit] else []
        parents = dict.fromkeys([*unchanged, *(change.old for change in against_parents)])
        versions.append(Version(path, commit, blob, tuple(filter(None, parents))))
    return versions


def changed_in_place(checkout: Checkout, settled: Sequence[str], folder: str) -> set[str]:
    """Return the files below a folder that were modified in the checkout, or by those commits of HEAD that are not
    settled.
    """
    modified = ("--diff-filter=M", "--name-only", "--no-renames", "-z")
    uncommitted = ask(checkout, "diff-index", *modified, "HEAD", "--", folder) or ""
    versions = versions_in(checkout, ["HEAD", *(f"^{commit}" for commit in settled)], folder)
    return {*filter(None, uncommitted.split("\0")), *modified_by(versions)}


def modified_by(versions: Sequence[Version]) -> set[str]:
    """Return the files to which one of these versions gave new content."""
    return {one.path for one in versions if one.blob and one.parents and one.blob not in one.parents}


def fetch_missing(checkout: Checkout, blobs: Sequence[str]) -> None:
    """Have a partial clone fetch these blobs in one request, where reading them would make one for each."""
    if not (blobs and is_partial(checkout)):
        return
    present = set(
        git(checkout, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)").split()
    )
    if (missing := [blob for blob in blobs if blob not in present]) and (remote := Settings(checkout).promisor):
        quietly = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin")
        run_git(
            checkout,
            ["-c", "fetch.negotiationAlgorithm=noop", "fetch", remote, *quietly],
            stdin="".join(f"{blob}\n" for blob in missing).encode(),
        )
