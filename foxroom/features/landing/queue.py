"""Which finished work may land now, in what order, and why the rest waits."""

from collections.abc import Collection
from shlex import quote
from typing import NamedTuple

from foxroom.core.errors import suggest
from foxroom.core.text import in_brief
from foxroom.features.landing.base import HEADS, Bases
from foxroom.features.landing.noticing import follow_rewrites
from foxroom.features.members import presence
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.actions import RETURNED
from foxroom.features.tasks.code import is_commit_id
from foxroom.features.tasks.model import BLOCKED, IN_PROGRESS, IN_REVIEW, Task
from foxroom.features.tasks.queries import find_task, list_stories, list_tasks, task_events, unmerged_tasks
from foxroom.features.tasks.trailers import tasks_named_by
from foxroom.git import merging, refs
from foxroom.git.checkout import Checkout
from foxroom.git.log import commits_with_trailers
from foxroom.git.program import git
from foxroom.store import layout
from foxroom.store.redactions import has_redactions
from foxroom.store.session import Session


class Piece(NamedTuple):
    """Finished work that has not landed."""

    task: Task
    commit: str
    after: list[str]  # the ids of the work that must land first
    obstacle: str | None  # why it has to wait
    fault: tuple[str, str] | None  # why it has to go back to its owner, and how to mend that


def pieces_of(session: Session, room: Room, bases: Bases, *, may_be_anyones: Collection[str] | None) -> list[Piece]:
    """List the unlanded work, in order of dependency and then of finishing.

    Of other clones' work, only that whose id is in `may_be_anyones` may land; with None, all may.
    """
    checkout, tasks = session.checkout, sorted(unmerged_tasks(session, room), key=lambda task: task.closed_at or "")
    if not tasks:
        return []
    here = merging.existing(checkout, [task.commit or "" for task in tasks if is_commit_id(task.commit)])
    branches = refs.refs_named(checkout, HEADS)
    pieces = []
    for task in tasks:
        is_unmoved = branches.get(f"{HEADS}{task.branch}") == task.commit
        followed = task if is_unmoved or task.commit not in here else follow_rewrites(session, task, bases.tips)
        current, is_ours = followed or task, _is_this_clones(session, task)
        is_allowed = is_ours or may_be_anyones is None or task.id in may_be_anyones
        obstacle = _obstacle(checkout, room, current, branches, is_here=task.commit in here, is_ours=is_ours)
        if not is_allowed or (not is_ours and followed is None):
            obstacle = f"it is another clone's work. To check it here, a person runs: foxroom land {room.id} {task.id}"
        fault = (
            None if obstacle and followed else _fault(session, current, bases, is_dropped=followed is None and is_ours)
        )
        pieces.append(Piece(current, current.commit or "", [], obstacle, fault))
    return _in_order(_with_what_comes_first(session, room, pieces, bases))


def squashed_under_live_work(session: Session, room: Room, bases: Bases) -> list[str]:
    """List the landings that the base has lost to a squash, and on which unlanded work is built."""
    if bases.base == bases.default or bases.default is None:
        return []
    under_way = list_tasks(session, room, [IN_PROGRESS, BLOCKED], None)
    live = [f"{HEADS}{task.branch}" for task in under_way if task.branch and task.branch.isprintable()]
    live += [str(task.commit) for task in unmerged_tasks(session, room) if is_commit_id(task.commit)]
    in_default = [f"^{end}" for end in (bases.default.local, bases.default.remote) if end]
    merges = commits_with_trailers(session.checkout, [*live, *in_default], "--merges") if live else []
    return [
        merge.id
        for merge in merges
        if any(task.landed_as == merge.id and not task.unmerged for task in tasks_named_by(session, merge))
    ]


def needs_a_verdict(room: Room, task: Task) -> bool:
    return bool(room.review_required or task.blocker) and not task.reviewer


def _is_this_clones(session: Session, task: Task) -> bool:
    """Say whether the work was finished here. An agent in a sandbox leaves no mark on its events, but is known here."""
    completion = session.timeline.get(task.room, task.completion or "")
    if completion is None:
        return False
    if session.ledger.placements.is_from_this_clone(completion.seq):
        return True
    branches = {one.plain_branch() for one in (session.checkout, *session.checkout.siblings())}
    return presence.is_here(session.local, completion.sender) and task.branch in branches


