"""What keeps agents from flooding a room. People are never held back."""

from collections.abc import Mapping, Sequence

from foxroom.core.errors import Refused
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM
from foxroom.core.text import to_json
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import is_person
from foxroom.store.session import Session

SHIFT_UNDER_WAY = "shift"  # the shelf of a shift that has turns left; its rank is when its time is up
_MINUTE = 60_000
_MOST_COMPARED = 100
_SAME = ("body", "subject", "to", "thread", "task", "stream")


def guard(session: Session, room: Room, sender: Member, fields: Mapping[str, object], now: int) -> None:
    window = max(room.repeat_window, _MINUTE if room.rate_limit else 0)
    most = max(room.rate_limit, _MOST_COMPARED)
    if not window:
        return
    since, body = now - window, to_json(fields["body"]).encode()
    count, may_repeat = session.timeline.glance_at(room.id, "message", body, since, sender.id, most)
    if may_repeat or 0 < room.rate_limit <= count:  # parsing them all would cost more than the rest of a send
        recent = session.timeline.of_type(room.id, "message", after_clock=since, sender=sender.id, limit=most)
        refuse_repeat(room, recent, fields, now)
        refuse_flood(room, recent, now)


def refuse_repeat(room: Room, recent: Sequence[Event], fields: Mapping[str, object], now: int) -> None:
    for earlier in recent:
        if all(earlier.fields.get(name) == fields.get(name) for name in _SAME) and _within(
            earlier, room.repeat_window, now
        ):
            raise Refused(
                "repeat",
                f"You have just sent the same text to the same place, as {earlier.id}.",
                f"It is stored, so do not send it again. See how far it got: foxroom receipt {room.id} {earlier.id}",
            )


def refuse_flood(room: Room, recent: Sequence[Event], now: int) -> None:
    if not room.rate_limit or len(recent) < room.rate_limit:
        return
    times = sorted(event.ms for event in recent if _within(event, _MINUTE, now))
    if len(times) >= room.rate_limit:
        seconds = (times[-room.rate_limit] + _MINUTE - now) // 1000 + 1
        raise Refused(
            "rate_limited",
            f"An agent may send {room.rate_limit} messages a minute in {room.id}, so this one was not stored.",
            f"Wait {seconds} s, and say more in one message.",
        )


def is_paused(session: Session, room: Room) -> bool:
    """Say whether agents have had all the messages in a row that the room allows, with no person and no work done."""
    run = session.timeline.senders(room.id, "message", SYSTEM, room.loop_guard)
    if not room.loop_guard or len(run) < room.loop_guard:
        return False
    if session.timeline.of_type(room.id, "task.completed", after_clock=run[-1][0], limit=1):
        return False
    moves = session.timeline.of_type(room.id, "story.moved", after_clock=run[-1][0])
    if any(move.text("status") == "done" for move in moves):
        return False
    return not any(is_person(session, room, sender) for sender in {sender for _, sender in run})


def in_a_shift(session: Session, room: Room, now: int) -> bool:
    """Say whether a shift is running.

    Its budget then bounds what agents ask of each other, so requests and their replies pass the loop guard.
    """
    return bool(session.states.ranked_above(room.id, SHIFT_UNDER_WAY, now))


def _within(event: Event, window: int, now: int) -> bool:
    return 0 <= now - event.ms < window
