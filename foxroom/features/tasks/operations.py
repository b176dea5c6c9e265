"""Adding a task or a story, and acting on one. The workflow says what is allowed, and how it is recorded."""

from collections.abc import Callable, Mapping

from foxroom.core import ids
from foxroom.core.errors import BadInput, Refused, suggest
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM, same_name
from foxroom.core.text import checked_text, in_brief
from foxroom.features.fields.checks import checked_texts
from foxroom.features.fields.forms import builds_on, text_bases
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import ask_the_coordinator, get_writer, oversees
from foxroom.features.tasks.actions import A_PERSON, ACTIONS, AUTHOR, COORDINATOR, LEAD, PEER
from foxroom.features.tasks.model import ACCEPTED, COMPLETED, DEFERRED, PROPOSED, UNDER_WAY, Task
from foxroom.features.tasks.queries import held_by, reloaded, task_events
from foxroom.features.tasks.replay import WORKFLOWS, Replay
from foxroom.features.tasks.workflow import Fields, Obstacle
from foxroom.store.session import Session

_REQUIRED = {
    "assign": {"to": "NAME"},
    "reassign": {"to": "NAME"},
    "block": {"reason": "TEXT"},
    "reclaim": {"reason": "TEXT"},
}
# What to suggest after a refusal, most likely first.
_SUGGESTED = ("claim", "unblock", "complete", "assign", "reassign", "reclaim", "abandon", "reopen")
_POSSIBLE_IN_A_CLOSED_EPIC = ("abandon", "reclaim", "edit", "comment")


def add(session: Session, room: Room, author: Member, type: str, fields: Mapping[str, object]) -> Task:
    """Add a task or a story. Its `fields` have been checked."""
    id = ids.random_id()
    given = {name: value for name, value in fields.items() if value}
    session.add(room.id, author.id, WORKFLOWS[type].created, {**given, type: id}, id=id)
    return reloaded(session, Task(id, room.id, "", type=type))


def act(
    session: Session,
    room: Room,
    member: Member,
    action: str,
    task: Task,
    given: Mapping[str, str | None],
    *,
    confirmed: bool = False,
    code: Fields | None = None,
) -> Task:
    """Take one of the workflow's actions. `given` holds its to, reason, notes or branch, and `code` its commit."""
    fields: Fields = {**checked_texts(room, given), **(code or {})}
    if (to := given.get("to")) is not None:
        fields["to"] = get_writer(session, room, to).id
    require_allowed(session, room, member, action, task)
    if action == "comment":
        checked_text(given.get("notes") or "", "comment", room.max_message_chars)
    return record_action(session, room, member.id, action, task, fields | ({"confirmed": True} if confirmed else {}))


def edit(session: Session, room: Room, member: Member, task: Task, changes: Fields) -> Task:
    """Change some fields, whose new values have been checked. Anyone may."""
    if not (changed := [name for name in WORKFLOWS[task.type].slots if name in changes]):
        hint = "Run: " + suggest(f"{task.type} edit", task.room, task.id, title="TEXT")
        raise BadInput("nothing_to_change", "Nothing to change was given.", hint)
    return record_action(
        session, room, member.id, "edit", task, {**changes, "changed": changed, **text_bases(task, changed)}
    )


def take_back(session: Session, room: Room, task: Task, reason: str, *, quiet_since: Event | None = None) -> Task:
    """Put work on offer again, as the loop. With `quiet_since`, it holds only if that is the owner's last heartbeat."""
    if quiet_since is None:
        return record_action(session, room, SYSTEM, "reclaim", task, {"reason": reason})
    fields: Fields = {"reason": reason, "quiet_since": quiet_since.id}
    return record_action(session, room, SYSTEM, "reclaim", task, fields, id=quiet_release_id(quiet_since))


def quiet_release_id(heartbeat: Event) -> str:
    """Return the id under which every machine's loop takes back the work that went quiet after this heartbeat."""
    return ids.derived_id("stale claim", heartbeat.id)


def release_all(session: Session, room: Room, member: Member, by: Member) -> list[Task]:
    """Free the work that a departing member holds."""
    action, given = "abandon" if by == member else "reclaim", {"reason": f"{member.id} left the room"}
    return [act(session, room, by, action, task, given) for task in held_by(session, room, member.id)]