def _obstacle(
    checkout: Checkout, room: Room, task: Task, branches: Collection[str], *, is_here: bool, is_ours: bool
) -> str | None:
    if not is_here:
        return "this clone does not have its commit. Push it from the clone that has, and run: git fetch"
    is_deleted = is_ours and task.branch and f"{HEADS}{task.branch}" not in branches
    if is_deleted and not git(checkout, "for-each-ref", "--count=1", f"--contains={task.commit}", HEADS):
        return f"its branch is not here. To land it all the same: git branch {quote(task.branch or '')} {task.commit}"
    if needs_a_verdict(room, task):
        why = f"{task.blocker} has blocked this very commit" if task.blocker else "nobody has approved it"
        return f"{why}: " + suggest("task review", room.id, task.id, "approve")
    return None


def _fault(session: Session, task: Task, bases: Bases, *, is_dropped: bool) -> tuple[str, str] | None:
    if is_dropped:
        short = (task.commit or "")[:12]
        return f"its commit {short} is not on {task.branch}", f"Commit what is meant to land, or: git merge {short}"
    if is_commit_id(task.commit) and has_redactions(session.ledger.index):
        from foxroom.features.redaction.erasing import files_with_hidden_text

        commits = git(session.checkout, "rev-list", "--ignore-missing", str(task.commit), "--not", *bases.tips).split()
        if paths := files_with_hidden_text(session, commits):
            fork = merging.fork_of(session.checkout, str(task.commit), bases.tips)
            mend = f"git reset --soft {fork} && git reset -q HEAD {layout.FOLDER} && git commit"
            return f"its commits hold redacted text, in {in_brief(paths, 3)}", f"Make one commit without that: {mend}"
    return None


def _with_what_comes_first(session: Session, room: Room, pieces: list[Piece], bases: Bases) -> list[Piece]:
    """Note what each piece depends on, and the other work whose unlanded commits it is built on."""
    owners = {piece.commit: piece.task.id for piece in reversed(pieces)}
    for task in (*list_stories(session, room.id, [IN_REVIEW]), *_sent_back(session, room)):
        owners.setdefault(task.commit or "", task.id)
    parents = _parents(session.checkout, [piece.commit for piece in pieces if is_commit_id(piece.commit)], bases.tips)
    noted = []
    for piece in pieces:
        needed = (find_task(session, room.id, id) for id in piece.task.depends_on)
        after = [one.id for one in needed if one and (one.unmerged or (one.is_open and one.returns))]
        after += [owners[commit] for commit in _history(piece.commit, parents) if commit in owners]
        noted.append(piece._replace(after=[id for id in dict.fromkeys(after) if id != piece.task.id]))
    return noted


def _sent_back(session: Session, room: Room) -> list[Task]:
    """List the work that is being mended, each with the commit that was sent back."""
    mended = (task for task in list_tasks(session, room, [IN_PROGRESS, BLOCKED], None) if task.returns)
    return [
        task._replace(commit=event.ref("commit"))
        for task in mended
        for event in task_events(session, task)
        if event.type.endswith(f".{RETURNED}")
    ]


def _parents(checkout: Checkout, commits: list[str], tips: list[str]) -> dict[str, list[str]]:
    """Return the parents of each unlanded commit in the history of these."""
    revisions = [*commits, *(f"^{tip}" for tip in tips)]
    rows = git(checkout, "rev-list", "--parents", "--ignore-missing", "--stdin", lines=revisions).splitlines()
    return {commit: parents for commit, *parents in map(str.split, rows)}


def _history(tip: str, parents: dict[str, list[str]]) -> set[str]:
    seen, waiting = set(), [tip]
    while waiting:
        if (commit := waiting.pop()) in parents and commit not in seen:
            seen.add(commit)
            waiting += parents[commit]
    return seen


def _in_order(pieces: list[Piece]) -> list[Piece]:
    """Put each piece after those that must land first. Pieces that wait for each other land together."""
    ordered, rest = list[Piece](), list(pieces)
    while rest:
        ids = {piece.task.id for piece in rest}
        free = next((piece for piece in rest if ids.isdisjoint(piece.after)), None)
        if free is None:  # as when one was mended on top of another that is built on it
            free = rest[0]
            held = {piece.task.id for piece in rest if piece.obstacle or piece.fault}
            ordered.append(free._replace(after=[id for id in free.after if id not in ids or id in held]))
        else:
            ordered.append(free)
        rest.remove(free)
    return ordered
