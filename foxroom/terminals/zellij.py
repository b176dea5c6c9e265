"""Talking to zellij. Every action here names its pane: none goes to whichever has the focus."""

import fcntl
import json
import os
import re
import select
import shutil
import signal
import struct
import subprocess
import termios
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import NamedTuple

from foxroom.core.errors import FoxroomError, NotFound
from foxroom.core.screen import Screen, from_ansi
from foxroom.terminals.processes import find_process, is_running, panes_of, terminal_of
from foxroom.terminals.terminal import last_lines
from foxroom.terminals.tty import input_state
from foxroom.terminals.wrapped import private_folder

_BY_ID_FROM = (0, 44, 1)
_PATIENCE, _POLL = 20, 0.05  # seconds
_SIZE = (50, 200)  # lines and columns of a session that nobody looks at
_VARIABLES = ("ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME", "ZELLIJ_SOCKET_DIR")
TOO_OLD = "zellij before 0.44.1 cannot reach a pane by its id; run the program under `foxroom pane serve`"


class ZellijPane(NamedTuple):
    id: str  # such as terminal_3
    session: str
    pid: int
    process: str  # that process's identity
    tty: str


def pane_id(spelled: str) -> str:
    return f"terminal_{spelled}" if spelled.isdecimal() else spelled


def panes(session: str | None) -> list[ZellijPane]:
    """List the panes of one session, or of all. zellij tells no pane's process, so ours are searched."""
    return [
        ZellijPane(pane_id(id), name, process.pid, process.identity, tty)
        for process, (id, name, sockets) in panes_of("zellij", _VARIABLES)
        if session in (None, name)
        and sockets == os.environ.get(_VARIABLES[2], "")
        and (tty := terminal_of(process.pid))
    ]


def find(session: str, target: str) -> ZellijPane:
    """Find a pane by its id, or where zellij can list them, by its title."""
    ids, live = [pane_id(target)], panes(session)
    if live and not re.fullmatch(r"terminal_\d+", ids[0]):
        ids = [id for id, title in titles(session).items() if title == target]
    if len(ids) > 1:
        raise NotFound("unknown_pane", f"Several panes are titled {target}.", "Use an id: foxroom mux list")
    if found := next((pane for pane in live if pane.id in ids), None):
        return found
    hint = "List them: foxroom mux list --backend zellij"
    raise NotFound("unknown_pane", f"The zellij session {session!r} has no pane {target!r}.", hint)


def titles(session: str) -> dict[str, str]:
    """Return the panes' titles by id. It is empty where zellij cannot list them."""
    try:
        listed = json.loads(_run("-s", session, "action", "list-panes", "--json")) if reaches_by_id() else []
        return {f"terminal_{pane['id']}": str(pane.get("title", "")) for pane in listed if not pane.get("is_plugin")}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise _failed("its list of panes was not understood") from None


def reaches_by_id() -> bool:
    program = shutil.which("zellij")
    return program is not None and _version(os.path.realpath(program), os.stat(program).st_mtime_ns) >= _BY_ID_FROM


@lru_cache(maxsize=1)
def _version(*_until_it_changes: object) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", _run("--version"))[:3]))


def create(session: str, label: str, command: Sequence[str]) -> None:
    """Open a new pane in a session, which is made if it is missing."""
    from filelock import FileLock

    with FileLock(f"{private_folder()}/zellij-{session}.lock"):  # another command's client could go at any moment
        listed = _run("list-sessions", "-n", may_fail=True).splitlines()
        is_new = not any(line.startswith(f"{session} [") and "EXITED" not in line for line in listed)
        if is_new:
            _run("delete-session", session, may_fail=True)  # to resurrect it would offer to run its old commands
        with _a_client(session, is_new) as wait_for:
            spare = panes(session) if is_new else []
            before = _clients(session)
            _run("-s", session, "run", "--name", label, "--close-on-exit", "--", *command)
            is_shown = wait_for(lambda: _clients(session) not in ([], before))
            # The shell that a new session starts with would take half the screen, and outlive the agents.
            if is_shown and len(spare) == 1 and (shell := find_process(spare[0].pid)) and shell.is_shell:
                os.kill(shell.pid, signal.SIGHUP)
                wait_for(lambda: not is_running(shell.identity))


