"""What the API's classes share: a store, and who is acting on it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Self, TypeVar

from foxroom.features.members.admission import admit, member_or_newcomer, reader
from foxroom.features.members.identity import Actor, identify, try_to_identify
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import get_room
from foxroom.store.session import Session
from foxroom.store.stand_ins import Source
from foxroom.store.store import Store
from foxroom.sync import upkeep

if TYPE_CHECKING:
    from foxroom.api.seen import Seen

T = TypeVar("T")
Client = TypeVar("Client", bound="RoomClient")


def act(store: Store, operation: Callable[[Session], T]) -> T:
    """Run a user's own write, which records the checkout's drafts of whatever it acts on."""

    def run(session: Session) -> tuple[T, list[Source]]:
        session.recorder = record_drafts
        return operation(session), session.recorded

    result, recorded = upkeep.write(store, run)
    after_recording(store, recorded)
    return result


def record_drafts(session: Session, sources: list[Source]) -> None:
    from foxroom.features.task_files import recording

    recording.record_drafts(session, sources)


def after_recording(store: Store, recorded: list[Source]) -> None:
    if recorded:
        from foxroom.features.task_files import recording

        recording.after_recording(store, recorded)


class RoomClient:
    _secrets_allowed = False
    _seen: "Seen | None" = None

    def __init__(self, store: Store, room: str, actor: str | None, home: Store | None = None) -> None:
        """`home` is the repository that the actor works in, if it is another."""
        self._store, self._room, self._given_actor, self._home = store, room, actor, home

    def allowing_secrets(self) -> Self:
        """Return a client whose writes skip the secret screen, for a text that only looks like a key or token."""
        return self._allowing(True)

    def _unconditionally(self) -> Self:
        """Return a client for the later steps of an operation, whose first write has changed what was seen."""
        client = self._as(type(self))
        client._seen = None
        return client

    def _as(self, kind: type[Client], actor: str | None = None) -> Client:
        client = kind(self._store, self._room, actor or self._given_actor, self._home)
        client._secrets_allowed, client._seen = self._secrets_allowed, self._seen
        return client

    def _allowing(self, allow_secret: bool) -> Self:
        """Return this client, or with `allow_secret` a copy whose writes skip the secret screen."""
        if not allow_secret:
            return self
        client = self._as(type(self))
        client._secrets_allowed = True
        return client

    def _actor(self) -> Actor:
        return identify(self._store, self._given_actor, self._room, self._home)

    def _actor_if_any(self) -> Actor | None:
        return try_to_identify(self._store, self._given_actor, self._room, self._home)

    def _read_as_member(self, query: Callable[[Session, Room, Member], T]) -> T:
        actor = self._actor()
        return self._read(lambda session, room: query(session, room, reader(session, room, actor)))

    def _read(self, query: Callable[[Session, Room], T], at: str | None = None) -> T:
        """Run a query that shows a room's content, and warn if some of that could not be read."""

        def run(session: Session) -> T:
            try:
                return query(session, get_room(session, self._room))
            finally:
                if session.damage() or session.held():
                    from foxroom.features.status.damage_report import warn_of_unread_files

                    warn_of_unread_files(session, self._room)

        if at is None:
            return self._store.run(run)
        from foxroom.features.revisions import session_at

        with session_at(self._store, at, self._room) as session:
            return run(session)

    def _show(self, query: Callable[[Session, Room], T], at: str | None = None) -> T:
        """Read tasks and plans as people see them: with the drafts of every worktree."""

        def run(session: Session, room: Room) -> T:
            with session.stand_ins.showing_drafts():
                return query(session, room)

        return self._read(run, at)

    def _possible(self, find: Callable[[Session, Room, Member], list[T]]) -> list[T]:
        """List what the actor could do now. That is nothing where they cannot write."""
        actor = self._actor()

        def run(session: Session, room: Room) -> list[T]:
            member = member_or_newcomer(session, room, actor)
            found = find(session, room, member)  # in any case, since it refuses an unknown id
            return [] if room.closed or member.read_only else found

        return self._show(run)

    def _prepare_to_write(self, session: Session) -> None:
        """Apply this client's terms to a session, before it adds any event."""
        session.allows_secrets = self._secrets_allowed
        if self._seen:
            self._seen.require_unchanged(session, get_room(session, self._room))

    def _write(self, operation: Callable[[Session, Room, Member], T], *, even_if_closed: bool = False) -> T:
        actor = self._actor()

        def run(session: Session) -> T:
            self._prepare_to_write(session)
            member = admit(session, get_room(session, self._room), actor, even_if_closed=even_if_closed)
            return operation(session, get_room(session, self._room), member)

        result = act(self._store, run)
        self._note_visit()
        return result

    def _note_visit(self) -> None:
        if self._home:
            from foxroom.api.other_projects import note_visit

            note_visit(self._home, self._store, self._room)
