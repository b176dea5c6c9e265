"""The share of a core that the loop takes in the large room while nothing happens. Needs Linux's /proc."""

import os
import time
from functools import partial
from pathlib import Path

from delivery import served_agents
from measuring import Row
from sandboxes import Background, wait_for
from scene import Scene

_WINDOW = 125  # seconds: long enough to hold the loop's look at every segment, which comes every two minutes


def share_of_a_core(scene: Scene, *, message_waits: bool) -> tuple[float, str]:
    checkout, name = scene.large, "stuck" if message_waits else "served"
    pane = scene.sandbox.keylogger()
    checkout.fox("join", "dev", name, "--pane-id", pane.id, *([] if message_waits else ["--type-into"]))
    loop = checkout.loop()
    if message_waits:
        checkout.fox("send", "dev", "Are you there?", "--to", name, "--as", "ann")
    wait_for(lambda: ("skipped" if message_waits else "delivered") in loop.output, "the first attempt to deliver")
    share = share_of_loop(loop)
    loop.terminate()
    loop.wait()
    checkout.fox("leave", "dev", name)
    return share


def watching_agents(scene: Scene) -> tuple[float, str]:
    with served_agents(scene.large, "the wrapper in tmux", "first", "second") as agents:
        return share_of_loop(agents[0].loop)


def share_of_loop(loop: Background) -> tuple[float, str]:
    share = share_of_process(loop.pid)
    assert loop.poll() is None, loop.output
    return share


def share_of_process(pid: int) -> tuple[float, str]:
    before, start = _cpu_seconds(pid), time.monotonic()
    time.sleep(_WINDOW)
    used, elapsed = _cpu_seconds(pid) - before, time.monotonic() - start
    return 100 * used / elapsed, f"{used:.2f} s of CPU in {elapsed:.0f} s"


def _cpu_seconds(pid: int) -> float:
    """Its own, and that of the tmux commands that it has run."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


ROWS = [
    Row("loop, all delivered", 1, "{:.2f}%", partial(share_of_a_core, message_waits=False)),
    Row("loop, a message waiting for its pane", 1, "{:.2f}%", partial(share_of_a_core, message_waits=True)),
    Row("loop, watching two idle agents", 1, "{:.2f}%", watching_agents),
]
