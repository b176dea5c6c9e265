"""Checking an edited value, and finding the member, task or milestone that it names."""

from collections.abc import Callable

from foxroom.core.errors import BadInput, did_you_mean
from foxroom.core.names import same_name
from foxroom.core.spelling import Value
from foxroom.features.entities import plan_entity, task_entity
from foxroom.features.fields import forms
from foxroom.features.plans.queries import find_plan, get_plan
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import find_member, members, membership
from foxroom.features.task_files.authors import Author
from foxroom.features.task_files.reading import Said
from foxroom.features.task_files.values import Unreadable
from foxroom.features.tasks.queries import get_task
from foxroom.store.session import Session

_LONGEST = {forms.TITLE: forms.LONGEST_TITLE, forms.TEXT: 64_000}


class Names:
    """Looks up what the files of one room name. `has_file` tells of entities that may have no event yet."""

    def __init__(self, session: Session, room: str, has_file: Callable[[str], bool]) -> None:
        self._session, self._room, self._has_file = session, Room(room), has_file

    def resolve(self, holds: str, said: Said, had: Value, author: Author) -> Value:
        """Look up the names in an edited value.

        What a list `had` before is not looked up: it may name a task that has not arrived.
        """
        value = said.value
        try:
            if isinstance(value, tuple) and holds == forms.TASKS:
                kept = had if isinstance(had, tuple) else ()
                return tuple(dict.fromkeys(id if id in kept else self._task(id) for id in value))
            if isinstance(value, str) and holds == forms.TASK:
                return self._task(value)
            if isinstance(value, str) and holds == forms.MILESTONE:
                return self._milestone(value)
        except BadInput as error:
            raise Unreadable(f"{said.line}: {error.message[0].lower()}{error.message[1:-1]}") from None
        if isinstance(value, str) and holds == forms.MEMBER:
            return self._member(value, said.line, author)
        if isinstance(value, str) and len(value) > _LONGEST.get(holds, len(value)):
            raise Unreadable(f"{said.line}: the {said.name} is longer than {_LONGEST[holds]:,} characters")
        return value

    def _task(self, name: str) -> str:
        may_be_a_story = self._has_file(plan_entity(name)) and not find_plan(self._session, self._room.id, name)
        if self._has_file(task_entity(name)) or may_be_a_story:
            return name
        return get_task(self._session, self._room, name).id

    def _milestone(self, name: str) -> str:
        if self._has_file(plan_entity(name)) and not find_plan(self._session, self._room.id, name):
            return name
        return get_plan(self._session, self._room, forms.MILESTONE, name).id

    def _member(self, name: str, line: int, author: Author) -> str:
        session, room = self._session, self._room
        # An edit that is committed must mean the same in a clone that is made after the member has left.
        if author.has_committed and (joined := membership(session, room, name)):
            return joined.member.id
        if member := find_member(session, room, name):
            return member.id
        if same_name(name, author.name):
            return author.name
        near = did_you_mean(name, (member.id for member in members(session, room)))
        raise Unreadable(f"{line}: {room.id} has no member {name!r}. {near}".rstrip(". "))
