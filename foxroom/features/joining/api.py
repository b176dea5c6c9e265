"""Changing who is in a room: whom a name stands for, who acts for them, and the files of the tasks that they held."""

from collections.abc import Mapping, Sequence

from foxroom.api.client import RoomClient
from foxroom.features.joining import operations as membership
from foxroom.features.joining.operations import Joined, Left, Wishes
from foxroom.features.members.admission import member_for
from foxroom.features.members.identity import Actor, named, project_name
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.operations import patch, set_role
from foxroom.features.rooms.queries import get_member, get_room
from foxroom.features.task_files.writing import update_files
from foxroom.features.tasks.model import Task
from foxroom.store.session import Session
from foxroom.sync import upkeep


class Roster(RoomClient):
    def join(self, name: str | None, wishes: Wishes, *, person: bool) -> Joined:
        upkeep.look_for_room(self._store, self._room)
        actor, by, session_id = self._who_joins(name, wishes.session)
        actor, wishes = actor._replace(person=actor.person or person), wishes._replace(session=session_id)

        def run(session: Session) -> Joined:
            session.allows_secrets = self._secrets_allowed
            return membership.join(session, self._room, actor, by, wishes)

        joined = upkeep.write(self._store, run)
        self._note_visit()
        if joined.kind != PERSON and self._home is None:
            from foxroom.features.setup.agents import follow_set_up

            follow_set_up(self._store)
        return joined

    def leave(self, name: str | None) -> Left:
        actor = self._actor() if name is None or self._given_actor is not None else self._named(name)

        def run(session: Session) -> Left:
            room = get_room(session, self._room)
            by = member_for(session, room, actor) or get_member(session, room, actor.id)
            return membership.leave(session, room, by if name is None else get_member(session, room, name), by)

        left = upkeep.write(self._store, run)
        update_files(self._store, left.released)
        return left

    def kick(self, name: str, reason: str | None) -> Left:
        left = self._write(lambda session, room, by: membership.kick(session, room, by, name, reason))
        update_files(self._store, left.released)
        return left

    def patch(
        self, settings: Mapping[str, object], members: Sequence[str] | None, roles: Mapping[str, str | None]
    ) -> None:
        wanted = None if members is None else [self._named(name) for name in members]

        def run(session: Session, room: Room, by: Member) -> list[Task]:
            patch(session, room, by, settings)
            released = [] if wanted is None else membership.replace_members(session, room, by, wanted)
            for name, role in roles.items():
                set_role(session, room, by, get_member(session, room, name), role)
            return released

        update_files(self._store, self._write(run))

    def _named(self, name: str) -> Actor:
        project = project_name(self._home) if self._home else None
        return named(self._store, name, "the argument")._replace(project=project)

    def _who_joins(self, name: str | None, session_id: str | None) -> tuple[Actor, Actor | None, str | None]:
        """Return who joins, whoever acts for them, if anyone does, and the whole id of their session."""
        if name is not None:
            return self._named(name), None if self._given_actor is None else self._actor(), session_id
        if session_id is None:
            return self._actor(), None, None
        owner = self._store.run(lambda session: membership.owner_of_session(session, session_id))
        if owner is None and self._given_actor is not None:
            return self._actor(), None, session_id
        id, whole = (owner.id, owner.session) if owner else (session_id, session_id)
        return Actor(id, "--session"), self._actor_if_any(), whole
