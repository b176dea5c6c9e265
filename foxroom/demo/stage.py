"""The demo's scaffolding: a scratch folder with a HOME and a tmux server of its own."""

import json
import os
import shlex
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from foxroom.core.errors import FoxroomError

PATIENCE = 60  # seconds; only a failing demo waits this long
_LONGEST_TMPDIR = 70  # bytes; the whole path of tmux's socket may have about a hundred
_PYTHONS_OWN = ("PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH")  # it may not start, or find us, without these
_STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GIT_CONFIG = "[init]\ndefaultBranch = main\n[pull]\nrebase = false\n[maintenance]\nauto = false\n"
_INSTALLERS = {
    "brew": "brew install",
    "apt-get": "sudo apt-get install",
    "dnf": "sudo dnf install",
    "pacman": "sudo pacman -S",
    "zypper": "sudo zypper install",
    "apk": "sudo apk add",
}
_signals: list[int] = []  # acted on only while waiting: an exception in the middle of a spawn would lose the child


class DemoFailed(FoxroomError):
    def __init__(self, why: str) -> None:
        super().__init__("demo_failed", f"The demo failed: {why}", "Check that git and tmux work here, and try again.")


def heading(text: str) -> None:
    print(f"\n{_bold(f'== {text}')}", flush=True)


def say(text: str) -> None:
    print(f"\n{textwrap.fill(text, 100)}", flush=True)


def check(claim: str, holds: bool) -> None:
    if not holds:
        raise DemoFailed(f"this does not hold: {claim}")
    print(f"  ok: {claim}", flush=True)


