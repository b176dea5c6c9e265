"""Running the project's check on a commit, in a worktree that is kept so that builds stay warm."""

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
from foxroom.git import worktrees
from foxroom.git.checkout import Checkout, find_checkout
from foxroom.git.program import git, git_paths
from foxroom.git.settings import Settings
from foxroom.store import layout
from foxroom.terminals.processes import dependent_group

_USUAL_LIMIT = "30m"
_LONGEST_LOG, _TAIL, _QUOTED = 16 << 20, 64 << 10, 2000  # bytes, bytes and characters
_PROGRESS_EVERY, _POLL = 10.0, 0.2  # seconds
_SET_UP = "foxroom-set-up"  # in the worktree's git folder: the set-up command that has run there
_SECRET_NAME, _SHORTEST_SECRET = re.compile(r"TOKEN|SECRET|PASSW|CREDENTIAL|_KEY"), 8
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


class Failure(NamedTuple):
    how: str  # such as "exited with 1"
    tail: str  # the end of its output, with secrets masked
    log: str  # the file of this clone that has the rest


class Stopped(FoxroomError):
    def __init__(self) -> None:
        super().__init__("stopped", "The check was stopped, and nothing more has landed.", "Run: foxroom land")


class Checker:
    """It remembers its results by the code that was checked, so the same code is checked once."""

    def __init__(
        self, checkout: Checkout, on_progress: Callable[[str], None], stopping: threading.Event | None
    ) -> None:
        self._checkout, self._on_progress, self._stopping = checkout, on_progress, stopping
        self._results: dict[tuple[str, ...], Failure | None] = {}

    def failure_of(self, settings: Settings, commit: str, what: str) -> Failure | None:
        """Check a commit, if the clone has a check. `what` describes it to whoever is watching."""
        if not (command := settings.get("foxroom.check")):
            return None
        if (key := self._key(settings, commit)) not in self._results:
            limit = durations.to_ms(settings.get("foxroom.checktimeout") or _USUAL_LIMIT, "foxroom.checkTimeout")
            self._on_progress(f"Checking {what}: {command}")
            worktree = self._worktree_at(commit, settings, limit)
            self._results[key] = self._run(command, worktree, limit, f"{commit[:12]}.log")
        return self._results[key]

    def forget(self, settings: Settings, commit: str) -> None:
        """Forget a failure that has been blamed on someone, who may finish the same code again."""
        self._results.pop(self._key(settings, commit), None)

    def _key(self, settings: Settings, commit: str) -> tuple[str, ...]:
        code = [
            entry for entry in git_paths(self._checkout, "ls-tree", commit) if not entry.endswith(f"\t{layout.FOLDER}")
        ]
        return (*(settings.get(f"foxroom.{name}") or "" for name in ("check", "setup", "checktimeout")), *code)

    def _worktree_at(self, commit: str, settings: Settings, limit: int) -> Checkout:
        """Check a commit out. Of what earlier runs have left there, only ignored files stay."""
        path = worktree_path(self._checkout)
        if (worktree := worktrees.worktree_at(self._checkout, path)) is None:
            git(
                self._checkout, *_NO_HOOKS, "worktree", "add", "--quiet", "--force", "--force", "--detach", path, commit
            )
            worktree = find_checkout(path)
        files.remove(f"{worktree.git_dir}/index.lock")  # nobody else works here, so a run that was killed left it
        git(worktree, *_NO_HOOKS, "checkout", "--quiet", "--force", "--detach", commit)
        git(worktree, "clean", "--quiet", "-ffd")
        if os.path.exists(f"{path}/.gitmodules"):
            git(worktree, "submodule", "update", "--quiet", "--init", "--recursive", "--force")
        command, mark = settings.get("foxroom.setup"), f"{worktree.git_dir}/{_SET_UP}"
        if command and files.read(mark) != os.fsencode(command):
            self._on_progress(f"Setting up {path}: {command}")
            if failure := self._run(command, worktree, limit, "setup.log"):
                message = f"The set-up of the check's worktree {failure.how}:\n{failure.tail}"
                raise FoxroomError("setup_failed", message, "Mend it: git config foxroom.setup COMMAND")
            files.replace(mark, os.fsencode(command))
        return worktree

    def _run(self, command: str, worktree: Checkout, limit_ms: int, log_name: str) -> Failure | None:
        log = _new_log(self._checkout, log_name)
        # Within a git hook, these would aim the check's own git commands at another checkout.
        environment = {
            name: value
            for name, value in os.environ.items()
            if name not in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
        }
        with dependent_group() as group, open(log, "wb") as file:
            process = subprocess.Popen(
                ["/bin/sh", "-c", command],
                cwd=worktree.root,
                env=environment | {"PWD": worktree.root},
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
                    self._on_progress(f"  {durations.roughly(int((now - began) * 1000))}: {first_line(said, 100)}")
        if size > _LONGEST_LOG:
            log.write(b"\n[The middle of the output is left out.]\n" + tail)
        return tail


def worktree_path(checkout: Checkout) -> str:
    return worktrees.path_for(checkout, "foxroom-check")


def _new_log(checkout: Checkout, name: str, most_kept: int = 20) -> str:
    """Return the path for a log, in a folder that only this user can open, and clear the oldest away."""
    folder = layout.private_folder(layout.state_folder(checkout), layout.CHECK_LOGS)
    os.makedirs(folder, mode=0o700, exist_ok=True)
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