def record_action(
    session: Session, room: Room, sender: str, action: str, task: Task, given: Fields, *, id: str | None = None
) -> Task:
    """Write the event of an action that has been allowed."""
    workflow, events, fields = WORKFLOWS[task.type], task_events(session, task), dict(given)
    if action == "reopen" and task.status == COMPLETED:
        fields["undoes"] = task.completion or Replay(events).tags["status"]
    if fields.get("confirmed") and (earlier := [event.id for event in events if event.flag("confirmed")]):
        fields["succeeds"] = earlier[-1]
    if action == "claim" and task.waiting_for:
        session.warn(
            f"{task.type.capitalize()} {task.id} is not ready: it waits for {in_brief(list(task.waiting_for))}."
        )
    fields = workflow.event_fields(room, task, action, sender, fields)
    whole = {"title": task.title, **fields, task.type: task.id, **builds_on(events)}
    session.add(room.id, sender, workflow.actions[action].type, whole, id=id)
    if fields.get("status") in (ACCEPTED, DEFERRED):
        from foxroom.features.tasks.ready import warn_if_stuck

        warn_if_stuck(session, reloaded(session, task))
    return reloaded(session, task)


def require_allowed(session: Session, room: Room, member: Member, action: str, task: Task) -> None:
    if _needs_an_open_epic(action, task):
        from foxroom.features.plans.rules import require_open_epic

        require_open_epic(session, room.id, task.epic)
    if obstacle := obstacle_to(session, room, member, action, task):
        message = f"{member.id} cannot {action} {task.type} {task.id}: {obstacle.why}."
        raise Refused(obstacle.code, message, _what_fits(session, room, member, action, task))


def allowed_actions(session: Session, room: Room, member: Member, task: Task) -> list[str]:
    """Name the `task` commands that the member could run on this work now."""
    from foxroom.features.plans.rules import is_closed

    fitting = [action for action in ACTIONS if not obstacle_to(session, room, member, action, task)]
    if is_closed(session, room.id, task.epic):
        return [action for action in fitting if not _needs_an_open_epic(action, task)]
    return fitting


def _needs_an_open_epic(action: str, task: Task) -> bool:
    return bool(task.epic) and task.status not in UNDER_WAY and action not in _POSSIBLE_IN_A_CLOSED_EPIC


def obstacle_to(session: Session, room: Room, member: Member, action: str, task: Task) -> Obstacle | None:
    workflow = WORKFLOWS[task.type]
    has_authority: dict[str, Callable[[], bool]] = {
        COORDINATOR: lambda: oversees(room, member),
        AUTHOR: lambda: same_name(task.author, member.id),
        A_PERSON: lambda: member.kind == PERSON,
        LEAD: lambda: _leads(session, room, member, task.epic),
        PEER: lambda: not same_name(task.holder, member.id),
    }
    needed = [who for who in workflow.actions[action].who if who in has_authority]
    obstacle: Obstacle | None
    if needed and not any(has_authority[who]() for who in needed):
        obstacle = Obstacle("not_coordinator", f"only {' or '.join(needed)} may")
    else:
        obstacle = workflow.obstacle(task, action, member.id)
    return obstacle and obstacle._replace(code=workflow.error_codes.get(obstacle.code, obstacle.code))


def _leads(session: Session, room: Room, member: Member, epic: str | None) -> bool:
    from foxroom.features.plans.rules import leads

    return leads(session, room, member, epic)


def _what_fits(session: Session, room: Room, member: Member, refused: str, task: Task) -> str:
    """Suggest what a member whose action was refused can do instead."""
    if task.status == PROPOSED:
        return "First: " + suggest("story state", room.id, task.id, ACCEPTED)
    fitting = [action for action in _SUGGESTED if not obstacle_to(session, room, member, action, task)]
    fitting.sort(key=lambda action: action.removeprefix("re") != refused.removeprefix("re"))  # assign for reassign
    if not fitting and room.coordinator is None and refused != "claim":
        return ask_the_coordinator(room)
    if not fitting:
        needed = "reassign or reclaim" if task.is_open else "reopen"
        return "Take another (" + suggest("task list", room.id) + f"), or ask the coordinator to {needed} it."
    # An agent that is told only "complete" will do just that.
    first = "It is yours, so go on with it. When you are done: " if fitting[0] == "complete" else "What fits: "
    command = suggest(f"task {fitting[0]}", room.id, task.id, **_REQUIRED.get(fitting[0], {}))
    return first + command + (f" (or {', '.join(fitting[1:])})" if fitting[1:] else "")
