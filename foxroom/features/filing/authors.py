"""Who wrote what a file says, and when."""

from collections.abc import Callable
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from foxroom.core.files import LARGEST_DOCUMENT
from foxroom.core.names import as_member_name
from foxroom.features.filing.reading import Said
from foxroom.features.tasks.commits import author_of
from foxroom.git.checkout import Checkout
from foxroom.git.log import Commit, log
from foxroom.git.trees import read_blobs
from foxroom.git.user import git_user

_MOST_VERSIONS = 20


class Author(NamedTuple):
    name: str
    at_ms: int | None  # None for what is not committed yet


class Authors:
    """Goes by the commit that brought a value, which is the same in every clone whatever was committed since."""

    def __init__(
        self, checkout: Checkout, revisions: list[str], path: str, read: Callable[[bytes], list[Said]]
    ) -> None:
        self._checkout, self._revisions, self._path, self._read = checkout, revisions, path, read

    def of(self, said: Said) -> Author:
        says = [(commit, said.words in (its.words for its in version)) for commit, version in self._versions]
        # With no tag, the same words in an older version may have been another edit.
        saying = [pair for pair in says if pair[1]] if said.tag else list(takewhile(lambda pair: pair[1], says))
        return Author(author_of(saying[-1][0]), saying[-1][0].authored_ms) if saying else self._user

    def tags_before(self, tag: str) -> list[str]:
        """Those that the file had before it had this one, and so name events that its writer knew."""
        tags = [{said.tag for said in version if said.tag} for _, version in self._versions]
        first = max((place for place, its_tags in enumerate(tags) if tag in its_tags), default=-1)
        return sorted(set[str]().union(*tags[first + 1 :]))

    @cached_property
    def _user(self) -> Author:
        user = git_user(self._checkout)
        return Author(as_member_name(user.email or user.name or "") or "someone", None)

    @cached_property
    def _versions(self) -> list[tuple[Commit, list[Said]]]:
        """Newest first."""
        options = (f"-{_MOST_VERSIONS}", "--topo-order")
        commits = log(self._checkout, self._revisions, *options, paths=[f":(literal){self._path}"])
        contents = read_blobs(self._checkout, [f"{commit.id}:{self._path}" for commit in commits], LARGEST_DOCUMENT)
        return [(commit, self._read(data)) for commit, data in zip(commits, contents, strict=True)]
