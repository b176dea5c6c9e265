"""Checking an edited value, and finding the member, task or milestone that it names."""

from collections.abc import Callable, Container

from foxroom.core.errors import BadInput, did_you_mean
from foxroom.core.names import same_name
from foxroom.core.spelling import Value
from foxroom.features import forms
from foxroom.features.filing.reading import Said
from foxroom.features.filing.values import Unreadable
from foxroom.features.plans.queries import get_plan
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import find_member, members
from foxroom.features.tasks.queries import get_task
from foxroom.store.session import Session

_LONGEST = {forms.TITLE: forms.LONGEST_TITLE, forms.TEXT: 64_000}


def resolved(
    session: Session, room: Room, holds: str, said: Said, had: Container[str], editor: Callable[[], str]
) -> Value:
    """What a list `had` before is not looked up: it may name a task that has not arrived."""
    value = said.value
    try:
        if isinstance(value, tuple) and holds == forms.TASKS:
            return tuple(dict.fromkeys(id if id in had else get_task(session, room, id).id for id in value))
        if isinstance(value, str) and holds == forms.TASK:
            return get_task(session, room, value).id
        if isinstance(value, str) and holds == forms.MILESTONE:
            return get_plan(session, room, forms.MILESTONE, value).id
    except BadInput as error:
        raise Unreadable(f"{said.line}: {error.message[0].lower()}{error.message[1:-1]}") from None
    if isinstance(value, str) and holds == forms.MEMBER:
        return _member(session, room, value, said.line, editor)
    if isinstance(value, str) and len(value) > _LONGEST.get(holds, len(value)):
        raise Unreadable(f"{said.line}: the {said.name} is longer than {_LONGEST[holds]:,} characters")
    return value


def _member(session: Session, room: Room, name: str, line: int, editor: Callable[[], str]) -> str:
    if member := find_member(session, room, name):
        return member.id
    if same_name(name, editor()):
        return editor()
    near = did_you_mean(name, (member.id for member in members(session, room)))
    raise Unreadable(f"{line}: {room.id} has no member {name!r}. {near}".rstrip(". "))
