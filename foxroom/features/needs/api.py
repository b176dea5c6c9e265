"""Seeing what needs you, and settling it."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

from foxroom.core.errors import BadInput, Changed, Refused
from foxroom.features.members.identity import Actor, identify
from foxroom.features.messages.addresses import HUMAN
from foxroom.features.needs import rows
from foxroom.features.needs.remedies import REMEDIES, Case
from foxroom.features.needs.rows import Need
from foxroom.features.needs.team_report import Work, work
from foxroom.features.rooms.queries import get_room
from foxroom.store.session import Session

if TYPE_CHECKING:
    from foxroom.api.project import Project


class Needs:
    """Get it from `Project.needs`. Looking marks nothing read."""

    def __init__(self, project: Project) -> None:
        self._project, self._store = project, project._store

    def list(self, room: str | None = None) -> builtins.list[Need]:
        """List what needs you, in one room or in all, the most pressing first."""
        return rows.needs(self._store, self._actor(room), room)

    def work(self, room: str) -> Work:
        """Return a room's agents with their tasks and code, its landing queue, and its conflicts."""
        return work(self._store, self._store.run(lambda session: get_room(session, room).id), self._actor(room))

    def settle(self, id: str, remedy: str, text: str | None = None, *, allow_secret: bool = False) -> str:
        """Use one of the remedies of a row of `list`, or of a queue, and say what came of it.

        It is refused if the row has changed since you saw it.
        """
        need = self._find(id)
        offered = {one.name: one for one in need.remedies}
        if remedy not in offered:
            raise Refused("no_remedy", f"You cannot {remedy!r} this.", f"At a shell: {need.command}")
        if (asks := offered[remedy].asks) and not (text or "").strip():
            raise BadInput("empty_text", f"It needs a text: {asks.lower()}.", "Write one.")
        room = self._project.room(need.room)._allowing(allow_secret)
        room = room.acting_as(need.reader) if need.reader == HUMAN else room
        said = REMEDIES[remedy].run(Case(self._project, room, need, text or ""))
        return said if isinstance(said, str) else "Done."

    def _find(self, id: str) -> Need:
        def queued(session: Session) -> builtins.list[Need]:
            rooms = (get_room(session, name) for name in session.timeline.rooms())
            return [need for room in rooms for need in rows.queue(session, room, actor)]

        actor = self._actor(None)
        found = [one for one in self.list() if one.id == id] or [one for one in self._store.run(queued) if one.id == id]
        if not found:
            raise Changed("This has changed, or has been settled, since you saw it.", {})
        return found[0]

    def _actor(self, room: str | None) -> Actor:
        return identify(self._store, self._project._actor, room, self._project._home)