def wait_until(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not _signals and not condition():
        if time.monotonic() > deadline:
            raise DemoFailed(f"gave up waiting until {what}")
        time.sleep(0.01)
    if _signals:
        raise KeyboardInterrupt


class Stage:
    def __init__(self, root: Path, cleanup: ExitStack) -> None:
        self.root, self.cleanup = root, cleanup
        self._socket = root / "tmux"
        (root / ".gitconfig").write_text(_GIT_CONFIG)
        # This very Foxroom, whether PATH has it, another, or none.
        (root / "bin").mkdir()
        (root / "bin/foxroom").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m foxroom "$@"\n')
        (root / "bin/foxroom").chmod(0o755)
        # Built from nothing, so that the caller's tmux, git, Foxroom and agent variables stay out.
        self.environment = {
            **{name: os.environ[name] for name in _PYTHONS_OWN if name in os.environ},
            "PYTHONUSERBASE": site.getuserbase(),  # or another HOME would hide a `pip install --user`
            "PATH": os.pathsep.join([str(root / "bin"), os.environ.get("PATH", os.defpath)]),
            "HOME": str(root),
            "TMPDIR": str(root),
            "TMUX": f"{self._socket},0,0",  # how `foxroom join` finds the private server
            "GIT_CONFIG_NOSYSTEM": "1",
            "LANG": "C.UTF-8",
        }

    def run(self, command: list[str], folder: Path) -> str:
        with tempfile.TemporaryFile(dir=self.root) as file, self.process(command, folder, file) as process:
            wait_until(f"`{' '.join(command)}` ends", lambda: process.poll() is not None)
            file.seek(0)
            output = file.read().decode().rstrip()
        if process.returncode:
            raise DemoFailed(f"`{' '.join(command)}` exited with {process.returncode}:\n{output}")
        return output

    @contextmanager
    def process(self, command: list[str], folder: Path, output: IO[Any]) -> Iterator[subprocess.Popen[bytes]]:
        """Run a command in a process group of its own, which is ended on the way out if it still runs."""
        with subprocess.Popen(
            command,
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def tmux(self, *arguments: str) -> str:
        return self.run(["tmux", "-u", "-S", str(self._socket), "-f", os.devnull, *arguments], self.root)

    def stop_tmux(self) -> None:
        command = ["tmux", "-S", str(self._socket), "kill-server"]  # fails if there is none, which is as good
        subprocess.run(command, env=self.environment, capture_output=True, start_new_session=True, check=False)

    def remote(self) -> None:
        self.run(["git", "init", "--quiet", "--bare", "remote.git"], self.root)

    def clone(self, name: str) -> "Clone":
        user = ["-c", f"user.name={name}", "-c", f"user.email={name}@example.com"]
        self.run(["git", "clone", "--quiet", *user, "remote.git", name], self.root)
        return Clone(self, name)


class Clone:
    def __init__(self, stage: Stage, name: str) -> None:
        self._stage, self._name, self.path = stage, name, stage.root / name

    def beside(self, name: str) -> "Clone":
        """Return the checkout in another folder of the stage."""
        return Clone(self._stage, name)

    def show(self, command: str) -> str:
        """Run a shell command for the viewer, and return its output."""
        self._prompt(command)
        output = self.quietly(command)
        _quote(output)
        return output

    def quietly(self, command: str) -> str:
        return self._stage.run(["sh", "-c", command], self.path)

    def ask(self, command: str) -> Any:
        return json.loads(self.quietly(f"{command} --json"))

    def start(self, command: str, *, ready: str) -> None:
        """Leave a command running until the demo ends."""
        self._prompt(f"{command} &")
        log = self._stage.root / f"{self._name}.log"
        with log.open("w") as file:
            process = self._stage.cleanup.enter_context(self._stage.process(command.split(), self.path, file))
        wait_until(f"`{command}` is ready", lambda: ready in log.read_text() or process.poll() is not None)
        _quote(log.read_text())
        if process.poll() is not None:
            raise DemoFailed(f"`{command}` exited with {process.returncode}")

    def open_pane(self, *program: str) -> "Pane":
        options = ("-d", "-x", "200", "-y", "50", "-c", str(self.path), "-P", "-F", "#{pane_id}")
        return Pane(self._stage, self._stage.tmux("new-session", *options, *program))

    def _prompt(self, command: str) -> None:
        print(_bold(f"{self._name}$ {command}"), flush=True)


class Pane:
    def __init__(self, stage: Stage, id: str) -> None:
        self._stage, self.id = stage, id
        self._lines_shown = 0

    def text(self) -> str:
        return self._stage.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", self.id)

    def show_once_it_says(self, words: str) -> None:
        """Print what is new on the screen."""
        wait_until(f"the pane says {words!r}", lambda: words in self.text())
        lines = self.text().splitlines()
        print(_bold(f"tmux pane {self.id}:"))
        for line in lines[self._lines_shown :]:
            _quote(textwrap.indent("\n".join(textwrap.wrap(line, 100, break_on_hyphens=False)), "| "))
        self._lines_shown = len(lines)


def perform(story: Callable[[Stage], None]) -> None:
    """Run the story, and remove all that it made however it ends."""
    if missing := [program for program in ("git", "tmux") if shutil.which(program) is None]:
        raise FoxroomError(
            f"no_{missing[0]}",
            f"The demo needs {' and '.join(missing)}, which it did not find.",
            f"Install it, then run this again: {_installer()} {' '.join(missing)}",
        )
    for number in _STOPPING:
        signal.signal(number, lambda received, _: _signals.append(received))
    parent = Path(tempfile.gettempdir()).resolve()
    with ExitStack() as cleanup:
        fits = len(os.fsencode(parent)) <= _LONGEST_TMPDIR
        root = Path(tempfile.mkdtemp(prefix="foxroom-demo-", dir=parent if fits else "/tmp")).resolve()
        cleanup.callback(_remove, root)
        stage = Stage(root, cleanup)
        cleanup.callback(stage.stop_tmux)
        story(stage)


def _installer() -> str:
    usual = _INSTALLERS["brew" if sys.platform == "darwin" else "apt-get"]
    return next((command for manager, command in _INSTALLERS.items() if shutil.which(manager)), usual)


def _remove(root: Path) -> None:
    deadline = time.monotonic() + PATIENCE
    while root.exists() and time.monotonic() < deadline:  # a pane's program may write once more as it dies
        shutil.rmtree(root, ignore_errors=True)


def _quote(output: str) -> None:
    if output:
        print(textwrap.indent(output.rstrip(), "  "), flush=True)


def _bold(text: str) -> str:
    return f"\x1b[1m{text}\x1b[0m" if sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text
