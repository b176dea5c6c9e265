"""Starting and reviewing a milestone."""

from foxroom.core.errors import BadInput, Refused
from foxroom.core.ids import derived_id
from foxroom.features.forms import status_named
from foxroom.features.plans import model
from foxroom.features.plans.epics import require_finalized
from foxroom.features.plans.model import EPIC, MILESTONE, Plan, Proposal
from foxroom.features.plans.queries import counts_in, get_current_plan, milestones_of, progress_in
from foxroom.features.plans.recording import (
    create,
    defer_unstarted,
    edit,
    out_of_order,
    record,
    require_lead,
    require_open_epic,
)
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import among, the_one
from foxroom.features.tasks.checks import checked_texts
from foxroom.features.tasks.model import BLOCKED
from foxroom.store.session import Session


def start(
    session: Session, room: Room, by: Member, epic: Plan, title: str | None, proposal: str | None, goal: str | None
) -> Plan:
    fields: dict[str, object] = {**checked_texts(room, {"title": title, "goal": goal})}
    require_finalized(session, epic)
    if proposal is None and title is None:
        hint = f"Give a title, or --proposal ID from: foxroom epic shape {room.id} {epic.id}"
        raise BadInput("empty_text", "A milestone needs a title or a proposal.", hint)
    chosen = None if proposal is None else _unstarted(session, epic, proposal)
    require_lead(session, room, by, epic, "start a milestone")
    if chosen is None:
        return create(session, room, by, MILESTONE, {**fields, EPIC: epic.id})
    # Every clone that starts this proposal makes the same milestone. The user's own words follow as an edit.
    proposed = {"title": chosen.title, "goal": chosen.goal, "criteria": list(chosen.criteria), "proposal": chosen.id}
    milestone = create(session, room, by, MILESTONE, {**proposed, EPIC: epic.id}, derived_id(MILESTONE, chosen.id))
    return edit(session, room, by, milestone, fields) if fields else milestone


def get_open_milestone(session: Session, room: Room, id: str) -> Plan:
    """One that still takes work."""
    milestone = get_current_plan(session, room, MILESTONE, id)
    require_open_epic(session, milestone)
    if milestone.status == model.PASSED:
        step = f"foxroom milestone start {room.id} {milestone.epic} TITLE"
        raise out_of_order(f"Milestone {milestone.id} has passed, and takes nothing more.", step)
    return milestone


def review(session: Session, room: Room, by: Member, milestone: Plan, verdict: str, notes: str | None) -> list[Plan]:
    """A verdict can be changed by another review. Returns the stories that this defers."""
    status = status_named(model.STATUSES[MILESTONE], verdict)
    if status not in (model.PASSED, BLOCKED):
        raise BadInput("bad_verdict", f"A review cannot say {verdict!r}.", "Say pass or block.")
    text = checked_texts(room, {"notes": notes}).get("notes", "")
    require_open_epic(session, milestone)
    if milestone.is_chores or milestone.status == status == model.PASSED:
        why = "holds the chores, which are never reviewed" if milestone.is_chores else "has passed already"
        hint = f"See what is next: foxroom epic next {room.id} {milestone.epic}"
        raise Refused("out_of_order", f"Milestone {milestone.id} {why}.", hint)
    require_lead(session, room, by, milestone, "review a milestone")
    done, total = progress_in([counts_in(session, milestone)])
    if status == model.PASSED and done < total:
        session.warn(
            f"It passes with {total - done} of {total} unfinished. Stories that nobody has started are deferred."
        )
    record(session, milestone, by, model.REVIEWED, {"status": status, "review": text})
    return defer_unstarted(session, by, [milestone], "its milestone passed") if status == model.PASSED else []


def proposals_of(epic: Plan, milestones: list[Plan]) -> list[Proposal]:
    started = {milestone.proposal: milestone.id for milestone in milestones}
    return [proposal._replace(milestone=started.get(proposal.id)) for proposal in epic.proposals]


def _unstarted(session: Session, epic: Plan, prefix: str) -> Proposal:
    shape = f"foxroom epic shape {epic.room} {epic.id}"
    if not epic.proposals:
        raise out_of_order(f"Epic {epic.id} has no proposals yet.", shape)
    proposals = {one.id: one for one in proposals_of(epic, milestones_of(session, epic))}
    proposal = the_one(among(proposals), prefix, f"proposal of epic {epic.id}", shape)
    if proposal.milestone:
        hint = f"See it: foxroom milestone show {epic.room} {proposal.milestone}"
        raise Refused("out_of_order", f"Proposal {proposal.id} is milestone {proposal.milestone} already.", hint)
    return proposal
