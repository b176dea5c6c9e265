"""The wall time from a write's return until an idle agent reads the first byte, with the look at its screen."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median
from unittest import mock

from measuring import TURNS, Row, fresh_text, ratio
from sandboxes import SOURCE, Background, Checkout, wait_for
from scene import LARGE, SMALL, Scene

_SETTLES = 0.1  # seconds for the loop to go back to sleep
_AGENT = f"""\
#!{sys.executable}
import os, signal, sys, time
sys.path.append({str(SOURCE / "tests/helpers")!r})
import stand_in_agent

def read(descriptor, size, real=os.read):
    data = real(descriptor, size)
    if b"foxroom)" in data:
        print(time.monotonic(), file=log, flush=True)
    return data

# Not SIGSTOP, which tmux undoes.
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
signal.signal(signal.SIGUSR1, lambda *_: signal.sigwait([signal.SIGUSR2]))
log, os.read = open(os.environ["TIMES"], "w"), read
print(os.getpid(), file=log, flush=True)
stand_in_agent._main()
"""


class _Agent:
    """The tests' stand-in for Claude Code, which notes when each message begins to arrive."""

    def __init__(self, checkout: Checkout, loop: Background, name: str, how: str) -> None:
        sandbox, self._checkout, self.loop, self.name = checkout.sandbox, checkout, loop, name
        program, self._times = sandbox.outside.write("timed/claude", _AGENT), sandbox.outside.write(f"{name}.times", "")
        program.chmod(0o755)
        wrapper = [] if how == "tmux" else ["foxroom", "pane", "serve", "--as", name, "--"]
        alone = ["-u", "TMUX", "-u", "TMUX_PANE"] if how == "the wrapper" else []
        checkout.room().join(name, notify="mentions")
        self.pane = sandbox.pane("-c", checkout.path, "env", *alone, f"TIMES={self._times}", *wrapper, program)
        wait_for(lambda: "\u276f" in self.pane.screen, "the agent's prompt")
        if not wrapper:
            checkout.room().join(name, pane=self.pane.id)
        self.pid = int(self._times.read_text().split()[0])
        self.first_byte_ms()

    def send(self) -> str:
        return self._checkout.room("ada").send(fresh_text(), to=self.name).id

    def wait_until_delivered(self, id: str) -> None:
        def is_told() -> bool:
            return any(id in line and "delivered" in line for line in self.loop.output.splitlines())

        wait_for(is_told, "the delivery")
        time.sleep(_SETTLES)

    def first_byte_ms(self) -> float:
        id, written = self.send(), time.monotonic()
        time.sleep(_SETTLES)  # looking sooner would take CPU from what is measured
        self.wait_until_delivered(id)
        return (float(self._times.read_text().split()[-1]) - written) * 1000


@contextmanager
def served_agents(checkout: Checkout, how: str, *names: str) -> Iterator[list[_Agent]]:
    with mock.patch.dict(os.environ, checkout.sandbox.environment, clear=True):
        checkout.room().join("ada", person=True, notify="none")  # the loop guard never holds a person's message back
        loop = checkout.loop()
        agents = [_Agent(checkout, loop, name, how) for name in names]
        yield agents
        loop.terminate()
        loop.wait()
        for agent in agents:
            checkout.sandbox.tmux("kill-pane", "-t", agent.pane.id)
        for name in (*names, "ada"):
            checkout.fox("leave", "dev", name)


def first_byte(how: str, events: int, scene: Scene) -> tuple[float, str]:
    with served_agents(scene.large if events == LARGE else scene.repository(events), how, "timed") as (agent,):
        times = [agent.first_byte_ms() for _ in range(TURNS)]
    return median(times), f"at worst {max(times):.0f} ms"


def beside_a_stuck_pane(scene: Scene) -> tuple[float, str]:
    """The other agent is frozen at its prompt, so the loop has pasted there, and keeps looking for the text."""
    with served_agents(scene.repository(SMALL), "tmux", "timed", "frozen") as (agent, frozen):

        def while_stuck() -> float:
            os.kill(frozen.pid, signal.SIGUSR1)
            id = frozen.send()
            time.sleep(_SETTLES)
            taken = agent.first_byte_ms()
            os.kill(frozen.pid, signal.SIGUSR2)
            frozen.wait_until_delivered(id)
            return taken

        return ratio(while_stuck, agent.first_byte_ms, TURNS)


ROWS = [
    *(
        Row(f"first byte by {how}, {events:,} events", 30, "{:.1f} ms", partial(first_byte, how, events))
        for how in ("tmux", "the wrapper", "the wrapper in tmux")
        for events in (SMALL, LARGE)
    ),
    Row("first byte beside a stuck pane, against none", 1.3, "{:.2f}x", beside_a_stuck_pane),
]
