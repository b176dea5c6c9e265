"""Making, joining and leaving a room, and how it stands."""

from typing import Annotated

from foxroom import BadInput, Left, Project, RoomInfo, Status
from foxroom.api.choices import LANES, NOTIFY
from foxroom.mcp.arguments import about, one_of
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, as_object, turn_data
from foxroom.mcp.tool import Tool

_OwnName = Annotated[str | None, about("Yours from now on")]


def create(call: Call, name: _OwnName = None, title: str | None = None, topic: str | None = None) -> RoomInfo:
    room = _acting_as(call, name).create_room(call.room.name, title=title, topic=topic, allow_secret=call.allow_secret)
    _settle_in(call, name)
    return room.info()


def join(
    call: Call,
    name: _OwnName = None,
    role: str | None = None,
    notify: Annotated[str | None, one_of(NOTIFY)] = None,
    session: str | None = None,
) -> Data:
    room = _acting_as(call, name).room(call.room.name)
    joined = room.join(name, role=role, notify=notify, session=session, allow_secret=call.allow_secret)
    _settle_in(call, name and joined.id)
    check = room.acting_as(joined.id).cadence(with_tools=True)
    return as_object(joined) | turn_data(joined.turn) | {"cadence_prompt": check.prompt}


def leave(call: Call) -> Left:
    left = call.room.leave()
    if call.sender is None:
        call.connection.joined.discard(left.room)
    return left


def status(
    call: Call,
    only: list[Annotated[str, one_of(LANES)]] | None = None,
    verbose: bool = False,
    all: Annotated[bool, about("List the rooms instead")] = False,
) -> Status | list[RoomInfo]:
    if all and (only or verbose):
        raise BadInput("bad_arguments", "`only` and `verbose` are for one room.", "Leave out either them or `all`.")
    return call.project.rooms() if all else call.room.status(only=only or (), verbose=verbose)


def _acting_as(call: Call, name: str | None) -> Project:
    return call.connection.project(name) if name is not None and call.sender is None else call.project


def _settle_in(call: Call, name: str | None) -> None:
    """A call with a `sender` is made for someone else, and says nothing of the client."""
    if call.sender is None or call.sender == name:
        if name not in (None, call.connection.name):
            call.connection.name, call.connection.joined = name, set()
        call.connection.joined.add(call.room.name)


TOOLS = [
    Tool("room_create", "Create a room, which you then coordinate.", create, needs_room=True),
    Tool(
        "room_join",
        "Join a room, or create it. Choose a distinctive name. Says the reply mode and whether you may speak.",
        join,
        needs_room=True,
    ),
    Tool("room_leave", "Leave a room, releasing your tasks.", leave),
    Tool("room_status", "Members, who owes what, and stalled work.", status, read_only=True),
]
