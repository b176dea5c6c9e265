"""Running a command so that something goes wrong at its nth step.

A step is a call that reaches the operating system or SQLite and may change something. A profile function counts
them, so the product needs no hooks. Each command is forked from one process that has imported everything.
"""

import ctypes
import functools
import itertools
import json
import os
import pkgutil
import resource
import select
import signal
import subprocess
import sys
import threading
import time
import traceback
from contextlib import contextmanager, suppress
from typing import NamedTuple

from sandboxes import PATIENCE

KILL = "kill"  # the process alone, just before the step
KILL_GROUP = "kill group"  # with its children, a moment after the step has begun: so also within SQLite or git
NO_SPACE = "no space"  # from that step on, no file takes another byte

_STEPS = {
    *("open", "mkdir", "replace", "rename", "unlink", "rmdir", "utime", "chmod", "write", "pwrite", "fsync", "flock"),
    *("fork_exec", "posix_spawn", "waitpid", "connect", "_exit"),
    *("FileIO.write", "FileIO.truncate", "BufferedWriter.write", "BufferedWriter.flush", "TextIOWrapper.flush"),
    *("Connection.commit", "Connection.executescript", "Connection.executemany", "Connection.close"),
}
_ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER


class Outcome(NamedTuple):
    code: int
    output: str
    steps: int  # that it began

    @property
    def was_killed(self):
        return self.code == -signal.SIGKILL


@contextmanager
def launcher(sandbox):
    """Yields a function that runs foxroom's arguments, or Python code, and returns when its children have ended too."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, __file__], env=sandbox.environment, **pipes) as server:

        def launch(checkout, command, fault=None, step=0, delay=0.0):
            print(json.dumps([str(checkout.path), command, fault, step, delay]), file=server.stdin, flush=True)
            outcome = Outcome(*json.loads(server.stdout.readline()))
            assert "Traceback" not in outcome.output, outcome.output
            return outcome

        yield launch


def _serve():
    import foxroom

    for module in pkgutil.walk_packages(foxroom.__path__, "foxroom."):
        if not module.name.startswith(("foxroom.web", "foxroom.mcp", "foxroom.__main__")):
            __import__(module.name)
    ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)
    for request in sys.stdin:
        print(json.dumps(_launch(*json.loads(request))), flush=True)


def _launch(folder, command, fault, step, delay):
    (output, its_output), (ticks, its_ticks) = os.pipe(), os.pipe()
    if (child := os.fork()) == 0:
        os.setsid()
        os.chdir(folder)
        for given, stream in ((os.open(os.devnull, os.O_RDONLY), 0), (its_output, 1), (its_output, 2)):
            os.dup2(given, stream)
        _run(command, _counter(its_ticks, fault, step))
    os.close(its_output)
    os.close(its_ticks)
    heard = {output: b"", ticks: b""}
    still_open = set(heard)
    while still_open:
        if not (ready := select.select(still_open, [], [], 2 * PATIENCE)[0]):
            os.killpg(child, signal.SIGKILL)
            heard[output] += b"Traceback: it hung"
        for pipe in ready:
            heard[pipe] += (data := os.read(pipe, 65536))
            if not data:
                still_open.remove(pipe)
                os.close(pipe)
        if fault == KILL_GROUP and len(heard[ticks]) >= step:
            fault = None
            time.sleep(delay)
            os.killpg(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return code, heard[output].decode(errors="replace"), len(heard[ticks])


def _counter(ticks, fault, step):
    numbers = itertools.count(1)

    def count(frame, event, function):
        if event == "c_call" and function.__qualname__ in _STEPS:
            os.write(ticks, b".")
            if next(numbers) == step:
                _strike(fault)

    return count


def _strike(fault):
    if fault == KILL:
        os.kill(os.getpid(), signal.SIGKILL)
    elif fault == NO_SPACE:
        # Git must get an error as on a full disk, and not the signal that Python ignores.
        subprocess.Popen.__init__ = functools.partialmethod(subprocess.Popen.__init__, restore_signals=False)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def _run(command, counter):
    from foxroom.cli.main import main

    sys.stdin, sys.stdout, sys.stderr = os.fdopen(0), os.fdopen(1, "w"), os.fdopen(2, "w")
    threading.setprofile(counter)
    sys.setprofile(counter)
    try:
        if isinstance(command, list):
            sys.argv = ["foxroom", *command]
            main()
        exec(command, {})
        os._exit(0)
    finally:
        traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    _serve()
