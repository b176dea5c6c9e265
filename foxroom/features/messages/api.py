"""The part of a room that is about messages."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated

from foxroom.api.client import RoomClient
from foxroom.core import clock
from foxroom.core.errors import BadInput, NotFound, TimedOut, suggest
from foxroom.core.text import first_line
from foxroom.features.members.admission import member_for, reader
from foxroom.features.members.identity import git_user_of, project_name
from foxroom.features.messages import operations as messages
from foxroom.features.messages.model import KINDS
from foxroom.features.messages.read_marks import is_unread, mark_read, unread_spans
from foxroom.features.rooms.model import MAIL, OPEN_MODE, Member
from foxroom.features.rooms.queries import get_event, get_room
from foxroom.features.timeline.entries import Entry, entry_of

if TYPE_CHECKING:
    from foxroom.core.arguments import Priority, Words, about, one_of
    from foxroom.core.durations import Duration
    from foxroom.core.event import Event
    from foxroom.features.delivery.receipts_report import Receipt
    from foxroom.features.messages.filters import Filter
    from foxroom.features.messages.report import Inbox
    from foxroom.features.redaction.operations import Redacted
    from foxroom.features.rooms.model import Room
    from foxroom.features.turns.operations import Turn
    from foxroom.features.waiting.listener import Listener
    from foxroom.features.waiting.operations import Find, Heard
    from foxroom.store.session import Session

    _Reading = tuple[list[Entry], Turn | None, Callable[[Session], None] | None]

DEFAULT_LIMIT = 50


class Sender(RoomClient):
    def _send(
        self,
        text: str,
        more: Mapping[str, object],
        *,
        to: str | None,
        reply_to: str | Callable[[Session, Room], str | None] | None = None,
        reply_expected: bool = False,
        ack_required: bool = False,
        task: str | None,
        allow_secret: bool,
        is_quoted: bool = False,
    ) -> Entry:
        def send(session: Session, room: Room, sender: Member) -> Entry:
            links = {"task": task and _task_id(session, room, task), "project": self._home and project_name(self._home)}
            event = messages.send(
                session,
                room,
                sender,
                text,
                to=to,
                reply_to=reply_to(session, room) if callable(reply_to) else reply_to,
                reply_expected=reply_expected,
                ack_required=ack_required,
                more={**links, **more},
                git_user=partial(git_user_of, self._store),
                is_quoted=is_quoted,
            )
            return entry_of(session, event)

        return self._allowing(allow_secret)._write(send)


class Talk(Sender):
    def send(
        self,
        text: str,
        *,
        to: Annotated[str | None, about("A member, @coordinator or @all")] = None,
        reply_to: Annotated[str | None, about("The id that this answers")] = None,
        reply_expected: bool = False,
        ack_required: bool = False,
        subject: str | None = None,
        priority: Priority = None,
        kind: Annotated[str | None, one_of(KINDS)] = None,
        stream: str | None = None,
        task: str | None = None,
        allow_secret: bool = False,
    ) -> Entry:
        """Send a message.

        `to` is a member, `@coordinator` or `@all`. It also goes to those it mentions, and those in its thread.
        """
        return self._send(
            text,
            messages.headers(subject, priority, kind, stream),
            to=to,
            reply_to=reply_to,
            reply_expected=reply_expected,
            ack_required=ack_required,
            task=task,
            allow_secret=allow_secret,
        )

    def forward(self, id: str, *, source: str = MAIL, to: str | None = None) -> Entry:
        """Send a copy of a message of the room `source`, such as a child's report. Its subject says whose it is."""

        def find(session: Session) -> Entry:
            try:
                return entry_of(session, get_event(session, get_room(session, source), id))
            except NotFound as error:
                error.hint += "\nFor a message of another room, add --from ROOM."
                raise

        if (original := self._store.run(find)).type != "message":
            raise BadInput("not_a_message", f"{original.id} is no message.", "Look it up: " + suggest("read", source))
        heading = f"From {original.sender}: {original.subject}" if original.subject else f"From {original.sender}"
        subject = first_line(heading, 200)
        more = {"subject": subject, "forwards": original.id}
        return self._send(original.body, more, to=to, task=None, allow_secret=False, is_quoted=True)

    def read(
        self,
        *,
        limit: int | None = DEFAULT_LIMIT,
        after: str | None = None,
        thread: str | None = None,
        only: Filter | None = None,
        at: str | None = None,
    ) -> list[Entry]:
        """Return the newest entries, oldest first, or those that arrived `after` one, and mark them read.

        With `at`, the room as that commit had it.
        """
        return self.read_with_turn(limit=limit, after=after, thread=thread, only=only, at=at)[0]

    def read_with_turn(
        self,
        *,
        limit: int | None = DEFAULT_LIMIT,
        after: str | None = None,
        thread: str | None = None,
        only: Filter | None = None,
        at: str | None = None,
        show: Callable[[list[Entry]], None] | None = None,
    ) -> tuple[list[Entry], Turn | None]:
        """Return what `read` gives, and your turn unless the room is open and you are not muted.

        With `show`, the entries are marked read only once that has been called with them, and has returned.
        """
        actor = None if at else self._actor() if only and only.unread else self._actor_if_any()

        def read(session: Session, room: Room) -> _Reading:
            member = member_for(session, room, actor) if actor else None
            if actor and (member or room.admits_anyone or (only and only.unread)):
                member = reader(session, room, actor)
            if only is None:
                events = messages.read(session, room, limit=limit, after=after, thread=thread)
            else:
                events = read_filtered(session, room, member, only, limit, after, thread)
            entries = [entry_of(session, event) for event in events]
            if member is None:
                return entries, None, None
            spans = unread_spans(session, room.id, member.id)
            unread = [event.seq for event in events if is_unread(spans, event.seq)]
            mark = partial(_mark_read_or_warn, room=room.id, member=member.id, seqs=unread)
            if show is None:
                mark(session)
            return entries, _turn_to_tell(session, room, member), mark if unread else None

        entries, turn, mark = self._read(read, at)
        if show:
            show(entries)
            if mark:
                self._store.run(mark)
        return entries, turn

    def mark_unread(self, id: str) -> None:
        """Make an entry unread again, as when you could not handle what `next` gave you."""
        from foxroom.features.waiting.listener import give_back

        member, event = self._read_as_member(lambda session, room, member: (member, get_event(session, room, id)))
        give_back(self._store, event.room, member.id, event.seq)

    def subscribe(
        self, *, limit: int | None = DEFAULT_LIMIT, after: str | None = None, follow: bool = True
    ) -> Generator[Entry, None, None]:
        """Yield what `read` gives, and then each entry as it arrives, until you close the generator.

        It marks nothing read.
        """
        from foxroom.features.waiting.following import subscribe

        return subscribe(self._store, self._room, limit, after, follow)

    def next(self, *, timeout: Duration | None = None) -> Heard:
        """Take the oldest unread message from someone else, or else an entry for you such as a reminder, and mark it
        read.

        It waits for one, and raises `TimedOut` when the timeout is over.
        """
        from foxroom.features.waiting.queries import oldest_unread

        if heard := self._wait(oldest_unread, timeout):
            return heard
        raise TimedOut("timeout", f"Nothing new came in {self._room}.", "Wait again: " + suggest("next", self._room))

    def listener(self) -> Listener:
        """Return a wait like `next`, for a program that may stop waiting.

        It passes over what hooks or a pane have delivered.
        """
        from foxroom.features.waiting.listener import Listener

        return Listener(self._store, self._room, self._read_as_member(lambda _, __, member: member))

    def await_reply(self, id: str, *, timeout: Duration | None = None) -> Heard:
        """Wait for the first answer to a message of yours, which may have come already, and mark it read."""
        from foxroom.features.waiting.queries import first_answer

        question = self._read(lambda session, room: get_event(session, room, id))
        if heard := self._wait(lambda session, room, member, _: first_answer(session, room, member, question), timeout):
            return heard
        hint = "Do not send it again. Wait on: " + suggest("next", self._room, reply_to=question.id)
        raise TimedOut("timeout", f"Message {question.id} is stored, but no reply came in time.", hint)

    def inbox(self, *, limit: int | None = DEFAULT_LIMIT) -> Inbox:
        """Return what needs you. It marks nothing read."""
        from foxroom.features.messages.report import inbox

        return self._read_as_member(lambda session, room, member: inbox(session, room, member.id, limit))

    def ack(self, id: str) -> Entry:
        """Settle what an entry asks of you: an acknowledgement, a reply, or taking note of a lost race."""
        return self._write(
            lambda session, room, member: entry_of(session, messages.acknowledge(session, room, member, id))
        )

    def receipt(self, id: str) -> Receipt:
        """Say whether a message is stored, delivered, read or answered, for each of its recipients."""
        from foxroom.features.delivery.receipts_report import receipt

        return self._read(lambda session, room: receipt(session, room, id))

    def settled(self, ids: Words) -> list[str]:
        """Return the ids of those of these requests for which nobody owes anything any more."""
        from foxroom.features.messages.needs import is_settled

        return self._read(
            lambda session, room: [id for id in ids if is_settled(session, room, get_event(session, room, id))]
        )

    def resolve(self, id: str, *, mode: str = "acked") -> Entry:
        """Clear a request for everyone, with its reminders, as the coordinator. `mode` is acked or read."""
        from foxroom.features.messages.resolving import resolve

        return self._write(lambda session, room, member: entry_of(session, resolve(session, room, member, id, mode)))

    def resolve_all(self, *, only: Words = ("all",), mode: str = "acked") -> list[Entry]:
        """Clear all requests of some kinds, as the coordinator. `only` takes ack, reply, direct and all."""
        from foxroom.features.messages.resolving import resolve_all

        def resolve(session: Session, room: Room, member: Member) -> list[Entry]:
            return [entry_of(session, event) for event in resolve_all(session, room, member, only, mode)]

        return self._write(resolve)

    def redact(self, id: str) -> Redacted:
        """Hide an entry's text in every clone, and erase it from all of their files that are not committed."""
        from foxroom.features.redaction.operations import finish, redact
        from foxroom.sync.exchange import catch_up_with_last_fetch

        catch_up_with_last_fetch(self._store)  # to know whether the sync branch has it
        return finish(self._store, self._write(partial(redact, id=id), even_if_closed=True))

    def _wait(self, find: Find, timeout: Duration | None) -> Heard | None:
        from foxroom.core.durations import to_ms
        from foxroom.features.waiting.operations import wait_for

        ms = None if timeout is None else to_ms(timeout, "--timeout", may_be_zero=True)
        return wait_for(self._store, self._room, self._read_as_member(lambda _, __, member: member), find, ms)


def _mark_read_or_warn(session: Session, room: str, member: str, seqs: list[int]) -> None:
    try:
        mark_read(session, room, member, seqs)
    except OSError as error:
        session.warn(f"These are not marked read: {error.strerror}.")


def _turn_to_tell(session: Session, room: Room, member: Member) -> Turn | None:
    if room.mode == OPEN_MODE and not member.muted:
        return None
    from foxroom.features.turns.operations import turn_for

    return turn_for(session, room, member, clock.now_ms())


def _task_id(session: Session, room: Room, prefix: str) -> str:
    from foxroom.features.tasks.queries import get_current_task

    return get_current_task(session, room, prefix).id


def read_filtered(
    session: Session,
    room: Room,
    member: Member | None,
    only: Filter,
    limit: int | None,
    after: str | None,
    thread: str | None,
) -> list[Event]:
    from foxroom.features.messages.filters import checked, read_only_these
    from foxroom.features.tasks.queries import get_current_task, history

    return read_only_these(
        session,
        room,
        checked(session, room, only),
        limit=limit,
        after=after,
        thread=thread,
        reader=member.id if member else "",
        of_task=[] if only.task is None else history(session, get_current_task(session, room, only.task)),
    )
