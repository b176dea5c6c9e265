"""The lines of work that could conflict: this clone's checkouts, and the branches of claimed or finished work."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from foxroom.features.landing.base import HEADS, Bases, Tip, bases_of, newest_tip
from foxroom.features.landing.checking import CHECK_WORKTREE
from foxroom.features.members import presence
from foxroom.features.members.agent_records import launches
from foxroom.features.members.identity import seats
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.code import is_commit_id
from foxroom.features.tasks.model import BLOCKED, IN_PROGRESS, Task
from foxroom.features.tasks.queries import list_tasks, unmerged_tasks
from foxroom.git import merging, refs, worktrees
from foxroom.git.checkout import MAIN, Checkout
from foxroom.git.head import branch_of
from foxroom.git.program import object_named
from foxroom.store.session import Session
from foxroom.store.store import Store

_MOST_TASKS = 100  # of a room


class Side(NamedTuple):
    name: str  # its branch
    commit: str
    base: Tip | None
    checkout: Checkout | None = None  # whose uncommitted files count too
    task: Task | None = None
    members: tuple[str, ...] = ()  # who works on it; the task's owner is first
    room: str | None = None


def sides_of(store: Store, on_skip: Callable[[str], None]) -> list[Side]:
    """List the sides. `on_skip` hears of each checkout that cannot be compared, and why."""
    rooms, tasks = store.run(_work)
    checkouts = [one for one in store.checkouts() if os.path.basename(one.root) != CHECK_WORKTREE]
    if len(checkouts) == 1 and not _deleted(store) and not tasks:
        return []
    here = store.checkout
    bases = {room.id: bases_of(here, room) for room in rooms} or {"": bases_of(here, Room(""))}
    tips = {room: newest_tip(here, its_bases) or _tip_of(checkouts) for room, its_bases in bases.items()}
    commits = refs.refs_named(here, HEADS, next(iter(bases.values())).remote_prefix)
    for name in _deleted(store):
        on_skip(f"the worktree {name}, whose folder has been deleted")
    sides = {}
    for checkout in checkouts:
        branch = branch_of(checkout)
        commit = commits.get(f"{HEADS}{branch}") if branch else object_named(checkout, "HEAD")
        if unfinished := refs.unfinished_operation(checkout):
            on_skip(f"{checkout.root}, which is in the middle of a {unfinished}")
        elif commit:
            side = _of_checkout(store, checkout, branch, commit, tasks)
            sides[side.name] = side._replace(base=tips.get(side.room or "", next(iter(tips.values()))))
    for task in tasks:
        for side in _of_work(store, task, bases[task.room], commits):
            if worktrees.holder_of(here, side.name) is None:
                sides.setdefault(side.name, side._replace(base=tips[task.room]))
    return list(sides.values())


def _work(session: Session) -> tuple[list[Room], list[Task]]:
    """Return the open rooms, and their work that has a branch: first what is under way, the latest first."""
    rooms = [get_room(session, name) for name in session.timeline.rooms()]
    rooms = [room for room in rooms if room.is_for_a_team and not room.closed]
    under_way = [task for room in rooms for task in list_tasks(session, room, [IN_PROGRESS, BLOCKED], _MOST_TASKS)]
    under_way.sort(key=lambda task: task.heartbeat_at or "", reverse=True)
    finished = [task for room in rooms for task in reversed(unmerged_tasks(session, room)[-_MOST_TASKS:])]
    return rooms, [task for task in (*under_way, *finished) if task.branch and task.branch.isprintable()]


def _tip_of(checkouts: list[Checkout]) -> Tip | None:
    """Where there is no default branch, the main checkout stands in for the base."""
    main = next((one for one in checkouts if one.name == MAIN), checkouts[0])
    commit = object_named(main, "HEAD")
    return Tip(branch_of(main) or commit, commit) if commit else None


def _deleted(store: Store) -> list[str]:
    folder, present = (
        f"{store.checkout.common_dir}/worktrees",
        {CHECK_WORKTREE, *(one.name for one in store.checkouts())},
    )
    return sorted(set(os.listdir(folder)) - present) if os.path.isdir(folder) else []


def _of_checkout(store: Store, checkout: Checkout, branch: str | None, commit: str, tasks: list[Task]) -> Side:
    its_tasks = [task for task in tasks if task.branch == branch and presence.is_here(store.local, task.owner or "")]
    workers = [(task.owner or "", task.room) for task in its_tasks]
    workers += [(one.id, one.room or "") for one in launches(store.local) if one.folder == checkout.root]
    if checkout.name != MAIN:  # an agent that joined from the main checkout may work anywhere
        workers += [(seat["member"], seat["room"]) for seat in seats(store.local) if seat["checkout"] == checkout.name]
    name = branch or f"{os.path.basename(checkout.root)} (no branch)"
    members = tuple(dict.fromkeys(member for member, _ in workers))
    return Side(name, commit, None, checkout, next(iter(its_tasks), None), members, workers[0][1] if workers else None)


def _of_work(store: Store, task: Task, bases: Bases, commits: dict[str, str]) -> Iterator[Side]:
    """Yield the side of work that no checkout shows: its branch here, or as another machine has pushed it."""
    if task.branch in bases.names:
        return
    is_ours = presence.is_here(store.local, task.owner or "") and f"{HEADS}{task.branch}" in commits
    ref = f"{HEADS if is_ours else bases.remote_prefix}{task.branch}"
    commit = commits.get(ref)
    if commit and task.unmerged and is_commit_id(task.commit) and task.commit != commit:
        commit = next(iter(merging.existing(store.checkout, [task.commit or ""])), commit)
    if commit:
        name = ref.removeprefix(HEADS).removeprefix("refs/remotes/")
        yield Side(name, commit, None, None, task, (task.owner,) if task.owner else (), task.room)
