"""A remote that is some way off: a proxy on loopback that holds back everything that passes through it."""

import queue
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import NamedTuple

from remotes import Daemon, serving
from sandboxes import Sandbox


class Visit(NamedTuple):
    is_push: bool
    ended: float  # by `time.monotonic`


class _Server(ThreadingTCPServer):
    request_queue_size = 128  # with the usual 5, a crowd would wait for TCP to try again


@contextmanager
def distant_daemon(sandbox: Sandbox, round_trip_ms: int, visits: list[Visit] | None = None) -> Iterator[str]:
    """Yields the URL of the sandbox's folder. Connecting costs one round trip, as TCP does without TLS or SSH."""
    with Daemon(sandbox).running() as daemon_port:

        class Proxy(BaseRequestHandler):
            def handle(self) -> None:
                time.sleep(round_trip_ms / 1000)
                is_push = b"git-receive-pack" in self.request.recv(32, socket.MSG_PEEK | socket.MSG_WAITALL)
                with socket.create_connection(("127.0.0.1", daemon_port)) as daemon:
                    back = threading.Thread(target=_relay, args=(daemon, self.request, round_trip_ms / 2000))
                    back.start()
                    _relay(self.request, daemon, round_trip_ms / 2000)
                    back.join()
                if visits is not None:
                    visits.append(Visit(is_push, time.monotonic()))

        with serving(_Server(("127.0.0.1", 0), Proxy)) as port:
            yield f"git://127.0.0.1:{port}"


def _relay(source: socket.socket, target: socket.socket, delay: float) -> None:
    """Reads on while earlier bytes wait, so that the delay does not limit the bandwidth."""
    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    under_way: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def read() -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                under_way.put((time.monotonic() + delay, data))
        under_way.put((time.monotonic() + delay, b""))

    threading.Thread(target=read, daemon=True).start()
    with suppress(OSError):
        while True:
            due, data = under_way.get()
            time.sleep(max(0, due - time.monotonic()))
            if not data:
                return target.shutdown(socket.SHUT_WR)
            target.sendall(data)
