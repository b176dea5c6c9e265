"""How the events of tasks and stories read in a timeline."""

from foxroom.core.event import Event
from foxroom.features.entities import ADDED, IMPORTED, IMPORTED_COMMENT, READY_TYPES, task_id_of
from foxroom.features.tasks.actions import (
    ACTIONS,
    COMMITTED,
    LANDED,
    MOVED,
    OF_CODE,
    RETURNED,
    REVIEW_REQUESTED,
    REVIEWED,
    STORY_ACTIONS,
    is_creation,
)

_KNOWN = {
    ADDED,
    IMPORTED,
    IMPORTED_COMMENT,
    "story.added",
    *(one.type for one in (*ACTIONS.values(), *STORY_ACTIONS.values())),
}


def describe(event: Event) -> str | None:
    """Return one line for the event, or None if this version does not know its type."""
    type, _, verb = event.type.partition(".")
    work = f'{type} {task_id_of(event) or event.id} "{event.text("title") or ""}"'
    if event.type in READY_TYPES:
        return f"{work} is ready: it waits for nothing more"
    if verb in OF_CODE:
        return _about_code(event, verb, work)
    if event.type not in _KNOWN:
        return None
    if verb == "touched" and (branch := event.text("branch")):
        return f"works on {work} on the branch {branch}"
    line = f"{'commented' if event.type == IMPORTED_COMMENT else verb} {work}"
    if to := event.text("status" if event.type == MOVED else "to"):
        line += f" to {to}"
    if event.type in (MOVED, "story.added") and (owner := event.text("owner")) and owner != event.sender:
        line += f" for {owner}"
    if old_id := event.text("old_id"):
        line += f" from {event.text('source')} {old_id}"
    if (event.texts("changed") or event.texts("reverts")) and event.type != MOVED and not is_creation(event):
        from foxroom.features.fields.forms import changes_in
        from foxroom.features.tasks.replay import WORKFLOWS

        line += f" ({changes_in(event, WORKFLOWS[type].slots)})"
    if event.flag("by_hand"):
        line += " in its file"
    if event.flag("confirmed"):
        line += ", confirmed by the remote"
    if commit := event.text("commit"):
        line += f" in commit {commit[:12]}" + (f' "{subject}"' if (subject := event.text("subject")) else "")
    said = "; ".join(filter(None, (event.text("reason"), event.text("notes"))))
    return f"{line}: {said}" if said else line


def _about_code(event: Event, verb: str, work: str) -> str:
    commit, to = (event.text("commit") or "")[:12], event.text("to")
    check = "its check passed" if event.flag("checked") else "nothing checked it"
    how = "by their word" if event.flag("by_word") else f"as {(event.text('as') or '')[:12]}"
    lines = {
        COMMITTED: f"the code of {work} is now commit {commit}",
        REVIEW_REQUESTED: f"{to} is to review {work} in commit {commit}",
        REVIEWED: f"approved {work} in commit {commit}",
        RETURNED: f"sent {work} back to {to}",
        LANDED: f"{work} has landed {how}" + (f" on {base}; {check}" if (base := event.text("base")) else ""),
    }
    said = "; ".join(filter(None, (event.text("reason"), event.text("notes"))))
    return f"{lines[verb]}: {said}" if said else lines[verb]
