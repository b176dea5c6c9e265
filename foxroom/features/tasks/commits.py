"""Commits that complete tasks and stories with a `Closes-Task:` trailer."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from foxroom.core import clock, ids
from foxroom.core.event import Event
from foxroom.core.names import as_member_name
from foxroom.features.members.admission import enlist
from foxroom.features.members.identity import Actor
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.actions import RETURNED
from foxroom.features.tasks.imported import old_ids_in
from foxroom.features.tasks.model import STORY, VALIDATED, Task
from foxroom.features.tasks.queries import reloaded, task_events
from foxroom.features.tasks.replay import WORKFLOWS, Replay, second_of
from foxroom.git import refs
from foxroom.git.checkout import Checkout
from foxroom.git.log import Commit, commits_with_trailers, log
from foxroom.git.trailers import trailer_ids
from foxroom.store.session import Session

CLOSES, LINKS = "Closes-Task", "Task"
_LONGEST_SUBJECT = 500
_CLOCK_MARGIN = 7 * 86_400  # seconds
_TELLING_START = 4  # characters of a random id


class Closing(NamedTuple):
    commit: Commit
    prefixes: list[str]
    branch: str | None
    just_authored: bool  # not an amended copy of an older commit


def author_of(commit: Commit) -> str:
    return as_member_name(commit.author_email or commit.author_name) or "someone"


def closing_at_head(checkout: Checkout) -> Closing | None:
    """Return what HEAD's trailers close.

    None while git replays commits: those were counted when made, or are somebody else's.
    """
    from foxroom.git.objects import Objects

    move = refs.last_head_move(checkout)
    if refs.unfinished_operation(checkout) in ("rebase", "cherry-pick") or "cherry-pick" in move:
        return None
    commit = Objects(checkout).commit("HEAD")
    prefixes = trailer_ids(commit.message, CLOSES)
    if prefixes and move == "commit (amend)":  # the same goes for the trailers that it had already
        had = [id for old in log(checkout, ["HEAD@{1}"], "-1") for id in trailer_ids(old.message, CLOSES)]
        prefixes = [prefix for prefix in prefixes if prefix not in had]
    return Closing(commit, prefixes, refs.current_branch(checkout), move == "commit") if prefixes else None


def complete_by_hook(session: Session, task: Task, closing: Closing, actor: Actor | None) -> Task | None:
    """Complete the work that the commit just made names. None if the commit changes nothing."""
    commit, events = closing.commit, task_events(session, task)
    id = _completion_id(task, events, commit, closing.just_authored)
    # On the default branch the trailer has just been found. The hook knows more: who acted, and on which branch.
    only_found = any(event.id == id == task.completion and "branch" not in event.fields for event in events)
    if not id or not (_can_be_completed(task) or only_found):
        return None
    room = get_room(session, task.room)
    type, fields = _completion(task, commit)
    sender = enlist(session, room, actor or Actor(author_of(commit), "the commit", True, commit.author_name)).id
    session.add(room.id, sender, type, {**fields, "branch": closing.branch}, id=id, at_ms=commit.authored_ms, mask=True)
    return reloaded(session, task)


def complete_by_commit(session: Session, task: Task, commit: Commit, *, merged: bool) -> None:
    """Complete the work for a trailer that is found in history. Every clone that finds it makes the same entry."""
    events = task_events(session, task)
    id = _completion_id(task, events, commit, just_authored=False)
    for completion in _completions_landed_by(task, events, commit) if merged else ():
        session.states.note_merged(task.room, task.entity, completion, by_trailer=True)
    if merged and id and task.completion:  # the trailer is of the work as it was last finished, in whatever way
        session.states.note_merged(task.room, task.entity, task.completion, by_trailer=True)
    if id and _can_be_completed(task):
        # At the end of git's whole second, so that the hook's line, if there is one, is the smaller and wins.
        at_ms = commit.authored_ms + 999
        type, fields = _completion(task, commit)
        clock = max(at_ms, events[-1].clock + 1)
        session.derive(
            task.room, author_of(commit), type, fields, id=id, at_ms=at_ms, clock=clock, seen_in=session.checkout
        )


def closings_in(commits: Iterable[Commit]) -> list[tuple[str, Commit]]:
    return [(prefix, commit) for commit in commits for prefix in trailer_ids(commit.message, CLOSES)]


def commits_naming(checkout: Checkout, task: Task, old_ids: Container[str]) -> list[Commit]:
    """List the commits that name a task, on any branch, oldest first.

    The copies that a rebase or a cherry-pick made count once.
    """
    created = clock.from_iso(task.created_at or "")
    since = [f"--max-age={max(0, created // 1000 - _CLOCK_MARGIN)}"] if created else []  # no walk through older history
    by_its_id = [] if old_ids else ["--all-match", f"--grep={task.id[:4]}"]
    named = (
        commit
        for commit in commits_with_trailers(checkout, ["HEAD"], "--branches", "--remotes", *by_its_id, *since)
        if any(
            name.casefold() in old_ids or (task.id.startswith(name) and may_mean(commit, name, task))
            for name in prefixes_named_by(commit)
        )
    )
    return list({(commit.authored_ms, commit.subject): commit for commit in named}.values())


def may_mean(commit: Commit, name: str, work: Task) -> bool:
    """Say whether a trailer can have been written for this work, and is not an older one that happens to fit.

    Its whole random id can, and so can the id that it was imported with. For the rest, the commit must not be older
    than the work. An amend keeps a commit's date and clocks differ, so the start of a random id has a margin.
    """
    is_random = ids.is_own(work.id)
    if not work.id.startswith(name) or (is_random and name == work.id):
        return True
    margin = _CLOCK_MARGIN if is_random and len(name) >= _TELLING_START else 0
    return commit.authored_ms // 1000 + margin >= (clock.from_iso(work.created_at or "") or 0) // 1000


def old_ids_of(session: Session, task: Task) -> set[str]:
    return {id for event in task_events(session, task) for id in old_ids_in(event)}


def prefixes_named_by(commit: Commit) -> list[str]:
    return trailer_ids(commit.message, CLOSES) + trailer_ids(commit.message, LINKS)


def _completion_id(task: Task, events: list[Event], commit: Commit, just_authored: bool) -> str | None:
    """Derive the id of a commit's completion, never from the commit's own id, which changes.

    None if it predates the last reopen.
    """
    if reopen := Replay(events).last.get("reopen"):
        reopened, authored = second_of(reopen), commit.authored_ms // 1000
        # Git keeps whole seconds. Within the reopen's own, only a commit made just now is known to follow it.
        if authored < reopened or (authored == reopened and not just_authored):
            return None
    return _id_after(task, reopen)


def _completions_landed_by(task: Task, events: list[Event], commit: Commit) -> list[str]:
    """List every completion that the commit may have made, in any clone.

    Which reopen stands depends on what else has arrived. This only grows as events do, so all clones end up agreeing.
    """
    second = commit.authored_ms // 1000
    actions = WORKFLOWS[task.type].actions
    reopening = (actions["reopen"].type, actions["edit"].type, f"{task.type}.{RETURNED}")  # a hand edit can reopen too
    earlier = [event for event in events if event.type in reopening and second_of(event) < second]
    # Only the hook can count a commit that was made within the second of a reopen.
    its_own = [event.id for event in events if "subject" in event.fields and second_of(event) == second]
    return [*(_id_after(task, reopen) for reopen in (None, *earlier)), *its_own]


def _id_after(task: Task, reopen: Event | None) -> str:
    return ids.derived_id(f"closes-{task.type}", task.id, reopen.id if reopen else "")


def _can_be_completed(task: Task) -> bool:
    return task.is_open or task.status == VALIDATED


def _completion(task: Task, commit: Commit) -> tuple[str, dict[str, object]]:
    """Return the type and fields of the event by which a commit completes the work."""
    action = WORKFLOWS[task.type].actions["complete"]
    fields: dict[str, object] = {"title": task.title, "subject": commit.subject[:_LONGEST_SUBJECT], "commit": commit.id}
    if task.type == STORY:
        fields |= {**action.sets, "changed": list(action.sets)}
    return action.type, {**fields, task.type: task.id}
