"""Bringing a checkout up to date for a claim. Where Foxroom may not move it, its owner is told what it lacks."""

from collections.abc import Iterator
from shlex import quote
from typing import NamedTuple

from foxroom.core.errors import FoxroomError, suggest
from foxroom.core.text import counted, first_line, in_brief
from foxroom.features.claims.earlier_work import EarlierWork, copy_uncommitted, has_landed, unlanded_commits
from foxroom.features.landing.base import HEADS, Bases, Tip
from foxroom.features.tasks.model import Task
from foxroom.features.worktrees import branches
from foxroom.features.worktrees.switching import CannotMove, require_movable, switch, worktree_of
from foxroom.git import merging, trees
from foxroom.git.head import branch_of
from foxroom.git.log import log
from foxroom.git.orphan import commit_tree
from foxroom.git.program import object_named
from foxroom.git.settings import Settings, loop_lands
from foxroom.store import layout
from foxroom.store.store import Store

_MOST_NAMED = 3


class Start(NamedTuple):
    task: Task
    bases: Bases
    tip: Tip
    unlanded: list[Task]  # what it depends on, whose commits this clone has
    earlier: EarlierWork | None
    is_resumed: bool  # its owner goes back to it
    leaves_open_work: bool  # the checkout is on the branch of other work that is not finished


def bring_up_to_date(store: Store, start: Start) -> list[str]:
    """Move the checkout if it is the owner's own worktree. Return what they must know of it."""
    notes: list[str] = []
    if worktree_of(store, start.task.owner) == store.checkout and store.is_writable():
        lands = loop_lands(store.checkout)
        try:
            notes += _onto_its_own_branch(store, start) if lands else _catch_up(store, start)
        except (CannotMove, FoxroomError) as why:
            notes.append(f"Your worktree was not moved: {first_line(str(why), 200)}.")
            if lands:
                other = branches.work_of(store.local, branch_of(store.checkout))
                whose = f"what belongs to {other}" if other and other != start.task.id else "what belongs here"
                again = suggest("task claim", start.task.room, start.task.id)
                notes[-1] += f" For this work's branch, commit here {whose}, then: {again}"
                if start.is_resumed and start.task.returns:
                    return notes
    return [*notes, *_what_it_lacks(store, start)]


def _onto_its_own_branch(store: Store, start: Start) -> Iterator[str]:
    here, task, earlier = store.checkout, start.task, start.earlier
    branch, old_branch = branches.name_for(here, task), branch_of(here)
    if start.is_resumed and task.returns and task.branch and task.branch not in start.bases.names:
        branch = task.branch  # where the commits are that came back
    own = object_named(here, HEADS + branch)
    if branch == old_branch and (start.is_resumed or (earlier and earlier.branch == branch)):
        return
    require_movable(here, may_carry_untracked=not start.leaves_open_work)
    taken_over = earlier if earlier and earlier.is_local and not (own and start.is_resumed) else None
    left_behind = _unrecorded_commits(store, start, old_branch, taken_over)
    switch(store, here, branch, own if own and start.is_resumed else _first_commit(store, start, own, taken_over))
    if own is None:
        branches.remember(store, branch, task)
    if taken_over and taken_over.uncommitted and taken_over.worktree != here:
        copy_uncommitted(taken_over, here)
    yield f"You are on the branch {branch}" + (", which has the earlier work." if taken_over else ".")
    if left_behind:
        kept = f"{old_branch} keeps {counted(left_behind, 'unlanded commit')}"
        yield f"{kept}. If this work needs that: git merge {quote(old_branch or '')}"


def _unrecorded_commits(store: Store, start: Start, branch: str | None, taken_over: EarlierWork | None) -> int:
    """Count the unlanded commits on a branch that is being left, unless it is known whose they are."""
    here = store.checkout
    if branch is None or branches.work_of(store.local, branch) or (taken_over and taken_over.branch == branch):
        return 0
    return len(unlanded_commits(here, "HEAD", start.bases.tips))


def _first_commit(store: Store, start: Start, own: str | None, taken_over: EarlierWork | None) -> str:
    """Merge what the work builds on into the base. What conflicts with that is taken alone, for its owner to merge."""
    here, commit = store.checkout, start.tip.commit
    wanted = [one.commit for one in start.unlanded]
    wanted += [taken_over.commit] if taken_over and taken_over.subjects else []
    wanted += [own] if own and not has_landed(here, own, start.bases.tips) else []
    for other in filter(None, wanted):
        if trees.is_ancestor(here, other, commit):
            continue
        merged = None if trees.is_ancestor(here, commit, other) else merging.merge(here, other, commit)
        message = f"Merge branch '{start.tip.name}'"
        is_clean = merged and not merged.conflicts
        commit = (
            commit_tree(here, Settings(here), merged.tree, [other, commit], message) if merged and is_clean else other
        )
    if taken_over and taken_over.commit and own is None:
        changed_since = merging.changed_files(here, taken_over.commit, commit, layout.FOLDER)
        if set(changed_since) & set(taken_over.uncommitted):  # copying those files would undo newer changes
            return taken_over.commit
    return commit


def _catch_up(store: Store, start: Start) -> Iterator[str]:
    """Move the agent's one branch to the base, once all that it holds has landed."""
    here, commit = store.checkout, start.tip.commit
    branch = branch_of(here)
    if not branch or branch in start.bases.names or trees.is_ancestor(here, commit, "HEAD"):
        return
    if not has_landed(here, head := trees.resolve(here, "HEAD"), [commit]):
        return
    require_movable(here, may_carry_untracked=True)
    only_here = (one for one in trees.changes_between(here, commit, head, layout.ROOMS) if one.old is None)
    if not trees.is_ancestor(here, head, commit) and any(only_here):  # dropping its commits would drop those events
        if (merged := merging.merge(here, head, commit)).conflicts:
            raise CannotMove(
                f"it has events that {start.tip.name} lacks, and conflicts in {in_brief(merged.conflicts, 3)}"
            )
        commit = commit_tree(here, Settings(here), merged.tree, [head, commit], f"Merge branch '{start.tip.name}'")
    switch(store, here, branch, commit)
    yield f"Your branch {branch} has been brought up to date with {start.tip.name}."


def _what_it_lacks(store: Store, start: Start) -> Iterator[str]:
    here, task = store.checkout, start.task
    if start.is_resumed and task.returns and task.branch and task.branch != branch_of(here):
        yield f"This work is on another branch: git switch {quote(task.branch)}"
        return
    if lacking := log(here, [start.tip.commit, "^HEAD"], "--no-merges", "-100", paths=merging.outside(layout.FOLDER)):
        named = "; ".join(f"{one.id[:7]} {first_line(one.subject, 40)}" for one in lacking[:_MOST_NAMED])
        count = counted(len(lacking), "commit") if len(lacking) < 100 else "100 or more commits"
        yield f"This checkout lacks {count} of {start.tip.name} ({named}). Run: git merge {quote(start.tip.name)}"
    for needed in start.unlanded[:_MOST_NAMED]:
        if not trees.is_ancestor(here, commit := needed.commit or "", "HEAD"):
            yield f"It lacks the code of {needed.id}, which has not landed. Run: git merge {commit[:12]}"
