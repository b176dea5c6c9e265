"""Adding a task, and acting on one."""

from collections.abc import Mapping

from foxroom.core import ids
from foxroom.core.errors import BadInput, Refused
from foxroom.core.names import same_name
from foxroom.core.text import checked_text, in_brief
from foxroom.features.forms import builds_on, text_bases
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import coordinates, get_writer
from foxroom.features.tasks.checks import checked_texts
from foxroom.features.tasks.events import SLOTS
from foxroom.features.tasks.links import ADDED
from foxroom.features.tasks.model import ACTIONS, COMPLETED, OPEN, Misfit, Task, misfit
from foxroom.features.tasks.queries import get_current_task, get_task, task_events
from foxroom.features.tasks.replay import Replay
from foxroom.store.session import Session

_ARGUMENTS = {"assign": " --to NAME", "reassign": " --to NAME", "block": " --reason TEXT", "reclaim": " --reason TEXT"}
_WHO = {"coordinator": "the coordinator", "author": "its author", "person": "a person"}
# What to suggest after a refusal, most likely first.
_SUGGESTED = ("claim", "unblock", "complete", "assign", "reassign", "reclaim", "abandon", "reopen")


def add(
    session: Session, room: Room, author: Member, title: str, description: str | None, details: Mapping[str, object]
) -> Task:
    id = ids.random_id()
    fields = checked_texts(room, {"title": title, "description": description or None})
    session.add(room.id, author.id, ADDED, {**fields, **details, "task": id}, id=id)
    return get_task(session, room, id)._replace(provisional=session.provisional)


def act(
    session: Session,
    room: Room,
    member: Member,
    action: str,
    id: str,
    given: Mapping[str, str | None],
    *,
    details: Mapping[str, object] = {},
    confirmed: bool = False,
) -> Task:
    """`given` holds the action's to, reason, notes, title, description or branch. An edit has `details` too."""
    task = get_current_task(session, room, id)
    events = task_events(session, task)
    fields: dict[str, object] = {**checked_texts(room, given), **details}
    if (to := given.get("to")) is not None:
        fields["to"] = get_writer(session, room, to).id
    require_fit(room, task, action, member)
    if action == "edit":
        changed = _changed(task, fields)
        fields |= {"changed": changed, **text_bases(task, changed)}
    elif action == "comment":
        checked_text(given.get("notes") or "", "comment", room.max_message_chars)
    elif action == "reopen" and task.status == COMPLETED:
        fields["undoes"] = task.completion or Replay(events).tags["status"]
    elif confirmed:
        earlier = [event.id for event in events if event.flag("confirmed")]
        found = {"confirmed": True, "assignee": task.assignee, "succeeds": earlier[-1] if earlier else None}
        fields |= {name: value for name, value in found.items() if value}
    if action == "claim" and task.waiting_for:
        session.warn(f"Task {task.id} is not ready: it waits for {in_brief(list(task.waiting_for))}.")
    session.add(
        room.id,
        member.id,
        ACTIONS[action].type,
        {"title": task.title, **fields, "task": task.id, **builds_on(events)},
    )
    return get_task(session, room, task.id)._replace(provisional=session.provisional)


def require_fit(room: Room, task: Task, action: str, member: Member) -> None:
    if problem := _obstacle(room, task, action, member):
        message = f"{member.id} cannot {action} task {task.id}: {problem.why}."
        raise Refused(problem.code, message, _what_fits(room, task, action, member))


def fitting_actions(room: Room, task: Task, member: Member) -> list[str]:
    return [action for action in ACTIONS if not _obstacle(room, task, action, member)]


def _changed(task: Task, fields: Mapping[str, object]) -> list[str]:
    if changed := [name for name in SLOTS if name in fields]:
        return changed
    raise BadInput(
        "nothing_to_change",
        "Nothing to change was given.",
        f"Run: foxroom task edit {task.room} {task.id} --title TEXT",
    )


def _obstacle(room: Room, task: Task, action: str, member: Member) -> Misfit | None:
    standing = {
        "coordinator": coordinates(room, member),
        "author": same_name(task.author, member.id),
        "person": member.kind == PERSON,
    }
    needed = [who for who in ACTIONS[action].who if who in standing]
    if needed and not any(standing[who] for who in needed):
        return Misfit("not_coordinator", f"only {' or '.join(_WHO[who] for who in needed)} may")
    return misfit(task, action, member.id)


def _what_fits(room: Room, task: Task, refused: str, member: Member) -> str:
    def command(action: str) -> str:
        return f"foxroom task {action} {room.id} {task.id}{_ARGUMENTS.get(action, '')}"

    fitting = [action for action in _SUGGESTED if not _obstacle(room, task, action, member)]
    fitting.sort(key=lambda action: action.removeprefix("re") != refused.removeprefix("re"))  # assign for reassign
    if fitting:
        # An agent that is told only "complete" will do just that.
        first = "It is yours, so go on with it. When you are done: " if fitting[0] == "complete" else "What fits: "
        return first + command(fitting[0]) + (f" (or {', '.join(fitting[1:])})" if fitting[1:] else "")
    needed = "reopen" if task.status not in OPEN else "reassign or reclaim"
    return f"Take another (foxroom task list {room.id}), or ask the coordinator to {needed} it."
