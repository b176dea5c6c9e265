"""Processes, and which of them has a terminal's keyboard."""

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

_SHELL = re.compile(
    r"-?(r?bash|[acdkmyz]?sh|[dy]ash|[lmo]ksh|tcsh|fish|nu|xonsh|elvish|pwsh|osh|ysh|ion|busybox)[\d.-]*"
)

_INTERPRETER = re.compile(
    r"(python|pypy|node|deno|bun|ruby|perl|lua|luajit|php|julia|r|tclsh|guile|racket|sbcl|scala|clojure)[\d.]*"
)
# They pass keys on to a shell, or take them for commands.
_TAKES_COMMANDS = re.compile(
    r"ssh|mosh(-client)?|telnet|sudo|su|doas|docker|podman|kubectl|script|screen|tmux|zellij|[ib]python\d*|irb|pry|ghci"
    r"|iex|erl|psql|mysql|mariadb|sqlite3|duckdb|redis-cli|mongosh|gdb|lldb|n?vim?(\.\w+)?|view|emacs.*|nano|hx|less"
    r"|more|man|[bh]?top|tig|lazygit"
)


class Process(NamedTuple):
    pid: int
    parent: int
    group: int
    started: str
    program: str
    argv: tuple[str, ...]
    started_by: tuple[str, ...] = ()  # the identities of the programs that have handed it the terminal
    is_stopped: bool = False

    @property
    def identity(self) -> str:
        """Name the process. Process ids are used again; with the start time, one names a single process."""
        return f"{self.pid}@{self.started}"

    @property
    def is_shell(self) -> bool:
        called = os.path.basename(self.argv[0]) if self.argv else ""
        return bool(_SHELL.fullmatch(called) or _SHELL.fullmatch(self.program))

    @property
    def has_a_script(self) -> bool:
        return any(not word.startswith("-") for word in self.argv[1:])

    @property
    def takes_commands(self) -> bool:
        """Say whether it is a shell, REPL, editor or pager, as far as its name tells."""
        names = {self.program.lower(), *(os.path.basename(word).lower() for word in self.argv[:1])}
        if any(map(_INTERPRETER.fullmatch, names)):
            if not self.has_a_script or "-i" in self.argv[1:3]:
                return True
            names.add(os.path.basename(self.argv[1]).lower())
        return self.is_shell or any(map(_TAKES_COMMANDS.fullmatch, names))


def find_process(pid: int) -> Process | None:
    """Return None also for a process that has ended and not been waited for, or that is between two programs."""
    import psutil

    try:
        found = psutil.Process(pid)
        with found.oneshot():
            # Linux counts a start from the boot, and its time of boot moves whenever the clock is set.
            started = found.create_time() - (psutil.boot_time() if psutil.LINUX else 0)
            process = Process(
                pid,
                found.ppid(),
                os.getpgid(pid),
                str(round(started * 100)),
                found.name(),
                tuple(filter(None, found.cmdline())),
                is_stopped=found.status() == psutil.STATUS_STOPPED,
            )
    except (psutil.Error, OSError, ValueError):  # the last is for an id that no process can have
        return None
    return process if process.argv else None


def is_running(identity: str) -> bool:
    return process_called(identity) is not None


def process_called(identity: str) -> Process | None:
    """Find a process by its identity. Return None if its id has since gone to another."""
    pid = identity.partition("@")[0]
    process = find_process(int(pid)) if pid.isdecimal() else None
    return process if process and process.identity == identity else None


def start_detached(command: Sequence[str], output: IO[bytes] | int = subprocess.DEVNULL) -> "subprocess.Popen[bytes]":
    """Start a command in / and in a session of its own, so that it holds no worktree and no terminal's end takes it
    along.
    """
    child = subprocess.Popen(
        command, cwd="/", stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
    )
    threading.Thread(target=child.wait, daemon=True).start()  # a caller that lives on must not keep a zombie
    return child


def own_identity() -> str:
    return process.identity if (process := find_process(os.getpid())) else ""


