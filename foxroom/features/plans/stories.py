"""Adding a story, and moving it on."""

from collections.abc import Mapping

from foxroom.core.errors import BadInput, Refused, use_one_of
from foxroom.core.names import same_name
from foxroom.features.forms import status_named
from foxroom.features.plans import model
from foxroom.features.plans.epics import require_finalized
from foxroom.features.plans.model import ACCEPTED, EPIC, HOLDER, MILESTONE, MOVES, PEER, STORY, UNDER_WAY, Plan
from foxroom.features.plans.queries import find_plan, get_plan
from foxroom.features.plans.recording import create, leads, record, require_open_epic
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import ask_the_coordinator
from foxroom.features.tasks.model import BLOCKED, IN_PROGRESS, Misfit
from foxroom.store.session import Session

_USUAL_WAY = (model.PROPOSED, ACCEPTED, IN_PROGRESS, model.IN_REVIEW, model.VALIDATED, model.DONE)


def add(
    session: Session, room: Room, by: Member, milestone: Plan, fields: Mapping[str, object], *, propose: bool
) -> Plan:
    """A lead's story needs nobody's acceptance."""
    if epic := find_plan(session, room.id, milestone.epic):
        require_finalized(session, epic)
    status = ACCEPTED if leads(session, room, by, milestone) and not propose else model.PROPOSED
    return create(session, room, by, STORY, {**fields, "status": status, MILESTONE: milestone.id, EPIC: milestone.epic})


def state_named(word: str) -> str:
    if status := status_named(model.STATUSES[STORY], word):
        return status
    hint = use_one_of(model.STATUSES[STORY], word)
    raise BadInput("bad_status", f"A story cannot be {word!r}.", hint)


def move(session: Session, room: Room, by: Member, story: Plan, status: str, more: Mapping[str, object]) -> Plan:
    if story.status not in UNDER_WAY:  # which can still be finished, or given back
        require_open_epic(session, story)
    if problem := _obstacle(session, room, by, story, status):
        message = f"{by.id} cannot move story {story.id} to {status}: {problem.why}."
        ask = ask_the_coordinator(room)
        raise Refused(problem.code, message, missing_step(story, status) if problem.code == "out_of_order" else ask)
    sets: dict[str, object] = {"status": status}
    if status == IN_PROGRESS and story.owner is None:
        sets["owner"] = by.id
    elif status == ACCEPTED and story.status not in (model.PROPOSED, model.DEFERRED):
        sets["owner"] = None  # it is given back
    reviewer = room.coordinator if status in (model.IN_REVIEW, BLOCKED) else None
    details = {**more, "owner_was": story.owner or "", "to": None if same_name(reviewer, by.id) else reviewer}
    record(session, story, by, model.MOVED, sets, details)
    return get_plan(session, room, STORY, story.id)


def _obstacle(session: Session, room: Room, by: Member, story: Plan, status: str) -> Misfit | None:
    who, is_theirs = MOVES[status].who, same_name(story.owner, by.id)
    if story.status not in MOVES[status].origins:
        is_taken = status == story.status == IN_PROGRESS and story.owner
        why = f"it is {story.status}" + (f" and {story.owner} owns it" if is_taken else "")
        return Misfit("already_claimed" if is_taken else "out_of_order", why)
    if status == ACCEPTED and story.status in UNDER_WAY:
        who = HOLDER  # who may give it back
    elif story.status == model.IN_REVIEW and status in (IN_PROGRESS, BLOCKED):
        return None  # any reviewer may send it back
    allowed = {HOLDER: is_theirs or story.owner is None, PEER: not is_theirs}.get(who)
    if allowed or leads(session, room, by, story):
        return None
    if who == HOLDER:
        return Misfit("not_owner", f"{story.owner} owns it")
    return Misfit(
        "not_lead", f"only {who} may" if who == PEER else "only the coordinator, the epic's owner or a person may"
    )


def missing_step(story: Plan, status: str) -> str:
    if status == story.status:
        return f"See it: foxroom story show {story.room} {story.id}"
    ahead = _USUAL_WAY[_USUAL_WAY.index(story.status) + 1 :] if story.status in _USUAL_WAY else ()
    step = ahead[0] if status in (*ahead, BLOCKED) and ahead else IN_PROGRESS if story.status == BLOCKED else ACCEPTED
    return f"First: foxroom story state {story.room} {story.id} {step}"
