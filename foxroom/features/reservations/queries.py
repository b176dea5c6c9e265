"""Which reservations hold, and which overlap. Files belong to the repository, so both span its rooms."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from foxroom.core.event import Event
from foxroom.features.reservations.globs import Holdings
from foxroom.features.reservations.model import HELD, Reservation
from foxroom.features.rooms.queries import get_room, membership
from foxroom.features.tasks.actions import ACTIONS, MOVED
from foxroom.features.tasks.model import OPEN
from foxroom.features.tasks.queries import find_task
from foxroom.store.session import Session

_TASK_ENDS = [ACTIONS[action].type for action in ("complete", "cancel", "abandon", "reassign", "reclaim", "reopen")]


class Overlap(NamedTuple):
    """Two clones each reserved the same files. The earlier reservation wins."""

    winner: Reservation
    loser: Reservation
    globs: list[str]  # the loser's


class ReservedFile(NamedTuple):
    path: str
    reservation: Reservation


def reservations(session: Session, now: int) -> list[Reservation]:
    """List the reservations of all rooms, in timeline order."""
    found = []
    for room in session.timeline.rooms():
        for state in session.states.ranked_above(room, HELD, now):
            made, reservation = session.timeline.get(room, state["id"]), Reservation(**state)
            if made and _holds(session, reservation, made.clock):
                found.append((made.clock, made.id, reservation))
    return [reservation for *_, reservation in sorted(found, key=lambda row: row[:2])]


def holdings(held: list[Reservation], ignores_case: bool) -> Holdings[tuple[Reservation, str]]:
    """File the reserved patterns for lookup.

    Case is ignored if this file system does so, or that of any holder: to them, both spellings are one file.
    """
    found = Holdings[tuple[Reservation, str]](ignores_case=ignores_case or any(one.ignores_case for one in held))
    for reservation in held:
        for glob in reservation.globs:
            found.add(glob, reservation.holder, (reservation, glob))
    return found


def overlaps(held: list[Reservation]) -> list[Overlap]:
    """List the overlaps. Each pattern loses to the first that it overlaps."""
    if len({reservation.holder.casefold() for reservation in held}) < 2:
        return []
    earlier = Holdings[int](ignores_case=any(one.ignores_case for one in held))
    lost = dict[tuple[int, int], list[str]]()
    claims = [(one.held_since[glob], place, glob) for place, one in enumerate(held) for glob in one.globs]
    for _, place, glob in sorted(claims, key=lambda claim: claim[:2]):
        if (winner := earlier.first(glob, besides=held[place].holder)) is not None:
            lost.setdefault((winner, place), []).append(glob)
        earlier.add(glob, held[place].holder, place)
    return [Overlap(held[winner], held[loser], globs) for (winner, loser), globs in lost.items()]


def reserved_by_others(
    held: list[Reservation], names: Collection[str], paths: Iterable[str], ignores_case: bool
) -> Iterator[ReservedFile]:
    """Yield the files that someone else has reserved. `names` are the committer's."""
    mine = {name.casefold() for name in names}
    others = holdings([one for one in held if one.holder.casefold() not in mine], ignores_case)
    return (ReservedFile(path, found[0]) for path in paths if (found := others.covering(path)))


def _holds(session: Session, reservation: Reservation, made_clock: int) -> bool:
    room = get_room(session, reservation.room)
    holder = membership(session, room, reservation.holder)
    if room.closed or (holder and holder.left_clock > made_clock):
        return False
    if (task := find_task(session, room.id, reservation.task or "")) is None:
        return True
    later = (event for event in session.timeline.of_entity(room.id, task.entity) if event.clock > made_clock)
    return task.status in OPEN and not any(_ends_work(event) and not event.superseded for event in later)


def _ends_work(event: Event) -> bool:
    return event.type in _TASK_ENDS or (event.type == MOVED and event.text("status") not in OPEN)
