"""How the events of tasks and stories read in a timeline."""

from foxroom.core.event import Event
from foxroom.features.entities import IMPORTED, IMPORTED_COMMENT, task_id_of
from foxroom.features.fields.forms import changes_in
from foxroom.features.tasks.story_workflow import MOVED, STORIES
from foxroom.features.tasks.task_workflow import TASKS, is_creation


def describe(event: Event) -> str | None:
    """Return one line for the event, or None if this version does not know its type."""
    type, _, verb = event.type.partition(".")
    workflow = TASKS if type == TASKS.type else STORIES
    work = f'{type} {task_id_of(event) or event.id} "{event.text("title") or ""}"'
    if event.type == workflow.ready:
        return f"{work} is ready: it waits for nothing more"
    known = (workflow.created, IMPORTED, IMPORTED_COMMENT, *(action.type for action in workflow.actions.values()))
    if event.type not in known:
        return None
    line = f"{'commented' if event.type == IMPORTED_COMMENT else verb} {work}"
    if to := event.text("status" if event.type == MOVED else "to"):
        line += f" to {to}"
    if event.type in (MOVED, STORIES.created) and (owner := event.text("owner")) and owner != event.sender:
        line += f" for {owner}"
    if old_id := event.text("old_id"):
        line += f" from {event.text('source')} {old_id}"
    if (event.texts("changed") or event.texts("reverts")) and event.type != MOVED and not is_creation(event):
        line += f" ({changes_in(event, workflow.slots)})"
    if event.flag("by_hand"):
        line += " in its file"
    if event.flag("confirmed"):
        line += ", confirmed by the remote"
    if commit := event.text("commit"):
        line += f" in commit {commit[:12]}" + (f' "{subject}"' if (subject := event.text("subject")) else "")
    said = "; ".join(filter(None, (event.text("reason"), event.text("notes"))))
    return f"{line}: {said}" if said else line
