"""Writes that hold only while a task or a room is as their sender saw it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from foxroom.api.data import to_data
from foxroom.core.errors import BadInput, Changed, use_one_of
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.report import room_info
from foxroom.features.tasks.queries import get_current_task
from foxroom.store.session import Session

_NAMING_A_MEMBER = ("owner", "assignee", "coordinator")


class Seen(NamedTuple):
    """Some fields of a task or a story, as `--json` spells them. With no `task`, they are the room's."""

    task: str | None
    fields: Mapping[str, Any]

    def require_unchanged(self, session: Session, room: Room) -> None:
        """Raise `Changed` if any of the fields has another value now."""
        kind, present = self._present(session, room)
        for name in self.fields:
            if name not in present:
                raise BadInput("unknown_field", f"A {kind} has no field {name!r}.", use_one_of(present, name))
        if now := {name: present[name] for name, value in self.fields.items() if to_data(value) != present[name]}:
            changes = ", and ".join(_in_words(name, value) for name, value in now.items())
            raise Changed(f"This {kind} is no longer as you saw it: {changes}.", now)

    def _present(self, session: Session, room: Room) -> tuple[str, dict[str, Any]]:
        if self.task is None:
            return "room", to_data(room_info(session, room.id))
        with session.stand_ins.showing_drafts(), session.only_looking():  # as a reader is shown it
            task = get_current_task(session, room, self.task)
        return task.type, to_data(task)


def _in_words(name: str, value: object) -> str:
    if name == "status":
        return f"it is {str(value).replace('_', ' ')}"
    if name in _NAMING_A_MEMBER:
        return f"its {name} is {value}" if value else f"it has no {name}"
    return f"`{name}` has changed"
