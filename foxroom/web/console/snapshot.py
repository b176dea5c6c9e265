"""What an exported page may know of a room.

Fields are taken by name, so that nothing of this machine (a path, a pane) gets in when a result grows.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from foxroom.api.exports import Room, to_data
from foxroom.web.console.markdown import tree_of

Data = dict[str, Any]

_ROOM = "id title topic coordinator closed mode"
_MEMBER = "id kind role read_only muted"
_ENTRY = (
    "id type at sender body to thread task subject priority kind stream mentions paused markers reply_expected"
    " ack_required superseded"
)
_TASK = (
    "id type title description status priority labels criteria parent depends_on waiting_for owner assignee author"
    " blocked_reason branch stale unmerged draft notes created_at heartbeat_at old_id"
)
_PLAN = "id title goal status owner progress tasks chores"  # an epic or a milestone


def room_data(room: Room) -> Data:
    """Return a room's data, but for its entries, which may be many."""
    info = to_data(room.info())
    board = [
        {"id": column.id, "tasks": [_task(to_data(task)) for task in column.tasks]}
        for column in room.tasks.board(limit=None)
    ]
    epics = [_epic(room, to_data(epic)) for epic in room.epics.list(everything=True)]
    members = [_only(_MEMBER, member) for member in info["members"]]
    return _only(_ROOM, info) | {"members": members, "board": board, "epics": epics}


def entries_data(room: Room) -> Iterator[Data]:
    for entry in room.entries():
        tree = tree_of(entry.body) if entry.type == "message" else None
        yield {"body": entry.body} | _only(_ENTRY, entry._asdict()) | ({"tree": tree} if tree else {})


def _task(task: Data) -> Data:
    return _only(_TASK, task) | {"tree": tree_of(task["description"])}


def _epic(room: Room, epic: Data) -> Data:
    milestones = [
        _only(_PLAN, milestone) | {"stories": [_task(story | {"type": "story"}) for story in milestone["stories"]]}
        for milestone in epic["milestones"]
    ]
    task_ids = [task.id for column in room.tasks.board(limit=None, epic=epic["id"]) for task in column.tasks]
    return _only(_PLAN, epic) | {"milestones": milestones, "task_ids": task_ids}


def _only(names: str, data: Mapping[str, Any]) -> Data:
    """Return some fields, without the empty ones, which would be half of a large file."""
    return {name: data[name] for name in names.split() if data.get(name)}
