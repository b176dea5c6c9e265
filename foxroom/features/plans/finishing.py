"""Closing an epic and reviewing a milestone, which also settle the work that is left in them."""

from foxroom.core.errors import BadInput, Refused, suggest
from foxroom.core.text import in_brief
from foxroom.features.fields.checks import checked_texts
from foxroom.features.fields.forms import status_named
from foxroom.features.plans import model
from foxroom.features.plans.epics import require_finalized
from foxroom.features.plans.model import MILESTONE, Plan
from foxroom.features.plans.queries import milestones_of
from foxroom.features.plans.rules import out_of_order, record, require_lead, require_open_epic
from foxroom.features.rooms.model import Member, Room
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.stories import defer_unstarted, progress_in
from foxroom.store.session import Session


def close_epic(session: Session, room: Room, by: Member, epic: Plan, notes: str | None, force: bool) -> list[Task]:
    """Close an epic whose milestones have passed, or any by `force`. Return the stories that this defers."""
    more = checked_texts(room, {"notes": notes})
    require_open_epic(session, epic.room, epic.epic)
    require_lead(session, room, by, epic.epic, "close an epic")
    unpassed = [one for one in milestones_of(session, epic) if one.status != model.PASSED and not one.is_chores]
    try:
        require_finalized(session, epic)
        if unpassed:
            message = f"These milestones of epic {epic.id} have not passed: {in_brief([one.id for one in unpassed])}."
            raise out_of_order(message, suggest("milestone review", room.id, unpassed[0].id, "pass", "NOTES"))
    except Refused as refusal:
        refusal.hint += "\nTo give the epic up as it is, add --force."
        if not force:
            raise
    record(session, epic, by, "epic.closed", {"status": model.CLOSED}, more)
    return defer_unstarted(session, room, by, milestones_of(session, epic), "its epic was closed")


def review_milestone(
    session: Session, room: Room, by: Member, milestone: Plan, verdict: str, notes: str | None
) -> list[Task]:
    """Record a verdict, which a later review may change. Return the stories that this defers."""
    status = status_named(model.STATUSES[MILESTONE], verdict)
    if status not in (model.PASSED, model.FAILED_REVIEW):
        raise BadInput("bad_verdict", f"A review cannot say {verdict!r}.", "Say pass or block.")
    text = checked_texts(room, {"notes": notes}).get("notes", "")
    require_open_epic(session, milestone.room, milestone.epic)
    if milestone.is_chores or milestone.status == status == model.PASSED:
        why = "holds the chores, which are never reviewed" if milestone.is_chores else "has passed already"
        hint = "See what is next: " + suggest("epic next", room.id, milestone.epic)
        raise Refused("out_of_order", f"Milestone {milestone.id} {why}.", hint)
    require_lead(session, room, by, milestone.epic, "review a milestone")
    done, total, unmerged = progress_in(session, milestone)
    if status == model.PASSED and (left := total - done - unmerged):
        session.warn(f"It passes with {left} of {total} unfinished. Stories that nobody has started are deferred.")
    if status == model.PASSED and unmerged:
        session.warn(f"It passes, though {unmerged} of {total} have not landed. Land them: " + suggest("land", room.id))
    record(session, milestone, by, model.REVIEWED, {"status": status, "review": text})
    return defer_unstarted(session, room, by, [milestone], "its milestone passed") if status == model.PASSED else []
