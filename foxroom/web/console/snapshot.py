"""What an exported page may know of a room.

Fields are taken by name, so that nothing of this machine (a path, a pane) gets in when a result grows.
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from foxroom.api.exports import Entry, Room, to_data
from foxroom.web.console.markdown import tree_of

Data = dict[str, Any]

_ROOM = "id title topic coordinator closed mode"
_MEMBER = "id kind role read_only muted"
_ENTRY = (
    "id type at sender body to thread task subject priority kind stream mentions paused markers reply_expected"
    " ack_required superseded"
)
_TASK = (
    "id type title description status priority labels criteria milestone parent depends_on waiting_for owner"
    " assignee author blocked_reason branch stale unmerged draft notes created_at heartbeat_at old_id"
)
_EPIC = "id title goal brief scopes status owner progress questions"
_MILESTONE = "id title goal criteria review status progress tasks chores"
_BATCH = 1000  # entries whose requests are looked up at once


def room_data(room: Room) -> Data:
    """Return a room's data, but for its entries, which may be many."""
    info = to_data(room.info())
    board = [
        {"id": column.id, "tasks": [_task(to_data(task)) for task in column.tasks]}
        for column in room.tasks.board(limit=None)
    ]
    epics = [_epic(to_data(epic)) for epic in room.epics.list(everything=True)]
    members = [_only(_MEMBER, member) for member in info["members"]]
    return _only(_ROOM, info) | {"members": members, "board": board, "epics": epics}


def entries_data(room: Room) -> Iterator[Data]:
    entries = room.entries()
    while batch := list(islice(entries, _BATCH)):
        settled = set(room.settled([entry.id for entry in batch if entry.reply_expected or entry.ack_required]))
        yield from (_entry(entry, entry.id in settled) for entry in batch)


def _entry(entry: Entry, is_settled: bool) -> Data:
    more = {
        "tree": tree_of(entry.body) if entry.type == "message" else None,
        "target": entry.fields.get("target") if entry.type == "ack" else None,
        "settled": is_settled,
    }
    return {"body": entry.body} | _only(f"{_ENTRY} tree target settled", entry._asdict() | more)


def _task(task: Data) -> Data:
    return _only(_TASK, task) | {"tree": tree_of(task["description"])}


def _epic(epic: Data) -> Data:
    milestones = [
        _only(_MILESTONE, milestone) | {"stories": [_task(story | {"type": "story"}) for story in milestone["stories"]]}
        for milestone in epic["milestones"]
    ]
    return _only(_EPIC, epic) | {"milestones": milestones}


def _only(names: str, data: Mapping[str, Any]) -> Data:
    """Return some fields, without the empty ones, which would be half of a large file."""
    return {name: data[name] for name in names.split() if data.get(name)}
