"""Running one of the project's own commands in a worktree, with progress, a time limit and a log."""

import os
import re
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NamedTuple

from foxroom.core import durations, files, secrets
from foxroom.core.errors import FoxroomError
from foxroom.core.text import first_line
from foxroom.git.checkout import Checkout
from foxroom.git.settings import Settings
from foxroom.store import layout
from foxroom.terminals.processes import dependent_group

_USUAL_LIMIT = "30m"
_LONGEST_LOG, _TAIL, _QUOTED = 16 << 20, 64 << 10, 2000  # bytes, bytes and characters
_PROGRESS_EVERY, _POLL = 10.0, 0.2  # seconds
_SECRET_NAME, _SHORTEST_SECRET = re.compile(r"TOKEN|SECRET|PASSW|CREDENTIAL|_KEY"), 8
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_OF_A_GIT_HOOK = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")  # they would aim its git at another checkout
NUMBER_FILE = "foxroom-number"  # in a worktree's git folder


class Failure(NamedTuple):
    how: str  # such as "exited with 1"
    tail: str  # the end of its output, with secrets masked
    log: str  # the file of this clone that has the rest


class Stopped(FoxroomError):
    def __init__(self) -> None:
        super().__init__("stopped", "The command was stopped.", "Try again.")


class Runner:
    def __init__(self, on_progress: Callable[[str], None], stopping: threading.Event | None = None) -> None:
        self.on_progress, self._stopping = on_progress, stopping

    def run(self, command: str, worktree: Checkout, settings: Settings, log_name: str) -> Failure | None:
        """Run a shell command, and then end all that it has left running."""
        limit_ms = durations.to_ms(settings.get("foxroom.checktimeout") or _USUAL_LIMIT, "foxroom.checkTimeout")
        log = _new_log(worktree, log_name)
        environment = {name: value for name, value in os.environ.items() if name not in _OF_A_GIT_HOOK}
        with dependent_group() as group, open(log, "wb") as file:
            process = subprocess.Popen(
                ["/bin/sh", "-c", command],
                cwd=worktree.root,
                env=environment | variables_of(worktree) | {"PWD": worktree.root},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                process_group=group,
            )
            with process:
                try:
                    tail = self._follow(process, file, limit_ms / 1000)
                    code = process.poll()
                finally:
                    with suppress(ProcessLookupError):
                        os.killpg(group, signal.SIGKILL)  # also what it has left running
        if code == 0:
            files.remove(log)
            return None
        how = f"took longer than {durations.spelled(limit_ms)}" if code is None else f"exited with {code}"
        return Failure(how, _quotable(tail), log)

    def _follow(self, process: "subprocess.Popen[bytes]", log: IO[bytes], seconds: float) -> bytes:
        """Copy a command's output to its log until it ends or its time is up. Return the end of the output."""
        assert process.stdout
        began = last_word = time.monotonic()
        tail, size, ended_at = b"", 0, None
        with selectors.DefaultSelector() as selector:
            selector.register(process.stdout, selectors.EVENT_READ)
            # A server that it has left running may keep the output open, so the end of that is not waited for.
            while (now := time.monotonic()) < (began + seconds if ended_at is None else ended_at + _POLL):
                if self._stopping and self._stopping.is_set():
                    raise Stopped
                if selector.get_map() and selector.select(_POLL):
                    if not (data := os.read(process.stdout.fileno(), _TAIL)):
                        selector.unregister(process.stdout)
                    log.write(data if size < _LONGEST_LOG else b"")
                    tail, size = (tail + data)[-_TAIL:], size + len(data)
                elif not selector.get_map():
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL)
                        break
                if ended_at is None and process.poll() is not None:
                    ended_at = now
                if now - last_word >= _PROGRESS_EVERY:
                    last_word, said = now, _quotable(tail).rpartition("\n")[2]
                    self.on_progress(f"  {durations.roughly(int((now - began) * 1000))}: {first_line(said, 100)}")
        if size > _LONGEST_LOG:
            log.write(b"\n[The middle of the output is left out.]\n" + tail)
        return tail


def variables_of(worktree: Checkout) -> dict[str, str]:
    """Return the variables for whatever runs in a worktree. Its number is its own, so ports can be made from it."""
    number = files.read(f"{worktree.git_dir}/{NUMBER_FILE}")
    return {"FOXROOM_WORKTREE_NUMBER": number.decode()} if number else {}


def _new_log(checkout: Checkout, name: str, most_kept: int = 20) -> str:
    """Return the path for a log, in a folder that only this user can open, and clear the oldest away."""
    folder = layout.private_folder(layout.state_folder(checkout), layout.CHECK_LOGS)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with suppress(FileNotFoundError):  # another command has just removed its own
        for old in sorted(os.scandir(folder), key=lambda entry: entry.stat().st_mtime)[:-most_kept]:
            files.remove(old.path)
    return f"{folder}/{name}"


def _quotable(output: bytes) -> str:
    """Return the end of some output for a room. It is masked first, since half a secret is not recognised."""
    text = _COLOUR.sub("", output.decode(errors="replace"))
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name.upper()) and len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, secrets.MASK)
    text = secrets.mask(text).strip()
    return text if len(text) <= _QUOTED else "…" + text[-_QUOTED:]
