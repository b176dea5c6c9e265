"""Programs under `foxroom pane serve`."""

import os
import signal
import sys
from contextlib import suppress

import pytest
from sandboxes import wait_for

from foxroom.features.panes.bindings import all_bindings
from foxroom.store.local import LocalState
from foxroom.terminals.processes import is_running

SERVE = ("foxroom", "pane", "serve", "--room", "dev")
_RECORDER = """\
import os, sys
with open(sys.argv[1], "ab", buffering=0) as log:
    print("recording", flush=True)
    while data := os.read(0, 65536):
        log.write(data)
"""


@pytest.fixture
def wrappers(work):
    """Keeps their sockets in the sandbox, and ends those that still run."""
    os.environ["XDG_RUNTIME_DIR"] = work.sandbox.environment["XDG_RUNTIME_DIR"] = str(work.sandbox.root)
    yield Wrappers(work)
    running = {one.wrapper for one in bindings(work) if is_running(one.wrapper)}
    for wrapper in running:
        with suppress(ProcessLookupError):
            os.kill(pid_of(wrapper), signal.SIGHUP)
            os.kill(pid_of(wrapper), signal.SIGCONT)
    wait_for(lambda: not any(map(is_running, running)), "the wrappers to end")


def bindings(checkout):
    return all_bindings(LocalState(str(checkout.state_folder)))


def pid_of(identity):
    return int(identity.partition("@")[0])


class Recording:
    """A program that notes what it reads."""

    def __init__(self, sandbox, name):
        self.log = sandbox.root / f"read-by-{name}"
        self.command = (sys.executable, "-S", str(sandbox.outside.write("recording.py", _RECORDER)), str(self.log))

    @property
    def typed(self):
        return self.log.read_text() if self.log.exists() else ""


class Wrappers:
    def __init__(self, work):
        self._work, self._local = work, LocalState(str(work.state_folder))

    def bound(self, member="bob"):
        def find():
            return next((one for one in all_bindings(self._local) if one.member == member and one.wrapper), None)

        return wait_for(find, f"{member} to be bound")

    def in_a_pane(self, *command, member="bob", options=()):
        """Under a launcher, since tmux starts a pane's own process again if it is stopped."""
        launcher = ("sh", "-c", '"$@"; exit', "sh")
        pane = self._work.sandbox.pane("-c", self._work.path, *launcher, *SERVE, "--as", member, *options, *command)
        self.bound(member)
        return pane

    def in_the_background(self, *command, member="bob", options=()):
        process = self._work.start(*SERVE[1:], "--as", member, *options, "--", *command)
        self.bound(member)
        return process
