"""The wall time from a write's return until a waiting `next` has printed the message."""

import os
import subprocess
import time
from statistics import median
from unittest import mock

from measuring import TURNS, Row, fresh_text
from sandboxes import PATIENCE, Checkout, wait_for
from scene import LARGE, SMALL

from foxroom.features.members.presence import LISTENING
from foxroom.store.local import LocalState

_WAITER = "waiter"
FALLS_ASLEEP = 0.1  # seconds: it says that it listens during its last look


def wake_up(checkout: Checkout) -> tuple[float, str]:
    with mock.patch.dict(os.environ, checkout.sandbox.environment, clear=True):
        checkout.room().join(_WAITER, notify="mentions")
        checkout.room().join("ada", person=True)  # the loop guard never holds a person's message back
        writes, wakes = zip(*(_one_message(checkout) for _ in range(TURNS)), strict=True)
        for member in (_WAITER, "ada"):
            checkout.fox("leave", "dev", member)
    return median(wakes), f"at worst {max(wakes):.0f} ms; the write itself takes {median(writes):.0f} ms"


def _one_message(checkout: Checkout) -> tuple[float, float]:
    """The write is made in this process, where no interpreter's exit hides the start of the wait."""
    local, room, text = LocalState(str(checkout.state_folder)), checkout.room("ada"), fresh_text()
    command = ["foxroom", "next", "dev", "--as", _WAITER, "--timeout", str(PATIENCE)]
    with subprocess.Popen(command, cwd=checkout.path, stdout=subprocess.PIPE, text=True) as waiter:
        wait_for(lambda: local.touched_ms(LISTENING, _WAITER), "`next` to wait")
        time.sleep(FALLS_ASLEEP)
        start = time.perf_counter()
        room.send(text, to=_WAITER)
        written = time.perf_counter()
        assert any(text in line for line in waiter.stdout or ())
        return (written - start) * 1000, (time.perf_counter() - written) * 1000


ROWS = [
    Row(f"`next` with {SMALL} events", 30, "{:.1f} ms", lambda scene: wake_up(scene.repository(SMALL))),
    Row(f"`next` with {LARGE:,} events", 30, "{:.1f} ms", lambda scene: wake_up(scene.large)),
]
