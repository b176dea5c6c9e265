"""A room, as one actor uses it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

from foxroom.core import clock
from foxroom.features.messages.api import DEFAULT_LIMIT, Talk
from foxroom.features.rooms.model import NOTIFY
from foxroom.features.rooms.queries import get_member
from foxroom.features.timeline.entries import Entry, entry_of

if TYPE_CHECKING:
    from foxroom.core.arguments import Words, one_of
    from foxroom.core.durations import Duration
    from foxroom.features.imports.api import Imports
    from foxroom.features.interviews.api import Interviews
    from foxroom.features.joining.api import Roster
    from foxroom.features.joining.operations import Joined, Left
    from foxroom.features.plans.api import DeliveryLog, Epics
    from foxroom.features.plans.milestones_api import Milestones
    from foxroom.features.reminders.api import Reminders
    from foxroom.features.reservations.api import Reservations
    from foxroom.features.rooms import model
    from foxroom.features.rooms.report import RoomInfo
    from foxroom.features.shifts.api import Shifts
    from foxroom.features.status.cadence_report import Cadence
    from foxroom.features.status.minutes_report import Minutes
    from foxroom.features.status.report import Status
    from foxroom.features.tasks.api import Tasks
    from foxroom.features.tasks.stories_api import Stories
    from foxroom.features.turns.api import Turns
    from foxroom.store.session import Session


class Room(Talk):
    """Get one from `Project.room`. Any id may be given as a unique prefix."""

    @property
    def name(self) -> str:
        return self._room

    @property
    def tasks(self) -> Tasks:
        from foxroom.features.tasks.api import Tasks

        return self._as(Tasks)

    @property
    def epics(self) -> Epics:
        from foxroom.features.plans.api import Epics

        return self._as(Epics)

    @property
    def milestones(self) -> Milestones:
        from foxroom.features.plans.milestones_api import Milestones

        return self._as(Milestones)

    @property
    def stories(self) -> Stories:
        from foxroom.features.tasks.stories_api import Stories

        return self._as(Stories)

    @property
    def log(self) -> DeliveryLog:
        from foxroom.features.plans.api import DeliveryLog

        return self._as(DeliveryLog)

    @property
    def interviews(self) -> Interviews:
        from foxroom.features.interviews.api import Interviews

        return self._as(Interviews)

    @property
    def turns(self) -> Turns:
        from foxroom.features.turns.api import Turns

        return self._as(Turns)

    @property
    def reminders(self) -> Reminders:
        from foxroom.features.reminders.api import Reminders

        return self._as(Reminders)

    @property
    def imports(self) -> Imports:
        from foxroom.features.imports.api import Imports

        return self._as(Imports)

    @property
    def shifts(self) -> Shifts:
        from foxroom.features.shifts.api import Shifts

        return self._as(Shifts)

    def reservations(self, folder: str | None = None) -> Reservations:
        """Return the client for reservations. Patterns are relative to `folder`; by default, to the checkout's root."""
        from foxroom.features.reservations.api import Reservations

        reservations = self._as(Reservations)
        reservations._folder = None if self._home else folder
        return reservations

    def acting_as(self, actor: str) -> Room:
        """Return the same room, with another member acting."""
        return self._as(Room, actor)

    def if_unchanged(self, task: str | None, seen: Mapping[str, object]) -> Room:
        """Return a room whose writes raise `Changed` unless these fields of a task still have these values.

        With no task, they are the fields of the room's `info`. They are compared under the lock of the write.
        """
        from foxroom.api.seen import Seen

        client = self._as(Room)
        client._seen = Seen(task, seen)
        return client

    def info(self) -> RoomInfo:
        """Return the room's members and settings."""
        from foxroom.features.rooms.report import room_info

        return self._store.run(lambda session: room_info(session, self._room))

    def status(self, *, only: Words = (), verbose: bool = False) -> Status:
        """Return the room at a glance.

        `only` takes ack, reply, interview, assigned, blocked, stale and conflict. `verbose` lists more of each.
        """
        from foxroom.features.status.report import status

        return status(self._store, self._read(lambda _, room: room.id), only, verbose)

    def cadence(self, *, with_tools: bool = False) -> Cadence:
        """Return a self-contained prompt for your next scheduled check. `with_tools` names MCP tools, not commands."""
        from foxroom.features.status.cadence_report import cadence

        return self._read_as_member(lambda *whose: cadence(*whose, with_tools=with_tools))

    def search(self, query: str, *, limit: int | None = DEFAULT_LIMIT) -> list[Entry]:
        """Return the entries that have all the words, newest first."""
        from foxroom.features.search.report import search

        return search(self._store, query, self._room, limit)

    def minutes(self, *, since: Duration | None = None) -> Minutes:
        """Return the room's decisions, to-dos, results, and who owes what."""
        from foxroom.core.durations import to_ms
        from foxroom.features.status.minutes_report import minutes

        start = None if since is None else clock.now_ms() - to_ms(since, "--since")
        return self._read(lambda session, room: minutes(session, room, start))

    def entries(self) -> Iterator[Entry]:
        """Yield the whole timeline, read a page at a time. It marks nothing read."""
        from foxroom.features.status.export_report import all_entries

        return all_entries(self._store, self._read(lambda _, room: room.id))

    def export(self, format: str = "markdown") -> Iterator[str]:
        """Yield the lines of the whole timeline, as markdown or jsonl."""
        from foxroom.features.status.export_report import export

        return export(self._store, self._read(lambda _, room: room.id), format)

    def join(
        self,
        name: str | None = None,
        *,
        role: str | None = None,
        person: bool = False,
        notify: Annotated[str | None, one_of(NOTIFY)] = None,
        read_only: bool | None = None,
        session: str | None = None,
        topic: str | None = None,
        pane: str | None = None,
        backend: str | None = None,
        mux_session: str | None = None,
        current_pane: bool = False,
        type_into: bool = False,
        unbind: bool = False,
        allow_secret: bool = False,
    ) -> Joined:
        """Join as `name`, or as whoever is acting, and create the room if it is missing.

        A `pane` of tmux or another `backend`, or the `current_pane`, replaces the member's binding. `type_into`
        lets the loop type into the process that runs there now.
        An agent's `session` id with no name adds that session.
        """
        from foxroom.features.joining.operations import Wishes

        binding = None
        if pane is not None or current_pane or type_into:
            from foxroom.features.panes.probing import binding_to

            binding = binding_to(self._store.local, self._room, pane, type_into, backend, mux_session)
        wishes = Wishes(role, notify, read_only, session, topic, binding, unbind)
        return self._roster._allowing(allow_secret).join(name, wishes, person=person)

    def rebind(
        self,
        name: str,
        *,
        pane: str | None = None,
        backend: str | None = None,
        mux_session: str | None = None,
        type_into: bool = False,
    ) -> Joined:
        """Move a member's binding to a `pane`, or to the current one, and change nothing else."""
        member = self._read(lambda session, room: get_member(session, room, name))
        return self.join(
            member.id,
            pane=pane,
            backend=backend,
            mux_session=mux_session,
            current_pane=pane is None,
            type_into=type_into,
        )

    def leave(self, name: str | None = None) -> Left:
        """Release the member's tasks and reservations, and cancels their debts and reminders."""
        return self._roster.leave(name)

    def kick(self, name: str, *, reason: str | None = None, allow_secret: bool = False) -> Left:
        """Remove a member, as the coordinator, with all that `leave` does."""
        return self._roster._allowing(allow_secret).kick(name, reason)

    def patch(
        self,
        *,
        members: Sequence[str] | None = None,
        roles: Mapping[str, str | None] | None = None,
        allow_secret: bool = False,
        **settings: object,
    ) -> RoomInfo:
        """Change the room, as the coordinator.

        It takes any of the `SETTINGS` by name. `members` replaces everyone else.
        """
        self._roster._allowing(allow_secret).patch(settings, members, roles or {})
        return self.info()

    def set_coordinator(self, name: str, *, force: bool = False) -> RoomInfo:
        """Hand the coordinator's role on. So may a person, with or without `force`, and anyone may fill a vacancy."""
        from foxroom.features.rooms.operations import set_coordinator

        self._write(lambda session, room, member: set_coordinator(session, room, member, name))
        return self.info()

    def close(self) -> RoomInfo:
        """Close the room, as the coordinator. A closed room can be read, and takes no writes."""
        return self._set_closed(True)

    def reopen(self) -> RoomInfo:
        """Reopen the room, as the coordinator or a person."""
        return self._set_closed(False)

    def notify_idle(self, name: str) -> Entry:
        """Ask to be mentioned once, when that member's turn ends. Return the mention if that is at once."""
        from foxroom.features.waiting.idle_watches import watch

        def run(session: Session, room: model.Room, member: model.Member) -> Entry:
            return entry_of(session, watch(session, room, member, name, clock.now_ms()))

        return self._write(run)

    def _set_closed(self, closed: bool) -> RoomInfo:
        from foxroom.features.rooms.operations import set_closed

        self._write(lambda session, room, member: set_closed(session, room, member, closed), even_if_closed=True)
        return self.info()

    @property
    def _roster(self) -> Roster:
        from foxroom.features.joining.api import Roster

        return self._as(Roster)
