"""What a range of commits adds to the rooms. It needs git's objects only, so a bare clone will do."""

from collections import defaultdict
from typing import NamedTuple

from foxroom.core.errors import BadInput, FoxroomError
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM
from foxroom.features.entities import READY_TYPES, plan_entity
from foxroom.features.fields.forms import id_in
from foxroom.features.messages.model import DECISION, REPLY, thread_of
from foxroom.features.plans.queries import find_plan
from foxroom.features.review.base import touched_part
from foxroom.features.review.integrity import impostors, timeline_faults
from foxroom.features.revisions import events_in, files_at, scratch_session, take_in_files, take_in_trailers
from foxroom.features.rooms.model import Room
from foxroom.features.task_files.kinds import entity_at
from foxroom.features.tasks.model import STORY, Task
from foxroom.features.tasks.queries import find_story, find_task, get_current_task
from foxroom.features.tasks.trailers import tasks_named_by
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.git import refs, trees
from foxroom.git.checkout import Checkout
from foxroom.git.file_history import Version, versions_in
from foxroom.git.log import Commit, CommitLine, commits_with_trailers
from foxroom.git.program import ask
from foxroom.store import layout
from foxroom.store.alterations import as_first_committed
from foxroom.store.session import Session
from foxroom.store.store import Store

_NOISE = (*READY_TYPES, *(f"{type}.{verb}" for type in ("task", "story") for verb in ("touched", "review_requested")))
_OF_PLANS = ("epic.", "milestone.", "story.", "log.")


class TaskChange(NamedTuple):
    task: Task  # as the range leaves it
    changes: list[Entry]
    commits: list[CommitLine]


class PlanChange(NamedTuple):
    id: str
    room: str
    kind: str  # epic, milestone or story
    epic: str
    title: str
    status: str  # as the range leaves it
    owner: str | None
    changes: list[Entry]
    outcome: str | None = None  # of a story that is finished


class Thread(NamedTuple):
    root: Entry | None  # if it is older than the range
    messages: list[Entry]


class Review(NamedTuple):
    base: str
    head: str
    decisions: list[Entry]
    plans: list[PlanChange]
    tasks: list[TaskChange]
    open_questions: list[Entry]
    lost_races: list[Entry]
    threads: list[Thread]
    other: list[Entry]  # such as who joined
    faults: list[str]  # timeline lines that are altered, deleted or invalid
    unreadable_files: list[str]


def review(store: Store, revisions: str | None) -> Review:
    checkout = store.checkout
    base, head, fork = _ends(checkout, revisions)
    added = files_at(checkout, head, fork)
    new = events_in(added)
    commits = commits_with_trailers(checkout, [head, f"^{base}"])
    views = [path for path in added if layout.is_view(path)]
    at_base = as_first_committed(checkout, base, files_at(checkout, base), list(filter(layout.is_segment, added)))
    earlier = touched_part(at_base, added, new, commits)
    old = events_in(earlier)
    with scratch_session(store) as session:
        session.ledger.accept(old)
        # What the base's own files and trailers say is no news either.
        at_fork = trees.read_blobs(checkout, [f"{fork}:{path}" for path in views])
        take_in_files(session, fork, {path: data for path, data in zip(views, at_fork, strict=True) if data})
        old_views = {path: data for path, data in earlier.items() if layout.is_view(path)}
        take_in_files(session, base, old_views, _versions_of(checkout, [base], {*views, *old_views}))
        take_in_trailers(session, [base], merged=True)
        before, tasks_before = {event.seq: event for event in _all_events(session)}, _tasks_in(session, views)
        plans_before = _plans_in(session, views)
        problems = take_in_files(session, head, added, _versions_of(checkout, [head, f"^{base}"], set(views)))
        take_in_trailers(session, [head, f"^{base}"], merged=True)
        after = _all_events(session)
        news = [event for event in after if event.seq not in before]
        # This includes the races that the base's events lose to the range's.
        lost = [e for e in after if e.superseded and not (e.seq in before and before[e.seq].superseded)]
        entries = [entry_of(session, event) for event in news]
        asking = {seq for room in session.timeline.rooms() for seq in session.states.all_noticed(room, REPLY)}
        rewritten = [task for path, task in _tasks_in(session, views).items() if task != tasks_before.get(path)]
        return Review(
            base=base,
            head=head,
            decisions=[entry for entry in entries if DECISION in entry.markers],
            plans=_plan_changes(
                session, entries, [one for one in _plans_in(session, views) if one not in plans_before]
            ),
            tasks=_task_changes(session, entries, commits, rewritten),
            open_questions=[entry for event, entry in zip(news, entries, strict=True) if event.seq in asking],
            lost_races=[entry_of(session, event) for event in lost if event.type not in _NOISE],
            threads=_threads(session, news, entries),
            other=[
                entry
                for entry in entries
                if entry.type not in ("message", "ack")
                and not entry.type.startswith(("task.", *_OF_PLANS))
                and entry.sender != SYSTEM
            ],
            faults=[*timeline_faults(checkout, fork, head), *impostors(new, old, store.rules)],
            unreadable_files=[f"{path}:{problem}" for path, problem in problems.items()],
        )


