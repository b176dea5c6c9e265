"""The branch that each piece of work gets where the loop lands work, and removing it once that has landed."""

from collections.abc import Sequence

from foxroom.features.tasks.model import Task
from foxroom.features.tasks.queries import find_task
from foxroom.git import merging, refs, worktrees
from foxroom.git.checkout import Checkout
from foxroom.git.program import ask
from foxroom.store.local import LocalState
from foxroom.store.session import Session
from foxroom.store.store import Store

_BRANCHES = "work branches"  # local state: the room and the id of the work for which Foxroom made each


def name_for(worktree: Checkout, task: Task) -> str:
    return f"{worktrees.branch_for(worktree, worktree.root)}-{worktrees.plain_name(task.id)[:40]}"


def work_of(local: LocalState, branch: str | None) -> str | None:
    """Return the id of the work for which Foxroom made a branch, if it did."""
    made_for: list[str] | None = local.get(_BRANCHES).get(branch or "")
    return made_for[1] if made_for else None


def remember(store: Store, branch: str, task: Task) -> None:
    store.run(
        lambda session: session.local.put(
            _BRANCHES, value={**session.local.get(_BRANCHES), branch: [task.room, task.id]}
        )
    )


def remove_landed(store: Store, room: str, tips: Sequence[str]) -> None:
    """Remove those of our branches whose work has ended, which no checkout is on, and which hold nothing unlanded."""

    def ended(session: Session) -> dict[str, Task]:
        ours = {
            branch: find_task(session, room, id)
            for branch, (its_room, id) in session.local.get(_BRANCHES).items()
            if its_room == room
        }
        return {branch: task for branch, task in ours.items() if task and not (task.is_open or task.unmerged)}

    def forget(session: Session) -> None:
        kept = {branch: work for branch, work in session.local.get(_BRANCHES).items() if branch not in gone}
        session.local.put(_BRANCHES, value=kept)

    if not (store.local.get(_BRANCHES) and (tasks := store.run(ended))):
        return
    checkout, gone = store.checkout, set()
    commits = refs.refs_named(checkout, "refs/heads/")
    ends = {branch: commits.get(f"refs/heads/{branch}") for branch in tasks}
    landed = merging.reached_from(checkout, tips, {end for end in ends.values() if end})
    for branch, end in ends.items():
        has_landed = end in landed or (end == tasks[branch].commit and tasks[branch].landed_as)
        if end is None or (has_landed and _remove(checkout, branch, end)):
            gone.add(branch)
    store.run(forget)


def _remove(checkout: Checkout, branch: str, commit: str) -> bool:
    is_free = worktrees.holder_of(checkout, branch) is None
    return is_free and ask(checkout, "update-ref", "-d", f"refs/heads/{branch}", commit) is not None
