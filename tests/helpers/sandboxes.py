"""Real repositories, processes and panes in a scratch folder."""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from unittest import mock

import forking

import foxroom

SOURCE = Path(__file__).resolve().parents[2]
PATIENCE = 30  # seconds; only a failing test waits this long

_GIT_CONFIG = """\
[user]
name = Ada Dev
email = ada@example.com
[init]
defaultBranch = main
[pull]
rebase = false
[gc]
auto = 0
"""
_KEYLOGGER = """\
import os, sys
with open(sys.argv[1], "ab", buffering=0) as log:
    while data := os.read(0, 65536):
        log.write(data)
"""


def wait_for(condition, what):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting for {what}"
        time.sleep(0.01)
    return value


def processes_in(folder):
    """The processes whose working folder is, or was, below this one."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if os.readlink(link).startswith(str(folder)):
                found.append(link.parent.name)
        except OSError:  # it has ended, or is another user's
            continue
    return found


def message(id, body, *, clock=1, sender="ann", **more):
    """An event as another program would write it."""
    event = {"at": "2026-01-01T00:00:00.000Z", "sender": sender, "type": "message", "to": None, "body": body}
    return {**event, **more, "id": id, "clock": clock}


@contextmanager
def scratch_sandbox():
    # Not tmp_path: a tmux socket's path may be only about a hundred bytes long.
    root = Path(tempfile.mkdtemp(prefix="foxroom-test-")).resolve()
    box = Sandbox(root)
    with mock.patch.dict(os.environ, box.environment, clear=True):  # for the Python API, which runs in this process
        try:
            yield box
        finally:
            box.close()
            shutil.rmtree(root, ignore_errors=True)


@cache
def _initialized_repository():
    """One to copy, which takes a tenth of the time. It holds no event yet, so it does not age."""
    kept = Path(tempfile.mkdtemp(prefix="foxroom-template-"))
    atexit.register(shutil.rmtree, kept)
    with scratch_sandbox() as sandbox:
        return Path(shutil.move(sandbox.initialized("work").path, kept))


class Sandbox:
    """A HOME, a tmux server and a git remote of one test's own."""

    def __init__(self, root):
        self.root = root
        self.remote = root / "remote.git"
        self._processes = []
        (root / ".gitconfig").write_text(_GIT_CONFIG)
        self.environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(root),
            "TMUX_TMPDIR": str(root),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_EDITOR": "true",
            "LANG": "C.UTF-8",
            "TERM": "xterm",
        }
        self.outside = Checkout(self, root)

    def repository(self, name="work", *init_options):
        """Git and nothing else."""
        self.outside.git("init", "--quiet", *init_options, name)
        return Checkout(self, self.root / name)

    def initialized(self, name, *init_options):
        """A repository after `foxroom init`, with no commit and no room."""
        checkout = self.repository(name, *init_options)
        checkout.write("app.py", "print('hello')\n")
        checkout.project("lead").init()
        return checkout

    def team(self, name="work", *init_options):
        """A repository with one commit and the room dev: lead coordinates, and ann and bob are agents."""
        is_as_usual = (self.root / ".gitconfig").read_text() == _GIT_CONFIG and os.environ == self.environment
        if is_as_usual and not init_options:
            checkout = Checkout(self, shutil.copytree(_initialized_repository(), self.root / name))
        else:
            checkout = self.initialized(name, *init_options)
        checkout.project("lead").create_room("dev")
        for agent in ("ann", "bob"):
            checkout.room().join(agent)
        checkout.commit_all("Start")
        return checkout

    def publish(self, checkout):
        object_format = checkout.git("rev-parse", "--show-object-format").strip()
        self.outside.git("init", "--quiet", "--bare", f"--object-format={object_format}", self.remote)
        checkout.git("remote", "add", "origin", self.remote.as_uri())
        checkout.git("push", "--quiet", "--set-upstream", "origin", "main")

    def clone(self, name=None, *options):
        name = name or f"clone-{len(list(self.root.iterdir()))}"
        self.outside.git("clone", "--quiet", *options, self.remote.as_uri(), name)
        return Checkout(self, self.root / name)

    def merge_on_host(self, branch, *, squash=False):
        """As a hosting service does it: in a clone where Foxroom never ran, so with no merge driver."""
        host = self.clone()
        host.git("merge", "--quiet", "--no-commit", "--squash" if squash else "--no-ff", f"origin/{branch}")
        host.git("commit", "--quiet", "--no-edit")
        host.git("push", "--quiet")

    def path_with(self, *programs):
        """An environment whose PATH has only these, as when a GUI starts a program."""
        (folder := self.root / "bare").mkdir(exist_ok=True)
        for program in programs:
            if not (folder / program).exists():
                (folder / program).symlink_to(shutil.which(program))
        return {"PATH": str(folder)}

    def tmux(self, *arguments, expect=0):
        return self.outside.run("tmux", "-f", os.devnull, *arguments, expect=expect).stdout.strip()

    def pane(self, *command):
        return Pane(self, self.tmux("new-session", "-d", "-x", "250", "-y", "60", "-P", "-F", "#{pane_id}", *command))

    def keylogger(self):
        """A pane whose program notes all that is typed into it, for `Pane.typed`."""
        log = self.root / f"typed-{len(list(self.root.iterdir()))}"
        pane = self.pane(sys.executable, "-c", _KEYLOGGER, log)
        pane.log = log
        wait_for(log.exists, "the pane's program to start")
        return pane

    def spawn(self, command, folder, environment):
        output = self.root / f"output-{len(self._processes)}"
        with output.open("w") as file:
            process = Background(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
        process.log = output
        self._processes.append(process)
        return process

    def adopt(self, process):
        """It ends with the test."""
        self._processes.append(process)

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()
        if list(self.root.glob("tmux-*")):
            self.tmux("kill-server", expect=None)


class Background(subprocess.Popen):
    @property
    def output(self):
        return self.log.read_text()

    def wait(self, timeout=None):
        """One that never ends must fail its test, and not hang the run."""
        return super().wait(4 * PATIENCE if timeout is None else timeout)


class Pane:
    def __init__(self, sandbox, id):
        self.sandbox, self.id = sandbox, id

    @property
    def typed(self):
        return self.log.read_text(errors="replace")

    @property
    def visible(self):
        return self.sandbox.tmux("capture-pane", "-p", "-J", "-t", self.id)

    @property
    def screen(self):
        """With all that has scrolled away or been cleared."""
        return self.sandbox.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", self.id)


class Checkout:
    def __init__(self, sandbox, path):
        self.sandbox, self.path = sandbox, path
        self.warnings = []  # those that the Python API gave

    def run(self, *command, expect=0, stdin="", env=None, installed=False):
        """`installed` runs `foxroom` as the installed program, for a test that is about its process."""
        environment = {**self.sandbox.environment, **(env or {})}
        is_forked = not installed and forking.can_fork(command[0], environment)
        done = (forking.run if is_forked else partial(subprocess.run, capture_output=True))(
            [os.fspath(word) for word in command],
            cwd=self.path,
            env=environment,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            timeout=4 * PATIENCE,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
        assert "Traceback" not in done.stderr, done.stderr
        assert expect is None or done.returncode == expect, f"exit {done.returncode}: {done.stdout}{done.stderr}"
        return done

    def git(self, *arguments, **how):
        return self.run("git", *arguments, **how).stdout

    def fox(self, *arguments, **how):
        return self.run("foxroom", *arguments, **how)

    def json(self, *arguments, **how):
        return json.loads(self.fox(*arguments, "--json", **how).stdout)

    def start(self, *arguments, env=None):
        return self.sandbox.spawn(["foxroom", *arguments], self.path, {**self.sandbox.environment, **(env or {})})

    def loop(self, *arguments):
        process = self.start("loop", *arguments)
        wait_for(lambda: "watching" in process.output, "the loop to start")
        return process

    def project(self, actor=None):
        return foxroom.Project(self.path, actor=actor, on_warning=self.warnings.append)

    def room(self, actor=None):
        """The room dev through the Python API, which is far quicker than a command for setting a scene."""
        return self.project(actor).room("dev")

    def allow_floods(self):
        """For a test in which an agent sends in bulk."""
        self.room("lead").patch(rate_limit=0, repeat_window=0, loop_guard=0)

    def messages(self):
        """The text of every message, without marking any read."""
        return [entry.body for entry in self.room().subscribe(limit=None, follow=False) if entry.type == "message"]

    def task(self, id):
        return self.room().tasks.show(id).task

    def task_file(self, id):
        return self.path / f".foxroom/rooms/dev/tasks/{id}.yaml"

    def segments(self):
        return sorted(self.path.glob(".foxroom/rooms/dev/timeline/**/*.jsonl"))

    @property
    def state_folder(self):
        return self.path / self.git("rev-parse", "--git-common-dir").strip() / "foxroom"

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def add_segment(self, name, *events):
        return self.write(
            f".foxroom/rooms/dev/timeline/{name}.jsonl", "".join(json.dumps(event) + "\n" for event in events)
        )

    def commit_all(self, message="Work"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)

    def tracked_changes(self):
        return self.git("status", "--porcelain", "--untracked-files=no").splitlines()

    def worktree(self, name, start="HEAD"):
        self.git("worktree", "add", "--quiet", "-b", name, self.sandbox.root / name, start)
        return Checkout(self.sandbox, self.sandbox.root / name)
