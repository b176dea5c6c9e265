"""Workers, which answer mail, and asking them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from foxroom.agent_clis.adapter import adapter_for
from foxroom.core.durations import Duration, to_ms
from foxroom.core.errors import BadInput, FoxroomError, TimedOut
from foxroom.core.names import checked_member_name
from foxroom.core.text import checked_text, to_json
from foxroom.features.agents.planning import program_for
from foxroom.features.mail import queries as mailbox
from foxroom.features.mail.api import MailSender
from foxroom.features.members.agent_records import launch_of
from foxroom.features.messages.api import Talk
from foxroom.features.rooms.model import Room
from foxroom.features.timeline.entries import Entry
from foxroom.store.session import Session

if TYPE_CHECKING:
    from foxroom.features.workers.worker import Worker

_LONGEST_ID, _MOST_ATTEMPTS = 128, 100


class Workers(MailSender):
    """Get it from `Project.workers`."""

    def worker(
        self,
        name: str,
        command: Sequence[str] = (),
        *,
        agent: str | None = None,
        lease: Duration = "1m",
        timeout: Duration | None = None,
        max_attempts: int = 3,
    ) -> Worker:
        """Return a worker, which starts when you `run` it.

        A `command` gets each message on its input, and its output is the reply.

        With an `agent`, or no command, that agent CLI runs with no screen, and `command` has its further arguments.
        """
        from foxroom.features.workers.worker import Terms, Worker

        if not 0 < max_attempts <= _MOST_ATTEMPTS:
            raise BadInput(
                "bad_count", f"--max-attempts cannot be {max_attempts}.", f"Choose from 1 to {_MOST_ATTEMPTS}."
            )
        terms = Terms(to_ms(lease, "--lease"), None if timeout is None else to_ms(timeout, "--timeout"), max_attempts)
        launch = launch_of(self._store.local, checked_member_name(name))
        if command and agent is None:
            return Worker(self._store, name, program_for(None, command).command, None, terms)
        adapter = adapter_for(program_for(agent or (launch.cli if launch else None), ()).kind)
        return Worker(self._store, name, [adapter.name, *adapter.headless, *command], adapter, terms)

    def ask(self, name: str, question: str, *, conversation: str | None = None, allow_secret: bool = False) -> Entry:
        """Ask a worker. Questions with the same `conversation` stay in one thread."""
        return self._request(name, question, {"kind": "ask"}, conversation, allow_secret)

    def command(
        self,
        name: str,
        command: str,
        args: object = None,
        *,
        conversation: str | None = None,
        allow_secret: bool = False,
    ) -> Entry:
        """Send a worker a command.

        `args` is anything that JSON can hold. The worker decides what a command means: none is run as such.
        """
        details = {"kind": "cmd", "command": checked_text(command, "command", _LONGEST_ID), "args": args}
        text = command if args is None else f"{command} {to_json(args)}"
        return self._request(name, text, details, conversation, allow_secret)

    def answer_to(self, id: str, *, timeout: Duration | None = None) -> Entry:
        """Wait for it. Raise `FoxroomError` if the worker has parked the request."""
        asker = self._actor().id
        try:
            answer = Talk(self._store, self._room, asker, self._home).await_reply(id, timeout=timeout).entry
        except TimedOut as error:
            error.hint += f" --as {asker}"
            raise
        if answer.fields.get("outcome") == "parked":
            raise FoxroomError("parked", f"{answer.sender} gave up. {answer.body}", "Mend that, and ask again.")
        return answer

    def _request(
        self, name: str, text: str, details: Mapping[str, object], conversation: str | None, allow_secret: bool
    ) -> Entry:
        def thread(session: Session, room: Room) -> str | None:
            return mailbox.conversation_with(session, room, name, conversation) if conversation else None

        if conversation is not None:
            checked_text(conversation, "conversation id", _LONGEST_ID)
        return self._send(
            text,
            {**details, "conversation": conversation},
            to=name,
            reply_to=thread,
            reply_expected=True,
            task=None,
            allow_secret=allow_secret,
        )
