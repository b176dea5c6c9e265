"""Following up on someone who has gone quiet: a few reminders, each after a longer wait, and then one last step.

Nudges end by telling the coordinator, and a shift's prods by taking the work back.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.event import Event


class Backoff(NamedTuple):
    first_wait: int  # in milliseconds
    growth: int  # each wait is so many times the one before
    most_reminders: int  # that go unanswered, before the last step
    least_wait: int = 0


class FollowUp(NamedTuple):
    """Where the following up on one matter stands."""

    backoff: Backoff
    quiet_since: int
    reminders: Sequence[Event]  # those that were sent, oldest first
    answered: int = 0  # how many of them

    def due(self, now: int) -> int:
        """Return when the next step is due."""
        # A time far ahead is passed over, or two machines' loops would answer each other at once, for ever.
        sent_at = [one.ms for one in self.reminders if not clock.is_far_ahead(one.ms, now)]
        first_wait, growth, most_reminders, least_wait = self.backoff
        wait = first_wait * growth ** min(len(self.reminders), most_reminders + self.answered)
        is_believable = not (sent_at and clock.is_far_ahead(self.quiet_since, now))
        since = max([*sent_at, self.quiet_since] if is_believable else sent_at)
        return clock.due_after(since, max(wait, least_wait), now)

    def run(self, now: int, remind: Callable[[], object], give_up: Callable[[], object]) -> Iterator[int]:
        """Take the next step if it is due, or else yield when it will be."""
        if (due := self.due(now)) > now:
            yield due
        elif len(self.reminders) - self.answered < self.backoff.most_reminders:
            remind()
        else:
            give_up()
