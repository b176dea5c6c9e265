"""Processes that all write to one room, as fast as they can, until they are told to stop."""

import sys
from collections import Counter
from typing import NamedTuple

from sandboxes import PATIENCE, wait_for

WRITERS = 50
_WRITER = """\
import itertools, os, sys, time
from foxroom.api.project import Project

name, start, stop = sys.argv[1:]
room = Project(actor=name, on_warning=lambda _: None).room("dev")
print("ready", flush=True)
while not os.path.exists(start):
    time.sleep(0.2)
for number in itertools.takewhile(lambda _: not os.path.exists(stop), itertools.count()):
    began = time.monotonic()
    (room.tasks.add if number % 10 == 1 else room.send)(f"{name} {number}")
    print("took", time.monotonic() - began, flush=True)
"""


class Writer(NamedTuple):
    waits: list[float]  # the seconds that each of its writes took
    fault: str | None


class Crowd:
    """Each joins with its first write. One write in ten adds a task, and the rest are messages."""

    def __init__(self, checkout):
        self._checkout, sandbox = checkout, checkout.sandbox
        start, self._stop = (sandbox.root / f"{checkout.path.name}-{word}" for word in ("start", "stop"))
        checkout.allow_floods()
        self._processes = {}
        for name in (f"writer-{number}" for number in range(WRITERS)):
            command = [sys.executable, "-c", _WRITER, name, start, self._stop]
            self._processes[name] = sandbox.spawn(command, checkout.path, sandbox.environment)
            wait_for(lambda name=name: self._processes[name].output, "a writer to start")
        start.touch()

    def fewest_writes(self):
        return min(len(_waits(process)) for process in self._processes.values())

    def stop(self):
        self._stop.touch()
        for process in self._processes.values():
            process.wait(PATIENCE)
        stored = Counter([*self._checkout.messages(), *(task.title for task in self._checkout.room().tasks.list())])
        return [Writer(_waits(process), _fault(name, process, stored)) for name, process in self._processes.items()]


def _waits(process):
    return [float(line.split()[1]) for line in process.output.split("\n")[:-1] if line.startswith("took ")]


def _fault(name, process, stored):
    if process.returncode:
        return process.output
    texts = (f"{name} {number}" for number in range(len(_waits(process))))
    return next((f"{text!r} is stored {stored[text]} times" for text in texts if stored[text] != 1), None)
