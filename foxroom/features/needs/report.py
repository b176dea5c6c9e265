"""Gathering what needs you. The overview, `catchup`, `top` and the console all show this."""

from collections.abc import Iterator
from typing import NamedTuple

from foxroom.core import clock
from foxroom.features.loop.report import LoopStatus, loop_status
from foxroom.features.members.identity import Actor
from foxroom.features.needs import holdups
from foxroom.features.needs.requests import Request, requests_of
from foxroom.features.reservations.queries import overlaps, reservations
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import get_room, members
from foxroom.features.shifts.queries import holding_shift, running_shift
from foxroom.features.shifts.report import latest_story
from foxroom.features.status import stalls
from foxroom.features.status.report import Probe, member_status, probe_bindings
from foxroom.features.status.stalls import Stall
from foxroom.store.session import Session
from foxroom.store.store import Store

_MOST = 50  # for each room, member and kind
_OF_ONE_OWNER = ("gone", "returned", "claimed")  # a task shows only under the first of these


class Waiting(NamedTuple):
    for_you: list[Request]
    stalls: list[Stall]  # what has stopped for anyone


def what_waits(store: Store, actor: Actor | None, only_room: str | None, most_stale: int = _MOST) -> Waiting:
    """`most_stale` limits the stale debts and claims of each kind, for each member."""
    names = store.run(lambda session: [get_room(session, only_room).id] if only_room else session.timeline.rooms())
    probes, loop = {name: probe_bindings(store, name) for name in names}, loop_status(store)

    def gather(session: Session) -> Waiting:
        rooms, now = [room for name in names if not (room := get_room(session, name)).closed], clock.now_ms()
        for_you = [one for room in rooms if actor for one in requests_of(session, room, actor)]
        for_you.sort(key=lambda one: (one.entry.priority, not one.entry.reply_expected, one.entry.at))
        found = list(holdups.of_approvals(session, names))
        found += [stall for room in rooms for stall in _stalls(session, room, probes[room.id], loop, most_stale, now)]
        yours, shown = {one.entry.id for one in for_you}, dict[object, Stall]()
        ended = {stall.member for stall in found if stall.kind in ("lost", "gone")}
        for stall in (one for one in found if not (one.kind == "delivery" and one.member in ended)):
            kind = _OF_ONE_OWNER if stall.kind in _OF_ONE_OWNER else stall.kind
            shown.setdefault((stall.room, stall.id, stall.member, kind), stall)
        return Waiting(for_you, [stall for stall in shown.values() if stall.id not in yours])

    return store.run(gather)


def _stalls(
    session: Session, room: Room, probes: dict[str, Probe], loop: LoopStatus, most_stale: int, now: int
) -> Iterator[Stall]:
    """Yield a room's stalls. What holds up the whole room comes first."""
    present = members(session, room)
    states = [member_status(session, room, member, probes.get(member.id.casefold()), now) for member in present]
    if running_shift(session, room.id, now) or holding_shift(session, room.id, now):
        story = latest_story(session, room.id, now)
        yield from story.needs_you if story else ()
    yield from holdups.of_the_room(session, room, states, loop, now)
    yield from holdups.of_owners_that_have_gone(session, room, states)
    yield from holdups.of_delivery(session.local, room, states)
    yield from holdups.of_agents_that_run_twice(session, room, present)
    yield from stalls.conflicts(session, room, present, overlaps(reservations(session, now)), _MOST)
    yield from stalls.blocked(session, room, _MOST)
    yield from holdups.of_returned_work(session, room)
    yield from holdups.of_finished_work(session, room, now)
    yield from stalls.stale(session, room, present, most_stale, now)
