"""Making a worktree ready for work: its number, ignored files, git hooks, submodules, and the set-up command."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from foxroom.core import files
from foxroom.core.errors import FoxroomError
from foxroom.core.text import in_brief
from foxroom.features.worktrees.commands import NUMBER_FILE, Runner
from foxroom.git.checkout import Checkout
from foxroom.git.program import GitFailed, git, git_paths, run_git
from foxroom.git.settings import Settings
from foxroom.store.store import Store

_INCLUDE = ".worktreeinclude"
_SET_UP = "foxroom-set-up"  # in the worktree's git folder: the set-up command that has run there
_MOST_AT_ONCE = 4


def prepare_all(store: Store, worktrees: list[Checkout], runner: Runner) -> None:
    """Prepare several at once, and raise the first failure once all have ended."""
    settings = Settings(store.checkout)
    with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
        list(pool.map(lambda worktree: prepare(store, worktree, settings, runner), worktrees))


def prepare(store: Store, worktree: Checkout, settings: Settings, runner: Runner) -> None:
    """Do what has not been done for this worktree yet. No file that it has is overwritten."""
    if not os.path.exists(f"{worktree.git_dir}/{NUMBER_FILE}"):
        _hide_from_its_checkout(store, worktree)
        update_submodules(store, worktree)
        _give_a_number(store, worktree)
    _copy_ignored_files(store, worktree, settings)
    command, mark = settings.get("foxroom.setup"), f"{worktree.git_dir}/{_SET_UP}"
    if command and files.read(mark) != os.fsencode(command):
        runner.on_progress(f"Setting up {worktree.root}: {command}")
        if failure := runner.run(command, worktree, settings, f"setup-{worktree.name}.log"):
            message = f"The set-up of {worktree.root} {failure.how}:\n{failure.tail}"
            hint = f"Its output is in {failure.log}. To change it: git config foxroom.setup COMMAND"
            raise FoxroomError("setup_failed", message, hint)
        files.replace(mark, os.fsencode(command))


def update_submodules(store: Store, worktree: Checkout) -> None:
    if os.path.exists(f"{worktree.root}/.gitmodules"):
        try:
            git(worktree, "submodule", "update", "--quiet", "--init", "--recursive")
        except GitFailed as error:
            store.warn(f"{worktree.root} lacks some submodules. {error.message}")


def _give_a_number(store: Store, worktree: Checkout) -> None:
    with store.local.lock("worktree numbers", wait=True):
        taken = {files.read(f"{other.git_dir}/{NUMBER_FILE}") for other in worktree.siblings()}
        free = next(number for number in (b"%d" % one for one in count(1)) if number not in taken)
        files.replace(f"{worktree.git_dir}/{NUMBER_FILE}", free)


def _hide_from_its_checkout(store: Store, worktree: Checkout) -> None:
    """Have git ignore a folder of worktrees that is inside the main checkout, and holds nothing else."""
    folder, roots = os.path.dirname(worktree.root), {one.root for one in store.checkouts()}
    is_inside = any(folder.startswith(f"{root}/") for root in roots)
    if is_inside and all(f"{folder}/{name}" in roots for name in os.listdir(folder)):
        files.replace(f"{folder}/.gitignore", b"*\n")


def _copy_ignored_files(store: Store, worktree: Checkout, settings: Settings) -> None:
    source = next((one for one in store.checkouts() if one.root == store.checkout.main_root()), store.checkout)
    new = [path for path in _wanted_from(source, settings) if not os.path.lexists(f"{worktree.root}/{path}")]
    for path in new:
        os.makedirs(os.path.dirname(f"{worktree.root}/{path}"), exist_ok=True)
        shutil.copy2(f"{source.root}/{path}", f"{worktree.root}/{path}", follow_symlinks=False)
    # These are often secrets, and the rule that ignores them may not be committed yet.
    if exposed := sorted(set(new) - _ignored_among(worktree, new)):
        for path in exposed:
            files.remove(f"{worktree.root}/{path}")
        store.warn(
            f"{worktree.root} does not get {in_brief(exposed)}: git would not ignore that there. Commit .gitignore."
        )


def _wanted_from(source: Checkout, settings: Settings) -> set[str]:
    """List the ignored files that `.worktreeinclude` names, and those of a hooks folder such as husky's."""
    wanted = []
    if os.path.isfile(f"{source.root}/{_INCLUDE}"):
        wanted += git_paths(source, "ls-files", "--others", "--ignored", f"--exclude-from={_INCLUDE}")
    hooks = os.path.normpath(settings.get("core.hookspath") or "/")
    if not hooks.startswith(("/", "~", "..")):
        wanted += git_paths(source, "ls-files", "--others", "--", f":(literal){hooks}")
    return _ignored_among(source, [path for path in wanted if not path.endswith("/")])


def _ignored_among(checkout: Checkout, paths: list[str]) -> set[str]:
    if not paths:
        return set()
    _, output, _ = run_git(checkout, ["check-ignore", "-z", "--stdin"], stdin=os.fsencode("\0".join(paths)))
    return set(os.fsdecode(output).split("\0")) - {""}
