"""What to do next in an epic, and which epics need a lead."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from foxroom.core import clock, durations
from foxroom.core.names import same_name
from foxroom.core.text import first_line
from foxroom.features.entities import task_id_of
from foxroom.features.members.identity import Actor
from foxroom.features.plans import model
from foxroom.features.plans.log import latest_log
from foxroom.features.plans.milestones import proposals_of
from foxroom.features.plans.model import Plan
from foxroom.features.plans.queries import epics, milestones_of
from foxroom.features.plans.survey_report import Survey, survey_of
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.actions import MOVED
from foxroom.features.tasks.model import BLOCKED, IN_PROGRESS, IN_REVIEW, PROPOSED, Task
from foxroom.features.tasks.queries import find_task
from foxroom.features.tasks.stories import Progress
from foxroom.store.session import Session

INTAKE, REVIEW, STALE, READY = "intake", "review", "stale", "ready"
LANES = (BLOCKED, INTAKE, REVIEW, STALE, READY)
# Each action's priority, and the lane that it puts its epic in.
_KINDS = {
    "answer_question": (1, INTAKE),
    "ask_question": (1, INTAKE),
    "finalize_epic": (1, INTAKE),
    "break_cycle": (1, BLOCKED),
    "unblock_work": (1, BLOCKED),
    "unblock_milestone": (1, BLOCKED),
    "validate_story": (2, REVIEW),
    "land_work": (2, REVIEW),
    "review_milestone": (2, REVIEW),
    "accept_story": (2, REVIEW),
    "reclaim_work": (2, STALE),
    "shape_epic": (2, READY),
    "start_milestone": (2, READY),
    "add_criteria": (3, READY),
    "add_story": (3, READY),
    "claim_work": (3, READY),
    "close_epic": (3, REVIEW),
    "finish_work": (4, READY),
    "see_dependencies": (4, BLOCKED),
}
_MOST_OF_A_KIND, _LONGEST, _LATEST = 3, 200, 50


class NextAction(NamedTuple):
    type: str
    priority: int  # from 1, which is urgent
    target_id: str
    title: str
    reason: str
    command_hint: str


class EpicPulse(NamedTuple):
    id: str
    title: str
    status: str
    lane: str  # blocked, intake, review, stale or ready
    reason: str
    progress: Progress
    next: NextAction


_Found = tuple[str, str, str, str, str]  # an action without its priority


def next_actions(survey: Survey) -> list[NextAction]:
    """List what to do in an epic: the most pressing first, and a few of each type."""
    epic = survey.epic
    if epic.status == model.CLOSED:
        return []
    found = [*_intake(epic), *_for_work(survey), *(_for_milestones(survey) if epic.status == model.FINALIZED else ())]
    if not found:
        found = [("see_dependencies", epic.id, epic.title, "all that is left waits", f"task tree {epic.room}")]
    actions, seen = [], Counter[str]()
    for type, target, title, reason, command in found:
        seen[type] += 1
        if seen[type] <= _MOST_OF_A_KIND:
            texts = first_line(title, _LONGEST), first_line(reason, _LONGEST)
            actions.append(NextAction(type, _KINDS[type][0], target, *texts, f"foxroom {command}"))
    return sorted(actions, key=lambda action: action.priority)


def pulse(session: Session, room: Room, actor: Actor | None, now: int) -> list[EpicPulse]:
    """Return the open epics, by lane."""
    found = []
    for epic in epics(session, room):
        actions = next_actions(survey := survey_of(session, room, epic, actor))
        first = min(actions, key=lambda action: LANES.index(_KINDS[action.type][1]))
        lane, reason = _KINDS[first.type][1], f"{first.title}: {first.reason}"
        if lane == READY and clock.is_overdue(last := _last_activity(session, survey), room.task_stale_after, now):
            lane, reason = STALE, f"nothing has happened for {durations.roughly(now - last)}"
        found.append(EpicPulse(epic.id, epic.title, epic.phase, lane, reason, survey.progress, first))
    return sorted(found, key=lambda one: LANES.index(one.lane))


def _intake(epic: Plan) -> Iterator[_Found]:
    room, id = epic.room, epic.id
    for question in epic.open_questions:
        why = f"{question.to} has not answered it"
        yield "answer_question", question.id, question.text, why, f"epic answer {room} {question.id} TEXT"
    if epic.phase == model.DISCOVERY:
        yield (
            "ask_question",
            id,
            epic.title,
            "nobody has said what success is",
            f"epic ask {room} {id} TEXT --kind success",
        )
    if epic.phase in (model.DISCOVERY, model.READY_TO_FINALIZE):
        yield "finalize_epic", id, epic.title, "no question is open", f"epic finalize {room} {id} BRIEF"


def _for_work(survey: Survey) -> Iterator[_Found]:
    room = survey.epic.room
    for cycle in survey.cycles:
        yield "break_cycle", cycle.id, survey.epic.title, cycle.cause, cycle.fix.removeprefix("foxroom ")
    for one in survey.work[BLOCKED]:
        why = f"{one.owner or 'it'} is blocked: {one.blocked_reason or 'no reason was given'}"
        yield "unblock_work", one.id, one.title, why, _unblocking(survey, one)
    for one in survey.work[IN_REVIEW]:
        yield "validate_story", one.id, one.title, "it is in review", f"story state {room} {one.id} validated"
    for one in survey.work[PROPOSED]:
        yield "accept_story", one.id, one.title, f"{one.author} proposed it", f"story state {room} {one.id} accepted"
    for one in survey.work[IN_PROGRESS]:
        if one.stale:
            why = f"{one.owner} has gone quiet"
            yield "reclaim_work", one.id, one.title, why, f"task reclaim {room} {one.id} --reason stale"
        else:
            command = _if_theirs(survey, one, f"task complete {room} {one.id} --notes TEXT")
            yield "finish_work", one.id, one.title, f"{one.owner} is at it", command
    for one in survey.ready:
        why = f"it is ready for {one.assignee or 'anyone'}"
        yield "claim_work", one.id, one.title, why, _if_theirs(survey, one, f"task claim {room} {one.id}")


def _if_theirs(survey: Survey, work: Task, command: str) -> str:
    """Suggest a command only to the work's holder. Anyone else would be refused, and can only look."""
    holder = work.owner or work.assignee
    return command if holder is None or same_name(holder, survey.asker) else f"task show {work.room} {work.id}"


