"""A send as an MCP client sees it, from writing the call to reading the answer, and the server's memory."""

import re
import time
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from mcp_clients import BareClient
from measuring import Row, fresh_text
from sandboxes import Checkout
from scene import COMMON_WORD, LARGE, SMALL, Scene

_SENDS, _TO_WARM_UP = 300, 20


class Session(NamedTuple):
    send_ms: float
    detail: str
    peak_mb: float


@cache
def session_in(checkout: Checkout) -> Session:
    client = BareClient(checkout, "bob")
    sends = [_ms(client, "tools/call", _send()) for _ in range(_TO_WARM_UP + _SENDS)][_TO_WARM_UP:]
    pings = [_ms(client, "ping", {}) for _ in range(_SENDS)]
    for tool in ("room_status", "room_inbox", "room_list_messages", "room_listen"):
        client.call(tool)
    client.call("room_search", query=COMMON_WORD)
    client.call("room_task", action="list")
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{client.process.pid}/status").read_text())
    client.process.stdin.close()
    client.process.wait()
    detail = f"19 in 20 within {sorted(sends)[_SENDS * 19 // 20]:.1f} ms; a ping takes {median(pings):.1f} ms"
    return Session(median(sends), detail, int(peak[1]) * 1024 / 1e6)


def _send() -> dict:
    return {"name": "room_send", "arguments": {"room": "dev", "text": fresh_text(), "to": "ann"}}


def _ms(client: BareClient, method: str, params: dict) -> float:
    start = time.perf_counter()
    answer = client.answer_to(client.request(method, params))
    took = (time.perf_counter() - start) * 1000
    assert not answer["result"].get("isError"), answer
    return took


def peak(scene: Scene) -> tuple[float, str]:
    return session_in(scene.large).peak_mb, f"after {_SENDS} sends, a search and each tool that reads"


ROWS = [
    Row(f"`room_send` with {SMALL} events", 5, "{:.1f} ms", lambda scene: session_in(scene.repository(SMALL))[:2]),
    Row(f"`room_send` with {LARGE:,} events", 5, "{:.1f} ms", lambda scene: session_in(scene.large)[:2]),
    Row(f"the server's memory with {LARGE:,} events", 150, "{:.0f} MB", peak),
]
