"""From a line of code or a commit to the tasks, decisions and messages behind it."""

import os
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import BadInput, FoxroomError, NotFound
from foxroom.core.event import Event
from foxroom.features.entities import task_entity, task_id_of
from foxroom.features.messages import model as messages
from foxroom.features.revisions import events_in, files_at
from foxroom.features.tasks.actions import MOVED
from foxroom.features.tasks.model import DONE, IN_PROGRESS, IN_REVIEW, Task
from foxroom.features.tasks.queries import find_task, task_events
from foxroom.features.tasks.trailers import tasks_named_by
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.git import refs, trees
from foxroom.git.checkout import Checkout
from foxroom.git.log import Commit, blame, commits_with_trailers, log, merge_that_brought
from foxroom.git.program import ask
from foxroom.store.session import Session
from foxroom.store.store import Store


class Why(NamedTuple):
    id: str  # the commit
    subject: str
    author: str
    at: str
    tasks: list[Task]
    decisions: list[Entry]
    messages: list[Entry]  # all of them, with the tasks' comments and notes, oldest first


def why(store: Store, target: str, folder: str) -> Why:
    """Trace code to its reasons. `target` is FILE:LINE, relative to `folder`, or a commit."""
    checkout = store.checkout
    commit = log(checkout, [_commit_of(checkout, target, folder)], "-1")[0]
    if commit.id in trees.shallow_ends(checkout):  # blame gives it every older line
        raise FoxroomError("shallow", f"This clone's history ends at {commit.id[:12]}.", trees.DEEPEN)
    start, end = _change_around(checkout, commit.id)
    neighbours = commits_with_trailers(checkout, [end, f"^{start}"]) if start else []
    # A squash keeps the branch's segments, whatever became of its commits and their messages.
    carried = events_in(files_at(checkout, end, start))

    def gather(session: Session) -> Why:
        known = [found for event in carried if (found := session.timeline.get(event.room, event.id))]
        named = tasks_named_by(session, commit)
        tasks = named or _tasks_nearby(session, neighbours, known)
        related = {(task.room, task.id) for task in tasks}
        about_others = {
            messages.entity_of(event)
            for event in known
            if event.ref("task") and (event.room, event.ref("task")) not in related
        }
        said = [event for event in known if event.type == "message" and messages.entity_of(event) not in about_others]
        said += [event for task in tasks for event in session.timeline.linked_to(task.room, task_entity(task.id))]
        threads = {(event.room, messages.entity_of(event)) for event in said}
        events = [event for key in threads for event in session.timeline.of_entity(*key) if event.type == "message"]
        events += [
            event
            for task in tasks
            for event in task_events(session, task)
            if event.text("notes") or event.text("reason")
        ]
        entries = [entry_of(session, event) for event in sorted(events)]
        decisions = [entry for entry in entries if messages.DECISION in entry.markers]
        return Why(
            commit.id, commit.subject, commit.author_name, clock.to_iso(commit.authored_ms), tasks, decisions, entries
        )

    return store.run(gather)


def _commit_of(checkout: Checkout, target: str, folder: str) -> str:
    name, _, line = target.rpartition(":")
    if name and line.isdecimal():
        path = os.path.join(os.path.realpath(os.path.join(folder, os.path.dirname(name))), os.path.basename(name))
        return blame(checkout, os.path.relpath(path, checkout.root), int(line))
    try:
        return trees.resolve(checkout, target)
    except NotFound:
        if os.path.isfile(os.path.join(folder, target)):
            raise BadInput("no_line", f"Which line of {target}?", f"Add its number: foxroom why {target}:1") from None
        raise


def _change_around(checkout: Checkout, commit: str) -> tuple[str | None, str]:
    """Return the ends of the pull request or open branch that the commit is part of, else of the commit alone."""
    tips = list(refs.default_branch(checkout).values())
    landed_on = next((tip for tip in tips if trees.is_ancestor(checkout, commit, tip)), None)
    if tips and landed_on is None:
        end = "HEAD" if trees.is_ancestor(checkout, commit, "HEAD") else commit
        return ask(checkout, "merge-base", end, *tips), trees.resolve(checkout, end)
    end = (landed_on and merge_that_brought(checkout, commit, landed_on)) or commit
    return ask(checkout, "rev-parse", "--verify", "--quiet", f"{end}^"), end


def _tasks_nearby(session: Session, commits: list[Commit], events: list[Event]) -> list[Task]:
    """Return the tasks that the rest of the change names, else those that it works on, else those that
    it talks about.
    """
    if named := {(task.room, task.id): task for commit in commits for task in tasks_named_by(session, commit)}:
        return list(named.values())
    worked_on = [event for event in events if _is_work_on(event)]
    talked_about = [event for event in events if event.type in ("message", "task.commented")]
    keys = dict.fromkeys((event.room, task_id_of(event) or "") for event in worked_on or talked_about)
    return [task for key in keys if (task := find_task(session, *key))]


def _is_work_on(event: Event) -> bool:
    moves_a_story = event.type == MOVED and event.text("status") in (IN_PROGRESS, IN_REVIEW, DONE)
    return not event.superseded and (moves_a_story or event.type in ("task.claimed", "task.completed"))
