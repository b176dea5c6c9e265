"""Taking turns: what a member may say now, and how the coordinator directs that."""

from collections.abc import Sequence
from typing import NamedTuple

from foxroom.core import clock, durations
from foxroom.core.errors import BadInput, Refused, suggest, use_one_of
from foxroom.core.event import Event
from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM, same_name
from foxroom.core.text import checked_text
from foxroom.features.messages.read_marks import mark_read
from foxroom.features.rooms.model import AGENT, MODERATOR, MODES, OPEN_MODE, PERSON, SEQUENTIAL, Member, Room, is_muted
from foxroom.features.rooms.queries import (
    coordinates,
    get_member,
    get_room,
    is_person,
    members,
    oversees,
    require_coordinator,
)
from foxroom.features.turns.model import INVOKED, SKIPPED, STARTED, Floor, able_to_speak, longest_turn, speaking_order
from foxroom.store.session import Session

_MOST_REPLAYED = 500


class Turn(NamedTuple):
    id: str  # the room
    mode: str
    lead: str | None  # or the moderator
    speaker: str | None  # whom the room is waiting for
    deadline: str | None
    up_next: list[str]
    my_role: str  # open, person, coordinator, lead, supplement, moderator, invoked, queued or waiting
    can_speak: bool
    muted: bool


def floor_of(session: Session, room: Room, now: int) -> Floor:
    present = members(session, room)
    mode, _ = speaking_order(room, present)
    since = max(room.mode_clock, now - longest_turn(room, len(present)))
    events = [
        event
        for type in (("message", INVOKED, SKIPPED, STARTED) if mode != OPEN_MODE else ())
        for event in session.timeline.of_type(room.id, type, after_clock=since, limit=_MOST_REPLAYED)
    ]
    people = {name for name in {event.sender.casefold() for event in events} if is_person(session, room, name)}
    return Floor(room, present, people, sorted(events), now)


def turn_for(session: Session, room: Room, member: Member, now: int) -> Turn:
    floor = floor_of(session, room, now)
    muted = is_muted(room, member)
    allowed = oversees(room, member) or floor.allows(member.id)
    return Turn(
        id=room.id,
        mode=floor.mode,
        lead=next(iter(floor.order), None),
        speaker=floor.speaker,
        deadline=None if floor.deadline is None else clock.to_iso(floor.deadline),
        up_next=floor.queue[1:],
        my_role=_role(room, floor, member),
        can_speak=allowed and not (muted or member.read_only or room.closed),
        muted=muted,
    )


def take_floor(session: Session, room: Room, sender: Member, now: int) -> str:
    """Refuse a sender who may not speak, and return the role of one who may."""
    turn, listen = turn_for(session, room, sender, now), suggest("next", room.id, as_=sender.id)
    if turn.muted:
        raise Refused("muted", f"{sender.id} is muted in {room.id}.", "Do not try again. You will be told: " + listen)
    if not turn.can_speak:
        who = f"{turn.speaker} has the floor" if turn.speaker else "no turn is under way"
        raise Refused(
            "not_your_turn",
            f"{room.id} is in {turn.mode} mode, and {who}. The message was not stored.",
            "You will be told when you may speak: " + listen,
        )
    told = [event for type in (STARTED, INVOKED) for event in session.timeline.of_type(room.id, type, limit=20)]
    mark_read(session, room.id, sender.id, [event.seq for event in told if same_name(event.text("to"), sender.id)])
    return turn.my_role


def warn_of_the_silent(session: Session, room: Room, asked: Sequence[str], now: int) -> None:
    """Warn of those who are asked and may not speak. A question gives nobody the floor."""
    for member in members(session, room):
        if member.id in asked and (turn := turn_for(session, room, member, now)).my_role == "waiting":
            step = "unmute" if turn.muted else "invoke"
            session.warn(f"{member.id} may not speak, so cannot reply until: " + suggest(step, room.id, member.id))


def announce_turn(session: Session, room: Room, now: int) -> int | None:
    """Tell whoever has the slot, once, and return when that slot ends."""
    if room.mode == OPEN_MODE or room.closed:
        return None
    floor = floor_of(session, room, now)
    if floor.cause and floor.queue and floor.deadline and floor.speaker == (speaker := floor.queue[0]):
        id = derived_id(STARTED, room.id, floor.cause.id, speaker.casefold())
        lapsed = floor.cause.type == INVOKED
        if (lapsed or not same_name(speaker, floor.cause.sender)) and session.timeline.get(room.id, id) is None:
            body = f"{speaker} has the floor for {durations.roughly(floor.deadline - now + 999)}"
            body += f": {floor.cause.text('to')} did not answer in time" if lapsed else ""
            quoted = {"target": floor.cause.id} if floor.cause.type == "message" else {}
            session.add(
                room.id, SYSTEM, STARTED, {"to": speaker, "body": body, **quoted, "turn": floor.cause.id}, id=id
            )
    return floor.deadline


