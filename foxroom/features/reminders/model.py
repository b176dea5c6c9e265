"""A reminder is a direct message with a schedule. They share an id, and the message's thread holds its firings."""

from collections.abc import Sequence
from typing import NamedTuple

from foxroom.core import clock, durations
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.messages.model import ACK, CHASED, REPLY, asked_by
from foxroom.features.messages.resolving import RESOLVED
from foxroom.features.rooms.model import UNREAD
from foxroom.store.folding import Folded, Notice

FIRED, CANCELED_EVENT = "reminder.fired", "reminder.canceled"
ACTIVE, ANSWERED, EXHAUSTED, CANCELED = "active", "answered", "exhausted", "canceled"  # or RESOLVED
RUNNING, STOPPED = "reminder", "past reminder"  # shelves
_FAR_OFF = 200_000_000_000_000  # a time that can still be spelled


class Reminder(NamedTuple):
    id: str  # also that of its request
    room: str
    sender: str
    to: str
    body: str
    every: str
    max_iterations: int
    fired: int
    status: str  # active, answered, resolved, exhausted or canceled
    next_at: str | None
    task: str | None
    story: str | None
    milestone: str | None
    created_at: str
    reason: str | None  # why it was canceled


def with_reminder(folded: Folded, request: Event, events: Sequence[Event]) -> Folded:
    """Take the thread as folded, with what has been paid taken out."""
    schedule, to = request.fields["remind"], request.text("to")
    every = durations.read_ms(schedule.get("every")) if isinstance(schedule, dict) else None
    if not every or not to or type(most := schedule.get("max_iterations")) is not int:
        return folded
    about_it = [event for event in events if event.ref("target") == request.id]
    firings = [event for event in about_it if event.type == FIRED]
    canceled = [event for event in about_it if event.type == CANCELED_EVENT]
    stops = {
        RESOLVED: any(event.type == RESOLVED for event in about_it),
        ANSWERED: _is_paid(folded.notices, request, events),
        CANCELED: bool(canceled),
        EXHAUSTED: len(firings) >= most,
    }
    status = next((status for status, applies in stops.items() if applies), ACTIVE)
    # Count from the last firing and not from the schedule, so that after downtime it fires once.
    due = min([request, *firings][-1].ms + every, _FAR_OFF)
    reminder = Reminder(
        id=request.id,
        room=request.room,
        sender=request.sender,
        to=to,
        body=request.fields["body"],
        every=durations.spelled(every),
        max_iterations=most,
        fired=len(firings),
        status=status,
        next_at=clock.to_iso(max(due, 0)) if status == ACTIVE else None,
        task=request.ref("task"),
        story=request.ref("story"),
        milestone=request.ref("milestone"),
        created_at=request.at,
        reason=canceled[0].text("reason") if status == CANCELED else None,
    )
    notices = [*folded.notices, *(Notice(name, CHASED, request) for name in asked_by(request))]  # no nudges as well
    if status in (ACTIVE, EXHAUSTED):
        notices += [Notice(name, UNREAD, firing) for firing in firings[-1:] for name in asked_by(request)]
    return folded._replace(state=reminder._asdict(), shelf=RUNNING if status == ACTIVE else STOPPED, notices=notices)


def _is_paid(notices: Sequence[Notice], request: Event, events: Sequence[Event]) -> bool:
    """Say whether a reminder's request has been dealt with.

    A request that asks for nothing is paid by a reply or an acknowledgement alike.
    """
    if request.flag("reply_expected") or request.flag("ack_required"):
        return not any(reason in (REPLY, ACK) and event.id == request.id for _, reason, event in notices)
    theirs = (event for event in events if event.id != request.id and same_name(event.sender, request.text("to")))
    return any(
        event.type == "message" or (event.type == "ack" and event.ref("target") == request.id) for event in theirs
    )
