"""Where a checkout and its git folders are, found without running git."""

import os
from typing import NamedTuple

from foxroom.core import files
from foxroom.core.errors import FoxroomError

MAIN = "."
_ON_A_BRANCH = "ref: refs/heads/"
_IN_A_REFTABLE = f"{_ON_A_BRANCH}.invalid"  # all that the file HEAD ever holds there


class Checkout(NamedTuple):
    root: str
    git_dir: str
    common_dir: str  # shared by all worktrees of the clone
    index_file: str | None = None  # within a pre-commit hook, the index that is being committed
    scratch: str | None = None  # a folder that takes new objects, in place of the repository

    @property
    def name(self) -> str:
        """Tell it from the clone's other checkouts, also after `git worktree move`."""
        return MAIN if self.git_dir == self.common_dir else os.path.basename(self.git_dir)

    def plain_branch(self) -> str | None:
        """Return the branch that the file HEAD names. None also if git keeps that elsewhere, as in a reftable."""
        head = os.fsdecode(files.read(f"{self.git_dir}/HEAD") or b"").rstrip("\n")
        return head.removeprefix(_ON_A_BRANCH) if head.startswith(_ON_A_BRANCH) and head != _IN_A_REFTABLE else None

    def index_stamp(self) -> str | None:
        """Change whenever git may have recorded a file; None while git is at it."""
        # The lock first: a git that starts and ends between the two looks then shows in the stamp.
        if os.path.lexists(f"{self.git_dir}/index.lock") and not self.index_file:
            return None
        return files.stamp(f"{self.git_dir}/index")

    def main_root(self) -> str:
        """Return where the main checkout is, if there is one. A submodule's git folder names it in its config."""
        if os.path.basename(self.common_dir) != ".git":
            for line in os.fsdecode(files.read(f"{self.common_dir}/config") or b"").split("\n"):
                name, _, value = line.partition("=")
                if name.strip() == "worktree":
                    return os.path.realpath(os.path.join(self.common_dir, value.strip().strip('"')))
        return os.path.dirname(self.common_dir)

    def siblings(self) -> list["Checkout"]:
        """Return the clone's other checkouts, the main one first."""
        roots = [self.main_root()]
        worktrees = f"{self.common_dir}/worktrees"
        for name in sorted(os.listdir(worktrees)) if os.path.isdir(worktrees) else ():
            if dot_git := _pointer(f"{worktrees}/{name}", "gitdir"):
                roots.append(os.path.dirname(dot_git))
        found = (_checkout_at(root) for root in roots if root != self.root)
        # A copy of a clone still lists the worktrees of the original.
        return [other for other in found if other and other.common_dir == self.common_dir]


def find_checkout(start: str, *, bare: bool = False) -> Checkout:
    """Find the checkout that holds a path. With `bare`, a repository that has no files checked out will do."""
    folder = os.path.realpath(start)
    if not os.path.isdir(folder):
        raise FoxroomError("no_repository", f"There is no folder {start}.", "Name a checkout: foxroom -C PATH")
    while (checkout := _checkout_at(folder)) is None:
        if bare and all(os.path.exists(f"{folder}/{name}") for name in ("HEAD", "objects", "refs")):
            return Checkout(folder, folder, folder)
        if folder == os.path.dirname(folder):
            raise FoxroomError(
                "no_repository",
                f"{os.path.abspath(start)} is not in a git checkout.",
                "Go to one, name one with -C PATH, or start one: git init && foxroom init",
            )
        folder = os.path.dirname(folder)
    return checkout


def _checkout_at(root: str) -> Checkout | None:
    dot_git = os.path.join(root, ".git")
    git_dir = os.path.realpath(dot_git) if os.path.isdir(dot_git) else _pointer(root, ".git")
    if git_dir is None or not os.path.lexists(f"{git_dir}/HEAD"):
        return None
    return Checkout(root, git_dir, _pointer(git_dir, "commondir") or git_dir)


def _pointer(folder: str, name: str) -> str | None:
    """Return the path held by one of git's one-line files."""
    try:
        content = files.read(os.path.join(folder, name))
    except OSError:
        return None
    if not content:
        return None
    target = os.fsdecode(content).removeprefix("gitdir: ").rstrip("\r\n")
    return os.path.realpath(os.path.join(folder, target))
