"""Telling the coordinator, now and then, of what still needs looking after."""

from collections import Counter
from collections.abc import Iterator

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM
from foxroom.features.messages.flood_guards import is_paused
from foxroom.features.messages.model import ACK, ASSIGNED, CLAIMED, REPLY
from foxroom.features.messages.read_marks import mark_read
from foxroom.features.reservations.queries import overlaps, reservations
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import members
from foxroom.features.status import stalls
from foxroom.features.status.stalls import CONFLICT, Stall
from foxroom.features.tasks.model import BLOCKED
from foxroom.features.tasks.queries import list_tasks
from foxroom.store.session import Session

PULSE = "pulse"
_MOST = 20  # for each member and kind
_CALLED = {
    REPLY: "replies owed",
    ACK: "acks owed",
    ASSIGNED: "unclaimed assignments",
    CLAIMED: "stale claims",
    BLOCKED: "blocked tasks",
    CONFLICT: "conflicts",
}


def next_pulse(room: Room, last: Event | None, fingerprint: str, oldest: int, now: int) -> int:
    """Return when the next pulse is due. `oldest` is when the longest of the open matters began."""
    first = clock.due_after(oldest, room.pulse_interval, now)
    if last is None:
        return first
    quiet = room.min_pulse_floor if last.text("fingerprint") == fingerprint else 0
    return max(first, last.ms + max(room.pulse_interval, quiet))


def pulse(session: Session, room: Room, now: int) -> Iterator[int]:
    """Post one if it is due, and yield when to look again."""
    if not room.pulse_interval or room.coordinator is None:
        return
    last = next(iter(session.timeline.of_type(room.id, PULSE, limit=1)), None)
    while later := session.timeline.get(room.id, _id_after(room, last)):  # another machine's clock may mislead
        last = later
    timed = _latest_not_far_ahead(session, room, now) if last and clock.is_far_ahead(last.ms, now) else last
    if timed and timed.ms + room.pulse_interval > now:
        yield timed.ms + room.pulse_interval
    elif matters := _open_matters(session, room, now):
        fingerprint = derived_id(room.coordinator, *sorted(f"{one.kind} {one.id} {one.member}" for one in matters))
        due = next_pulse(room, timed, fingerprint, min(clock.from_iso(one.since or "") or 0 for one in matters), now)
        if due <= now:
            counts = Counter(one.kind for one in matters)
            body = "still open: " + ", ".join(
                f"{name} {counts[kind]}" for kind, name in _CALLED.items() if counts[kind]
            )
            fields = {"to": room.coordinator, "body": body, "fingerprint": fingerprint}
            session.add(room.id, SYSTEM, PULSE, fields, id=_id_after(room, last))
            mark_read(session, room.id, room.coordinator, [last.seq] if last else [])  # it is out of date
        yield due if due > now else now + room.pulse_interval
    elif last:
        mark_read(session, room.id, room.coordinator, [last.seq])  # nothing is open any more


def _id_after(room: Room, last: Event | None) -> str:
    """Derive a pulse's id from the one before, so that two machines' loops make one pulse."""
    return derived_id(PULSE, room.id, last.id if last else "")


def _open_matters(session: Session, room: Room, now: int) -> list[Stall]:
    present, paused = members(session, room), is_paused(session, room)

    def is_held(debt: Stall) -> bool:
        request = session.timeline.get(room.id, debt.id) if paused else None
        return request is not None and request.flag("paused")

    return [
        *(debt for debt in stalls.debts(session, room, present, _MOST, now) if not is_held(debt)),
        *stalls.stale_claims(session, room, present, _MOST, now),
        *_blocked_here(session, room),
        *stalls.conflicts(session, room, present, overlaps(reservations(session, now)), _MOST),
    ]


def _blocked_here(session: Session, room: Room) -> list[Stall]:
    """List the tasks that were blocked in this room.

    A task that was blocked when it was imported is no reason to wake anyone.
    """
    imported = {task.id for task in list_tasks(session, room, [BLOCKED], None) if task.source and not task.heartbeat_at}
    return [stall for stall in stalls.blocked(session, room, _MOST + len(imported)) if stall.id not in imported]


def _latest_not_far_ahead(session: Session, room: Room, now: int) -> Event | None:
    recent = session.timeline.of_type(room.id, PULSE, limit=_MOST)
    return next((one for one in recent if not clock.is_far_ahead(one.ms, now)), None)
