"""Who has the floor: a pure function of the room's recent events and the time."""

from collections.abc import Container, Sequence

from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.rooms.model import AGENT, MODERATOR, OPEN_MODE, SEQUENTIAL, Member, Room, is_muted

INVOKED, SKIPPED, STARTED = "turn.invoked", "turn.skipped", "turn.started"


def able_to_speak(room: Room, members: Sequence[Member]) -> list[Member]:
    return [member for member in members if not is_muted(room, member) and not member.read_only]


def speaking_order(room: Room, members: Sequence[Member]) -> tuple[str, list[str]]:
    """Return the mode in effect, and who has a slot in it. Without its lead or moderator, a mode is open."""
    able = able_to_speak(room, members)
    lead = [member.id for member in able if same_name(member.id, room.lead)]
    if room.mode == OPEN_MODE or not lead:
        return OPEN_MODE, []
    agents = [member.id for member in able if member.kind == AGENT and not same_name(member.id, room.coordinator)]
    return room.mode, lead if room.mode == MODERATOR else list(dict.fromkeys(lead + agents))


def longest_turn(room: Room, members: int) -> int:
    """Return how long a turn can last. What is older than this has no bearing on the floor."""
    slots = room.lead_time + members * room.turn_time + room.turn_grace
    return max(slots, room.invoked_time + room.moderator_time)


class Floor:
    def __init__(
        self, room: Room, members: Sequence[Member], people: Container[str], events: Sequence[Event], now: int
    ) -> None:
        """Take messages and the entries about turns in timeline order. `people` has names in folded case."""
        self._room = room
        self.mode, self.order = speaking_order(room, members)
        self.cause: Event | None = None  # what started the turn
        self.queue: list[str] = []  # the first has the slot
        self.invoked: dict[str, int] = {}  # until when
        self._late: dict[str, int] = {}
        self._able = {member.id.casefold(): member.id for member in able_to_speak(room, members)}
        self._invocation: Event | None = None
        self._slot_ends, self._time = 0, 0
        for event, time in zip(events, _times(events, now), strict=True):
            if event.type != STARTED:
                self._advance(time)
                self._play(event, event.sender.casefold() in people)
        self._advance(now)

    @property
    def speaker(self) -> str | None:
        """Return whom the room is waiting for."""
        return next(iter(self._invoked_first()), (None, 0))[0]

    @property
    def deadline(self) -> int | None:
        return next(iter(self._invoked_first()), (None, None))[1]

    def allows(self, name: str) -> bool:
        """Say whether a member may speak now. People and the coordinator need not ask."""
        others = [*self.invoked, *(self.order if self.mode == MODERATOR else ())]
        return self.mode == OPEN_MODE or self.has_slot(name) or any(same_name(name, other) for other in others)

    def has_slot(self, name: str) -> bool:
        """Say whether a member's slot, or its time of grace, is running."""
        return any(same_name(name, holder) for holder in (*self.queue[:1], *self._late))

    def _invoked_first(self) -> list[tuple[str, int]]:
        slot = [(name, self._slot_ends) for name in self.queue[:1]]
        return [*self.invoked.items(), *slot] if self.mode == MODERATOR else [*slot, *self.invoked.items()]

    def _advance(self, time: int) -> None:
        self._time = max(self._time, time)
        lapses = max(self.invoked.values(), default=None)
        if self.mode == MODERATOR and self._invocation and lapses is not None and lapses <= self._time:
            self._start(self._invocation, lapses)
        while self.queue and self._slot_ends <= self._time:
            self._late[self.queue[0]] = self._slot_ends + self._room.turn_grace
            self._pass_on(self._slot_ends)
        self._late = {name: until for name, until in self._late.items() if until > self._time}
        self.invoked = {name: until for name, until in self.invoked.items() if until > self._time}

    def _play(self, event: Event, by_a_person: bool) -> None:
        name = event.sender if event.type == "message" else event.text("to") or ""
        if event.type == INVOKED:
            if member := self._able.get(name.casefold()):
                self.invoked[member], self._invocation = self._time + self._room.invoked_time, event
                self.queue = [] if self.mode == MODERATOR else self.queue
        elif event.type == SKIPPED and name.casefold() not in self._able:
            self._drop_out(event)
        else:
            if event.type == "message" and by_a_person:
                self._start(event, self._time)
            self._use_up(name, event)

    def _use_up(self, name: str, event: Event) -> None:
        """End the slot of a member who has spoken, or been skipped."""
        was_invoked = any(same_name(name, other) for other in self.invoked)
        self.invoked = {other: until for other, until in self.invoked.items() if not same_name(name, other)}
        self._late = {other: until for other, until in self._late.items() if not same_name(name, other)}
        if self.queue and same_name(name, self.queue[0]):
            self._pass_on(self._time)
        elif was_invoked and self.mode == MODERATOR and not self.invoked:
            self._start(event, self._time)

    def _drop_out(self, skip: Event) -> None:
        """Skip one who has since left the order. It is only now that the next speaker's time begins."""
        if self.mode == SEQUENTIAL:
            self._slot_ends = self._time + self._room.turn_time
        elif not self.invoked:
            self._start(skip, self._time)

    def _start(self, cause: Event, time: int) -> None:
        self.cause, self.queue, self._late = cause, list(self.order), {}
        self._slot_ends = time + (self._room.lead_time if self.mode == SEQUENTIAL else self._room.moderator_time)

    def _pass_on(self, time: int) -> None:
        self.queue, self._slot_ends = self.queue[1:], time + self._room.turn_time


def _times(events: Sequence[Event], now: int) -> list[int]:
    """Return each entry's time.

    What a fast clock dates in the future counts from the entry after it, or its deadline would never come.
    """
    times, following = [], now
    for event in reversed(events):
        following = event.ms if event.ms <= now else following
        times.append(following)
    return times[::-1]
