"""Checking the fields that a task or a story is given when it is added or edited."""

from collections.abc import Sequence
from typing import NamedTuple

from foxroom.core.errors import BadInput, Refused, suggest
from foxroom.features.fields.checks import NONE, as_items, changed_list, checked_items, checked_texts
from foxroom.features.fields.forms import LINES, WORDS
from foxroom.features.messages.model import checked_priority
from foxroom.features.rooms.model import Member, Room
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.queries import get_task
from foxroom.store.graph import NEEDS, PART_OF
from foxroom.store.session import Session

_OPEN_EPICS = "epic"  # their shelf: a room without one need not load the code for plans


class Details(NamedTuple):
    """The fields that are given for a task. None leaves a field as it is, and a list is added to."""

    title: str | None = None
    description: str | None = None
    priority: int | str | None = None
    parent: str | None = None
    milestone: str | None = None
    labels: Sequence[str] = ()
    depends_on: Sequence[str] = ()
    criteria: Sequence[str] = ()
    remove_labels: Sequence[str] = ()
    remove_depends_on: Sequence[str] = ()
    remove_criteria: Sequence[str] = ()


def fields_of_new(session: Session, room: Room, author: Member, given: Details) -> dict[str, object]:
    fields = {**_single(session, room, given), **_added(session, room, given)}
    if given.milestone is None and session.states.count(room.id, _OPEN_EPICS):
        from foxroom.features.plans.epics import chores_of
        from foxroom.features.plans.queries import epics

        fields["milestone"] = chores_of(session, room, author, epics(session, room)[-1]).id
    return {name: value for name, value in fields.items() if value}


def fields_of_edit(session: Session, room: Room, task: Task, given: Details) -> dict[str, object]:
    from foxroom.features.tasks.cycles import refuse_cycle

    fields, added = _single(session, room, given), _added(session, room, given)
    if task.epic and "milestone" in fields:
        _require_same_epic(session, room, task, fields["milestone"])
    if isinstance(parent := fields.get("parent"), str) and parent != task.parent:
        refuse_cycle(session, room, task.id, parent, PART_OF)
    for other in added["depends_on"]:
        if other not in task.depends_on:
            refuse_cycle(session, room, task.id, other, NEEDS)
    dropped = [
        id if id in task.depends_on else get_task(session, room, id).id for id in as_items(given.remove_depends_on)
    ]
    removed = {"labels": given.remove_labels, "depends_on": dropped, "criteria": given.remove_criteria}
    for name, items in added.items():
        fields |= changed_list(name, getattr(task, name), items, as_items(removed[name]))
    return fields


def _single(session: Session, room: Room, given: Details) -> dict[str, object]:
    fields: dict[str, object] = {**checked_texts(room, {"title": given.title, "description": given.description})}
    if given.priority is not None:
        fields["priority"] = checked_priority(given.priority)
    if (milestone := given.milestone) is not None:
        from foxroom.features.plans.milestones import get_open_milestone

        fields["milestone"] = None if milestone in NONE else get_open_milestone(session, room, milestone).id
    if (parent := given.parent) is not None:
        fields["parent"] = None if parent in NONE else get_task(session, room, parent).id
    return fields


def _added(session: Session, room: Room, given: Details) -> dict[str, list[str]]:
    return {
        "labels": checked_items(given.labels, WORDS, "label"),
        "depends_on": list(dict.fromkeys(get_task(session, room, id).id for id in as_items(given.depends_on))),
        "criteria": checked_items(given.criteria, LINES, "criterion"),
    }


def _require_same_epic(session: Session, room: Room, story: Task, milestone: object) -> None:
    from foxroom.features.plans.queries import find_plan

    if (home := find_plan(session, room.id, str(milestone)) if milestone else None) is None:
        hint = "Name another of its epic: " + suggest("milestone list", room.id)
        raise BadInput("needs_milestone", "A story cannot be without a milestone.", hint)
    if home.epic != story.epic:
        hint = "Waive it here, and add it there: " + suggest("story add", room.id, home.id, "TITLE")
        raise Refused("other_epic", f"Milestone {home.id} is of another epic.", hint)
