"""Reading git's objects.

pygit2 answers without starting a process. It cannot open every repository (SHA-256, reftable) or fetch what
a partial clone lacks, so each question falls back to the git program.
"""

import os
import posixpath
from contextlib import suppress

import pygit2
from pygit2.enums import DiffOption, FileMode

from foxroom.git import trees
from foxroom.git.checkout import Checkout
from foxroom.git.log import Commit, log
from foxroom.git.program import GitFailed, git, git_bytes
from foxroom.git.trees import FileChange

_UNANSWERED = (pygit2.GitError, KeyError, ValueError, OSError)
_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"  # every repository knows it
_REGULAR = (FileMode.BLOB, FileMode.BLOB_EXECUTABLE)


class Objects:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        try:
            self._repository: pygit2.Repository | None = pygit2.Repository(checkout.git_dir)
        except _UNANSWERED:
            self._repository = None

    def commit(self, revision: str) -> Commit:
        if isinstance(found := self._find(revision), pygit2.Commit):
            author = found.author
            name, email, message = (
                raw.decode(found.message_encoding or "utf-8", errors="replace")
                for raw in (author.raw_name, author.raw_email, found.raw_message)
            )
            return Commit(str(found.id), name, email, author.time * 1000, message)
        return log(self._checkout, [revision], "-1")[0]

    def file(self, revision: str, path: str) -> bytes | None:
        if isinstance(found := self._find(f"{revision}:{path}"), pygit2.Blob):
            return found.data
        try:
            return git_bytes(self._checkout, "cat-file", "blob", f"{revision}:{path}")
        except GitFailed:
            return None

    def changes_between(self, old: str | None, new: str, folder: str = "") -> list[FileChange]:
        """List the files that differ between two commits, below a folder. With no `old`, list every file of `new`."""
        if self._repository is not None:
            with suppress(*_UNANSWERED):
                before, after = (_tree_at(self._repository, commit, folder) for commit in (old, new))
                diff = after.diff_to_tree(before, flags=DiffOption.INCLUDE_TYPECHANGE, swap=True)
                changes = (_change_of(delta, folder) for delta in diff.deltas)
                return [change for change in changes if change.path.isprintable()]
        return trees.changes_between(self._checkout, old, new, *([folder] if folder else []))

    def has_seen(self, path: str) -> bool:
        """Say whether git has ever stored what this file of the checkout now holds."""
        if self._repository is not None:
            blob = pygit2.hashfile(f"{self._checkout.root}/{path}")
            try:
                return blob in self._repository.odb
            except _UNANSWERED:
                pass
        return bool(self.stored([git(self._checkout, "hash-object", "--no-filters", "--", path)]))

    def stored(self, ids: list[str]) -> set[str]:
        """Return those of the objects that this clone has. A partial clone is not made to fetch the others."""
        if self._repository is not None:
            with suppress(*_UNANSWERED):
                return {id for id in ids if id in self._repository.odb}
        asked = "".join(f"{id}\n" for id in ids).encode()
        answers = git_bytes(self._checkout, "cat-file", "--batch-check", stdin=asked, env={"GIT_NO_LAZY_FETCH": "1"})
        return {words[0] for words in map(str.split, answers.decode().splitlines()) if words[1] != "missing"}

    def _find(self, name: str) -> pygit2.Object | None:
        try:
            return self._repository.revparse_single(name) if self._repository is not None else None
        except _UNANSWERED:
            return None


def _tree_at(repository: pygit2.Repository, commit: str | None, folder: str) -> pygit2.Tree:
    """Return a folder of a commit, or the empty tree if there is no such commit or folder."""
    tree = repository.revparse_single(commit or _EMPTY_TREE).peel(pygit2.Tree)
    if not folder:
        return tree
    return tree[folder].peel(pygit2.Tree) if folder in tree else _tree_at(repository, None, "")


def _change_of(delta: pygit2.DiffDelta, folder: str) -> FileChange:
    old, new = (str(file.id) if file.mode in _REGULAR else None for file in (delta.old_file, delta.new_file))
    is_link = delta.new_file.mode in (FileMode.LINK, FileMode.COMMIT)
    return FileChange(posixpath.join(folder, os.fsdecode(delta.new_file.raw_path)), old, new, is_link, "")
