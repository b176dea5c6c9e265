"""Chasing requests that go unanswered and claims that go quiet.

What has been said is in the timeline, under ids that follow from the cause. So a restart forgets nothing, and two
machines' loops say each thing once.
"""

from collections.abc import Iterator
from functools import partial

from foxroom.core import clock, durations
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM
from foxroom.features.entities import task_id_of
from foxroom.features.follow_ups.backoff import Backoff, FollowUp
from foxroom.features.members.directory import directory
from foxroom.features.members.presence import last_seen
from foxroom.features.messages.flood_guards import is_paused
from foxroom.features.messages.model import ACK, ASSIGNED, CHASED, CLAIMED, INTERVIEW, REPLY
from foxroom.features.messages.needs import heartbeats, owes_since
from foxroom.features.messages.operations import root_of
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import members
from foxroom.features.tasks.operations import quiet_release_id, take_back
from foxroom.features.tasks.queries import find_task
from foxroom.features.timeline.notices import CHASEABLE, ESCALATION, FOLLOWUP, NUDGE, prompts_for
from foxroom.store.session import Session

_MOST_LOOKED_AT = 50
_MOST_CHASED = 10  # at a time, for one member: a year's backlog must not all come at once
_OWED = {
    REPLY: "owed a reply to",
    ACK: "owed an ack of",
    ASSIGNED: "not claimed task",
    CLAIMED: "not touched task",
    INTERVIEW: "owed the next step of the interview at",
}


def chase(session: Session, room: Room, now: int) -> Iterator[int]:
    """Say what is due, and yield when more will be."""
    paused = is_paused(session, room)
    # Mail is also owed by those who have never written any.
    for member in [listing.member for listing in directory(session)] if room.admits_anyone else members(session, room):
        if room.release_claims_after:
            yield from _release_if_quiet(session, room, member, now)
        chased = 0
        for cause, reason in _unfinished(session, room, member):
            if not (paused and cause.flag("paused")) and chased < _MOST_CHASED:
                allowed = _stale_after(room, reason)
                chased += allowed > 0 and clock.due_after(cause.ms, allowed, now) <= now
                yield from _chase_one(session, room, member, cause, reason, now)


def _unfinished(session: Session, room: Room, member: Member) -> list[tuple[Event, str]]:
    """Claim first, and the newest of each."""
    since, done = owes_since(session, room, member.id), (member.id, CHASED)
    reasons = {
        seq: reason
        for reason in reversed(CHASEABLE)
        for _, seq in session.states.noticed(
            room.id, member.id, reason, after_clock=since, unless=done, newest=True, limit=_MOST_LOOKED_AT
        )
    }
    causes = sorted(session.timeline.at_positions(reasons), key=lambda e: (reasons[e.seq] != CLAIMED, -e.clock))
    return [(cause, reasons[cause.seq]) for cause in causes]


def _chase_one(session: Session, room: Room, member: Member, cause: Event, reason: str, now: int) -> Iterator[int]:
    """Nudge with waits that double, and then escalate once. Apart from that, ask an owner how it is going."""
    nudging = Backoff(_stale_after(room, reason), 2, room.interrupt_attempt_limit)
    asking = Backoff(room.task_followup_interval if reason == CLAIMED else 0, 1, 0)
    first_wait = min(filter(None, (nudging.first_wait, asking.first_wait)), default=None)
    if first_wait is None:
        return
    first_due = clock.due_after(cause.ms, first_wait, now)
    if first_due > now or (entity := session.timeline.entity_of(cause)) is None:  # spares reading its history
        yield first_due
        return
    earlier = prompts_for(member.id, cause, session.timeline.of_entity(room.id, entity))
    say = partial(_say, session, room, member, cause, reason, entity, now)
    if nudging.first_wait and not any(event.type == ESCALATION for event in earlier):
        nudges = FollowUp(nudging, cause.ms, [event for event in earlier if event.type == NUDGE])
        yield from nudges.run(now, partial(say, NUDGE), partial(say, ESCALATION))
        if nudges.due(now) <= now:  # a nudge asks the same
            yield now
            return
    if asking.first_wait:
        due = FollowUp(asking, cause.ms, earlier).due(now)
        if due <= now:
            say(FOLLOWUP)
        yield due


def _say(
    session: Session, room: Room, member: Member, cause: Event, reason: str, entity: str, now: int, type: str
) -> None:
    task = task_id_of(cause) if reason in (ASSIGNED, CLAIMED) else None
    # The first free number: another machine's second nudge may have arrived without its first.
    number, id = session.timeline.first_unused(room.id, type, cause.id, member.id.casefold())
    start = {NUDGE: f"nudge {number}", ESCALATION: "escalation", FOLLOWUP: "how is it going"}[type]
    fields = {
        "to": (room.coordinator or cause.sender) if type == ESCALATION else member.id,
        "body": f"{start}: for {durations.roughly(now - cause.ms)}, {member.id} has {_OWED[reason]} {task or cause.id}",
        "member": member.id,
        "owed": reason,
        **({"task": task} if task else {"thread": root_of(cause)}),
        "target": cause.id,
        "about": entity,
    }
    session.add(room.id, SYSTEM, type, fields, id=id)


def _release_if_quiet(session: Session, room: Room, owner: Member, now: int) -> Iterator[int]:
    for beat in heartbeats(session, room, owner.id):
        due = max(beat.ms, last_seen(session, owner.id) or 0) + room.release_claims_after
        id, task = quiet_release_id(beat), find_task(session, room.id, task_id_of(beat) or "")
        if due > now:
            yield due
        elif task and session.timeline.get(room.id, id) is None:
            reason = f"no sign of {owner.id} for {durations.spelled(room.release_claims_after)}"
            take_back(session, room, task, reason, quiet_since=beat)


def _stale_after(room: Room, reason: str) -> int:
    return room.task_stale_after if reason == CLAIMED else room.reply_stale_after
