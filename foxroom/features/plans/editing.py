"""Changing what a plan says. Anyone may, but only a lead takes something from its owner."""

from collections.abc import Mapping, Sequence

from foxroom.features.fields.checks import as_items, changed_list, checked_items, checked_texts
from foxroom.features.fields.forms import LINES, WORDS
from foxroom.features.plans.milestones import get_open_milestone
from foxroom.features.plans.model import Plan
from foxroom.features.plans.rules import edit, require_lead
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import get_writer
from foxroom.store.session import Session

Texts = Mapping[str, str | None]


def edit_texts(session: Session, room: Room, by: Member, plan: Plan, texts: Texts) -> None:
    edit(session, room, by, plan, checked_texts(room, texts))


def edit_epic(
    session: Session,
    room: Room,
    by: Member,
    epic: Plan,
    texts: Texts,
    owner: str | None,
    added: Sequence[str],
    removed: Sequence[str],
) -> None:
    sets = changed_list("scopes", epic.scopes, checked_items(added, WORDS, "scope"), as_items(removed))
    if owner is not None:
        require_lead(session, room, by, epic.epic, "give an epic another owner")
        sets["owner"] = get_writer(session, room, owner).id
    edit(session, room, by, epic, {**checked_texts(room, texts), **sets})


def edit_criteria(
    session: Session, room: Room, by: Member, milestone: Plan, items: Sequence[str], remove: bool
) -> None:
    given = checked_items(items, LINES, "criterion")
    get_open_milestone(session, room, milestone.id)
    if remove:
        changes = changed_list("criteria", milestone.criteria, added=[], removed=given)
    else:
        changes = changed_list("criteria", milestone.criteria, added=given, removed=[])
    edit(session, room, by, milestone, changes)
