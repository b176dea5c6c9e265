"""Server-sent streams of a room's entries.

Nothing is queued for a client. Each stream has a place in its room's order of arrival, and asks for what follows
once it has sent what it had. So a stalled one holds a single batch, and streams at one place share one look.
"""

import asyncio
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple

from foxroom.api.data import to_data
from foxroom.api.project import Project
from foxroom.api.serving import Serving
from foxroom.core.errors import FoxroomError
from foxroom.core.text import to_json

HEARTBEAT = 10.0  # seconds
_MOST_ENTRIES, _MOST_BYTES = 100, 1 << 17  # of a batch; an entry that is larger goes alone


class Stream(NamedTuple):
    """What a handler returns to have a room streamed."""

    room: str
    after: str | None  # None starts with the room's first entry


class _Batch(NamedTuple):
    frames: bytes
    last: str | None
    more: bool


class _Listener:
    def __init__(self, room: str) -> None:
        self.room, self.woken = room, asyncio.Event()
        self.behind = True


class Streams:
    """Use it on the event loop's thread."""

    def __init__(self, project: Project, in_thread: Callable[..., Awaitable[Any]]) -> None:
        self._serving, self._in_thread = Serving(project), in_thread
        self._listeners: set[_Listener] = set()
        self._looks: dict[Stream, asyncio.Future[_Batch]] = {}
        self._stop_lookout: Callable[[], None] = lambda: None
        self._ended = False

    def end(self) -> None:
        self._ended = True
        self._wake(set())

    async def frames(self, stream: Stream, is_allowed: Callable[[], object]) -> AsyncGenerator[bytes, None]:
        listener, now = _Listener(stream.room), asyncio.get_running_loop().time
        self._add(listener)
        try:
            frames, next_beat = _greeting(stream), 0.0
            while not self._ended and is_allowed():
                if frames or now() >= next_beat:
                    yield frames or b": heartbeat\n\n"
                    frames, next_beat = b"", now() + HEARTBEAT
                if not (listener.behind or listener.woken.is_set()):
                    with suppress(TimeoutError):
                        async with asyncio.timeout_at(next_beat):
                            await listener.woken.wait()
                listener.woken.clear()
                if listener.behind:
                    listener.behind = False
                    frames, last, more = await self._look(stream)
                    stream, listener.behind = stream._replace(after=last), listener.behind or more
        except FoxroomError:
            return  # the client comes again with its last id, and is then told what is wrong
        finally:
            self._remove(listener)

    def _add(self, listener: _Listener) -> None:
        if not self._listeners:
            lookout, loop = self._serving.lookout(), asyncio.get_running_loop()

            def on_look(rooms: set[str]) -> None:
                with suppress(RuntimeError):  # the server has ended
                    loop.call_soon_threadsafe(self._wake, rooms)

            threading.Thread(target=lookout.run, args=[on_look], daemon=True).start()
            self._stop_lookout = lookout.stop
        self._listeners.add(listener)

    def _remove(self, listener: _Listener) -> None:
        self._listeners.remove(listener)
        if not self._listeners:
            self._stop_lookout()

    def _wake(self, rooms_with_news: set[str]) -> None:
        """Wake all streams, since it may be a token that has changed."""
        # A look that is under way may have been too early for this news.
        self._looks = {place: look for place, look in self._looks.items() if place.room not in rooms_with_news}
        for listener in self._listeners:
            listener.behind = listener.behind or listener.room in rooms_with_news
            listener.woken.set()

    async def _look(self, place: Stream) -> _Batch:
        if (look := self._looks.get(place)) is None:
            look = self._looks[place] = asyncio.ensure_future(self._in_thread(self._read, place))
            look.add_done_callback(lambda done: self._looks.get(place) is done and self._looks.pop(place))
        return await asyncio.shield(look)  # a client that leaves must not cancel it for the others

    def _read(self, place: Stream) -> _Batch:
        entries = self._serving.browse(place.room).arrivals(place.after, _MOST_ENTRIES)
        frames, last = bytearray(), place.after
        for entry in entries:
            if len(frames) >= _MOST_BYTES:
                return _Batch(bytes(frames), last, True)
            frames += f"id: {entry.id}\ndata: {to_json(to_data(entry))}\n\n".encode()
            last = entry.id
        return _Batch(bytes(frames), last, len(entries) == _MOST_ENTRIES)


def _greeting(stream: Stream) -> bytes:
    """Return a stream's first frame.

    An id with no data is no event. It tells a client that is cut off before its first entry where to resume.
    """
    place = f"id: {stream.after}\n" if stream.after else ""
    return f": connected\nretry: 1000\n{place}\n".encode()