def _ends(checkout: Checkout, revisions: str | None) -> tuple[str, str, str]:
    """Return the base, the head, and the commit where they part."""
    defaults = list(refs.default_branch(checkout))
    base_name, is_range, head_name = (revisions or "").replace("...", "..").partition("..")
    if not is_range and not any(ref.endswith(f"/{base_name}") for ref in defaults):  # a branch to review, or nothing
        if not defaults:
            hint = trees.unless_shallow(checkout, "Name both ends: foxroom review BASE..HEAD")
            raise BadInput("no_base", "There is no default branch to compare with.", hint)
        base_name, head_name = defaults[-1], base_name
    base, head = (trees.resolve(checkout, name or "HEAD") for name in (base_name, head_name))
    if fork := ask(checkout, "merge-base", base, head):
        return base, head, fork
    hint = trees.unless_shallow(checkout, "Name a base that the branch started from.")
    raise FoxroomError("no_merge_base", f"{base_name} and {head_name or 'HEAD'} have no commit in common here.", hint)


def _versions_of(checkout: Checkout, revisions: list[str], paths: set[str]) -> list[Version]:
    versions = versions_in(checkout, revisions, *trees.literal(sorted(paths), layout.ROOMS)) if paths else []
    return [one for one in versions if one.path in paths]


def _all_events(session: Session) -> list[Event]:
    return sorted(event for room in session.timeline.rooms() for event in session.timeline.newest(room, None))


def _tasks_in(session: Session, views: list[str]) -> dict[str, Task]:
    found = ((path, find_task(session, layout.locate(path)[0], id_in(path))) for path in views)
    return {path: task for path, task in found if task and entity_at(path) != plan_entity(task.id)}


def _plans_in(session: Session, views: list[str]) -> list[tuple[str, str]]:
    """Return the room and id of each epic, milestone or story among these files."""
    return [(layout.locate(path)[0], id_in(path)) for path in views if entity_at(path) == plan_entity(id_in(path))]


def _plan_changes(session: Session, entries: list[Entry], rewritten: list[tuple[str, str]]) -> list[PlanChange]:
    """List what happened to each epic, milestone and story. Each epic comes before its parts."""
    changes: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        if entry.type.startswith(_OF_PLANS) and entry.type not in _NOISE:
            kind = entry.type.partition(".")[0]
            changes.setdefault((entry.room, str(entry.fields.get("epic" if kind == "log" else kind))), []).append(entry)
    found = []
    for room, id in dict.fromkeys([*changes, *rewritten]):
        its_changes = changes.get((room, id), [])
        if plan := find_plan(session, room, id):
            found.append(PlanChange(id, room, plan.kind, plan.epic, plan.title, plan.phase, plan.owner, its_changes))
        elif story := find_story(session, room, id):
            found.append(
                PlanChange(
                    id,
                    room,
                    STORY,
                    story.epic or "",
                    story.title,
                    story.status,
                    story.holder,
                    its_changes,
                    story.outcome,
                )
            )
    return sorted(found, key=lambda change: (change.epic, change.kind))


def _task_changes(
    session: Session, entries: list[Entry], commits: list[Commit], rewritten: list[Task]
) -> list[TaskChange]:
    found: dict[tuple[str, str], TaskChange] = {}

    def of(room: str, id: str) -> TaskChange:
        if (room, id) not in found:  # what it waits for may not have been read
            found[room, id] = TaskChange(get_current_task(session, Room(room), id)._replace(waiting_for=()), [], [])
        return found[room, id]

    for entry in entries:
        if entry.task and entry.type.startswith("task.") and entry.type not in _NOISE:
            of(entry.room, entry.task).changes.append(entry)
    for commit in commits:
        for task in tasks_named_by(session, commit):
            if task.landed_as != commit.id or (task.room, task.id) in found:  # or a squash has brought it already
                of(task.room, task.id).commits.append(CommitLine(commit.id, commit.subject))
    for task in rewritten:  # `git commit -a` takes a task's file, and leaves its events behind
        of(task.room, task.id)
    return list(found.values())


def _threads(session: Session, news: list[Event], entries: list[Entry]) -> list[Thread]:
    threads: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for event, entry in zip(news, entries, strict=True):
        if event.type == "message":
            threads[event.room, thread_of(event) or event.id].append(entry)
    found = []
    for (room, id), messages in threads.items():
        root = None if any(message.id == id for message in messages) else session.timeline.get(room, id)
        found.append(Thread(entry_of(session, root) if root else None, messages))
    return found
