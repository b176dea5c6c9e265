"""An epic's delivery log. Each entry is an entity of its own, so a long log costs nothing."""

from typing import NamedTuple

from foxroom.core.event import Event
from foxroom.store.folding import Folded
from foxroom.store.session import Session

APPENDED = "log.appended"
LISTS = ("completed", "in_flight", "blockers", "next")


class LogEntry(NamedTuple):
    id: str
    epic: str
    at: str
    sender: str
    title: str
    completed: list[str]
    in_flight: list[str]
    blockers: list[str]
    next: list[str]
    notes: str | None


def log_entry_of(event: Event) -> LogEntry:
    title, lists = event.text("subject") or "", {name: event.texts(name) for name in LISTS}
    return LogEntry(
        event.id, event.ref("epic") or "", event.at, event.sender, title, notes=event.text("notes"), **lists
    )


def fold_log_entry(events: list[Event]) -> Folded:
    entry = log_entry_of(events[0])
    return Folded(entry._asdict(), _shelf(entry.epic), rank=-events[0].clock)


def latest_log(session: Session, room: str, epic: str, limit: int | None) -> list[LogEntry]:
    """Return an epic's latest log entries, oldest first."""
    return [LogEntry(**state) for state in session.states.on_shelves(room, [_shelf(epic)], limit)][::-1]


def _shelf(epic: str) -> str:
    return f"log of {epic}"
