"""Starting and reviewing a milestone."""

from foxroom.core.errors import BadInput, Refused, suggest
from foxroom.core.ids import derived_id
from foxroom.features.fields.checks import checked_texts
from foxroom.features.plans import model
from foxroom.features.plans.epics import require_finalized
from foxroom.features.plans.model import EPIC, MILESTONE, Plan, Proposal
from foxroom.features.plans.queries import get_current_plan, milestones_of
from foxroom.features.plans.rules import create, edit, out_of_order, require_lead, require_open_epic
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import among, the_one
from foxroom.store.session import Session


def start(
    session: Session, room: Room, by: Member, epic: Plan, title: str | None, proposal: str | None, goal: str | None
) -> Plan:
    fields: dict[str, object] = {**checked_texts(room, {"title": title, "goal": goal})}
    require_finalized(session, epic)
    if proposal is None and title is None:
        hint = "Give a title, or --proposal ID from: " + suggest("epic shape", room.id, epic.id)
        raise BadInput("empty_text", "A milestone needs a title or a proposal.", hint)
    chosen = None if proposal is None else _unstarted(session, epic, proposal)
    require_lead(session, room, by, epic.epic, "start a milestone")
    if chosen is None:
        return create(session, room, by, MILESTONE, {**fields, EPIC: epic.id})
    # Every clone that starts this proposal makes the same milestone. The user's own words follow as an edit.
    proposed = {"title": chosen.title, "goal": chosen.goal, "criteria": list(chosen.criteria), "proposal": chosen.id}
    milestone = create(session, room, by, MILESTONE, {**proposed, EPIC: epic.id}, derived_id(MILESTONE, chosen.id))
    return edit(session, room, by, milestone, fields) if fields else milestone


def get_open_milestone(session: Session, room: Room, id: str) -> Plan:
    """Find a milestone that still takes work."""
    milestone = get_current_plan(session, room, MILESTONE, id)
    require_open_epic(session, milestone.room, milestone.epic)
    if milestone.status == model.PASSED:
        step = suggest("milestone start", room.id, milestone.epic, "TITLE")
        raise out_of_order(f"Milestone {milestone.id} has passed, and takes nothing more.", step)
    return milestone


def proposals_of(epic: Plan, milestones: list[Plan]) -> list[Proposal]:
    started = {milestone.proposal: milestone.id for milestone in milestones}
    return [proposal._replace(milestone=started.get(proposal.id)) for proposal in epic.proposals]


def _unstarted(session: Session, epic: Plan, prefix: str) -> Proposal:
    shape = suggest("epic shape", epic.room, epic.id)
    if not epic.proposals:
        raise out_of_order(f"Epic {epic.id} has no proposals yet.", shape)
    proposals = {one.id: one for one in proposals_of(epic, milestones_of(session, epic))}
    proposal = the_one(among(proposals), prefix, f"proposal of epic {epic.id}", shape)
    if proposal.milestone:
        hint = "See it: " + suggest("milestone show", epic.room, proposal.milestone)
        raise Refused("out_of_order", f"Proposal {proposal.id} is milestone {proposal.milestone} already.", hint)
    return proposal
