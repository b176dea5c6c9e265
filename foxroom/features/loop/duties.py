"""All that the loop does by the clock, in one pass."""

from typing import NamedTuple

from foxroom.features.follow_ups.nudges import chase
from foxroom.features.follow_ups.pulse import pulse
from foxroom.features.landing.reviews import ask_for_reviews
from foxroom.features.loop.shift_duty import keep_shift
from foxroom.features.reminders.operations import fire_due
from foxroom.features.rooms.model import MAIL
from foxroom.features.rooms.queries import get_room
from foxroom.features.shifts.queries import holding_shift
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.features.turns.operations import announce_turn
from foxroom.features.waiting.idle_watches import tell_watchers
from foxroom.store.session import Session


class Done(NamedTuple):
    entries: list[Entry]
    next_due: int | None


def served_rooms(session: Session, only: str | None) -> list[str]:
    """List the rooms that a loop serves. A loop for one room also serves the mail."""
    return [room for room in session.timeline.rooms() if only is None or room in (only, MAIL)]


def do_duties(session: Session, only: str | None, now: int, *, delivery_only: bool = False) -> Done:
    times: list[int | None] = []
    for name in served_rooms(session, only):
        times += () if delivery_only else keep_shift(session, get_room(session, name), now)
        room = get_room(session, name)  # a shift's end changes who coordinates
        tell_watchers(session, room, now)
        times.append(announce_turn(session, room, now))
        if not (delivery_only or room.closed):
            times += fire_due(session, room, now)
            if not holding_shift(session, room.id, now):  # agents that may not be woken are not to be chased
                times += [*chase(session, room, now), *pulse(session, room, now)]
                times += ask_for_reviews(session, room, now) if room.review_required else ()
    return Done([entry_of(session, event) for event in session.added], min(filter(None, times), default=None))
