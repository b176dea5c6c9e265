"""Reading git's objects.

pygit2 answers without starting a process. It cannot open every repository (SHA-256, reftable) or fetch what
a partial clone lacks, so each question falls back to the git program.
"""

from contextlib import suppress

import pygit2

from foxroom.git.checkout import Checkout
from foxroom.git.log import Commit, log
from foxroom.git.program import GitFailed, git, git_bytes

_UNANSWERED = (pygit2.GitError, KeyError, ValueError, OSError)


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

    def has_seen(self, path: str) -> bool:
        """Whether git has ever stored what this file of the checkout now holds."""
        if self._repository is not None:
            blob = pygit2.hashfile(f"{self._checkout.root}/{path}")
            try:
                return blob in self._repository.odb
            except _UNANSWERED:
                pass
        return bool(self.stored([git(self._checkout, "hash-object", "--no-filters", "--", path)]))

    def stored(self, ids: list[str]) -> set[str]:
        """Those of the objects that this clone has. A partial clone is not made to fetch the others."""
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
