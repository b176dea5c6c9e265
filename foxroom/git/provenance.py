"""Whose word a file in a checkout is. Trust is push access, or being at this keyboard."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from foxroom.git import refs, trees
from foxroom.git.checkout import Checkout
from foxroom.git.program import ask, git, git_paths

_Blob = tuple[str, str]  # a path, and the id of a version of it
_SHA1_LENGTH = 40


class Provenance(NamedTuple):
    unvouched: bytes | None = None  # the file, or the version that was changed here, if no trusted commit holds that
    vouched: tuple[str, ...] = ()  # in that case, the blobs of the file's versions that are trusted
    is_trusted_elsewhere: bool = False  # it is trusted, though the default branch does not have it


class DefaultBranch:
    """The versions of files that it holds, which settle nearly every file without a walk through history."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._listed: tuple[list[str], set[_Blob]] = [], set()

    @cached_property
    def algorithm(self) -> str:
        """Name the hash of the repository's ids."""
        if self.tips:
            return "sha1" if len(next(iter(self.tips))) == _SHA1_LENGTH else "sha256"
        return git(self._checkout, "rev-parse", "--show-object-format")

    def blobs(self, pathspecs: list[str]) -> set[_Blob]:
        if pathspecs != self._listed[0]:
            found = (file for tip in self.tips for file in trees.changes_between(self._checkout, None, tip, *pathspecs))
            self._listed = pathspecs, _blobs(found)
        return self._listed[1]

    @cached_property
    def tips(self) -> set[str]:
        return set(refs.default_branch(self._checkout).values())


def provenance(
    checkout: Checkout, folder: str, contents: Mapping[str, bytes], default: DefaultBranch | None = None
) -> dict[str, Provenance]:
    """Work out whose word each file is. Several calls in a row may share the `default` branch."""
    found, default = dict.fromkeys(contents, Provenance()), default or DefaultBranch(checkout)
    algorithm = default.algorithm
    # With core.autocrlf, the file need not be the bytes that git stored.
    ids = {
        path: {
            _blob_id(algorithm, form) for form in ((data, data.replace(b"\r\n", b"\n")) if b"\r" in data else (data,))
        }
        for path, data in contents.items()
    }
    vouched = default.blobs(trees.literal(list(contents), folder))
    if not (rest := [path for path in contents if not any((path, id) in vouched for id in ids[path])]):
        return found
    from foxroom.git.objects import Objects

    found.update(dict.fromkeys(rest, Provenance(is_trusted_elsewhere=True)))
    stored = Objects(checkout).stored([id for path in rest for id in ids[path]])
    staged = _staged(checkout, trees.literal(rest, folder))
    # What git has never stored was written here, on top of what is staged.
    judged = {path: ids[path] & stored or staged.get(path, set()) for path in rest}
    if not (doubtful := [path for path in rest if any((path, id) not in vouched for id in judged[path])]):
        return found
    pathspecs = trees.literal(doubtful, folder)
    vouched = vouched | _in_trusted_commits(checkout, pathspecs)
    unstaged = {(path, id): min(staged.get(path, ()), default=None) for path in doubtful for id in ids[path] & stored}
    own = _uncommitted(
        checkout, pathspecs, {blob: old for blob, old in unstaged.items() if blob[1] != old}
    ) | _changed_here(checkout, pathspecs)
    for path in doubtful:
        bases = [_unvouched_base((path, id), vouched, own) for id in sorted(judged[path])]
        if (None in bases and ids[path] & stored) or (base := next(filter(None, bases), None)) is None:
            continue
        # A stranger's attributes, such as `ident`, can make git change a file as it checks it out.
        untouched = base in ids[path] or base == ask(checkout, "hash-object", "--", path)
        versions = {id for its_path, id in [*vouched, *own] if its_path == path}
        found[path] = Provenance(
            contents[path] if untouched else next(trees.read_blobs(checkout, [base])),
            tuple(id for id in versions if _unvouched_base((path, id), vouched, own) is None),
        )
    return found


def _unvouched_base(blob: _Blob, vouched: set[_Blob], own: Mapping[_Blob, str | None]) -> str | None:
    """Return the stranger's version that this one is, or that the user's own commits made it from."""
    seen = set()
    while blob not in vouched:
        if blob not in own or blob in seen:
            return blob[1]
        seen.add(blob)
        if (before := own[blob]) is None:
            break
        blob = blob[0], before
    return None


def _blob_id(algorithm: str, data: bytes) -> str:
    digest = hashlib.new(algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def _staged(checkout: Checkout, pathspecs: list[str]) -> dict[str, set[str]]:
    """Return the staged blobs by path. In a conflict, that is both sides."""
    staged: dict[str, set[str]] = {}
    for entry in git_paths(checkout, "ls-files", "--stage", "--", *pathspecs):
        about, _, path = entry.partition("\t")
        staged.setdefault(path, set()).add(about.split()[1])
    return staged


def _in_trusted_commits(checkout: Checkout, pathspecs: list[str]) -> set[_Blob]:
    tips = refs.trusted_tips(checkout)
    commits = (
        git(checkout, "rev-list", "--full-history", "--stdin", "--", *pathspecs, lines=tips).split() if tips else []
    )
    return _blobs(trees.changes_by(checkout, commits, *pathspecs))


def _blobs(files: Iterable[trees.FileChange]) -> set[_Blob]:
    return {(file.path, file.new) for file in files if file.new}


def _uncommitted(
    checkout: Checkout, pathspecs: list[str], unstaged: dict[_Blob, str | None]
) -> dict[_Blob, str | None]:
    """Return what the user has written, and from what: git has stored it, but it came from no commit and no merge.

    That is so of what is staged, and of an `unstaged` file that was once added or has come back from a stash.
    """
    merging = any(os.path.exists(f"{checkout.git_dir}/{name}") for name in ("MERGE_MSG", "SQUASH_MSG"))
    if merging or refs.unfinished_operation(checkout):
        return {}
    made = unstaged | {
        (file.path, file.new): file.old for file in trees.staged_changes(checkout, *pathspecs) if file.new
    }
    if not made:
        return {}
    everywhere = ("--all", "--reflog", "--full-history", "--ignore-missing", "FETCH_HEAD")
    commits = git(checkout, "rev-list", *everywhere, "--", *pathspecs).split()
    committed = _blobs(trees.changes_by(checkout, commits, *pathspecs))
    return {blob: old for blob, old in made.items() if blob not in committed}


def _changed_here(checkout: Checkout, pathspecs: list[str]) -> dict[_Blob, str | None]:
    """Return what the user's own commits and stashes made, and from what.

    Not a rebase, which may be of somebody else's commit. So may an amend, of which only the difference counts.
    Of a stash, what was staged does not count: `git checkout BRANCH -- PATH` stages.
    """
    moves = refs.reflog(checkout, "HEAD")
    commits = [move.commit for move in moves if move.how.startswith(("commit:", "commit (initial):"))]
    amends = [f"{move.commit} {old.commit}" for move, old in pairwise(moves) if move.how.startswith("commit (amend):")]
    stashes = [move.commit for move in refs.reflog(checkout, "refs/stash")]
    # One call for the amends alone: git remembers a parent that it is given.
    made = trees.changes_by(checkout, commits + stashes, *pathspecs) + trees.changes_by(checkout, amends, *pathspecs)
    return {(file.path, file.new): file.old for file in made if file.new}
