"""Running the application on a loopback port, and ending it."""

import asyncio
import errno
import signal
import socket
from collections.abc import Callable

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from foxroom.api.project import Project
from foxroom.core.errors import FoxroomError
from foxroom.web.app import Api, application

_LOOPBACK = "127.0.0.1"
_LONGEST_HEAD = 1 << 16  # bytes of a request before its body
_KEEP_ALIVE = 75  # seconds
_GRACE = 2  # seconds for open requests, once the server is told to end


def listen(port: int) -> socket.socket:
    # With the protocol named, asyncio turns off Nagle's algorithm, which would add 40 ms to each answer.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # so that a restart gets its port back
        listener.bind((_LOOPBACK, port))
        listener.listen()
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            hint = "End what listens there, which may be another `foxroom serve`, or run: foxroom serve --port 0"
            raise FoxroomError("port_taken", f"Port {port} is in use.", hint) from None
        hint = "Let it pick a port: foxroom serve --port 0"
        raise FoxroomError("cannot_listen", f"Cannot listen on port {port}: {error.strerror}.", hint) from None
    return listener


def run(project: Project, listener: socket.socket, on_ready: Callable[[], object]) -> None:
    """Serve until SIGINT or SIGTERM."""
    server = _Server(Api(project), on_ready)
    for stopping in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises the signal again once it has ended
        signal.signal(stopping, server.handle_exit)
    with project.staying():
        server.run([listener])


class _Server(uvicorn.Server):
    def __init__(self, api: Api, on_ready: Callable[[], object]) -> None:
        config = uvicorn.Config(
            application(api),
            http=_Protocol,
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,  # the console's address has a token in it
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_graceful_shutdown=2 * _GRACE,
        )
        super().__init__(config)
        self._api, self._on_ready = api, on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._api.streams.end()
        asyncio.get_running_loop().call_later(_GRACE, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        """Close the connections. A client that reads nothing would keep its connection for ever."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()


class _Protocol(HttpToolsProtocol):
    """HTTP with a limit on headers. httptools would gather them without end, before anyone has shown a token."""

    _head: int | None = 0  # the bytes so far, or None within a body

    def data_received(self, data: bytes) -> None:
        if self._head is not None:
            self._head += len(data)
        super().data_received(data)
        if self._head is not None and self._head > _LONGEST_HEAD and not self.transport.is_closing():
            self.send_400_response("The request's headers are too long.")

    def on_headers_complete(self) -> None:
        self._head = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head = 0
        super().on_message_complete()
