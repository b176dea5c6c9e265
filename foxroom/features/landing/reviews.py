"""Verdicts on finished work, what a reviewer reads, and finding a reviewer."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from foxroom.core.errors import BadInput, NotFound, Refused, suggest, use_one_of
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM, same_name
from foxroom.features.fields.checks import checked_texts
from foxroom.features.landing import events
from foxroom.features.landing.base import bases_of
from foxroom.features.landing.finishing import claim_of, code_of
from foxroom.features.landing.noticing import follow_rewrites
from foxroom.features.members import presence
from foxroom.features.members.agent_conditions import has_ended
from foxroom.features.members.agent_records import agent_record, launch_of
from foxroom.features.panes.bindings import binding_of
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import members
from foxroom.features.tasks.actions import LANDED, REVIEW_REQUESTED, REVIEWED
from foxroom.features.tasks.code import is_commit_id
from foxroom.features.tasks.model import FINISHED, IN_REVIEW, VALIDATED, VERDICTS, Task
from foxroom.features.tasks.queries import list_stories, reloaded, task_events, unmerged_tasks
from foxroom.features.tasks.stories import move_story
from foxroom.git import merging
from foxroom.git.checkout import Checkout
from foxroom.store import layout
from foxroom.store.session import Session

_LOOK_AGAIN_AFTER, _REST_BEFORE_ANOTHER, _LONGEST_REVIEW = 2000, 20_000, 15 * 60_000  # milliseconds
_MOST_REQUESTS = 4  # for one commit; then it waits for a person


class Diff(NamedTuple):
    id: str
    commit: str
    diffstat: str
    patch: str


def review(session: Session, room: Room, by: Member, task: Task, verdict: str, notes: str | None) -> Task:
    """Approve the work's commit, or send the work back."""
    if verdict not in VERDICTS:
        raise BadInput("bad_verdict", f"A review cannot say {verdict!r}.", use_one_of(VERDICTS, verdict))
    notes = checked_texts(room, {"notes": notes}).get("notes")
    if task.status not in (*FINISHED, IN_REVIEW):
        hint = "See it: " + suggest("task show", room.id, task.id)
        raise Refused("wrong_state", f"{task.type.capitalize()} {task.id} is {task.status}, and not finished.", hint)
    if same_name(by.id, _author_of(task)):
        hint = "Ask someone else: " + suggest("send", room.id, "TEXT", to="NAME", task=task.id)
        raise Refused("own_work", f"{by.id} cannot review their own work.", hint)
    if verdict == "block":
        if task.status in FINISHED and not task.unmerged and (task.completion or task.landed_as):
            hint = "To have it changed, add a task: " + suggest("task add", room.id, "TITLE")
            raise Refused("wrong_state", f"{task.type.capitalize()} {task.id} has landed already.", hint)
        reason = "its review says no" + ("" if notes else f"; ask {by.id} why")
        return events.send_back(session, room, task, by.id, reason, notes)
    if task.completion and _as_it_stands(session, room, task).commit != task.commit:
        hint = "Read it again: " + suggest("task diff", room.id, task.id)
        raise Refused("code_changed", f"The commit of {task.id} has been amended or rebased.", hint)
    if task.status == IN_REVIEW:
        return move_story(session, room, by, task, VALIDATED, {"notes": notes}, {})
    fields = events.about(session, task) | {"commit": task.commit, "notes": notes}
    session.add(room.id, by.id, f"{task.type}.{REVIEWED}", events.without_none(fields))
    return reloaded(session, task)


def may_review(member: Member, task: Task) -> bool:
    return (task.unmerged or task.status == IN_REVIEW) and not same_name(member.id, _author_of(task))


def mark_landed(session: Session, room: Room, by: Member, task: Task) -> Task:
    """Take a person's word that work has landed, where git cannot show it."""
    if by.kind != PERSON:
        raise Refused("not_a_person", "Only a person may say that work has landed.", "Land it: foxroom land")
    if not task.unmerged:
        raise Refused(
            "wrong_state", f"{task.id} does not wait to land.", "See it: " + suggest("task show", room.id, task.id)
        )
    fields = events.about(session, task) | {"by_word": True}
    session.add(room.id, by.id, f"{task.type}.{LANDED}", events.without_none(fields))
    return reloaded(session, task)