def process_namespace() -> str:
    """Name the set of processes that this one can see. A sandbox has one of its own, or shows none at all."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return "all" if own_identity() else "none"


def ancestors() -> Iterator[Process]:
    """Yield the ancestors of this process, the nearest first."""
    pid = os.getppid()
    while pid > 1 and (process := find_process(pid)):
        yield process
        pid = process.parent


def terminal_of(pid: int) -> str | None:
    with suppress(OSError):
        if (device := os.readlink(f"/proc/{pid}/fd/0")).startswith("/dev/pts/"):
            return device
    name = _ask_ps(pid, "tty")  # psutil would not know a terminal that was opened after its first answer
    return f"/dev/{name}" if name.strip("?") else None


def panes_of(server: str, variables: Sequence[str]) -> Iterator[tuple[Process, list[str]]]:
    """Yield the processes that a multiplexer has started on terminals for this user, with their values of these
    variables.
    """
    import psutil

    for found in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            is_a_leader = os.getsid(found.pid) == found.pid
            process = find_process(found.pid) if is_a_leader else None
            parent = process and find_process(process.parent)  # whatever a pane starts has its variables too
            if process and parent and server in parent.program:
                # macOS hides the environment of its own shells, but not that of the programs which they start.
                values = found.environ() or next(filter(None, (one.environ() for one in found.children(True))), {})
                if variables[0] in values:
                    yield process, [values.get(name, "") for name in variables]


def foreground(pane_pid: int, tty: str) -> Process | None:
    """Return the program that would read what is typed into a pane, or None if that cannot be told."""
    import psutil

    wanted = foreground_group(pane_pid)
    members = (find_process(pid) for pid in psutil.pids() if wanted and _group_of(pid) == wanted)
    group = [process for process in members if process]
    reader = next((process for process in group if process.pid == process.group), None)
    while reader and (child := _child_with_the_keyboard(reader, group, tty)):
        reader = child._replace(started_by=reader.started_by + (() if reader.is_shell else (reader.identity,)))
    return reader


def _child_with_the_keyboard(parent: Process, group: list[Process], tty: str) -> Process | None:
    """Find the child that reads the terminal.

    Only a shell gives its children a process group. Another program's pager or prompt shares that program's.
    """
    children = [process for process in group if process.parent == parent.pid]
    if parent.is_shell:  # a launcher (`sh -c`, a wrapper script) only waits for its child
        return children[0] if parent.has_a_script and len(children) == 1 else None
    return max(
        (child for child in children if _has_terminal(child.pid, tty)), key=lambda child: child.pid, default=None
    )


def _has_terminal(pid: int, tty: str) -> bool:
    """Say whether a process has the terminal open, and not only for errors.

    Where that cannot be seen, any child may have it.
    """
    try:
        descriptors = [f"/proc/{pid}/fd/{name}" for name in os.listdir(f"/proc/{pid}/fd") if name != "2"]
    except FileNotFoundError:  # as on macOS
        return _lsof_shows(pid, tty)
    except OSError:
        return True
    for descriptor in descriptors:
        with suppress(OSError):  # closed meanwhile
            if os.readlink(descriptor) in (tty, "/dev/tty"):
                return True
    return False


def _lsof_shows(pid: int, tty: str) -> bool:
    command = [shutil.which("lsof") or "/usr/sbin/lsof", "-a", "-p", str(pid), "-d", "^2", "-b", "-Fn"]
    try:
        listed = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout.split(
            "\n"
        )
    except OSError:
        return True
    return f"n{tty}" in listed or "n/dev/tty" in listed


def foreground_group(pid: int) -> int | None:
    """Return the process group that has the keyboard of a process's terminal, which psutil does not tell."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            return int(stat.read().rpartition(b") ")[2].split()[5])
    except (OSError, IndexError):  # as on macOS, or it has just ended
        answer = _ask_ps(pid, "tpgid")
        return int(answer) if answer.isdecimal() else None


def _ask_ps(pid: int, column: str) -> str:
    try:
        done = subprocess.run(["ps", "-p", str(pid), "-o", f"{column}="], capture_output=True, text=True, check=False)
    except OSError:  # there is none, or a sandbox forbids it
        return ""
    return done.stdout.strip()


def _group_of(pid: int) -> int | None:
    try:
        return os.getpgid(pid)
    except OSError:
        return None


@contextmanager
def dependent_group() -> Iterator[int]:
    """Yield a process group that ends if this process is killed."""
    quiet = subprocess.DEVNULL
    guard = ["/bin/sh", "-c", "trap '' HUP INT TERM TTIN TTOU; read _ || kill -9 0"]
    with subprocess.Popen(guard, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0) as leader:
        try:
            yield leader.pid
        finally:
            leader.kill()
