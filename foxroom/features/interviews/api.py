"""A room's interviews."""

import builtins
from typing import Annotated

from foxroom.api.client import RoomClient
from foxroom.core.arguments import one_of
from foxroom.core.names import same_name
from foxroom.features.interviews import operations
from foxroom.features.interviews.model import VERDICTS, Interview
from foxroom.features.interviews.queries import Obligation, get_interview, interviews, obligations
from foxroom.features.timeline.entries import Entry, entry_of


class Interviews(RoomClient):
    """Get it from `Room.interviews`. Each step is for its role, or the coordinator, and only in its turn."""

    def start(
        self,
        topic: str,
        *,
        spec: str | None = None,
        submitter: str | None = None,
        questioner: str | None = None,
        respondent: str | None = None,
        verifier: str | None = None,
    ) -> Interview:
        """Start an interview. A role that is not given is the submitter's, who by default is you."""
        roles = {"submitter": submitter, "questioner": questioner, "respondent": respondent, "verifier": verifier}
        return self._write(lambda session, room, by: operations.start(session, room, by, topic, spec, roles))

    def ask(self, id: str, text: str) -> Entry:
        """Ask the next question, as the questioner."""
        return self._write(lambda session, room, by: entry_of(session, operations.ask(session, room, by, id, text)))

    def answer(self, question: str, text: str) -> Entry:
        """Answer a question, as the respondent."""
        return self._write(
            lambda session, room, by: entry_of(session, operations.answer(session, room, by, question, text))
        )

    def verify(self, answer: str, verdict: Annotated[str, one_of(VERDICTS)], notes: str | None = None) -> Entry:
        """Judge an answer. The verdict is accept, clarify or reject."""
        return self._write(
            lambda session, room, by: entry_of(session, operations.verify(session, room, by, answer, verdict, notes))
        )

    def next(self) -> builtins.list[Obligation]:
        """Return the steps that wait for you, oldest interview first."""
        return self._read_as_member(
            lambda session, room, member: [
                one for one in obligations(session, room) if same_name(one.member, member.id)
            ]
        )

    def show(self, id: str) -> Interview:
        """Return an interview with its rounds."""
        return self._read(lambda session, room: get_interview(session, room, id))

    def list(self, *, everything: bool = False) -> builtins.list[Interview]:
        """List the interviews that wait for a step, or all, oldest first."""
        return self._read(lambda session, room: interviews(session, room, everything=everything))
