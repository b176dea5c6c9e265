"""A loop in this process, and programs for the panes that it delivers to."""

import os
import re
import shlex
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

from sandboxes import wait_for

# Notes what is typed. As `raw`, it sets its terminal up as an agent CLI does: no line editing, bracketed paste.
_RECORDER = """\
import os, sys, tty
if "raw" in sys.argv:
    tty.setraw(0)
    os.write(1, b"\\x1b[?2004h")
with open(sys.argv[1], "ab", buffering=0) as log:
    os.write(1, f"recording to {sys.argv[1]}.\\r\\n".encode())
    while data := os.read(0, 65536):
        log.write(data)
"""


class Traces(list):
    def wait(self, entry, outcome="delivered", reason=""):
        """The trace that gives this outcome for an entry, or for the unread count if that is None."""
        wanted = (entry and entry.id, outcome)
        return wait_for(
            lambda: next((t for t in self if (t.message_id, t.outcome) == wanted and reason in t.reason), None),
            f"a trace of {wanted} for the reason {reason!r}",
        )


@contextmanager
def delivering(checkout, room=None):
    """Runs a loop that never polls, so whatever it delivers proves that a file event woke it."""
    loop, traces, ready = checkout.project().loop(room), Traces(), threading.Event()
    with (
        mock.patch("foxroom.features.loop.running.SLOW_POLL", 86_400),
        mock.patch("foxroom.features.watching.watcher.SLOW_POLL", 86_400),
        ThreadPoolExecutor() as pool,
    ):
        running = pool.submit(loop.run, ready.set, traces.append)
        try:
            wait_for(lambda: ready.is_set() or running.done(), "the loop to start")
            yield traces
        finally:
            loop.stop()
            running.result()


def recorder(sandbox, *, raw=False, called=None, inside=None):
    """A pane that runs the recorder, under the name `called` and from the shell of the pane `inside`, if given."""
    program = os.path.realpath(sys.executable)
    if called:
        (sandbox.root / called).symlink_to(program)
        program = str(sandbox.root / called)
    log = sandbox.root / f"recorded-{len(list(sandbox.root.iterdir()))}"
    command = [program, "-S", str(sandbox.outside.write("recorder.py", _RECORDER)), str(log), *["raw"] * raw]
    pane = inside or sandbox.pane(*command)
    if inside:
        press(pane, shlex.join(command), "Enter")
    pane.log = log
    wait_for(lambda: f"recording to {log}." in pane.screen, "the recorder to start")
    return pane


def listener(checkout, member="bob", **how):
    """A recorder that the member's messages are typed into."""
    pane = recorder(checkout.sandbox, **how)
    checkout.room().join(member, pane=pane.id, type_into=True)
    return pane


def shell(sandbox, *command):
    pane = sandbox.pane("-c", sandbox.root, "env", "PS1=ready>", *(command or ("bash", "--norc")))
    wait_for(lambda: "ready>" in pane.screen, "the prompt")
    return pane


def press(pane, *keys):
    pane.sandbox.tmux("send-keys", "-t", pane.id, *keys)


def settle(pane):
    """Returns once a shell has run all that was typed into it."""
    press(pane, "Enter", "echo set''tled", "Enter")
    wait_for(lambda: "settled" in pane.screen, "the shell to catch up")


def lines_until(pane, text):
    """The lines that were submitted, once one holds the text."""
    wait_for(lambda: re.search(f"{re.escape(text)}.*\n", pane.typed), f"{text!r} to be typed")
    return pane.typed.splitlines()


def texts_until(pane, text):
    return [line.partition(" Text: ")[2].strip() or line for line in lines_until(pane, text)]


def assert_nothing_typed(pane):
    press(pane, "by-the-user", "Enter")
    assert lines_until(pane, "by-the-user") == ["by-the-user"]
