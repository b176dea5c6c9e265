"""The one place that runs git."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import IO, Any

from foxroom.core.errors import FoxroomError
from foxroom.core.text import one_line
from foxroom.git.checkout import Checkout

# Git sets these for its hooks. Passed on, they would aim our commands at a temporary index or another checkout.
_SCRUBBED = frozenset(
    {
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_GLOB_PATHSPECS",
        "GIT_ICASE_PATHSPECS",
        "GIT_INDEX_FILE",
        "GIT_PREFIX",
        "GIT_WORK_TREE",
    }
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GPG_TTY": "",
    "DISPLAY": "",
}
# Killed halfway, these leave a lock behind that stops the user's own git.
_LOCKING = frozenset({"add", "checkout", "commit", "config", "merge", "reset", "update-ref"})
_LONGEST_UNATTENDED = 120.0  # seconds
_stopping: ContextVar[threading.Event | None] = ContextVar("stopping", default=None)


class GitFailed(FoxroomError):
    def __init__(self, command: str, said: str) -> None:
        super().__init__("git_failed", f"git {command} failed: {said}", "Fix what git reports, then try again.")


@contextmanager
def unattended(stopping: threading.Event | None) -> Iterator[None]:
    """Within this, and given an event, this thread's git commands have nobody to ask, and end when the event is set.

    Not only a fetch or a push may ask: so may signing, and reading what a partial clone lacks.
    """
    before = _stopping.set(stopping)
    try:
        yield
    finally:
        _stopping.reset(before)


def run_git(
    checkout: Checkout, args: Sequence[str], *, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> tuple[int, bytes, bytes]:
    """Run git, and return the exit code, output and errors."""
    environment = {name: value for name, value in os.environ.items() if name not in _SCRUBBED}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", **(env or {})}
    if checkout.index_file:
        environment["GIT_INDEX_FILE"] = checkout.index_file
    if checkout.scratch:
        environment["GIT_OBJECT_DIRECTORY"] = checkout.scratch
    if stopping := _stopping.get():
        return _run_unattended(checkout, args, stdin, environment, stopping)
    if args[0] in _LOCKING:
        return _run_to_its_end(checkout, args, stdin, environment)
    with _start(checkout, args, stdin=subprocess.PIPE, env=environment) as process:
        output, errors = process.communicate(stdin)
    return process.returncode, output, errors


def _start(checkout: Checkout, args: Sequence[str], **how: Any) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            ["git", "-C", checkout.root, *args], stdout=subprocess.PIPE, stderr=subprocess.PIPE, **how
        )
    except FileNotFoundError:
        raise FoxroomError("no_git", "The git program was not found.", "Install git, or add it to PATH.") from None


def _run_to_its_end(
    checkout: Checkout, args: Sequence[str], stdin: bytes, environment: dict[str, str]
) -> tuple[int, bytes, bytes]:
    """Run git so that it outlives a kill of our process group, as by `timeout` or an agent's tool, unless it may need
    the terminal.
    """
    apart = not _has_the_terminal()
    with _whole(stdin) as given:
        process = _start(checkout, args, stdin=given, env=environment, start_new_session=apart)
    with process:
        try:
            output, errors = process.communicate()
        except BaseException:
            if apart:
                _end_group(process)
            raise
    return process.returncode, output, errors


def _has_the_terminal() -> bool:
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


@contextmanager
def _whole(data: bytes) -> Iterator[IO[bytes] | int]:
    """Provide input that cannot be cut short by our death, as a pipe's can: `git reset` takes no paths to mean all."""
    if not data:
        yield subprocess.DEVNULL
        return
    from tempfile import TemporaryFile

    with TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        yield file


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    """End a git process, with its hooks, and its ssh or https helper. Git removes its locks on this signal."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)


def _run_unattended(
    checkout: Checkout, args: Sequence[str], stdin: bytes, environment: dict[str, str], stopping: threading.Event
) -> tuple[int, bytes, bytes]:
    with _whole(stdin) as given:  # `communicate` stops feeding a pipe after its first timeout
        # In a session of its own it has no terminal to ask on.
        process = _start(checkout, args, stdin=given, env=environment | _NO_PROMPTS, start_new_session=True)
    deadline = time.monotonic() + _LONGEST_UNATTENDED
    with process:
        while not stopping.is_set() and time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                output, errors = process.communicate(timeout=0.2)
                return process.returncode, output, errors
        _end_group(process)
    return -signal.SIGTERM, b"", b"it did not answer"


def git_bytes(checkout: Checkout, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    failed, output, errors = run_git(checkout, args, stdin=stdin, env=env)
    if failed:
        raise GitFailed(args[0], (errors or output).decode(errors="replace").strip())
    return output


def git(checkout: Checkout, *args: str, lines: Iterable[str] = ()) -> str:
    stdin = os.fsencode("".join(f"{line}\n" for line in lines))
    return os.fsdecode(git_bytes(checkout, *args, stdin=stdin)).removesuffix("\n")


def ask(checkout: Checkout, *args: str) -> str | None:
    """Run a git command that says no by failing. Return its output, or None."""
    try:
        return git(checkout, *args)
    except GitFailed:
        return None


def object_named(checkout: Checkout, name: str) -> str | None:
    """Return the id that a ref or a revision stands for, or None if git knows no such thing."""
    return ask(checkout, "rev-parse", "--verify", "--quiet", name)


def git_paths(checkout: Checkout, command: str, *args: str) -> list[str]:
    return [path for path in git(checkout, command, "-z", *args).split("\0") if path]


def gist(said: bytes) -> str:
    """Put what git said on one line, without its hints."""
    lines = (line.strip() for line in said.decode(errors="replace").splitlines())
    return one_line(" ".join(line for line in lines if line and not line.startswith("hint:")))[:600]