@contextmanager
def _a_client(session: str, is_new: bool) -> Iterator[Callable[[Callable[[], object]], bool]]:
    """Attach a client, and yield a way to wait.

    With none, zellij 0.43 runs a new pane's command but never shows the pane.
    """
    if not is_new and _clients(session):
        yield lambda _: False
        return
    with ExitStack() as stack:
        master, slave = os.openpty()
        for end in (master, slave):
            stack.callback(os.close, end)
        fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", *_SIZE, 0, 0))
        outside = {name: value for name, value in os.environ.items() if name not in ("ZELLIJ", *_VARIABLES[:2])}
        attach = ["zellij", "attach", "--create", session]
        client = subprocess.Popen(attach, stdin=slave, stdout=slave, stderr=slave, env=outside, start_new_session=True)
        stack.callback(_wait_for, lambda: not _clients(session), None)
        stack.callback(client.wait)
        stack.callback(client.kill)  # if it were asked to end, it could be configured to end the session too

        def drained(condition: Callable[[], object]) -> object:
            while select.select([master], [], [], 0)[0]:
                os.read(master, 1 << 16)
            return condition()

        _wait_for(lambda: drained(lambda: _clients(session)), "its session did not open")
        yield lambda condition: _wait_for(lambda: drained(condition), None)


def _clients(session: str) -> list[list[str]]:
    """List the clients, each with the pane that has its focus."""
    listed = _run("-s", session, "action", "list-clients", may_fail=True).splitlines()
    return [line.split()[:2] for line in listed if line[:1].isdigit()]


def _wait_for(condition: Callable[[], object], failure: str | None) -> bool:
    """Wait for a condition. With no `failure`, it gives up soon and quietly."""
    deadline = time.monotonic() + (_PATIENCE if failure else _PATIENCE / 4)
    while not condition():
        if time.monotonic() > deadline:
            if failure:
                raise _failed(failure)
            return False
        time.sleep(_POLL)
    return True


class ZellijTerminal:
    def __init__(self, pane: ZellijPane) -> None:
        self._pane, self.pid, self.tty = pane, pane.pid, pane.tty
        self.obstacle = None if reaches_by_id() else TOO_OLD if shutil.which("zellij") else "zellij is not on PATH"

    def screen(self) -> Screen:
        return from_ansi(self._act("dump-screen", "--ansi"))

    def scrollback(self, lines: int) -> list[str]:
        return last_lines(self._act("dump-screen", "--full"), lines)

    def paste(self, text: str) -> None:
        """Paste a text. zellij always brackets a paste, which a program that reads whole lines would show as junk."""
        self._act("write-chars" if input_state(self.tty).longest_line else "paste", "--", text)

    def press(self, keys: str) -> None:
        if keys:
            self._act("write", *map(str, keys.encode()))

    def show_notice(self, text: str) -> None:
        """Do nothing: zellij has no status line that a program can write to."""

    def _act(self, action: str, *arguments: str) -> str:
        if self.obstacle:
            raise FoxroomError("zellij_too_old", f"{self.obstacle}.", "Or install zellij 0.44.1 or later.")
        return _run("-s", self._pane.session, "action", action, "--pane-id", self._pane.id, *arguments)


def _run(*arguments: str, may_fail: bool = False) -> str:
    try:
        done = subprocess.run(
            ["zellij", *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE, check=False
        )
    except FileNotFoundError:
        raise FoxroomError("no_zellij", "zellij was not found.", "Install zellij, or add it to PATH.") from None
    except subprocess.TimeoutExpired:
        raise _failed("it did not answer") from None
    if done.returncode and not may_fail:
        raise _failed(" ".join((done.stderr or done.stdout).decode(errors="replace").split()))
    return done.stdout.decode(errors="replace")


def _failed(said: str) -> FoxroomError:
    return FoxroomError("zellij_failed", f"zellij failed: {said}", "Check that `zellij list-sessions` works here.")
