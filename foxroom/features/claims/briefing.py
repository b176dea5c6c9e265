"""The answer to a claim: what its owner needs to start, in under 2 KB with the task's own line."""

from collections.abc import Iterator
from shlex import quote
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import FoxroomError
from foxroom.core.names import same_name
from foxroom.core.text import counted, first_line, in_brief, one_line
from foxroom.features.claims.earlier_work import EarlierWork, branches_before, earlier_work
from foxroom.features.claims.starting import Start, bring_up_to_date
from foxroom.features.landing.base import HEADS, Bases, bases_of, newest_tip
from foxroom.features.members import presence
from foxroom.features.messages.model import DECISION
from foxroom.features.reservations.queries import reservations
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.actions import RETURNED
from foxroom.features.tasks.code import is_commit_id
from foxroom.features.tasks.model import IN_PROGRESS, Task
from foxroom.features.tasks.queries import find_task, history, list_tasks, task_events, unmerged_tasks
from foxroom.features.tasks.replay import Replay
from foxroom.features.timeline.entries import entry_of
from foxroom.features.worktrees import branches
from foxroom.git import merging, worktrees
from foxroom.git.checkout import MAIN, Checkout
from foxroom.git.head import branch_of
from foxroom.git.snapshots import uncommitted
from foxroom.store import layout
from foxroom.store.session import Session
from foxroom.store.store import Store

_BUDGET = 1750  # bytes, with the title and labels; the rest of 2 KB is for the task's line
_MOST_OTHERS, _MOST_NEEDED, _SHORTEST_LINE = 5, 8, 90


class _Known(NamedTuple):
    """What the room knows. Git is asked afterwards, outside the lock."""

    room: Room
    needed: list[Task]
    background: list[str]  # why it came back, and the notes and decisions around it
    earlier_branches: dict[str, str]
    elsewhere: set[str]  # those who worked on them in other clones
    others: list[Task]  # under way, or waiting to land
    reserved: list[str]
    leaves_open_work: bool


def begin(store: Store, task: Task, *, is_resumed: bool) -> str:
    """Bring the checkout up to date for work that has been claimed, and return the briefing."""
    here = store.checkout
    known = store.run(lambda session: _known_of(session, task))
    try:
        bases = bases_of(here, known.room)
        earlier = earlier_work(here, bases, known.earlier_branches, known.elsewhere)
        steps = []
        if tip := newest_tip(here, bases):
            commits = merging.existing(
                here, [str(one.commit) for one in known.needed if one.unmerged and is_commit_id(one.commit)]
            )
            unlanded = [one for one in known.needed if one.commit in commits]
            steps = bring_up_to_date(
                store, Start(task, bases, tip, unlanded, earlier, is_resumed, known.leaves_open_work)
            )
            if store.is_writable():
                branches.remove_landed(store, task.room, bases.tips)
        steps += _earlier_lines(here, earlier) if earlier else []
        others = [_what_is_changed(here, bases, other) for other in known.others]
    except (FoxroomError, OSError) as error:  # the claim itself stands
        steps, others = [f"Git could not say whether this checkout is up to date: {first_line(str(error), 200)}"], []
    own = [f"description: {task.description}"] if task.description else []
    own += [f"criterion: {criterion}" for criterion in task.criteria]
    return _fitted(task, steps, [own, known.background, [*others, *known.reserved]])


