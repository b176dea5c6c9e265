"""Finding the code of work that is being finished, or offered for review."""

from collections.abc import Iterator
from shlex import quote
from typing import NamedTuple

from foxroom.core.errors import Refused
from foxroom.core.names import same_name
from foxroom.core.text import in_brief
from foxroom.features.landing.base import HEADS, Bases, bases_of
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.code import is_commit_id
from foxroom.features.tasks.model import BLOCKED, IN_PROGRESS, Task
from foxroom.features.tasks.queries import list_tasks, task_events, unmerged_tasks
from foxroom.features.tasks.replay import Replay
from foxroom.features.tasks.workflow import Fields
from foxroom.git import merging
from foxroom.git.checkout import MAIN, Checkout
from foxroom.git.head import branch_of
from foxroom.git.program import ask, git_paths, object_named
from foxroom.git.refs import unfinished_operation
from foxroom.store import layout
from foxroom.store.session import Session

_MOST_CLAIMS = 200
_IF_NO_CODE = "If this work has no code, add --no-code."


class Claim(NamedTuple):
    """What the room knows of where a piece of work was done. Git is asked about it outside the lock."""

    room: Room
    task: Task
    checkout: str  # the name of the one where it was claimed; empty if that was in another clone, or in a sandbox
    second: int  # when
    by_its_owner: bool  # whether they are the one who finishes it
    other_branches: set[str]  # those of other claims
    other_commits: list[str]  # those of other work that has not landed


class _Place(NamedTuple):
    branch: str | None
    tip: str
    checkout: Checkout | None


def claim_of(session: Session, room: Room, task: Task, finisher: str) -> Claim:
    claimed = Replay(task_events(session, task)).last.get("claim")
    under_way = [one for one in list_tasks(session, room, [IN_PROGRESS, BLOCKED], _MOST_CLAIMS) if one.id != task.id]
    others = [one for one in (*unmerged_tasks(session, room), *under_way) if one.completion and one.id != task.id]
    return Claim(
        room,
        task,
        checkout=session.ledger.placements.writer_of(claimed.seq) if claimed else "",
        second=claimed.ms // 1000 if claimed else 0,
        by_its_owner=same_name(task.owner, finisher),
        other_branches={one.branch for one in under_way if one.branch and one.branch != task.branch},
        other_commits=[one.commit for one in others if one.commit and is_commit_id(one.commit)],
    )


def code_of(here: Checkout, claim: Claim, *, must_be_committed: bool = True) -> Fields:
    """Return the fields that record the work's code in an event. Work with no commits of its own has only a `head`."""
    bases = bases_of(here, claim.room)
    places = list(_places(here, claim, bases))
    shared = [*bases.tips, *merging.existing(here, claim.other_commits)]
    candidates = [place for place in places if bases.tips and place.tip not in shared]
    own = next((one for one in candidates if merging.has_own_commits(here, one.tip, shared, layout.FOLDER)), None)
    if must_be_committed:
        worktrees = [place.checkout for place in (own, *places) if place and place.checkout]
        if linked := next((one for one in worktrees if one.name != MAIN), None):
            _require_committed(linked, claim.task)
        _require_its_branch(claim, bases, places, own)
        _require_no_commits_off_its_branch(here, claim, candidates, shared)
        if own is None and bases.tips:
            _require_no_stray_code(here, claim, shared)
    if own is None:
        return {"head": places[0].tip} if places else {}
    fork = merging.fork_of(here, own.tip, shared)
    stat = merging.diffstat(here, fork, own.tip, layout.FOLDER) if fork else None
    return {"commit": own.tip, "branch": own.branch, "fork": fork, "diffstat": stat}


def _places(here: Checkout, claim: Claim, bases: Bases) -> Iterator[_Place]:
    """Yield where the code may be, the likeliest first: the claim's branch, or one that its owner has begun since."""
    branch, checkouts = claim.task.branch, {one: branch_of(one) for one in (here, *here.siblings())}
    for ref in (HEADS + branch, bases.remote_prefix + branch) if branch and branch.isprintable() else ():
        if tip := object_named(here, f"{ref}^{{commit}}"):
            yield _Place(branch, tip, next((one for one in checkouts if checkouts[one] == branch), None))
            break
    for checkout, its_branch in checkouts.items():
        is_theirs = checkout.name == claim.checkout or (checkout == here and claim.by_its_owner)
        if is_theirs and (its_branch is None or its_branch not in (branch, *claim.other_branches)):
            tip, _, second = (ask(checkout, "log", "-1", "--no-show-signature", "--format=%H %ct") or "").partition(" ")
            if tip and (int(second) >= claim.second or checkout.name == claim.checkout != MAIN):
                yield _Place(its_branch, tip, checkout)


def _require_committed(worktree: Checkout, task: Task) -> None:
    if unfinished := unfinished_operation(worktree):
        hint = f"Finish that first: git {unfinished} --continue"
        raise Refused("uncommitted", f"{worktree.root} is in the middle of a {unfinished}.", hint)
    shown = ("--porcelain", "--no-renames", "--untracked-files=normal")
    if changed := git_paths(worktree, "status", *shown, "--", *merging.outside(layout.FOLDER)):
        files = in_brief([entry[3:] for entry in changed], 10)
        message = (
            f"{task.type.capitalize()} {task.id} is not finished: {worktree.root} has uncommitted changes to {files}."
        )
        raise Refused("uncommitted", message, f"Commit them, and finish it again. {_IF_NO_CODE}")


def _require_its_branch(claim: Claim, bases: Bases, places: list[_Place], own: _Place | None) -> None:
    """Refuse work whose code can only be in another clone."""
    branch = claim.task.branch
    is_elsewhere = branch and branch not in bases.names and all(place.branch != branch for place in places)
    if is_elsewhere and bases.tips and own is None and not claim.checkout and claim.task.status == IN_PROGRESS:
        hint = f"Finish it in the clone that has it, or fetch it first: git fetch. {_IF_NO_CODE}"
        raise Refused("no_branch", f"It was claimed on the branch {branch}, which this clone does not have.", hint)


def _require_no_commits_off_its_branch(here: Checkout, claim: Claim, places: list[_Place], shared: list[str]) -> None:
    """Refuse work that was claimed on a branch, and has commits on a detached HEAD. Nothing would keep those."""
    branch = claim.task.branch
    kept = [*shared, *(place.tip for place in places if place.branch)]
    for place in places:
        if branch and place.branch is None and merging.has_own_commits(here, place.tip, kept, layout.FOLDER):
            move = f"git switch {quote(branch)} && git merge {place.tip[:12]}"
            message = f"Commit {place.tip[:12]} is on no branch, and this work was claimed on {branch}."
            raise Refused("no_branch", message, f"If it is this work's, first: {move}. {_IF_NO_CODE}")


def _require_no_stray_code(here: Checkout, claim: Claim, shared: list[str]) -> None:
    """Refuse work with no code whose worktree has since got commits on another claim's branch. They may be its own."""
    worktree = next((one for one in (here, *here.siblings()) if one.name == claim.checkout != MAIN), None)
    branch = branch_of(worktree) if worktree else None
    if worktree and branch in claim.other_branches and merging.has_own_commits(worktree, "HEAD", shared, layout.FOLDER):
        message = f"Its branch {claim.task.branch} has no commits, but {branch} has."
        move = f"git branch --force {quote(claim.task.branch or '')} {quote(branch)}"
        raise Refused("no_code", message, f"If they are this work's, first: {move}. {_IF_NO_CODE}")
