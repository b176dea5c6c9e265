"""Chasing requests that go unanswered and claims that go quiet.

What has been said is in the timeline, under ids that follow from the cause. So a restart forgets nothing, and two
machines' loops say each thing once.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foxroom.core import clock, durations
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM
from foxroom.features.entities import task_id_of
from foxroom.features.messages.guards import is_paused
from foxroom.features.messages.model import ACK, ASSIGNED, CHASED, CLAIMED, INTERVIEW, REPLY
from foxroom.features.messages.needs import heartbeats, owes_since
from foxroom.features.messages.operations import root_of
from foxroom.features.rooms.directory import directory
from foxroom.features.rooms.model import MAIL, Member, Room
from foxroom.features.rooms.presence import last_seen
from foxroom.features.rooms.queries import members
from foxroom.features.settling import CHASEABLE, ESCALATION, FOLLOWUP, NUDGE, prompts_for
from foxroom.features.tasks.operations import quiet_release_id, take_back
from foxroom.features.tasks.queries import find_task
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


class Prompt(NamedTuple):
    due: int
    type: str


def next_nudge(since: int, stale_after: int, limit: int, earlier: Sequence[Event], now: int) -> Prompt | None:
    """Each wait is twice the last. After the nudges comes one escalation, and then nothing."""
    nudges = [event for event in earlier if event.type == NUDGE]
    if not stale_after or any(event.type == ESCALATION for event in earlier):
        return None
    due = clock.due_after(_last_time(nudges, since, now), stale_after * 2 ** min(len(nudges), limit), now)
    return Prompt(due, NUDGE if len(nudges) < limit else ESCALATION)


def next_followup(since: int, interval: int, earlier: Sequence[Event], now: int) -> Prompt | None:
    """A nudge asks the same, so it starts the wait again."""
    return Prompt(clock.due_after(_last_time(earlier, since, now), interval, now), FOLLOWUP) if interval else None


def _last_time(prompts: Sequence[Event], since: int, now: int) -> int:
    """Not one from a clock far ahead: two machines' loops would answer each other at once, for ever."""
    return next((prompt.ms for prompt in reversed(prompts) if not clock.is_far_ahead(prompt.ms, now)), since)


def chase(session: Session, room: Room, now: int) -> Iterator[int]:
    """Says what is due, and yields when more will be."""
    paused = is_paused(session, room)
    # Mail is also owed by those who have never written any.
    for member in [listing.member for listing in directory(session)] if room.id == MAIL else members(session, room):
        if room.release_claims_after:
            yield from _release_if_quiet(session, room, member, now)
        chased = 0
        for cause, reason in _unfinished(session, room, member):
            if not (paused and cause.flag("paused")) and chased < _MOST_CHASED:
                allowed = _stale_after(room, reason)
                chased += allowed > 0 and clock.due_after(cause.ms, allowed, now) <= now
                yield from _chase_one(session, room, member, cause, reason, now)


def _unfinished(session: Session, room: Room, member: Member) -> list[tuple[Event, str]]:
    """Claims first, and the newest of each."""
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
    def upcoming(earlier: Sequence[Event]) -> Prompt | None:
        nudge = next_nudge(cause.ms, _stale_after(room, reason), room.interrupt_attempt_limit, earlier, now)
        followup = next_followup(cause.ms, room.task_followup_interval if reason == CLAIMED else 0, earlier, now)
        return nudge if nudge and nudge.due <= now else min(filter(None, (nudge, followup)), default=None)

    prompt = upcoming([])
    if prompt and prompt.due <= now and (entity := session.timeline.entity_of(cause)):
        prompt = upcoming(prompts_for(member.id, cause, session.timeline.of_entity(room.id, entity)))
        if prompt and prompt.due <= now:
            _say(session, room, member, cause, reason, prompt, entity, now)
    yield from [prompt.due] if prompt else []


def _say(
    session: Session, room: Room, member: Member, cause: Event, reason: str, prompt: Prompt, entity: str, now: int
) -> None:
    task = task_id_of(cause) if reason in (ASSIGNED, CLAIMED) else None
    # The first free number: another machine's second nudge may have arrived without its first.
    number, id = session.timeline.first_unused(room.id, prompt.type, cause.id, member.id.casefold())
    start = {NUDGE: f"nudge {number}", ESCALATION: "escalation", FOLLOWUP: "how is it going"}[prompt.type]
    fields = {
        "to": (room.coordinator or cause.sender) if prompt.type == ESCALATION else member.id,
        "body": f"{start}: for {durations.roughly(now - cause.ms)}, {member.id} has {_OWED[reason]} {task or cause.id}",
        "member": member.id,
        "owed": reason,
        **({"task": task} if task else {"thread": root_of(cause)}),
        "target": cause.id,
        "about": entity,
    }
    session.add(room.id, SYSTEM, prompt.type, fields, id=id)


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
