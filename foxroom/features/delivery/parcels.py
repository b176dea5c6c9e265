"""What waits for a member, and what became of a try to deliver it."""

from collections.abc import Sequence
from typing import NamedTuple

from foxroom.features.delivery import wording
from foxroom.features.delivery.wording import Letter
from foxroom.features.members.agent_records import AgentRecord
from foxroom.features.panes.bindings import Binding

DELIVERED, PARTIAL, FAILED, SKIPPED, NO_TARGETS = "delivered", "partial", "failed", "skipped", "no_targets"
DELIVERING = "delivering"  # a lock, by member: whatever delivers holds it from taking a parcel to recording it
LONGEST_BATCH = 9000  # bytes; an agent CLI cuts what a hook says at about 10,000 characters
_LONGEST_FOR_AN_AGENT = 4000


class Parcel(NamedTuple):
    binding: Binding
    unread: int
    letters: list[Letter]
    announced: list[str]
    project: str | None  # this repository's path, if the member works in another
    agent: AgentRecord | None  # if the member's agent has hooks
    activity: str | None
    silent_for: int  # milliseconds since the member's last sign of life here
    waiter: str  # the identity of a hook that may be waiting to wake the agent
    why: str | None = None  # why the last try failed
    is_starting: bool = False  # the agent has yet to take up the prompt that it was started with
    has_a_host: bool = False  # it speaks the Agent Client Protocol, so its host delivers, and nothing is typed

    @property
    def count_line(self) -> str:
        return wording.count_line(self.binding.room, self.binding.member, self.unread, self.project)

    def for_an_agent(self, at_sign: str | None, budget: int = LONGEST_BATCH) -> tuple[str, "Attempt"]:
        """Return as much text as fits, so that a burst costs one turn, and the outcome should it get there.

        With an `at_sign` it is to be typed, so each letter is one line.
        """
        lines, covered, member = [self.count_line] if self.unread else [], 0, self.binding.member
        while rest := self.letters[covered:]:
            if at_sign is None and rest[0].entry.needs:
                line, more = wording.shown(rest[0], member, _LONGEST_FOR_AN_AGENT), 1
            else:
                line, more = wording.typed(rest, member, _LONGEST_FOR_AN_AGENT, at_sign or "@")
            if len("\n".join([*lines, line]).encode()) > budget:
                break
            lines, covered = [*lines, line], covered + more
        return "\n".join(lines), Attempt(DELIVERED, None, covered=self.letters[:covered], counted=bool(self.unread))


class Attempt(NamedTuple):
    outcome: str
    reason: str | None
    health: str = "ok"
    covered: Sequence[Letter] = ()
    counted: bool = False  # the count of unread entries got there
    announced: Sequence[str] = ()
    fell_back: bool = False
    unconfirmed: bool = False  # it may have got there all the same

    @property
    def may_have_woken(self) -> bool:
        return self.outcome == DELIVERED or self.unconfirmed

    def after(self, failure: str | None) -> "Attempt":
        """Return this outcome as that of a second choice, after another transport has failed."""
        return (
            self._replace(reason=f"{failure}, so the pane was tried: {self.reason}", fell_back=True)
            if failure
            else self
        )
