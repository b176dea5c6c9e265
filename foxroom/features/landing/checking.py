"""Running the project's check on a commit, in a worktree that is kept so that builds stay warm."""

import os

from foxroom.core import files
from foxroom.features.worktrees.commands import Failure, Runner
from foxroom.features.worktrees.preparing import prepare
from foxroom.git import worktrees
from foxroom.git.checkout import Checkout, find_checkout
from foxroom.git.program import git, git_paths
from foxroom.git.settings import Settings
from foxroom.store import layout
from foxroom.store.store import Store

CHECK_WORKTREE = "foxroom-check"
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


class Checker:
    """It remembers its results by the code that was checked, so the same code is checked once."""

    def __init__(self, store: Store, runner: Runner) -> None:
        self._store, self._checkout, self._runner = store, store.checkout, runner
        self._results: dict[tuple[str, ...], Failure | None] = {}

    def failure_of(self, settings: Settings, commit: str, what: str) -> Failure | None:
        """Check a commit, if the clone has a check. `what` describes it to whoever is watching."""
        if not (command := settings.get("foxroom.check")):
            return None
        if (key := self._key(settings, commit)) not in self._results:
            prepare(self._store, worktree := self._worktree_at(commit), settings, self._runner)
            self._runner.on_progress(f"Checking {what}: {command}")
            self._results[key] = self._runner.run(command, worktree, settings, f"{commit[:12]}.log")
        return self._results[key]

    def forget(self, settings: Settings, commit: str) -> None:
        """Forget a failure that has been blamed on someone, who may finish the same code again."""
        self._results.pop(self._key(settings, commit), None)

    def _key(self, settings: Settings, commit: str) -> tuple[str, ...]:
        code = [
            entry for entry in git_paths(self._checkout, "ls-tree", commit) if not entry.endswith(f"\t{layout.FOLDER}")
        ]
        return (*(settings.get(f"foxroom.{name}") or "" for name in ("check", "setup", "checktimeout")), *code)

    def _worktree_at(self, commit: str) -> Checkout:
        """Check a commit out. Of what earlier runs have left there, only ignored files stay."""
        path = worktree_path(self._checkout)
        if (worktree := worktrees.worktree_at(self._checkout, path)) is None:
            git(
                self._checkout, *_NO_HOOKS, "worktree", "add", "--quiet", "--force", "--force", "--detach", path, commit
            )
            worktree = find_checkout(path)
        files.remove(f"{worktree.git_dir}/index.lock")  # nobody else works here, so a run that was killed left it
        git(worktree, *_NO_HOOKS, "checkout", "--quiet", "--force", "--detach", commit)
        git(worktree, "clean", "--quiet", "-ffd")
        if os.path.exists(f"{path}/.gitmodules"):
            git(worktree, "submodule", "update", "--quiet", "--init", "--recursive", "--force")
        return worktree


def worktree_path(checkout: Checkout) -> str:
    return worktrees.path_for(checkout, CHECK_WORKTREE)
