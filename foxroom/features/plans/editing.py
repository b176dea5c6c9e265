"""Changing what a plan says. Anyone may, but only a lead takes something from its owner."""

from collections.abc import Mapping, Sequence

from foxroom.core.errors import Refused
from foxroom.core.names import same_name
from foxroom.features.forms import LINES, WORDS
from foxroom.features.messages.priorities import checked_priority
from foxroom.features.plans import model
from foxroom.features.plans.milestones import get_open_milestone
from foxroom.features.plans.model import Plan
from foxroom.features.plans.recording import edit, require_lead
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import get_writer
from foxroom.features.tasks.checks import NONE, as_items, changed_list, checked_items, checked_texts
from foxroom.features.tasks.model import IN_PROGRESS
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
        require_lead(session, room, by, epic, "give an epic another owner")
        sets["owner"] = get_writer(session, room, owner).id
    edit(session, room, by, epic, {**checked_texts(room, texts), **sets})


def edit_criteria(
    session: Session, room: Room, by: Member, milestone: Plan, items: Sequence[str], remove: bool
) -> None:
    given = checked_items(items, LINES, "criterion")
    get_open_milestone(session, room, milestone.id)
    edit(
        session,
        room,
        by,
        milestone,
        changed_list("criteria", milestone.criteria, [] if remove else given, given * remove),
    )


def story_fields(
    session: Session, room: Room, texts: Texts, owner: str | None, priority: int | str | None
) -> dict[str, object]:
    fields: dict[str, object] = {**checked_texts(room, texts)}
    if owner is not None:
        fields["owner"] = None if owner in NONE else get_writer(session, room, owner).id
    return fields if priority is None else {**fields, "priority": checked_priority(priority)}


def edit_story(
    session: Session,
    room: Room,
    by: Member,
    story: Plan,
    texts: Texts,
    owner: str | None,
    priority: int | str | None,
    milestone: str | None,
) -> None:
    sets = story_fields(session, room, texts, owner, priority)
    if "owner" in sets and story.owner and not same_name(story.owner, by.id):
        require_lead(session, room, by, story, f"take a story from {story.owner}")
    if "owner" in sets and story.status == IN_PROGRESS and sets["owner"] != story.owner:
        sets["status"] = model.ACCEPTED  # the new owner has yet to start on it
    if milestone is not None:
        home = get_open_milestone(session, room, milestone)
        if home.epic != story.epic:
            hint = f"Waive it here, and add it there: foxroom story add {room.id} {home.id} TITLE"
            raise Refused("other_epic", f"Milestone {home.id} is of another epic.", hint)
        sets["milestone"] = home.id
    edit(session, room, by, story, sets)
