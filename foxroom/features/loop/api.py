"""The loop, as one room sees it."""

from typing import Any

from foxroom.api.client import RoomClient
from foxroom.api.data import to_data
from foxroom.features.delivery.outbox import TRACE
from foxroom.features.loop.report import loop_status
from foxroom.features.rooms.settings import settings_of


def loop_of(room: RoomClient) -> dict[str, Any]:
    """Say whether the loop runs, the room's settings, and its last delivery."""
    store, found = room._store, room._read(lambda _, found: found)
    trace = store.local.get(TRACE, found.id) or None
    return {"id": found.id, **to_data(loop_status(store)), **settings_of(found), "last_delivery_trace": trace}
