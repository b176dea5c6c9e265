"""Folding what another tracker says of a task. Two clones may each import another version as its first."""

from typing import Any

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.features.entities import IMPORTED
from foxroom.features.fields.forms import Sets, combined
from foxroom.features.tasks.actions import is_creation
from foxroom.features.tasks.model import PENDING, Task
from foxroom.features.tasks.task_workflow import TASKS


class Source:
    """What the imports of one task have said so far."""

    def __init__(self) -> None:
        self.old_ids: list[str] = []
        self.rank: int | None = None
        self._said: Sets = {}

    def news_in(self, event: Event, task: Task) -> tuple[Sets, dict[str, Any]]:
        """Return the fields that have changed at the source, and the task's further details."""
        said, before = TASKS.effects(event), self._said
        news = {name: value for name, value in said.items() if name not in before or before[name] != value}
        if is_creation(event):
            news = {name: combined(getattr(task, name), before.get(name), value) for name, value in news.items()}
        if news.get("status") == PENDING:  # the owner goes with the status
            news["owner"] = None
        elif "status" not in news and task.status != before.get("status"):
            news.pop("owner", None)
        self._said = before | said
        self.old_ids += old_ids_in(event)
        details: dict[str, Any] = {
            name: event.text(name) for name in ("source", "old_id", "notes") if name in event.fields
        }
        if is_creation(event) and not task.created_at:
            details |= {"author": event.sender, "created_at": event.text("created_at") or event.at}
            self.rank = max(clock.from_iso(details["created_at"]) or 0, event.clock)  # the clock orders equal dates
        if "related" in event.fields:
            details["related"] = tuple(event.texts("related"))
        if updated_at := event.text("updated_at"):
            details["updated_at"] = updated_at
        if "closed_at" in event.fields or "status" in news:
            details["closed_at"] = event.text("closed_at") or updated_at
        if "reason" in event.fields:
            details["blocked_reason"] = event.text("reason")
        return news, details


def old_ids_in(event: Event) -> list[str]:
    """Return an event's imported ids, in folded case."""
    given = (event.text("old_id"), *event.texts("also_known_as")) if event.type == IMPORTED else ()
    return [id.casefold() for id in given if id]


def in_order_of_versions(events: list[Event]) -> list[Event]:
    """Sort events in timeline order, but a first import goes by the time of its version."""
    return sorted(events, key=place_of) if sum(map(is_creation, events)) > 1 else events


def place_of(event: Event) -> int:
    version = event.text("updated_at") if event.type == IMPORTED and is_creation(event) else None
    return max(clock.from_iso(version or "") or 0, event.clock)
