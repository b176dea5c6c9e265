"""A task's actions on work of either kind, so that whoever is handed a story needs no other commands."""

from collections.abc import Mapping

from foxroom.core.errors import Refused
from foxroom.core.names import same_name
from foxroom.features.plans import model, stories
from foxroom.features.plans.model import ACCEPTED, STORY, Plan, as_task
from foxroom.features.plans.queries import get_plan
from foxroom.features.plans.queries import stories as list_stories
from foxroom.features.plans.recording import edit, leads, record
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import ask_the_coordinator
from foxroom.features.tasks.checks import checked_texts
from foxroom.features.tasks.model import BLOCKED, IN_PROGRESS, OPEN, Task, facet
from foxroom.features.tasks.operations import act, fitting_actions
from foxroom.features.tasks.queries import list_tasks
from foxroom.features.work.ready import get_work, work_of
from foxroom.store.session import Session

_HELD = (ACCEPTED, IN_PROGRESS, BLOCKED)
# What each action makes of a story, and of which.
_MOVES = {
    "claim": (IN_PROGRESS, (ACCEPTED,)),
    "block": (BLOCKED, (IN_PROGRESS,)),
    "unblock": (IN_PROGRESS, (BLOCKED,)),
    "complete": (model.DONE, model.MOVES[model.DONE].origins),
    "abandon": (ACCEPTED, _HELD),
    "reclaim": (ACCEPTED, _HELD),
    "touch": (IN_PROGRESS, (IN_PROGRESS,)),
}


def act_on(
    session: Session,
    room: Room,
    member: Member,
    action: str,
    id: str,
    given: Mapping[str, str | None],
    *,
    confirmed: bool = False,
) -> Task:
    if (work := get_work(session, room, id)).type != STORY:
        return act(session, room, member, action, work.id, given, confirmed=confirmed)
    story, texts = get_plan(session, room, STORY, work.id), checked_texts(room, given)
    if refusal := _refusal(session, room, member, story, action):
        raise refusal
    notes = "; ".join(filter(None, (texts.get("reason"), texts.get("notes")))) or None
    status = _MOVES[action][0]
    if action == "touch":
        record(session, story, member, model.TOUCHED, {}, {"notes": notes})
    elif status == story.status:
        story = edit(session, room, member, story, {"owner": None})
    else:
        more = {"notes": notes, "branch": texts.get("branch"), "confirmed": confirmed or None}
        story = stories.move(session, room, member, story, status, more)
    return as_task(story)._replace(provisional=session.provisional)


def actions_on(session: Session, room: Room, member: Member, work: Task) -> list[str]:
    """Those that would not be refused now."""
    if work.type != STORY:
        return fitting_actions(room, work, member)
    story = get_plan(session, room, STORY, work.id)
    return [action for action in _MOVES if not _refusal(session, room, member, story, action)]


def held_work(session: Session, room: Room, name: str) -> list[Task]:
    """The open tasks and stories that a member owns or is assigned."""
    theirs = (work_of(session, state) for state in session.states.with_facet(room.id, facet("in the hands of", name)))
    return [work for work in theirs if work.status in (*OPEN, *_HELD)]


def blocked_work(session: Session, room: Room, most: int) -> list[Task]:
    return [
        *list_tasks(session, room, [BLOCKED], most),
        *map(as_task, list_stories(session, room.id, [BLOCKED], (), most)),
    ]


def release_all(session: Session, room: Room, member: Member, by: Member) -> list[Task]:
    """Frees what a departing member holds."""
    action, given = "abandon" if by == member else "reclaim", {"reason": f"{member.id} left the room"}
    return [act_on(session, room, by, action, work.id, given) for work in held_work(session, room, member.id)]


def _refusal(session: Session, room: Room, member: Member, story: Plan, action: str) -> Refused | None:
    def refused(code: str, why: str, hint: str) -> Refused:
        return Refused(code, f"{member.id} cannot {action} story {story.id}: {why}.", hint)

    another = f"Take another: foxroom task next {room.id} --claim"
    if action not in _MOVES:
        return refused("wrong_kind", "it is no task", "See what a story takes: foxroom story --help")
    status, origins = _MOVES[action]
    is_anothers = story.owner is not None and not same_name(story.owner, member.id)
    if is_anothers and action != "reclaim" and story.status in model.UNFINISHED:
        code = "already_claimed" if action == "claim" else "not_owner"
        return refused(code, f"it is {story.status} and {story.owner} owns it", another)
    if story.status not in origins:
        return refused("out_of_order", f"it is {story.status}", stories.missing_step(story, status))
    if action == "reclaim" and not leads(session, room, member, story):
        return refused("not_lead", "only a lead may", ask_the_coordinator(room))
    return refused("not_owner", "nobody has it", another) if action == "abandon" and not story.owner else None
