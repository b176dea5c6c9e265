"""How a task's events read. `read` loads this, so it leaves the forms alone where it can."""

from foxroom.core.event import Event
from foxroom.features.tasks.links import ADDED, IMPORTED, IMPORTED_COMMENT, READY, task_id_of
from foxroom.features.tasks.model import ACTION_OF


def describe(event: Event) -> str | None:
    verb = event.type.removeprefix("task.")
    task = f'task {task_id_of(event)} "{event.text("title") or ""}"'
    if event.type == READY:
        return f"{task} is ready: it waits for nothing more"
    if event.type not in (ADDED, IMPORTED, IMPORTED_COMMENT, *ACTION_OF):
        return None
    line = f"{'commented' if event.type == IMPORTED_COMMENT else verb} {task}"
    if to := event.text("to"):
        line += f" to {to}"
    if old_id := event.text("old_id"):
        line += f" from {event.text('source')} {old_id}"
    if event.texts("changed") or event.texts("reverts"):
        line += _changes(event)
    if event.flag("by_hand"):
        line += " in its file"
    if event.flag("confirmed"):
        line += ", confirmed by the remote"
    if commit := event.text("commit"):
        line += f' in commit {commit[:12]} "{event.text("subject") or ""}"'
    said = "; ".join(filter(None, (event.text("reason"), event.text("notes"))))
    return f"{line}: {said}" if said else line


def _changes(event: Event) -> str:
    from foxroom.features.forms import changes_in
    from foxroom.features.tasks.events import SLOTS, is_creation

    return "" if is_creation(event) else f" ({changes_in(event, SLOTS)})"
