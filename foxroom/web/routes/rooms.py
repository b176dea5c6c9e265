"""Rooms, their settings and their coordinators."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from foxroom import Room
from foxroom.api.exports import SETTINGS, Entry, RoomInfo
from foxroom.api.operations import Function, Limit, Operation, Parameter, calling, extending, operation_of
from foxroom.api.project import Project
from foxroom.core.errors import BadInput
from foxroom.features.loop.api import loop_of
from foxroom.web.paging import LIMIT, Page, page_of
from foxroom.web.table import ROOM, Call, expose, route

_KINDS = {"text": str, "flag": bool, "count": int, "duration": str | float}


def _with_settings(names: Iterable[str]) -> Callable[[Function], Operation]:
    """Decorate a handler whose `**settings` are these settings of a room."""

    def decorate(handler: Function) -> Operation:
        own = operation_of(handler)
        settings = {name: Parameter(name, _KINDS.get(SETTINGS[name].kind, str), None) for name in names}
        return own._replace(parameters={**own.parameters, **settings})

    return decorate


class Coordinator(NamedTuple):
    id: str  # the room's
    coordinator: str | None


def _room_now(call: Call, stored: list[Entry]) -> RoomInfo:
    return call.project.room(stored[0].room).info()


@route("GET", "/api/rooms", command="ls")
def list_rooms(call: Call, mine: bool = False, limit: Limit = LIMIT, after: str | None = None) -> Page[RoomInfo]:
    """Return the rooms, by name."""
    return page_of(call.project.rooms(mine=mine), limit, after)


@route("POST", "/api/rooms", status=201, again=_room_now, command="create")
@extending(Project.create_room)
def create_room(call: Call, **given: Any) -> RoomInfo:
    """Create a room, which you then coordinate."""
    return call.project.create_room(allow_secret=call.allow_secret, **given).info()


expose("show_room", "GET", ROOM, calling(Room.info), command="info")


@route("PATCH", ROOM, takes_seen=True)
@_with_settings(SETTINGS)
def patch_room(
    call: Call, members: list[str] | None = None, roles: dict[str, str | None] | None = None, **settings: Any
) -> RoomInfo:
    """Change settings or roles, or replace the other members, as the coordinator."""
    if members is None and not roles and all(value is None for value in settings.values()):
        raise BadInput("nothing_to_change", "Nothing to change was given.", "Name a setting in the body.")
    return call.room.patch(members=members, roles=roles, **settings)


expose("show_status", "GET", f"{ROOM}/status", calling(Room.status), command="status")


@route("GET", f"{ROOM}/loop")
def show_loop(call: Call) -> dict[str, Any]:
    """Say whether the loop runs, the room's settings, and its `last_delivery_trace`."""
    return loop_of(call.room)


@route("PATCH", f"{ROOM}/loop")
@_with_settings(name for name, setting in SETTINGS.items() if setting.of_loop)
def patch_loop(call: Call, **settings: Any) -> RoomInfo:
    """Change when the loop reminds and nudges, as the coordinator."""
    room: RoomInfo = patch_room.run(call, settings)
    return room


@route("GET", f"{ROOM}/coordinator")
def show_coordinator(call: Call) -> Coordinator:
    """Say who coordinates."""
    room = call.room.info()
    return Coordinator(room.id, room.coordinator)


expose(
    "set_coordinator",
    "PUT POST",
    f"{ROOM}/coordinator",
    calling(Room.set_coordinator),
    again=_room_now,
    takes_seen=True,
)