def _known_of(session: Session, task: Task) -> _Known:
    room, events = get_room(session, task.room), task_events(session, task)
    last = Replay(events).last
    needed = [one for id in task.depends_on[:_MOST_NEEDED] if (one := find_task(session, room.id, id))]
    back = last.get(RETURNED)
    background = []
    if back and ("complete" not in last or last["complete"] < back):
        background.append("It came back: " + "; ".join(filter(None, (back.text("reason"), back.text("notes")))))
    background += [f"decided: {text}" for text in _decisions(session, task)]
    for one in needed:
        background.append(
            f"needs {one.id} ({one.status}) {first_line(one.title, 50)}" + (f": {one.notes}" if one.notes else "")
        )
        background += [f"decided in {one.id}: {text}" for text in _decisions(session, one)]
    earlier = branches_before(events, last.get("claim"))
    active = [*list_tasks(session, room, [IN_PROGRESS], 4 * _MOST_OTHERS), *unmerged_tasks(session, room)]
    held = (one for one in reservations(session, clock.now_ms()) if not same_name(one.holder, task.owner))
    branch = branch_of(session.checkout)
    left = find_task(session, room.id, branches.work_of(session.local, branch) or "")
    return _Known(
        room,
        needed,
        background,
        earlier,
        elsewhere={name for name in earlier.values() if not presence.is_here(session.local, name)},
        others=[one for one in active if not same_name(one.owner, task.owner)][:_MOST_OTHERS],
        reserved=[f"{one.holder} has reserved {in_brief(one.globs, 4)}" for one in held][:_MOST_OTHERS],
        leaves_open_work=bool(left and left.is_open)
        or any(one.is_open and one.branch == branch and one.id != task.id for one in active),
    )


def _decisions(session: Session, task: Task) -> list[str]:
    """Return the texts of the decisions that are tied to a task, newest first."""
    entries = (entry_of(session, event) for event in reversed(history(session, task)))
    return [
        str(entry.fields.get("body") or entry.fields.get("notes")).replace(f"[{DECISION}]", "").strip()
        for entry in entries
        if DECISION in entry.markers and entry.fields.get("notes", "") != task.notes
    ]


def _earlier_lines(here: Checkout, work: EarlierWork) -> Iterator[str]:
    if work.commit is None:
        yield f"{work.member} began this on the branch {work.branch}, which this clone does not have. Try: git fetch"
    if work.subjects:
        named = "; ".join(first_line(subject, 40) for subject in work.subjects[:3])
        has_them = merging.reached_from(here, ["HEAD"], [work.commit or ""])
        advice = "" if has_them else f" To take them: git merge {quote(work.branch)}"
        yield f"{work.member} left {counted(len(work.subjects), 'commit')} on {work.branch} ({named}).{advice}"
    if work.worktree and work.uncommitted:
        files = first_line(in_brief(work.uncommitted, 6), 200)
        yield f"{work.member} left uncommitted changes to {files} in {work.worktree.root}, on {work.branch}."


def _what_is_changed(here: Checkout, bases: Bases, other: Task) -> str:
    """Say who has some other work, and which files it changes as far as this clone can see."""
    worktree = worktrees.holder_of(here, other.branch) if other.is_open and other.branch else None
    paths, commit = list[str](), other.commit if is_commit_id(other.commit) else None
    if worktree and worktree.name != MAIN:
        paths, commit = list(uncommitted(worktree, layout.FOLDER)), HEADS + str(other.branch)
    if commit and (fork := merging.fork_of(here, commit, bases.tips)):
        paths += merging.changed_files(here, fork, commit, layout.FOLDER)
    files = f": {in_brief(sorted(set(paths)), 6)}" if paths else ""
    doing = "is on" if other.is_open else "waits to land"
    return f"{other.owner or other.completed_by} {doing} {other.id} {first_line(other.title, 40)}{files}"


def _fitted(task: Task, steps: list[str], sections: list[list[str]]) -> str:
    """Fit the lines to the budget. The longest are cut first, and then the fullest section loses its last."""
    budget = _BUDGET - min(len(f"{task.title}{task.labels}".encode()), _BUDGET // 2)
    shown, longest = [[one_line(line) for line in section] for section in sections], budget
    whole = [line for section in shown for line in section]
    while True:
        kept = [_cut(line, longest) for section in shown for line in section]
        more = [] if kept == whole else [f"Some is cut. See: foxroom task show {task.room} {task.id}"]
        text = "\n".join([*map(one_line, steps), *kept, *more])
        if len(text.encode()) + 2 * text.count("\n") <= budget or not kept:
            return _cut(text, budget)
        if longest > _SHORTEST_LINE:
            longest = longest * 9 // 10
        else:
            max(reversed(shown), key=len).pop()


def _cut(text: str, most_bytes: int) -> str:
    encoded = text.encode(errors="replace")
    return text if len(encoded) <= most_bytes else encoded[: most_bytes - 3].decode(errors="ignore") + "…"
