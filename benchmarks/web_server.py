"""`foxroom serve`: a send, a hundred streams, opening a room, and its memory."""

import os
import selectors
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from unittest import mock
from uuid import uuid4

from measuring import TURNS, Row, fresh_text, ratio
from sandboxes import PATIENCE, Checkout
from scene import COMMON_WORD, LARGE, SMALL, Scene
from serving import DEV, Server, serve

from foxroom.api.serving import Serving

_SENDS, _STREAMS = 201, 100
_PAGE = 50
_FILLER = 8_000_000  # bytes: more than the kernel buffers for a client that reads nothing


@contextmanager
def _serving(checkout: Checkout) -> Iterator[tuple[Server, HTTPConnection]]:
    with mock.patch.dict(os.environ, checkout.sandbox.environment, clear=True):
        server = serve(checkout, "--as", "bob")
        try:
            with closing(server.connect()) as connection:
                yield server, connection
        finally:
            server.stop()


def _timed(server: Server, connection: HTTPConnection, *request: object) -> float:
    start = time.perf_counter()
    response = server.start(*request, connection=connection)
    content = response.read()
    assert response.status in (200, 201), content
    return (time.perf_counter() - start) * 1000


def send(checkout: Checkout, keyed: bool = False) -> tuple[float, str]:
    """By an agent, whom the guards check."""
    with _serving(checkout) as (server, connection):
        times = sorted(
            _timed(
                server,
                connection,
                "POST",
                f"{DEV}/messages",
                {"text": fresh_text(), "to": "ann"},
                {"Idempotency-Key": str(uuid4())} if keyed else None,
            )
            for _ in range(_SENDS)
        )
    return median(times), f"95 in 100 within {times[_SENDS * 95 // 100]:.1f} ms"


def _open_stream(server: Server, after: str | None = None) -> socket.socket:
    stream = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
    head = [f"GET {DEV}/events HTTP/1.1", "Host: 127.0.0.1", f"Authorization: Bearer {server.token}"]
    stream.sendall("\r\n".join([*head, *([f"Last-Event-ID: {after}"] if after else []), "", ""]).encode())
    assert b" 200 " in stream.recv(4096)
    return stream


def _until_all_have(streams: list[socket.socket], text: str) -> None:
    with selectors.DefaultSelector() as selector:
        for stream in streams:
            selector.register(stream, selectors.EVENT_READ, bytearray())
        while selector.get_map():
            ready = selector.select(PATIENCE)
            assert ready, "a stream did not get the message"
            for key, _ in ready:
                key.data[:] = key.data[-len(text) :] + key.fileobj.recv(1 << 16)
                if text.encode() in key.data:
                    selector.unregister(key.fileobj)


def fan_out(scene: Scene, stalled: bool) -> tuple[float, str]:
    """From the start of a write in another process until the last stream has it."""
    checkout, times = scene.repository(SMALL), []
    with _serving(checkout) as (server, _), ExitStack() as stack:
        room = checkout.room()
        if stalled:
            stack.enter_context(_open_stream(server))
            for _ in range(_FILLER // 16_000):
                room.send("word " * 3200)
        streams = [stack.enter_context(_open_stream(server)) for _ in range(_STREAMS)]
        for _ in range(TURNS):
            start = time.perf_counter()
            room.send(text := fresh_text())
            _until_all_have(streams, text)
            times.append((time.perf_counter() - start) * 1000)
    return max(times), f"the slowest of {TURNS} messages; the median is {median(times):.0f} ms"


def _open_room(server: Server, connection: HTTPConnection) -> float:
    """Its settings, its newest page and its stream."""
    start = time.perf_counter()
    for path in (DEV, f"{DEV}/messages?limit={_PAGE}"):
        _timed(server, connection, "GET", path)
    _open_stream(server).close()
    return (time.perf_counter() - start) * 1000


def opening(scene: Scene) -> tuple[float, str]:
    """The small room fills one page too."""
    with _serving(scene.large) as large, _serving(scene.repository(_PAGE)) as small:
        return ratio(partial(_open_room, *large), partial(_open_room, *small), TURNS)


def memory(scene: Scene) -> tuple[float, str]:
    """The peak, with a hundred streams open and one that replays the whole room, after each kind of look."""
    with _serving(scene.large) as (server, connection), ExitStack() as stack:
        streams = [stack.enter_context(_open_stream(server)) for _ in range(_STREAMS)]
        looks = ("status?verbose=true", "inbox", "messages?limit=1000", "tasks?all=true&limit=1000", "members")
        for path in (*(f"{DEV}/{look}" for look in looks), f"/api/search?q={COMMON_WORD}", "/api/openapi.json"):
            _timed(server, connection, "GET", path)
        (first,) = Serving(scene.large.project("bob")).browse("dev").arrivals(None, 1)
        streams.append(stack.enter_context(_open_stream(server, first.id)))
        server.post(f"{DEV}/messages", {"text": (text := fresh_text())})
        _until_all_have(streams, text)
        return _peak_mb(server.process.pid), "peak resident memory"


def _peak_mb(pid: int) -> float:
    """Not from `wait4`, since a child's peak starts at its parent's size. Without /proc, the present size."""
    status = Path(f"/proc/{pid}/status")
    if status.exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


ROWS = [
    Row(f"a send with {SMALL} events", 5, "{:.1f} ms", lambda scene: send(scene.repository(SMALL))),
    Row("a send with an Idempotency-Key", 5, "{:.1f} ms", lambda scene: send(scene.repository(SMALL), keyed=True)),
    Row(f"a send with {LARGE:,} events", 5, "{:.1f} ms", lambda scene: send(scene.large)),
    Row(f"{_STREAMS} streams get a message", 100, "{:.0f} ms", partial(fan_out, stalled=False)),
    Row(f"{_STREAMS} streams get a message beside a stalled one", 100, "{:.0f} ms", partial(fan_out, stalled=True)),
    Row(f"opening a room of {LARGE:,} events, against one of {_PAGE}", 1.2, "{:.2f} times", opening),
    Row(f"memory with {LARGE:,} events and {_STREAMS} streams", 150, "{:.0f} MB", memory),
]