def _unblocking(survey: Survey, work: Task) -> str:
    if same_name(work.owner, survey.asker):
        return f"task unblock {work.room} {work.id}"
    if owner := next((name for name in survey.members if same_name(name, work.owner)), None):
        return f"send {work.room} TEXT --to {owner} --task {work.id}"
    return f"task reclaim {work.room} {work.id} --reason unblocked"  # as one that was imported so


def _for_milestones(survey: Survey) -> Iterator[_Found]:
    epic, room = survey.epic, survey.epic.room
    unpassed = [(one, progress) for one, progress in survey.milestones if one.status != model.PASSED]
    proposed_in = {story.milestone for story in survey.work[PROPOSED]}
    for one, (done, total, unmerged) in unpassed:
        review = f"milestone review {room} {one.id} pass NOTES"
        if one.status == BLOCKED:
            yield "unblock_milestone", one.id, one.title, f"its review blocked it: {one.review or 'no notes'}", review
        elif unmerged:
            yield "land_work", one.id, one.title, f"{unmerged} of its {total} have not landed", f"land {room}"
        elif total and done == total:
            yield "review_milestone", one.id, one.title, "all of its work is done", review
        elif not total and one.id not in proposed_in:
            yield "add_story", one.id, one.title, "it has no work", f"story add {room} {one.id} TITLE"
        if not one.criteria:
            yield "add_criteria", one.id, one.title, "it has no criteria", f"milestone criteria {room} {one.id} TEXT"
    if not (survey.milestones or epic.proposals):
        yield "shape_epic", epic.id, epic.title, "it has no milestones", f"epic shape {room} {epic.id}"
    for proposal in () if unpassed else proposals_of(epic, [one for one, _ in survey.milestones]):
        if not proposal.milestone:
            start = f"milestone start {room} {epic.id} --proposal {proposal.id}"
            yield "start_milestone", proposal.id, proposal.title, "no milestone is active", start
    if survey.milestones and not unpassed:
        yield "close_epic", epic.id, epic.title, "every milestone has passed", f"epic close {room} {epic.id}"


def _last_activity(session: Session, survey: Survey) -> int:
    epic, room = survey.epic, survey.epic.room
    parts = milestones_of(session, epic)
    kinds, ids = ("task.completed", "task.added", MOVED, "story.added"), {part.id for part in parts}
    latest = (event for kind in kinds for event in session.timeline.of_type(room, kind, limit=_LATEST))
    worked_on = (find_task(session, room, task_id_of(event) or "") for event in latest)
    times = [one.updated_at for one in (epic, *parts)] + [one.updated_at for one in survey.work[IN_PROGRESS]]
    times += [one.updated_at for one in worked_on if one and one.milestone in ids]
    times += [entry.at for entry in latest_log(session, room, epic.id, 1)]
    return max(clock.from_iso(time or "") or 0 for time in times)
