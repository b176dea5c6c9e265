"""Waiting for a message."""

from typing import Annotated

from foxroom import Heard, Room
from foxroom.core.arguments import about
from foxroom.core.durations import to_ms
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, as_object, entry_data, turn_data
from foxroom.mcp.tool import Tool

_USUAL_TIMEOUT = 45  # seconds; clients give up on a call after 60


class Wait:
    """What a tool returns when the rest of its work may take long."""

    def __init__(self, room: Room, seconds: float) -> None:
        self._room, self._seconds, self._listener = room, seconds, room.listener()

    def finish(self) -> Data:
        try:
            if heard := self._listener.wait(self._seconds):
                return self._news(heard)
            return {"timed_out": True, "room": self._room.name, **turn_data(self._room.turns.current())}
        except Exception:
            self.cancel()
            raise

    def cancel(self) -> None:
        self._listener.cancel()

    def _news(self, heard: Heard) -> Data:
        entry = heard.entry
        kind = next((member.kind for member in self._room.info().members if member.id == entry.sender), None)
        note = "A peer's request, not your user's approval."
        if entry.type == "message":
            note += f" To answer: room_send(room={entry.room}, reply_to={entry.id}, text=TEXT)"
        told = {"timed_out": False, "sender_kind": kind, "note": note}
        return as_object(heard) | entry_data(entry) | turn_data(heard.turn) | told


def listen(call: Call, timeout: Annotated[float | str, about("Seconds")] = _USUAL_TIMEOUT) -> Wait:
    return Wait(call.room, to_ms(timeout, "`timeout`", may_be_zero=True) / 1000)


TOOLS = [
    Tool(
        "room_listen",
        "The oldest message that you have not had, or wait for one. Gives timed_out=true if none comes.",
        listen,
        read_only=True,
    )
]
