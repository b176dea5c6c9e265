"""Searching commits."""

from collections.abc import Sequence
from typing import NamedTuple

from foxroom.core.errors import BadInput
from foxroom.git.checkout import Checkout
from foxroom.git.program import GitFailed, git, git_bytes


class Commit(NamedTuple):
    id: str
    author_name: str
    author_email: str
    authored_ms: int  # git keeps whole seconds
    message: str

    @property
    def subject(self) -> str:
        return " ".join(self.message.strip().partition("\n\n")[0].split())


class CommitLine(NamedTuple):
    id: str
    subject: str


def log(checkout: Checkout, revisions: Sequence[str], *options: str, paths: Sequence[str] = ()) -> list[Commit]:
    """List commits, newest first. Revisions that git no longer has are passed over."""
    layout = ("-z", "--no-show-signature", "--encoding=utf-8", "--format=%H%x00%an%x00%ae%x00%at%x00%B")
    listed = "".join(f"{revision}\n" for revision in revisions).encode()
    shown = git_bytes(checkout, "log", *layout, *options, "--ignore-missing", "--stdin", "--", *paths, stdin=listed)
    words = shown.decode(errors="replace").split("\0")
    rows = (words[start : start + 5] for start in range(0, len(words) - 4, 5))
    return [Commit(id, name, email, int(seconds or 0) * 1000, message) for id, name, email, seconds, message in rows]


def commits_with_trailers(checkout: Checkout, revisions: Sequence[str], *options: str) -> list[Commit]:
    """List the commits that may name a task, oldest first."""
    return log(checkout, revisions, "--basic-regexp", "--regexp-ignore-case", "--grep=task[[:space:]]*:", *options)[
        ::-1
    ]


def blame(checkout: Checkout, path: str, line: int) -> str:
    try:
        commit = git(checkout, "blame", "--porcelain", "-w", f"-L{line},{line}", "--", path).partition(" ")[0]
    except GitFailed as error:
        raise BadInput(
            "unknown_line", error.message, "Give a tracked file and one of its lines: foxroom why FILE:LINE"
        ) from None
    if not commit.strip("0"):
        raise BadInput("not_committed", f"Line {line} of {path} is not committed yet.", "Ask about a committed line.")
    return commit


def merge_that_brought(checkout: Checkout, commit: str, tip: str) -> str | None:
    """Return the merge commit by which a commit came onto a branch's own line, if it came by one."""
    descendants = set(git(checkout, "rev-list", "--ancestry-path", f"{commit}..{tip}").split())
    own_line = [
        row.split() for row in git(checkout, "rev-list", "--first-parent", "--parents", f"{commit}..{tip}").splitlines()
    ]
    first = next((row for row in reversed(own_line) if row[0] in descendants), None)
    return first[0] if first and len(first) > 2 and first[1] != commit else None