def is_over(session: Session, room: Room, told: Event, now: int) -> bool:
    """Say whether the slot that an entry announced has gone by."""
    floor = floor_of(session, room, now)
    if floor.cause and floor.cause.id == told.ref("turn"):
        name = told.text("to") or ""
        return not (floor.has_slot(name) or any(same_name(name, queued) for queued in floor.queue))
    return session.timeline.get(room.id, told.ref("turn") or "") is not None  # else its cause is yet to arrive


def set_mode(session: Session, room: Room, by: Member, mode: str, lead: str | None) -> None:
    if mode not in MODES:
        raise BadInput("bad_mode", f"There is no mode {mode!r}.", use_one_of(MODES, mode))
    if mode == OPEN_MODE and lead is not None:
        raise BadInput("bad_mode", "An open room has no lead or moderator.", "Leave that out, or choose another mode.")
    require_coordinator(room, by, "set the mode")
    if lead is not None:
        lead = _able(room, get_member(session, room, lead)).id
    elif mode != OPEN_MODE:
        lead = (_earliest_agent(session, room) if mode == SEQUENTIAL else None) or by.id
    if (mode, lead) != (room.mode, room.lead):
        session.add(room.id, by.id, "mode.changed", {"mode": mode, **({"lead": lead} if lead else {})})


def set_muted(session: Session, room: Room, by: Member, name: str, muted: bool) -> Member:
    require_coordinator(room, by, "mute and unmute")
    member = get_member(session, room, name)
    if muted and oversees(room, member):
        hint = f"Remove them instead: foxroom kick {room.id} {member.id}" if member != by else "Name an agent."
        raise Refused("always_speaks", f"People and the coordinator may always speak, and so may {member.id}.", hint)
    if muted:
        pass_over(session, room, member, by)
    if muted != member.muted:
        session.add(room.id, by.id, "member.muted" if muted else "member.unmuted", {"member": member.id})
    if muted:
        give_up_floor(session, room, member, by, "was muted")
    return get_member(session, room, member.id)


def pass_over(session: Session, room: Room, member: Member, by: Member) -> None:
    """Skip one who is about to lose their voice. The skip records when the next speaker's time begins."""
    if not same_name(room.lead, member.id) and floor_of(session, room, clock.now_ms()).speaker == member.id:
        _add_skip(session, room, by, member.id)


def give_up_floor(session: Session, room: Room, member: Member, by: Member, why: str) -> None:
    """Pass the floor on from one who can no longer speak."""
    if room.mode != OPEN_MODE and same_name(room.lead, member.id):
        session.add(room.id, by.id, "mode.changed", {"mode": OPEN_MODE, "reason": f"{member.id} {why}"})
    announce_turn(session, get_room(session, room.id), clock.now_ms())


def invoke(session: Session, room: Room, by: Member, name: str, text: str | None) -> Event:
    _require_host(room, by, "invoke")
    member = _able(room, get_member(session, room, name))
    body = f"invoked {member.id} for one message, within {durations.spelled(room.invoked_time)}"
    notes = {"notes": checked_text(text, "text", room.max_message_chars)} if text else {}
    role = "assignee" if _moderates(room, by) else "host_directed"
    return session.add(room.id, by.id, INVOKED, {"to": member.id, "body": body, **notes, "role_at_send": role})


def skip(session: Session, room: Room, by: Member, now: int) -> Event:
    _require_host(room, by, "skip a speaker")
    if (speaker := floor_of(session, room, now).speaker) is None:
        raise Refused("no_turn", f"Nobody has the floor in {room.id}.", "See the mode: " + suggest("mode", room.id))
    skipped = _add_skip(session, room, by, speaker)
    announce_turn(session, room, clock.now_ms())
    return skipped


def _add_skip(session: Session, room: Room, by: Member, speaker: str) -> Event:
    return session.add(room.id, by.id, SKIPPED, {"to": speaker, "body": f"skipped {speaker}", "status": "skipped"})


def _role(room: Room, floor: Floor, member: Member) -> str:
    def among(names: list[str]) -> bool:
        return any(same_name(member.id, name) for name in names)

    roles = {
        OPEN_MODE: floor.mode == OPEN_MODE,
        "invoked": among(list(floor.invoked)),
        MODERATOR if floor.mode == MODERATOR else "lead": among(floor.order[:1]),
        PERSON: member.kind == PERSON,
        "coordinator": coordinates(room, member),
        "supplement": floor.allows(member.id),
        "queued": among(floor.queue),
    }
    return next((role for role, fits in roles.items() if fits), "waiting")


def _earliest_agent(session: Session, room: Room) -> str | None:
    able = able_to_speak(room, members(session, room))
    return next((member.id for member in able if member.kind == AGENT and not coordinates(room, member)), None)


def _able(room: Room, member: Member) -> Member:
    if is_muted(room, member):
        raise Refused("muted", f"{member.id} is muted.", f"First run: foxroom unmute {room.id} {member.id}")
    if member.read_only:
        raise Refused("read_only", f"{member.id} is a read-only member.", "Name another.")
    return member


def _moderates(room: Room, member: Member) -> bool:
    return room.mode == MODERATOR and same_name(room.lead, member.id)


def _require_host(room: Room, member: Member, to_do: str) -> None:
    if member.kind != PERSON and not _moderates(room, member):
        require_coordinator(room, member, f"{to_do}, as may the moderator")
