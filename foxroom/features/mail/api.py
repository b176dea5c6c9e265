"""The mailbox: the room `mail`, which takes any address."""

import os
from collections.abc import Sequence

from foxroom.agent_clis import parent_agent
from foxroom.core import clock
from foxroom.core.arguments import Priority
from foxroom.core.durations import Duration, to_ms
from foxroom.core.errors import check_limit
from foxroom.core.ids import is_id
from foxroom.core.names import same_name
from foxroom.core.text import checked_text
from foxroom.features.mail import queries as mailbox
from foxroom.features.members.directory import directory
from foxroom.features.members.identity import Actor
from foxroom.features.messages import operations as messages
from foxroom.features.messages.addresses import HUMAN, OVERSEER
from foxroom.features.messages.api import DEFAULT_LIMIT, Sender
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import get_event
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.store.session import Session

_LONGEST_TASK, _MOST_LISTED = 128, 10**9


class MailSender(Sender):
    def _actor(self) -> Actor:
        unnamed = self._given_actor is None and not os.environ.get("FOXROOM_ACTOR") and parent_agent() is None
        actor = Actor(HUMAN, "the default") if unnamed else super()._actor()
        known = (listing.member for listing in self._store.run(directory))
        is_person = any(member.kind == PERSON and same_name(member.id, actor.id) for member in known)
        return actor._replace(person=actor.person or is_person or same_name(actor.id, HUMAN))


class Mailbox(MailSender):
    """Get it from `Project.mailbox`. With no name given, and outside an agent CLI, you are the person `human`."""

    def send(
        self,
        subject: str | None,
        body: str,
        *,
        to: str | None = None,
        priority: Priority = None,
        kind: str | None = None,
        stream: str | None = None,
        task: str | None = None,
        reply_to: str | None = None,
        reply_expected: bool = False,
        ack_required: bool = False,
        allow_secret: bool = False,
    ) -> Entry:
        """Send mail. `to` is any name, or `*` for everyone. `task` is any tracker's.

        By default a reply goes to its thread, and other mail to `overseer`: this worktree's agents, else this clone's.
        """
        more = messages.headers(subject, priority, kind, stream)
        if task:
            more["task_id"] = checked_text(task, "task id", _LONGEST_TASK)
            more["task"] = task if is_id(task) else None
        return self._send(
            body,
            more,
            to=OVERSEER if to is None and reply_to is None else to,
            reply_to=reply_to,
            reply_expected=reply_expected,
            ack_required=ack_required,
            task=None,
            allow_secret=allow_secret,
        )

    def inbox(
        self,
        *,
        only_unread: bool = False,
        task: str | None = None,
        stream: str | None = None,
        limit: int = DEFAULT_LIMIT,
        lease: Duration | None = None,
    ) -> list[Entry]:
        """Return your mail, by priority and then oldest first. Marks nothing read.

        With `lease`, only unread mail that no worker of your name has leased, which is then yours for that long.
        """
        check_limit(limit)
        lasts = None if lease is None else to_ms(lease, "lease")

        def look(session: Session, room: Room, member: Member) -> list[Entry]:
            now = clock.now_ms()
            taken = mailbox.leases_of(session, member.id, now) if lasts else {}
            unread, most = only_unread or bool(lasts), min(limit, _MOST_LISTED) + len(taken)
            mail = mailbox.mail_for(session, room, member.id, only_unread=unread, task=task, stream=stream, limit=most)
            free = [entry for entry in mail if entry.id not in taken][:limit]
            mailbox.lease(session, member.id, free if lasts else [], now + (lasts or 0), now)
            if lasts and free and session.provisional:
                session.warn(
                    "The git folder is read-only here, so the lease is not kept: others may take this mail too."
                )
            return free

        return self._read_as_member(look)

    def ack(self, ids: Sequence[str]) -> list[Entry]:
        """Acknowledge messages: all of them or, if one is unknown, none."""

        def acknowledge(session: Session, room: Room, member: Member) -> list[Entry]:
            for id in ids:
                get_event(session, room, id)
            return [entry_of(session, messages.acknowledge(session, room, member, id)) for id in dict.fromkeys(ids)]

        return self._write(acknowledge) if ids else []
