"""Making, joining and leaving a room, and how it stands."""

from collections.abc import Sequence
from typing import Annotated, Any

from foxroom import BadInput, Left, Project, Room, RoomInfo, Status
from foxroom.api.choices import LANES
from foxroom.api.operations import extending
from foxroom.core.arguments import COMMA_SEPARATED, about, one_of
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, as_object, turn_data
from foxroom.mcp.tool import Tool

_OwnName = Annotated[str | None, about("Yours from now on")]


@extending(Project.create_room, only="title topic")
def create(call: Call, name: _OwnName = None, **given: Any) -> RoomInfo:
    room = _acting_as(call, name).create_room(call.room.name, allow_secret=call.allow_secret, **given)
    _settle_in(call, name)
    return room.info()


@extending(Room.join, only="name role notify session")
def join(call: Call, name: _OwnName = None, **given: Any) -> Data:
    room = _acting_as(call, name).room(call.room.name)
    joined = room.join(name, allow_secret=call.allow_secret, **given)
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
    only: Annotated[Sequence[Annotated[str, one_of(LANES)]], COMMA_SEPARATED] = (),
    verbose: bool = False,
    all: Annotated[bool, about("List the rooms instead")] = False,
) -> Status | list[RoomInfo]:
    if all and (only or verbose):
        raise BadInput("bad_arguments", "`only` and `verbose` are for one room.", "Leave out either them or `all`.")
    return call.project.rooms() if all else call.room.status(only=only, verbose=verbose)


def _acting_as(call: Call, name: str | None) -> Project:
    return call.connection.project(name) if name is not None and call.sender is None else call.project


def _settle_in(call: Call, name: str | None) -> None:
    """Remember the client's name and room.

    A call with a `sender` is made for someone else, and says nothing of the client.
    """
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
