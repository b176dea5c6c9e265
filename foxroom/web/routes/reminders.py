"""Reminders."""

from foxroom.api.exports import Entry, Reminder
from foxroom.api.operations import Limit, calling
from foxroom.features.reminders.api import Reminders
from foxroom.web.paging import LIMIT, Page, page_among
from foxroom.web.routes.common import of_type, offering
from foxroom.web.table import ROOM, Call, expose, route


def _reminder_now(call: Call, stored: list[Entry]) -> Reminder:
    entry = of_type(stored, "message", "reminder.")
    id = entry.fields.get("reminder", entry.id)
    return next(reminder for reminder in call.room.reminders.list(everything=True) if reminder.id == id)


@route("GET", f"{ROOM}/reminders", command="remind list")
def list_reminders(call: Call, all: bool = False, limit: Limit = LIMIT, after: str | None = None) -> Page[Reminder]:
    """List the reminders that still run, or `all`, oldest first."""
    return page_among(lambda everything: call.room.reminders.list(everything=everything), all, limit, after)


expose("list_cancelable", "GET", f"{ROOM}/reminders/cancelable", offering(Reminders.cancelable))
expose("add_reminder", "POST", f"{ROOM}/reminders", calling(Reminders.add), status=201, again=_reminder_now)
expose("cancel_reminder", "POST", f"{ROOM}/reminders/{{id}}/cancel", calling(Reminders.cancel), again=_reminder_now)
expose("cancel_reminder", "DELETE", f"{ROOM}/reminders/{{id}}", calling(Reminders.cancel))
