"""What git knows of a checkout's files: how the default branch left them, and who has changed them since."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import takewhile

from foxroom.core import clock
from foxroom.core.files import LARGEST_DOCUMENT
from foxroom.core.names import as_member_name
from foxroom.features.task_files.authors import Author
from foxroom.features.task_files.entity_file import EntityFile, Lines
from foxroom.features.task_files.reading import Said
from foxroom.git import refs, trees
from foxroom.git.checkout import Checkout
from foxroom.git.file_history import versions_in
from foxroom.git.log import log
from foxroom.git.program import ask
from foxroom.git.user import git_user
from foxroom.store import layout

_HEADS = ("HEAD", "MERGE_HEAD")
_MOST_VERSIONS = 20


class Branch:
    """Asks git once for all of the files, and only when a question needs it."""

    def __init__(self, checkout: Checkout, paths: Collection[str]) -> None:
        self._checkout, self._paths = checkout, sorted(paths)
        self._tips = sorted(set(refs.default_branch(checkout).values()))

    def at_the_fork(self, path: str) -> list[bytes]:
        """Return the file where the checkout's history leaves the default branch. In a merge there may be two."""
        return self._at_forks[path]

    def on_the_default_branch(self, path: str) -> list[bytes]:
        return self._at_tips[path]

    def authors_in(self, file: EntityFile) -> Callable[[Said | None], Author]:
        """Return a function that names a line's author.

        A line's author is that of the commit which brought it, whatever was committed since; or else the user.
        """

        def author_of(said: Said | None) -> Author:
            versions = [(author, file.read_if_sound(content) or {}) for author, content in self._commits[file.path]]
            saying = list(takewhile(lambda pair: _says(pair[1], said), versions))
            return saying[-1][0] if saying else self._user(file.path)

        return author_of

    def _user(self, path: str) -> Author:
        saved_ms = os.stat(os.path.join(self._checkout.root, path)).st_mtime_ns // 1_000_000
        return Author(self._user_name, min(saved_ms, clock.now_ms()), has_committed=False)

    @cached_property
    def _user_name(self) -> str:
        user = git_user(self._checkout)
        return as_member_name(user.email or user.name or "") or "someone"

    @cached_property
    def _at_forks(self) -> dict[str, list[bytes]]:
        is_merging = refs.unfinished_operation(self._checkout) == "merge"
        heads = (_HEADS if is_merging else _HEADS[:1]) if self._tips else ()
        forks = (ask(self._checkout, "merge-base", "--all", head, *self._tips) or "" for head in heads)
        return self._files_at(" ".join(forks).split())

    @cached_property
    def _at_tips(self) -> dict[str, list[bytes]]:
        return self._files_at(self._tips)

    def _files_at(self, commits: list[str]) -> dict[str, list[bytes]]:
        wanted = [(commit, path) for commit in commits for path in self._paths]
        contents = trees.read_blobs(self._checkout, [":".join(pair) for pair in wanted], LARGEST_DOCUMENT)
        found: dict[str, list[bytes]] = {path: [] for path in self._paths}
        for (_, path), content in zip(wanted, contents, strict=True):
            if content and content not in found[path]:
                found[path].append(content)
        return found

    @cached_property
    def _commits(self) -> dict[str, list[tuple[Author, bytes]]]:
        """Return the versions of each file that the default branch lacks, newest first."""
        revisions = [*_HEADS, *(f"^{tip}" for tip in self._tips)]
        versions = versions_in(self._checkout, revisions, *trees.literal(self._paths, layout.ROOMS))[::-1]
        commits = log(self._checkout, [one.commit for one in versions], "--no-walk") if versions else []
        authors = {commit.id: Author.of(commit) for commit in commits}
        existing = [one for one in versions if one.blob]
        contents = trees.read_blobs(self._checkout, [str(one.blob) for one in existing], LARGEST_DOCUMENT)
        found = defaultdict(list)
        for one, content in zip(existing, contents, strict=True):
            found[one.path].append((authors[one.commit], content))
        return found


def tags_before(
    checkout: Checkout, revisions: list[str], file: EntityFile, tags: Collection[str]
) -> dict[str, list[str]]:
    """Return, for each tag, those that the file had before it. They name events that its writer knew."""
    commits = log(checkout, revisions, f"-{_MOST_VERSIONS}", "--topo-order", paths=[f":(literal){file.path}"])
    contents = trees.read_blobs(checkout, [f"{commit.id}:{file.path}" for commit in commits], LARGEST_DOCUMENT)
    versions = [{said.tag for said in (file.read_if_sound(data) or {}).values() if said.tag} for data in contents]
    found = {}
    for tag in tags:
        oldest = max((place for place, its_tags in enumerate(versions) if tag in its_tags), default=-1)
        found[tag] = sorted(set[str]().union(*versions[oldest + 1 :]))
    return found


def _says(lines: Lines, said: Said | None) -> bool:
    return said is not None and said.name in lines and lines[said.name].words == said.words
