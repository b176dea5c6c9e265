"""From a line of code or a commit to the tasks, decisions and messages behind it."""

import os
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import BadInput, FoxroomError
from foxroom.core.event import Event
from foxroom.features.entities import task_entity, task_id_of
from foxroom.features.messages import model as messages
from foxroom.features.revisions import events_in, files_at
from foxroom.features.tasks.actions import MOVED
from foxroom.features.tasks.model import DONE, IN_PROGRESS, IN_REVIEW, Task
from foxroom.features.tasks.queries import find_task, task_events, task_of
from foxroom.features.tasks.trailers import tasks_named_by
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.git import refs, trees
from foxroom.git.checkout import Checkout
from foxroom.git.log import Commit, CommitLine, blame, commits_with_trailers, log, merge_that_brought
from foxroom.git.program import ask
from foxroom.store.session import Session
from foxroom.store.store import Store

_MOST_COMMITS = 40  # of a file or folder, the latest


class Why(NamedTuple):
    """For a file or a folder, the commit is its latest, and all lists are newest first."""

    id: str  # the commit
    subject: str
    author: str
    at: str
    tasks: list[Task]
    decisions: list[Entry]
    messages: list[Entry]  # all of them, with the tasks' comments and notes, oldest first
    commits: list[CommitLine]  # those that were traced


def why(store: Store, target: str, folder: str) -> Why:
    """Trace code to its reasons. `target` is a file, a folder or FILE:LINE, relative to `folder`, or a commit."""
    checkout = store.checkout
    if not (commits := _commits_of_path(checkout, target, folder)):
        return _why_of(store, log(checkout, [_commit_of(checkout, target, folder)], "-1")[0])
    ends = trees.shallow_ends(checkout)
    if len(commits) > _MOST_COMMITS:
        store.warn(f"Only its latest {_MOST_COMMITS} commits are traced. Ask about a line or a commit for more.")
    elif commits[1:] and commits[-1].id in ends:
        store.warn(f"This clone's history ends at {commits.pop().id[:12]}. {trees.DEEPEN}")
    found = [_why_of(store, commit) for commit in commits[:_MOST_COMMITS]]
    entries = {(entry.room, entry.id): entry for one in found for entry in reversed(one.messages)}
    newest_first = sorted(entries.values(), key=lambda entry: entry.at, reverse=True)
    return found[0]._replace(
        tasks=list({(task.room, task.id): task for one in found for task in one.tasks}.values()),
        decisions=[entry for entry in newest_first if messages.DECISION in entry.markers],
        messages=newest_first,
        commits=[line for one in found for line in one.commits],
    )


def _commits_of_path(checkout: Checkout, target: str, folder: str) -> list[Commit]:
    """List the commits that changed a file, through its renames, or a folder. None if the target is no such path."""
    whole = os.path.normpath(
        os.path.join(os.path.realpath(os.path.join(folder, os.path.dirname(target))), os.path.basename(target))
    )
    path, exists = os.path.relpath(whole, checkout.root), os.path.lexists(whole)
    if not target or (not exists and (target.rpartition(":")[2].isdecimal() or trees.exists(checkout, target))):
        return []
    options = ("--no-merges", f"-{_MOST_COMMITS + 1}", *([] if os.path.isdir(whole) else ["--follow"]))
    commits = [] if path.split("/")[0] == ".." else log(checkout, ["HEAD"], *options, paths=[f":(literal){path}"])
    if exists and not commits and not trees.exists(checkout, target):
        raise BadInput("not_committed", f"No commit has changed {target}.", "Ask about a committed file.")
    return commits


def _why_of(store: Store, commit: Commit) -> Why:
    checkout = store.checkout
    if commit.id in trees.shallow_ends(checkout):  # blame gives it every older line
        raise FoxroomError("shallow", f"This clone's history ends at {commit.id[:12]}.", trees.DEEPEN)
    start, end = _change_around(checkout, commit.id)
    neighbours = commits_with_trailers(checkout, [end, f"^{start}"]) if start else []
    # A squash keeps the branch's segments, whatever became of its commits and their messages.
    carried = events_in(files_at(checkout, end, start))

    def gather(session: Session) -> Why:
        known = [found for event in carried if (found := session.timeline.get(event.room, event.id))]
        named = tasks_named_by(session, commit)
        tasks = named or _tasks_that_recorded(session, commit.id) or _tasks_nearby(session, neighbours, known)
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
            commit.id,
            commit.subject,
            commit.author_name,
            clock.to_iso(commit.authored_ms),
            tasks,
            decisions,
            entries,
            [CommitLine(commit.id, commit.subject)],
        )

    return store.run(gather)


def _commit_of(checkout: Checkout, target: str, folder: str) -> str:
    name, _, line = target.rpartition(":")
    if name and line.isdecimal():
        path = os.path.join(os.path.realpath(os.path.join(folder, os.path.dirname(name))), os.path.basename(name))
        return blame(checkout, os.path.relpath(path, checkout.root), int(line))
    if name and not line:
        raise BadInput(
            "no_line", f"Which line of {name}?", f"Add its number, or leave out the colon: foxroom why {name}"
        )
    return trees.resolve(checkout, target)


def _tasks_that_recorded(session: Session, commit: str) -> list[Task]:
    """Return the finished work that ends in this commit, or landed as it."""
    tasks = [task_of(session, state) for room in session.timeline.rooms() for state in session.states.with_code(room)]
    return [task for task in tasks if commit in (task.commit, task.landed_as)]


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
