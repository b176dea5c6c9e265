"""What holds for every entity: how notices are settled, and how the loop's prompts follow the debts."""

from collections.abc import Iterable, Sequence

from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.messages.model import ACK, ASSIGNED, CHASED, CLAIMED, INTERVIEW, REPLY
from foxroom.features.messages.resolving import RESOLVED
from foxroom.features.rooms.model import EVERYONE, SEEN, UNREAD
from foxroom.store.folding import Notice

NUDGE, ESCALATION, FOLLOWUP = PROMPTS = ("nudge", "escalation", "followup")
CHASEABLE = (REPLY, ACK, ASSIGNED, CLAIMED, INTERVIEW)


def unsettled(notices: Iterable[Notice], events: Sequence[Event]) -> list[Notice]:
    """Drop the notices that are settled.

    An `ack` settles an entry for its sender, and the coordinator's `resolved` for everyone.
    """
    acknowledged = {(event.sender.casefold(), event.ref("target")) for event in events if event.type == "ack"}
    resolved = {event.ref("target") for event in events if event.type == RESOLVED}
    left = []
    for notice in notices:
        member, reason, event = notice
        if reason in (SEEN, CLAIMED, CHASED) or (reason == INTERVIEW and event.id not in resolved):
            left.append(notice)
        elif event.id in resolved or (member.casefold(), event.id) in acknowledged:
            left += [Notice(member, SEEN, event)] if reason == UNREAD else []
        else:
            left.append(notice)
            if member == EVERYONE:
                left += [Notice(name, SEEN, event) for name, target in acknowledged if target == event.id]
    return left


def prompts_for(member: str, cause: Event, events: Iterable[Event]) -> list[Event]:
    """Return what the loop has said about one member's debt or claim, oldest first."""
    return [
        event
        for event in events
        if event.type in PROMPTS and event.ref("target") == cause.id and same_name(event.text("member"), member)
    ]


def standing_prompts(notices: Iterable[Notice], events: Sequence[Event]) -> list[Notice]:
    """Keep the latest prompt about each debt, and none about what has been paid, even from a loop that
    had not heard.
    """
    standing = []
    for member, reason, cause in notices:
        if reason in CHASEABLE and (prompts := prompts_for(member, cause, events)):
            latest = {event.text("to") or member: event for event in prompts}
            standing += [Notice(to, UNREAD, event) for to, event in latest.items()]
            standing += [Notice(member, CHASED, cause) for event in prompts if event.type == ESCALATION]
    return standing
