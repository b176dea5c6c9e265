"""A reservation: some patterns of paths that one member holds for a while."""

from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.features.messages.model import LOST_RACE
from foxroom.features.reservations.globs import LONGEST_GLOB, MOST_GLOBS
from foxroom.store.folding import Folded, Notice

MADE, RELEASED, OVERLAPPED = "reservation.made", "reservation.released", "reservation.overlapped"
HELD = "reservation"  # the shelf, in order of expiry


class Reservation(NamedTuple):
    id: str
    room: str
    holder: str
    globs: list[str]  # relative to the checkout's root
    expires_at: str
    task: str | None
    reason: str | None
    created_at: str
    held_since: dict[str, int]  # for each pattern, the clock at which it was first reserved; a renewal keeps that
    ignores_case: bool = False  # as the file system does on which it was made


def fold_reservation(events: list[Event]) -> Folded:
    made = next(
        (event for event in events if event.type == MADE and event.ref("reservation") in (None, event.id)), None
    )
    expires = made and clock.from_iso(made.text("expires_at") or "")
    if made is None or not expires:
        return Folded()
    released = {glob for event in events if event.type == RELEASED for glob in event.texts("globs")}
    usable = list(dict.fromkeys(glob for glob in made.texts("globs") if 0 < len(glob) <= LONGEST_GLOB))
    globs = [glob for glob in usable[:MOST_GLOBS] if glob not in released]
    if not globs:
        return Folded()
    held = Reservation(
        made.id,
        made.room,
        made.sender,
        globs,
        made.fields["expires_at"],
        made.ref("task"),
        made.text("reason"),
        made.at,
        {glob: _held_since(made, glob) for glob in globs},
        made.flag("ignores_case"),
    )
    told = [event for event in events if event.type == OVERLAPPED and not released.issuperset(event.texts("globs"))]
    return Folded(held._asdict(), HELD, [Notice(made.sender, LOST_RACE, event) for event in told], rank=expires)


def _held_since(made: Event, glob: str) -> int:
    renewed = made.fields.get("held_since")
    since = renewed.get(glob) if isinstance(renewed, dict) else None
    return min(since, made.clock) if type(since) is int else made.clock
