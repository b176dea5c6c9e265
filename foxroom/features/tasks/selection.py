"""Narrowing a list of tasks."""

from collections.abc import Sequence
from typing import NamedTuple

from foxroom.core.text import checked_text
from foxroom.features.fields.checks import as_items
from foxroom.features.messages.model import checked_priority
from foxroom.features.plans.model import MILESTONE
from foxroom.features.plans.queries import get_epic, get_plan, milestones_of, within
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import find_member, get_member
from foxroom.features.tasks.queries import get_task
from foxroom.store.index import Containing, Facets, Group
from foxroom.store.session import Session
from foxroom.store.states import facet

_LONGEST_TEXT = 500


class Selection(NamedTuple):
    labels: Sequence[str] = ()  # it has them all
    priority: int | str | None = None
    holder: str | None = None  # its owner, or else its assignee
    parent: str | None = None
    milestone: str | None = None
    epic: str | None = None
    text: str | None = None  # its title has each of these words, also as part of a longer one


def facets_of(session: Session, room: Room, wanted: Selection) -> Facets:
    """Return the facets to look for, with the broadest last."""
    found: list[Group] = [
        [facet("label", checked_text(label.strip(), "label", 1000))] for label in as_items(wanted.labels)
    ]
    if wanted.priority is not None:
        found.append([facet("priority", checked_priority(wanted.priority))])
    if wanted.holder is not None:
        found.append([facet("holder", _holder(session, room, checked_text(wanted.holder, "name", 1000)))])
    if wanted.parent is not None:
        found.append([facet("parent", get_task(session, room, wanted.parent).id)])
    if wanted.text is not None:
        found += [Containing("title", word) for word in _words_of(wanted.text)]
    if wanted.milestone is not None:
        found += within([get_plan(session, room, MILESTONE, wanted.milestone)])
    if wanted.epic is not None:
        found += within(milestones_of(session, get_epic(session, room, wanted.epic)))
    return found


def _words_of(text: str) -> list[str]:
    return checked_text(text, "text", _LONGEST_TEXT, may_be_empty=True).split()


def _holder(session: Session, room: Room, name: str) -> str:
    """Return the name to look for. An imported task's people need not be members."""
    is_known = not find_member(session, room, name) and session.states.count_by_shelf(
        room.id, [[facet("holder", name)]]
    )
    return name if is_known else get_member(session, room, name).id
