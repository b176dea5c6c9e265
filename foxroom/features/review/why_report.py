"""From a line of code or a commit to the tasks, decisions and messages behind it."""

import os
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import BadInput, FoxroomError, NotFound
from foxroom.core.event import Event
from foxroom.features.entities import task_entity, task_id_of
from foxroom.features.landing.base import bases_of
from foxroom.features.messages import model as messages
from foxroom.features.revisions import events_in, files_at
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.actions import MOVED
from foxroom.features.tasks.code import is_commit_id
from foxroom.features.tasks.model import DONE, IN_PROGRESS, IN_REVIEW, Task
from foxroom.features.tasks.queries import find_task, task_events, task_of
from foxroom.features.tasks.trailers import tasks_named_by
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.git import merging, refs, trees
from foxroom.git.checkout import Checkout
from foxroom.git.log import Commit, CommitLine, blame, commits_with_trailers, log, merge_that_brought
from foxroom.git.program import ask, git, object_named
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
    name, _, line = target.rpartition(":")
    if not (commits := _commits_of_path(store, target, folder)):
        path = _in_checkout(checkout, name, folder) if name and line.isdecimal() else None
        return _why_of(store, log(checkout, [_commit_of(checkout, target, folder)], "-1")[0], path)
    ends = trees.shallow_ends(checkout)
    if len(commits) > _MOST_COMMITS:
        store.warn(f"Only its latest {_MOST_COMMITS} commits are traced. Ask about a line or a commit for more.")
    elif commits[1:] and commits[-1].id in ends:
        store.warn(f"This clone's history ends at {commits.pop().id[:12]}. {trees.DEEPEN}")
    found = [_why_of(store, commit, _in_checkout(checkout, target, folder)) for commit in commits[:_MOST_COMMITS]]
    entries = {(entry.room, entry.id): entry for one in found for entry in reversed(one.messages)}
    newest_first = sorted(entries.values(), key=lambda entry: entry.at, reverse=True)
    return found[0]._replace(
        tasks=list({(task.room, task.id): task for one in found for task in one.tasks}.values()),
        decisions=[entry for entry in newest_first if messages.DECISION in entry.markers],
        messages=newest_first,
        commits=[line for one in found for line in one.commits],
    )


def _in_checkout(checkout: Checkout, name: str, folder: str) -> str:
    """Spell a path from the checkout's root. Links are followed, but for the last part."""
    whole = os.path.join(os.path.realpath(os.path.join(folder, os.path.dirname(name))), os.path.basename(name))
    return os.path.relpath(whole, checkout.root)


def _commits_of_path(store: Store, target: str, folder: str) -> list[Commit]:
    """List the commits, here and on the rooms' own bases, that changed a folder or a file, through its renames."""
    checkout = store.checkout
    path = _in_checkout(checkout, target, folder)
    exists = os.path.lexists(whole := os.path.join(checkout.root, path))
    if not target or (not exists and (target.rpartition(":")[2].isdecimal() or trees.exists(checkout, target))):
        return []
    options = ("--no-merges", f"-{_MOST_COMMITS + 1}", *([] if os.path.isdir(whole) else ["--follow"]))
    rooms = store.run(lambda session: [get_room(session, name) for name in session.timeline.rooms()])
    ends = ["HEAD", *(tip for room in rooms if room.base for tip in bases_of(checkout, room).tips)]
    commits = [] if path.split("/")[0] == ".." else log(checkout, ends, *options, paths=[f":(literal){path}"])
    if exists and not commits and not trees.exists(checkout, target):
        raise BadInput("not_committed", f"No commit has changed {target}.", "Ask about a committed file.")
    return commits


def _why_of(store: Store, commit: Commit, path: str | None) -> Why:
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
        tasks = named or _tasks_that_hold(session, commit.id) or _tasks_nearby(session, neighbours, known)
        tasks = _that_changed(checkout, tasks, path) if path and tasks[1:] else tasks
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
        return blame(checkout, _in_checkout(checkout, name, folder), int(line))
    if name and not line:
        raise BadInput(
            "no_line", f"Which line of {name}?", f"Add its number, or leave out the colon: foxroom why {name}"
        )
    if not trees.exists(checkout, target):
        hint = trees.unless_shallow(checkout, "Give a file, a folder, FILE:LINE or a commit.")
        raise NotFound("unknown_revision", f"Git knows no file or commit {target!r}.", hint)
    return trees.resolve(checkout, target)


def _tasks_that_hold(session: Session, commit: str) -> list[Task]:
    """Return the finished work that has this commit among its own, or landed as it."""
    tasks = [task_of(session, state) for room in session.timeline.rooms() for state in session.states.with_code(room)]
    if ending := [task for task in tasks if commit in (task.commit, task.landed_as)]:
        return ending
    ends = [str(end) for task in tasks for end in (task.commit, task.fork) if is_commit_id(end)]
    listing = ("rev-list", "--ancestry-path", "--ignore-missing", "--stdin")
    later = {commit, *git(session.checkout, *listing, lines=[f"^{commit}", *ends]).split()}
    return [task for task in tasks if task.commit in later and task.fork and task.fork not in later]


def _that_changed(checkout: Checkout, tasks: list[Task], path: str) -> list[Task]:
    """Keep, of the work in one squash, that which changed a path. Work whose commits this clone lacks may have."""
    ends = {task.id: (str(task.fork), str(task.commit)) for task in tasks if task.completion}
    here = merging.existing(checkout, {end for pair in ends.values() for end in pair if is_commit_id(end)})
    known = {id: pair for id, pair in ends.items() if here.issuperset(pair)}
    changed = {id for id, pair in known.items() if git(checkout, "diff-tree", "-r", *pair, "--", f":(literal){path}")}
    if not changed:
        return tasks
    return [task for task in tasks if task.id in changed or (task.id in ends and task.id not in known)]


def _change_around(checkout: Checkout, commit: str) -> tuple[str | None, str]:
    """Return the ends of the pull request or open branch that the commit is part of, else of the commit alone."""
    tips = list(refs.default_branch(checkout).values())
    landed_on = next((tip for tip in tips if trees.is_ancestor(checkout, commit, tip)), None)
    if tips and landed_on is None:
        end = "HEAD" if trees.is_ancestor(checkout, commit, "HEAD") else commit
        return ask(checkout, "merge-base", end, *tips), trees.resolve(checkout, end)
    end = (landed_on and merge_that_brought(checkout, commit, landed_on)) or commit
    return object_named(checkout, f"{end}^"), end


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
