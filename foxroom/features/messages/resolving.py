"""The coordinator clears requests that have been dealt with some other way."""

from collections.abc import Sequence

from foxroom.core.errors import BadInput, use_one_of
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM
from foxroom.features.messages.model import ACK, REPLY
from foxroom.features.messages.needs import all_needs, most_pressing
from foxroom.features.rooms.model import UNREAD, Member, Room
from foxroom.features.rooms.queries import get_event, members, require_coordinator
from foxroom.store.session import Session

RESOLVED = "resolved"
MODES = ("acked", "read")
DIRECT, ALL = "direct", "all"
LANES = (ACK, REPLY, DIRECT, ALL)


def resolve(session: Session, room: Room, by: Member, id: str, mode: str) -> Event:
    _check(room, by, mode)
    target = get_event(session, room, id)
    # A reminder's firing or a nudge stands for its request.
    request = session.timeline.get(room.id, target.ref("target") or "") if target.sender == SYSTEM else None
    shares_entity = request and session.timeline.entity_of(request) == session.timeline.entity_of(target)
    return _resolve(session, by, request if request and shares_entity else target, mode)


def resolve_all(session: Session, room: Room, by: Member, lanes: Sequence[str], mode: str) -> list[Event]:
    for lane in lanes:
        if lane not in LANES:
            raise BadInput("bad_lane", f"There is nothing called {lane!r} to resolve.", f"Use: {', '.join(LANES)}.")
    _check(room, by, mode)
    targets = {
        event.seq: event
        for member in members(session, room)
        for event, needs in most_pressing(session, all_needs(session, room, member.id, -1), None)
        if event.type == "message" and not _lanes_of(event, needs).isdisjoint(lanes)
    }
    return [_resolve(session, by, target, mode) for target in sorted(targets.values())]


def _lanes_of(message: Event, needs: Sequence[str]) -> set[str]:
    lanes = {need for need in needs if need != UNREAD} | ({DIRECT} if message.text("to") else set())
    return lanes | {ALL} if lanes else lanes


def _check(room: Room, by: Member, mode: str) -> None:
    if mode not in MODES:
        raise BadInput("bad_mode", f"A request cannot be resolved as {mode!r}.", use_one_of(MODES, mode))
    require_coordinator(room, by, "resolve")


def _resolve(session: Session, by: Member, target: Event, mode: str) -> Event:
    if earlier := session.timeline.remarks_on(target, RESOLVED):
        return earlier[0]
    entity = session.timeline.entity_of(target)
    fields = {"body": f"resolved {target.id} as {mode}", "mode": mode, "target": target.id, "about": entity}
    return session.add(target.room, by.id, RESOLVED, fields)
