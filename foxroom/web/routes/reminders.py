"""Reminders."""

from typing import Any

from foxroom.api.exports import Entry, Reminder
from foxroom.web.paging import LIMIT, Limit, Page, page_among
from foxroom.web.routes.common import Duration, of_type
from foxroom.web.table import ROOM, Call, route

_DETAILS = {"every": Duration, "max_iterations": int, "task": str, "story": str, "milestone": str}


def _reminder_now(call: Call, stored: list[Entry]) -> Reminder:
    entry = of_type(stored, "message", "reminder.")
    id = entry.fields.get("reminder", entry.id)
    return next(reminder for reminder in call.room.reminders.list(everything=True) if reminder.id == id)


@route("GET", f"{ROOM}/reminders")
def list_reminders(call: Call, all: bool = False, limit: Limit = LIMIT, after: str | None = None) -> Page[Reminder]:
    """Those that still run, or `all`, oldest first."""
    return page_among(lambda everything: call.room.reminders.list(everything=everything), all, limit, after)


@route("POST", f"{ROOM}/reminders", status=201, more=_DETAILS, again=_reminder_now)
def add_reminder(
    call: Call,
    to: str,
    text: str,
    reply_expected: bool = False,
    ack_required: bool = False,
    allow_secret: bool = False,
    **details: Any,
) -> Reminder:
    """Send a request now, and have the loop repeat it."""
    return call.room.reminders.add(
        to, text, reply_expected=reply_expected, ack_required=ack_required, allow_secret=allow_secret, **details
    )


@route("DELETE", f"{ROOM}/reminders/{{id}}")
@route("POST", f"{ROOM}/reminders/{{id}}/cancel", again=_reminder_now)
def cancel_reminder(call: Call, id: str) -> Reminder:
    """Stop a reminder. Its request stays."""
    return call.room.reminders.cancel(id)
