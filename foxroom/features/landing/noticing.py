"""Noticing that finished work has landed, however that was done, and following its commit until then.

Whether it has landed is kept in the index, since that depends on this clone's branches as well as on the events.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress

from foxroom.core.errors import FoxroomError
from foxroom.core.event import Event
from foxroom.features.entities import task_id_of
from foxroom.features.landing import events
from foxroom.features.landing.base import HEADS, bases_of
from foxroom.features.landing.finishing import claim_of, code_of
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.actions import COMMITTED, LANDED
from foxroom.features.tasks.code import is_commit_id
from foxroom.features.tasks.model import FINISHED, Task
from foxroom.features.tasks.queries import find_task, reloaded, task_of, unmerged_tasks
from foxroom.git import merging, rewrites
from foxroom.git.program import object_named
from foxroom.git.stamps import refs_stamp
from foxroom.store import layout
from foxroom.store.index import StampCache
from foxroom.store.session import Session

_MOST_COMPARED = 30  # pieces of work, the latest: comparing one's content takes several git processes


def notice_landings(session: Session, cache: StampCache, arrived: Sequence[Event] | None) -> None:
    """Bring the index up to date with the bases. The cache holds their tips at the last look."""
    seen, tips, watched = (cache.answer or {}).get("tips", {}), {}, dict[str, None]()
    rooms = [get_room(session, name) for name in session.timeline.rooms()]
    for room in rooms:
        watched |= dict.fromkeys(bases_of(session.checkout, room).watched)
    stamp = refs_stamp(session.checkout, watched)  # before the tips are read, so that no move is missed
    named = {task_id_of(event) for event in arrived or ()}
    for room in rooms:
        tips[room.id] = now = bases_of(session.checkout, room).tips
        before = seen.get(room.id)
        has_dropped = before is None or (
            before != now and merging.reached_from(session.checkout, now, before) != set(before)
        )
        if has_dropped:
            tasks = [task_of(session, state) for state in session.states.with_code(room.id)]
        else:
            tasks = [
                one for one in unmerged_tasks(session, room) if before != now or arrived is None or one.id in named
            ]
        _look_for(session, room, tasks, now)
    cache.keep(stamp, {"refs": list(watched), "tips": tips})


def _look_for(session: Session, room: Room, tasks: list[Task], tips: list[str]) -> None:
    landed = _known_to_be_in(session, tasks, tips)
    rest = [task for task in tasks if task.id not in landed and is_commit_id(task.commit)]
    here = merging.existing(session.checkout, [task.commit or "" for task in rest])
    for task in [task for task in rest if task.commit in here][-_MOST_COMPARED:]:
        with suppress(FoxroomError):  # as where git cannot write, or is too old: it is then not known to have landed
            if _find_by_content(session, task, tips):
                landed.add(task.id)
    for task in tasks:
        if task.id in landed:
            session.states.note_merged(room.id, task.entity, task.completion or "", by_trailer=False)
        elif not task.unmerged:
            session.states.forget_merged(room.id, task.entity, [task.completion or ""], by_trailer=False)


def _known_to_be_in(session: Session, tasks: list[Task], tips: Collection[str]) -> set[str]:
    """Return the ids of the work whose commit, or whose landing's commit or file, is in one of the tips."""
    commits = {one for task in tasks for one in (task.commit, task.landed_as) if one and is_commit_id(one)}
    reached = merging.reached_from(session.checkout, tips, commits)
    landed = {task.id for task in tasks if reached & {task.commit, task.landed_as}}
    files = {task.landing_file for task in tasks if task.landing_file and task.id not in landed}
    found = merging.existing(session.checkout, [f"{tip}:{file}" for tip in tips for file in files])
    present = {name.partition(":")[2] for name in found}
    return landed | {task.id for task in tasks if task.landing_file in present}


def _find_by_content(session: Session, task: Task, tips: list[str]) -> bool:
    """Look for a squash or a rebase. The commit that is found is recorded, so that later edits do not matter."""
    task = follow_rewrites(session, task, tips) or task
    for tip in tips:
        if commit := merging.commit_with_its_content(session.checkout, task.commit or "", tip, layout.FOLDER):
            events.note(session, task, LANDED, {"as": commit}, commit)
            return True
    return False


def follow_rewrites(session: Session, task: Task, tips: list[str]) -> Task | None:
    """Return the work with its commit as amended or rebased. None if its branch has dropped that commit."""
    checkout, ref = session.checkout, f"{HEADS}{task.branch}"
    if not (task.branch and ref.isprintable() and object_named(checkout, ref)):
        return task
    if not is_commit_id(task.commit) or not merging.existing(checkout, [task.commit or ""]):
        return task  # the branch here is only a namesake of another clone's
    if (commit := rewrites.successor(checkout, task.commit or "", ref)) in (None, task.commit):
        return task if commit else None
    fork = merging.fork_of(checkout, str(commit), tips)
    stat = merging.diffstat(checkout, fork, str(commit), layout.FOLDER) if fork else None
    events.note(session, task, COMMITTED, {"commit": commit, "fork": fork, "diffstat": stat}, str(commit))
    return reloaded(session, task)


def record_code_of_hand_edits(session: Session, edits: Sequence[Event]) -> None:
    """Record the commit of work that was finished in its file, if it was claimed in this clone."""
    for edit in edits:
        task = find_task(session, edit.room, task_id_of(edit) or "")
        if task and task.status in FINISHED and task.branch and task.commit is None:
            claim = claim_of(session, get_room(session, task.room), task, edit.sender)
            code = (
                code_of(session.checkout, claim._replace(by_its_owner=False), must_be_committed=False)
                if claim.checkout
                else {}
            )
            if commit := code.get("commit"):
                events.note(session, task, COMMITTED, code, str(commit))
