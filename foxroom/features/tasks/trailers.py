"""The tasks and stories that commits name, and complete."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from foxroom.core.errors import BadInput, Refused, suggest
from foxroom.features.entities import plan_entity, task_entity
from foxroom.features.fields.hand_edits import take_up_draft, take_up_new_file
from foxroom.features.members.identity import Actor
from foxroom.features.rooms.queries import the_one, unambiguous
from foxroom.features.tasks.commits import (
    CLOSES,
    Closing,
    complete_by_commit,
    complete_by_hook,
    may_mean,
    prefixes_named_by,
)
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.queries import find_task, tasks_named
from foxroom.features.tasks.unblocking import take_back_tellings
from foxroom.git.log import Commit
from foxroom.store.session import Session


def complete_from_hook(session: Session, closing: Closing, actor: Actor | None) -> list[Task]:
    completed = []
    for prefix in closing.prefixes:
        try:
            work = _named(session, prefix)
        except (BadInput, Refused) as error:
            session.warn(f"{CLOSES}: {error}")
            continue
        completed.append(complete_by_hook(session, work, closing, actor))
    return list(filter(None, completed))


def complete_from_history(session: Session, closings: Iterable[tuple[str, Commit]], *, merged: bool) -> None:
    """Complete the tasks of trailers that are found later, on any machine. Each is an id's prefix, with its commit."""
    for prefix, commit in closings:
        if (work := _named_if_any(session, prefix, commit)) is None:
            continue  # it is looked at again when a task arrives
        complete_by_commit(session, work, commit, merged=merged)


def take_back_closings(session: Session, closings: Iterable[tuple[str, Commit]]) -> None:
    """Undo the trailers whose commits the default branch has dropped. What was only derived from them goes too."""
    for prefix, commit in closings:
        if work := _named_if_any(session, prefix, commit):
            entity = work.entity
            completions = [event for event in session.timeline.of_entity(work.room, entity) if event.text("commit")]
            session.states.forget_merged(work.room, entity, (event.id for event in completions), by_trailer=True)
            session.take_back([event for event in completions if event.text("commit") == commit.id])
            take_back_tellings(session, [(work.room, entity)])


def closings_of(rows: Iterable[Any]) -> list[tuple[str, Commit]]:
    """Read rows of the index's table of trailers. The oldest comes first."""
    return sorted(((prefix, Commit(*commit)) for prefix, *commit in rows), key=lambda pair: pair[1].authored_ms)


def tasks_named_by(session: Session, commit: Commit) -> list[Task]:
    named = (_named_if_any(session, prefix, commit) for prefix in prefixes_named_by(commit))
    return list({(work.room, work.id): work for work in named if work}.values())


def _named(session: Session, prefix: str) -> Task:
    """Find the task that a trailer names. Completing it is acting on it, so a draft of it is recorded."""
    for room in () if _candidates(session, prefix) else session.timeline.rooms():
        for entity in (task_entity(prefix), plan_entity(prefix)):
            take_up_new_file(session, room, entity)
    work = the_one(partial(_candidates, session), prefix, "task", suggest("task list", all=True))
    is_edited = take_up_draft(session, work.room, work.entity)
    return (is_edited and find_task(session, work.room, work.id)) or work


def _named_if_any(session: Session, prefix: str, commit: Commit) -> Task | None:
    """Find the task that a trailer names, if any.

    History may name many unknown ids, so none is searched for what was meant.
    """
    found = [(id, work) for id, work in _candidates(session, prefix) if may_mean(commit, prefix, work)]
    with suppress(BadInput):
        return unambiguous(found, prefix, "task") if found else None
    return None


def _candidates(session: Session, prefix: str) -> list[tuple[str, Task]]:
    found = [pair for room in session.timeline.rooms() for pair in tasks_named(session, room, prefix)]
    return sorted(found, key=lambda pair: pair[0])
