"""Moving an agent's worktree to another branch or commit, where Foxroom may."""

from contextlib import suppress

from foxroom.core import clock
from foxroom.core.text import in_brief
from foxroom.features.members import presence
from foxroom.features.members.agent_records import launch_of
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.queries import held_by
from foxroom.features.worktrees import branches, own_files
from foxroom.features.worktrees.preparing import update_submodules
from foxroom.git import trees, worktrees
from foxroom.git.checkout import Checkout
from foxroom.git.head import branch_of
from foxroom.git.program import ask, gist, object_named, run_git, unattended
from foxroom.git.refs import unfinished_operation
from foxroom.git.snapshots import UNTRACKED, uncommitted
from foxroom.store import layout
from foxroom.store.store import Store


class CannotMove(Exception):
    """Its text says why, as in "it has uncommitted changes"."""


def worktree_of(store: Store, member: str | None) -> Checkout | None:
    """Return the worktree that Foxroom made for a member. It moves no other."""
    launch = launch_of(store.local, member or "")
    return worktrees.worktree_at(store.checkout, launch.folder) if launch and launch.own_worktree else None


def require_movable(worktree: Checkout, *, may_carry_untracked: bool) -> None:
    if unfinished := unfinished_operation(worktree):
        raise CannotMove(f"it is in the middle of a {unfinished}")
    changed = uncommitted(worktree, layout.FOLDER)
    if paths := [path for path, how in changed.items() if how != UNTRACKED or not may_carry_untracked]:
        raise CannotMove(f"it has uncommitted changes to {in_brief(paths, 3)}")
    if ask(worktree, "rev-list", "-1", "HEAD", "--not", "--branches", "--tags", "--remotes"):
        raise CannotMove("it has commits that are on no branch")


def switch(store: Store, worktree: Checkout, branch: str, commit: str) -> None:
    """Put a worktree on a branch, and that at a commit. Git refuses to overwrite an untracked file."""
    if (holder := worktrees.holder_of(worktree, branch)) and holder.root != worktree.root:
        raise CannotMove(f"{branch} is checked out in {holder.root}")
    coming = [one.path for one in trees.changes_between(worktree, "HEAD", commit, layout.ROOMS)]
    with own_files.out_of_the_way(store, {worktree: coming}, worktree), unattended(None):
        options = ("--quiet", "--no-track", "-B", branch, commit)
        failed, _, said = run_git(worktree, ["checkout", *options])
        # Git also fails when only its post-checkout hook has.
        if failed and (branch_of(worktree), trees.resolve(worktree, "HEAD")) != (branch, commit):
            raise CannotMove(gist(said))
    update_submodules(store, worktree)


def go_back_to(store: Store, task: Task) -> None:
    """Put an idle agent with nothing else in hand back on the branch of work that is returned to it."""
    owner, branch = task.owner or "", task.branch or ""
    worktree = worktree_of(store, owner) if branches.work_of(store.local, branch) == task.id else None
    if worktree is None or presence.activity_of(store.local, owner, clock.now_ms()) != presence.IDLE:
        return
    held = store.run(lambda session: held_by(session, get_room(session, task.room), owner))
    commit = object_named(worktree, f"refs/heads/{branch}")
    if commit and branch_of(worktree) != branch and not any(one.owner and one.id != task.id for one in held):
        with suppress(CannotMove):  # its claim will say why
            require_movable(worktree, may_carry_untracked=False)
            switch(store, worktree, branch, commit)
