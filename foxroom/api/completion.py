"""The names and ids that may stand in a command, for a shell's completion."""

from collections.abc import Iterator

from foxroom.api.project import Project
from foxroom.features.entities import plan_entity, task_entity
from foxroom.features.interviews.queries import interviews
from foxroom.features.plans.model import EPIC, MILESTONE
from foxroom.features.reminders.operations import list_reminders
from foxroom.features.rooms.model import MAIL, Room
from foxroom.features.rooms.queries import get_room, members
from foxroom.features.tasks.model import OPEN, STORY
from foxroom.features.tasks.queries import list_tasks
from foxroom.features.timeline.entries import entry_of
from foxroom.store.session import Session

Named = tuple[str, str]  # a name or id, and what it stands for
_MOST, _MOST_PLANS, _MOST_ENTRIES = 200, 2000, 20


def names_of(project: Project, kind: str, room: str | None, start: str) -> list[Named]:
    """List the names of one kind, in one room or in all. Looking marks nothing read, and is no sign of life."""
    if kind == "token":
        return [(token.id, token.member) for token in project.tokens.list()]
    if kind == "agent":
        return [(agent.id, agent.state) for agent in project.agents.list()]

    def find(session: Session) -> list[Named]:
        known = session.timeline.rooms()
        rooms = [get_room(session, name) for name in ([room] if room and room in (*known, MAIL) else known)]
        return [named for one in rooms for named in _in_room(session, one, kind, start)]

    return list(dict.fromkeys(project._store.run(find)))


def _in_room(session: Session, room: Room, kind: str, start: str) -> Iterator[Named]:
    if kind == "room":
        yield room.id, room.title
    elif kind == "member":
        yield from ((member.id, member.role or member.kind) for member in members(session, room))
        yield from (("@coordinator", ""), ("@all", "")) if start.startswith("@") else ()
    elif kind == "task":  # finished ones too, once something is typed
        states = session.states.with_prefix(room.id, task_entity(start), _MOST) if start else []
        yield from ((state["id"], state["title"]) for state in states)
        yield from (
            (task.id, task.title) for task in list_tasks(session, room, OPEN, _MOST) if task.id.startswith(start)
        )
    elif kind in (EPIC, MILESTONE, STORY):
        states = session.states.with_prefix(room.id, plan_entity(start), _MOST_PLANS)
        yield from ((state["id"], state["title"]) for state in states if state.get("kind", STORY) == kind)
    elif kind == "reminder":
        yield from ((one.id, one.body) for one in list_reminders(session, room, everything=False))
    elif kind == "interview":
        yield from ((one.id, one.topic) for one in interviews(session, room, everything=False))
    else:
        timeline = session.timeline
        events = timeline.with_prefix(room.id, start, _MOST) if start else timeline.newest(room.id, _MOST_ENTRIES)
        yield from ((event.id, f"{event.sender}: {entry_of(session, event).body}") for event in events)
