"""A room's shifts."""

from foxroom.api.client import RoomClient
from foxroom.core import clock
from foxroom.core.durations import Duration
from foxroom.features.shifts import operations as shifts
from foxroom.features.shifts.report import ShiftReport, latest_story
from foxroom.features.shifts.terms import Until, checked_terms


class Shifts(RoomClient):
    """Get it from `Room.shifts`. The loop offers the work; the budget holds with or without one."""

    def start(
        self,
        *,
        until: Until | None = None,
        max_turns: int | None = None,
        epic: str | None = None,
        lead: str | None = None,
        patience: Duration | None = None,
    ) -> ShiftReport:
        """Start a shift, as a person or the coordinator. It needs `until`, `max_turns` or both, and is safe to repeat.

        `until` is a local time of day, a date and time, or a duration. `lead` coordinates until it ends.
        """
        from foxroom.features.agents.shift_team import begin
        from foxroom.features.setup.allowing import warn_of_prompts

        terms = checked_terms(until, max_turns, epic, lead, patience, clock.now_ms())
        self._write(lambda session, room, member: begin(session, room, member, terms))
        warn_of_prompts(self._store, self._room)
        return self.show()

    def show(self) -> ShiftReport:
        """Report on the shift that runs, or else on the last."""
        if story := self._read(lambda session, room: latest_story(session, room.id, clock.now_ms())):
            return story
        raise shifts.no_shift(self._room)

    def end(self) -> ShiftReport:
        """End the shift, as a person or the coordinator.

        As at any end, no agent is woken again until a person posts.
        """
        self._write(
            lambda session, room, member: shifts.end(session, room, member, clock.now_ms()), even_if_closed=True
        )
        return self.show()
