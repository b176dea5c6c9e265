"""Standard input and output for the SDK's transport.

The SDK's own take three trips through threads for each call, drop the calls under way when the input ends, and do
not tell of an answer that the client will never use.
"""

import asyncio
import fcntl
import io
import json
import os
import select
import sys
import termios
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import anyio

_CROSSING = 5.0  # seconds after an answer in which a cancellation is taken to have crossed it
_LAST_ANSWERS = 10.0  # seconds for the calls that are under way when the input ends
_CLOSING = 100  # ms between a dying client's closing of one pipe and of the other
_MOST_REMEMBERED = 256

Undo = Callable[[], object]


class _Answer(NamedTuple):
    undo: Undo
    at: float
    end: int  # how many bytes had been written with it


class Wire(anyio.AsyncFile[str]):
    def __init__(self) -> None:
        super().__init__(io.StringIO())
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        self._open: dict[str, Undo | None] = {}  # by the request's id
        self._answers: dict[str, _Answer] = {}  # those that can be undone
        self._written, self._has_ended, self._all_answered = 0, False, asyncio.Event()
        # From here on, no child process and no stray print can reach the client.
        incoming, self._outgoing = os.dup(0), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        threading.Thread(target=self._read, args=(incoming, asyncio.get_running_loop()), daemon=True).start()

    def if_abandoned(self, request: object, undo: Undo) -> None:
        """Call `undo` once the client gives that request up: it may have already, or may just after the answer."""
        if str(request) in self._open and not self._has_ended:
            self._open[str(request)] = undo
        else:
            undo()

    def end(self) -> None:
        self._lines.put_nowait("")

    async def readline(self) -> str:
        if not (line := await self._lines.get()):
            await self._wind_up()
        match _decoded(line):
            case {"method": "notifications/cancelled", "params": {"requestId": id}}:
                self._cancel(str(id))
            case {"method": str(), "id": str() | int() as id}:
                self._open[str(id)] = None
                self._answers.pop(str(id), None)  # some clients use an id again
        return line

    async def write(self, line: str) -> int:
        data, id = memoryview(line.encode()), str(_decoded(line).get("id"))
        self._written += len(data)
        try:
            while data:
                data = data[os.write(self._outgoing, data) :]
        except OSError:
            self._cancel(id)
            self.end()
        if undo := self._open.pop(id, None):
            self._answers[id] = _Answer(undo, time.monotonic(), self._written)
            if len(self._answers) > _MOST_REMEMBERED:
                del self._answers[next(iter(self._answers))]
        if self._has_ended and not self._open:
            self._all_answered.set()
        return len(line)

    async def flush(self) -> None:
        """Do nothing, since nothing is buffered."""

    def _read(self, incoming: int, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError), open(incoming, "rb") as file:
                for line in file:
                    loop.call_soon_threadsafe(self._lines.put_nowait, line.decode(errors="replace"))
            loop.call_soon_threadsafe(self.end)

    def _cancel(self, id: str) -> None:
        if undo := self._open.pop(id, None):
            undo()
        elif (answer := self._answers.pop(id, None)) and time.monotonic() - answer.at < _CROSSING:
            answer.undo()

    async def _wind_up(self) -> None:
        self._has_ended, read = True, self._written - self._never_to_be_read()
        for undo in [*self._open.values(), *(answer.undo for answer in self._answers.values() if answer.end > read)]:
            if undo:
                undo()
        if self._open:
            with anyio.move_on_after(_LAST_ANSWERS):
                await self._all_answered.wait()

    def _never_to_be_read(self) -> int:
        """Return the bytes in a pipe whose reader has gone."""
        with suppress(OSError):
            unread = int.from_bytes(fcntl.ioctl(self._outgoing, termios.FIONREAD, bytes(4)), sys.byteorder)
            (broken := select.poll()).register(self._outgoing, select.POLLERR)
            if unread and broken.poll(_CLOSING):
                return unread
        return 0


def _decoded(line: str) -> dict[str, object]:
    """Decode a message, or return nothing. The SDK answers what is malformed."""
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(line), dict):
            return message
    return {}
