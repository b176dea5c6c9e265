"""How soon a waiting listener prints a message: `foxroom next` against `hcom listen`. Its rows are in peers.py."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from mcp_clients import BareClient
from measuring import TURNS, fresh_text, in_turns, ratio_of
from peer_programs import Hcom
from sandboxes import PATIENCE, Checkout, wait_for
from scene import SMALL, Scene
from waking import FALLS_ASLEEP

from foxroom.features.members.presence import LISTENING
from foxroom.store.local import LocalState

Send = Callable[[str], AbstractContextManager[object]]  # starts sending a text, and does not wait


class Listener(NamedTuple):
    checkout: Checkout
    command: list[str]
    is_waiting: Callable[[], object]
    last_sent_at: Callable[[], datetime]


class Delays(NamedTuple):
    from_stamp: tuple[float, ...]  # the time that the tool puts on a message, just before it stores it
    from_start: tuple[float, ...]  # of the command or the call that sends it


def once_stored(scene: Scene) -> tuple[float, str]:
    shell, mcp, hcom = _delays(scene)
    value, detail = ratio_of(shell.from_stamp, hcom.from_stamp)
    flush_ms = median(_flush_ms(scene.sandbox.root / "flushed") for _ in range(TURNS))
    return value, f"{detail}; {median(mcp.from_stamp):.1f} ms if sent through MCP; a bare flush takes {flush_ms:.1f} ms"


def from_the_start(scene: Scene) -> tuple[float, str]:
    shell, mcp, hcom = _delays(scene)
    value, detail = ratio_of(mcp.from_start, hcom.from_start)
    return value, f"{detail}; with `send` in a shell, {ratio_of(shell.from_start, hcom.from_start)[1]}"


@cache
def _delays(scene: Scene) -> list[Delays]:
    """For `foxroom send`, for `room_send` and for `hcom send`."""
    checkout, hcom = scene.repository(SMALL), Hcom(scene)
    checkout.room().join("waiter", notify="mentions")
    checkout.room().join("ada", person=True)  # the loop guard never holds a person's message back
    hcom.checkout.run(*hcom.inbox())
    ours = Listener(
        checkout,
        ["foxroom", "next", "dev", "--as", "waiter", "--timeout", str(PATIENCE)],
        partial(LocalState(str(checkout.state_folder)).touched_ms, LISTENING, "waiter"),
        lambda: datetime.fromisoformat(checkout.room("ada").read(limit=1)[0].at),
    )
    theirs = Listener(hcom.checkout, hcom.listen(PATIENCE), hcom.is_listening, hcom.last_sent_at)
    client = BareClient(checkout, "ada")

    def by_shell(text: str) -> subprocess.Popen:
        return _started(checkout, ["foxroom", "send", "dev", text, "--to", "waiter", "--as", "ada"])

    @contextmanager
    def by_mcp(text: str) -> Iterator[None]:
        call = client.start("room_send", room="dev", text=text, to="waiter")
        yield
        client.result_of(call)

    sides = [(ours, by_shell), (ours, by_mcp), (theirs, lambda text: _started(hcom.checkout, hcom.send(text)))]
    with client.process:
        turns = in_turns([partial(_one_message, *side) for side in sides], TURNS)
    return [Delays(*zip(*side, strict=True)) for side in turns]


def _one_message(listener: Listener, send: Send) -> tuple[float, float]:
    text = fresh_text()
    with _started(listener.checkout, listener.command) as waiting:
        wait_for(listener.is_waiting, "the listener to wait")
        time.sleep(FALLS_ASLEEP)
        start = datetime.now(UTC)
        with send(text):
            assert any(text in line for line in waiting.stdout or ())
            heard = datetime.now(UTC)
    return (heard - listener.last_sent_at()).total_seconds() * 1000, (heard - start).total_seconds() * 1000


def _flush_ms(path: Path) -> float:
    time.sleep(FALLS_ASLEEP)  # the disk is as idle as before a message
    with path.open("ab", buffering=0) as file:
        start = time.perf_counter()
        file.write(fresh_text().encode())
        os.fsync(file.fileno())
        return (time.perf_counter() - start) * 1000


def _started(checkout: Checkout, command: list[str]) -> subprocess.Popen:
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=checkout.path, env=checkout.sandbox.environment, **pipes)
