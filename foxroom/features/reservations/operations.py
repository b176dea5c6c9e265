"""Reserving files, and releasing them."""

from collections.abc import Mapping, Sequence

from foxroom.core import clock, durations
from foxroom.core.errors import BadInput, NotFound, Refused, suggest
from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM, as_member_name, same_name
from foxroom.core.text import checked_text, in_brief
from foxroom.features.reservations.globs import MOST_GLOBS, as_compared
from foxroom.features.reservations.model import MADE, OVERLAPPED, RELEASED, Reservation
from foxroom.features.reservations.queries import holdings, overlaps, reservations
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import oversees
from foxroom.features.tasks.model import IN_PROGRESS, OPEN
from foxroom.features.tasks.queries import get_current_task, held_by
from foxroom.git.settings import ignores_case
from foxroom.store.session import Session

_LONGEST_REASON, _SHORTEST_ID = 500, 4


def reserve(
    session: Session,
    room: Room,
    member: Member,
    globs: Sequence[str],
    *,
    ttl: durations.Duration | None,
    task: str | None,
    reason: str | None,
    now: int,
) -> Reservation:
    """Reserve files. To reserve again what you hold renews it."""
    globs = list(dict.fromkeys(globs))
    if not 0 < len(globs) <= MOST_GLOBS:
        raise BadInput(
            "bad_glob", f"Give from 1 to {MOST_GLOBS} paths.", "Quote a pattern, so that it is one: 'src/**'"
        )
    lasts = room.reservation_ttl if ttl is None else durations.to_ms(ttl, "--ttl")
    reason = reason and checked_text(reason, "reason", _LONGEST_REASON)
    task_id, held = _task_for(session, room, member, task), reservations(session, now)
    mine = [one for one in held if one.room == room.id and same_name(one.holder, member.id)]
    renewed = {glob: one.held_since[glob] for one in mine for glob in one.globs if glob in globs}
    lost = {glob for _, loser, its in overlaps(held) if loser in mine for glob in its} if renewed else set()
    # The winner of an overlap may renew, though the loser has not let go.
    caseless = ignores_case(session.checkout)
    _require_free(held, member, [glob for glob in globs if glob not in renewed or glob in lost], now, caseless)
    for one in mine:
        _release(session, member, one, [glob for glob in one.globs if glob in renewed])
        if set(globs) <= set(one.globs):
            task_id, reason = task_id if task else one.task or task_id, reason or one.reason
    body = f"reserved {in_brief(globs)} for {durations.spelled(lasts)}"
    fields = {"body": body, "globs": globs, "expires_at": clock.to_iso(now + lasts)}
    details = {"task": task_id, "reason": reason, "held_since": renewed, "ignores_case": caseless}
    made = session.add(room.id, member.id, MADE, fields | {name: value for name, value in details.items() if value})
    return Reservation(**session.states.get(room.id, f"reservation:{made.id}"))


def release(session: Session, room: Room, member: Member, named: Mapping[str, str], now: int) -> list[Reservation]:
    """Take ids and patterns, each with its spelling from the root; none for all of the member's own.

    Returns each reservation with the patterns that were released.
    """
    held = [reservation for reservation in reservations(session, now) if reservation.room == room.id]
    mine = [reservation for reservation in held if same_name(reservation.holder, member.id)]
    chosen: dict[str, set[str]] = {} if named else {reservation.id: set(reservation.globs) for reservation in mine}
    for word, glob in named.items():
        found = _named(mine, word, glob) or _named(held, word, glob)
        if not found:
            hint = "Name it as it was reserved. See: " + suggest("status", room.id)
            raise NotFound("not_reserved", f"{word} is not reserved in {room.id}.", hint)
        for reservation in found:
            _require_standing(room, member, reservation)
            chosen.setdefault(reservation.id, set()).update(reservation.globs)
    return [
        _release(session, member, reservation, [glob for glob in reservation.globs if glob in chosen[reservation.id]])
        for reservation in held
        if reservation.id in chosen
    ]


def tell_of_overlaps(session: Session, now: int) -> None:
    """Post an entry for each overlap. Every clone that learns of both reservations derives the same entry."""
    for winner, loser, globs in overlaps(reservations(session, now)):
        if made := session.timeline.get(loser.room, loser.id):
            body = f"{winner.holder} had reserved files of {in_brief(globs)} before {loser.holder}"
            about = {"reservation": loser.id, "winner": winner.holder}
            session.derive(
                loser.room,
                SYSTEM,
                OVERLAPPED,
                {"to": loser.holder, "body": body, "globs": globs, **about},
                id=derived_id(OVERLAPPED, loser.id, winner.holder, *globs),  # the same after the winner renews
                at_ms=made.ms,
                clock=made.clock + 1,
                seen_in=session.checkout,
            )


def _require_free(held: list[Reservation], member: Member, globs: Sequence[str], now: int, caseless: bool) -> None:
    taken = holdings(held, caseless)
    for glob in globs:
        if found := taken.first(glob, besides=member.id):
            other, theirs = found
            left = durations.roughly((clock.from_iso(other.expires_at) or now) - now)
            raise Refused(
                "reserved",
                f"{glob} overlaps {theirs}, which {other.holder} holds for another {left}. Nothing was reserved.",
                "Work on other files, or ask: " + suggest("send", other.room, "TEXT", to=as_member_name(other.holder)),
            )


def _named(held: list[Reservation], word: str, glob: str) -> list[Reservation]:
    """Find the reservations that a word names: as it reads from the current folder, else as `status` shows it, else as
    an id.
    """
    for spelling in (glob, word):
        parts = (one._replace(globs=[own for own in one.globs if _is_same(own, spelling, one)]) for one in held)
        if found := [part for part in parts if part.globs]:
            return found
    return [reservation for reservation in held if len(word) >= _SHORTEST_ID and reservation.id.startswith(word)]


def _is_same(glob: str, other: str, reservation: Reservation) -> bool:
    bare = (text.removesuffix("/**").rstrip("/") for text in (glob, other))
    return len({as_compared(text, ignores_case=reservation.ignores_case) for text in bare}) == 1


def _require_standing(room: Room, member: Member, reservation: Reservation) -> None:
    if not (same_name(reservation.holder, member.id) or oversees(room, member)):
        raise Refused(
            "not_yours",
            f"{reservation.holder} holds {in_brief(reservation.globs)}.",
            "Ask them, the coordinator or a person: "
            + suggest("send", room.id, "TEXT", to=as_member_name(reservation.holder)),
        )


def _release(session: Session, by: Member, reservation: Reservation, globs: list[str]) -> Reservation:
    if globs:
        whose = "" if same_name(by.id, reservation.holder) else f", which {reservation.holder} held"
        fields = {"body": f"released {in_brief(globs)}{whose}", "globs": globs, "reservation": reservation.id}
        session.add(reservation.room, by.id, RELEASED, fields)
    return reservation._replace(globs=globs, held_since={glob: reservation.held_since[glob] for glob in globs})


def _task_for(session: Session, room: Room, member: Member, named: str | None) -> str | None:
    """Return the task that is named, or else the only one that the member is working on."""
    if named is None:
        owned = [work.id for work in held_by(session, room, member.id) if work.status == IN_PROGRESS]
        return owned[0] if len(owned) == 1 else None
    task = get_current_task(session, room, named)
    if task.status not in OPEN:
        raise Refused("wrong_state", f"Task {task.id} is {task.status}.", "Name an open task, or leave out --task.")
    return task.id
