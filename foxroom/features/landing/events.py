"""Writing the events about finished work's code."""

from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM, same_name
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.actions import RETURNED
from foxroom.features.tasks.model import IN_PROGRESS, Task
from foxroom.features.tasks.queries import reloaded, task_events
from foxroom.features.tasks.replay import Replay
from foxroom.features.tasks.workflow import Fields
from foxroom.store.session import Session

_RETURNS_BEFORE_HELP = 3


def about(session: Session, task: Task) -> Fields:
    """Return the fields that tie an event to the work as it was last finished."""
    completion = task.completion or Replay(task_events(session, task)).tags.get("status")
    return {"title": task.title, task.type: task.id, "epic": task.epic, "completion": completion}


def without_none(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value is not None}


def note(session: Session, task: Task, verb: str, fields: Fields, *cause: str) -> None:
    """Record a fact that git has shown, also in a read. Every clone that sees it makes the same entry."""
    whole = without_none(about(session, task) | fields)
    id = derived_id(verb, task.id, str(whole.get("completion")), *cause)
    type = f"{task.type}.{verb}"
    session.derive(task.room, SYSTEM, type, whole, id=id, at_ms=None, clock=None, seen_in=session.checkout)


def send_back(session: Session, room: Room, task: Task, sender: str, reason: str, notes: str | None) -> Task:
    """Put finished work in progress again, with its owner. The coordinator hears of work that keeps coming back."""
    owner = task.owner or task.completed_by or room.coordinator
    needs_help = task.returns + 1 >= _RETURNS_BEFORE_HELP and not same_name(room.coordinator, owner)
    fields = about(session, task) | {"status": IN_PROGRESS, "owner": owner, "to": owner, "reason": reason}
    fields |= {"notes": notes, "commit": task.commit, "also_to": room.coordinator if needs_help else None}
    if needs_help:
        fields["reason"] = f"{reason} (it has now come back {task.returns + 1} times)"
    session.add(room.id, sender, f"{task.type}.{RETURNED}", without_none(fields))
    return reloaded(session, task)