def ends_of_its_diff(session: Session, room: Room, task: Task) -> tuple[str, str]:
    """Return the commits between which the work's own changes lie. For work under way, those so far."""
    checkout, tips = session.checkout, bases_of(session.checkout, room).tips
    if task.completion:
        task = _as_it_stands(session, room, task)
    elif task.is_open:
        code = code_of(checkout, claim_of(session, room, task, ""), must_be_committed=False)
        task = task._replace(commit=str(code.get("commit") or ""), fork=str(code.get("fork") or ""), completion=task.id)
    if not (task.commit and is_commit_id(task.commit) and (task.completion or task.fork)):
        hint = "See it: " + suggest("task show", room.id, task.id)
        raise Refused("no_code", f"{task.type.capitalize()} {task.id} has no commits of its own.", hint)
    here = merging.existing(checkout, [one for one in (task.commit, task.fork) if one and is_commit_id(one)])
    if task.commit not in here:
        raise NotFound("unknown_revision", f"This clone does not have commit {task.commit[:12]}.", "Run: git fetch")
    has_landed = not (task.unmerged or task.is_open)
    shared = [task.fork] if task.fork and task.fork in here else []
    fork = merging.fork_of(checkout, task.commit, shared if has_landed else [*tips, *shared])
    return fork or f"{task.commit}^", task.commit


def diff_between(checkout: Checkout, id: str, old: str, new: str) -> Diff:
    return Diff(
        id, new, merging.diffstat(checkout, old, new, layout.FOLDER), merging.patch(checkout, old, new, layout.FOLDER)
    )


def ask_for_reviews(session: Session, room: Room, now: int) -> Iterator[int]:
    """Ask an idle agent to review each piece of this clone's work that needs it. Yield when to look again."""
    waiting = [*unmerged_tasks(session, room), *list_stories(session, room.id, [IN_REVIEW])]
    requests = {task.id: _requests_for(session, task) for task in waiting if task.completion and not task.reviewer}
    busy = Counter(asked[-1].text("to") for asked in requests.values() if asked)
    for task in (task for task in waiting if task.id in requests):
        asked = requests[task.id]
        if len(asked) >= _MOST_REQUESTS or not presence.is_here(session.local, _author_of(task) or ""):
            continue
        if asked and (given_up_at := _given_up_at(session, asked, now)) > now:
            yield min(given_up_at, now + _REST_BEFORE_ANOTHER)
        elif reviewer := _best_reviewer(session, room, task, [event.text("to") for event in asked], busy, now):
            fields = events.about(session, task) | {"commit": task.commit, "to": reviewer}
            session.add(room.id, SYSTEM, f"{task.type}.{REVIEW_REQUESTED}", events.without_none(fields))
            busy[reviewer] += 1
        else:
            yield now + _LOOK_AGAIN_AFTER


def is_with_a_reviewer(session: Session, task: Task, now: int) -> bool:
    """Say whether an agent has been asked for a verdict, and may still give it."""
    asked = _requests_for(session, task)
    return bool(asked) and _given_up_at(session, asked, now) > now


def _requests_for(session: Session, task: Task) -> list[Event]:
    asked = (event for event in task_events(session, task) if event.type == f"{task.type}.{REVIEW_REQUESTED}")
    return [one for one in asked if (one.ref("completion"), one.ref("commit")) == (task.completion, task.commit)]


def _given_up_at(session: Session, asked: list[Event], now: int) -> int:
    """Return when to ask again: soon after the reviewer has come to rest with no verdict, and later each time."""
    last, local = asked[-1], session.local
    name = last.text("to") or ""
    if presence.activity_of(local, name, now) != presence.IDLE:
        return last.ms + _LONGEST_REVIEW
    return max(last.ms, local.touched_ms(presence.ACTIVITY, name) or 0) + _REST_BEFORE_ANOTHER * len(asked) ** 2


def _best_reviewer(
    session: Session, room: Room, task: Task, asked_in_vain: list[str | None], busy: Counter[str | None], now: int
) -> str | None:
    """Choose an idle agent: one with the role `reviewer`, else one of another vendor than the author."""
    local, author = session.local, _author_of(task) or ""

    def cli_of(name: str) -> str | None:
        record, launch = agent_record(local, name), launch_of(local, name)
        return record.cli if record else launch.kind if launch else None

    def is_idle(member: Member) -> bool:
        binding = binding_of(local, room.id, member.id)
        is_reachable = (binding and not has_ended(local, binding)) or local.touched_ms(presence.LISTENING, member.id)
        return bool(is_reachable) and not presence.is_in_a_turn(local, member.id, now)

    agents = [one for one in members(session, room) if one.kind != PERSON and not one.read_only]
    able = [one for one in agents if not same_name(one.id, author)]
    ranked = sorted(
        filter(is_idle, able),
        key=lambda one: (
            asked_in_vain.count(one.id),
            (one.role or "").lower() != "reviewer",
            cli_of(one.id) == cli_of(author),
            busy[one.id],
        ),
    )
    return ranked[0].id if ranked else None


def _as_it_stands(session: Session, room: Room, task: Task) -> Task:
    is_waiting = task.unmerged or task.is_open
    return (is_waiting and follow_rewrites(session, task, bases_of(session.checkout, room).tips)) or task


def _author_of(task: Task) -> str | None:
    return task.owner or task.completed_by
