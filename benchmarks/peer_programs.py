"""hcom and Backlog.md, each set up in a scratch repository. scripts/find-peers installs them."""

import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime
from functools import cache
from itertools import count
from pathlib import Path

from measuring import fresh_text
from sandboxes import SOURCE, Checkout
from scene import SMALL, Scene

_BACKLOG_OPTIONS = "--integration-mode none --check-branches false --include-remote false --auto-open-browser false"
_numbers = count()


class Hcom:
    """Has the agents ann and bob, and ten messages. A new one takes the place of the last."""

    def __init__(self, scene: Scene) -> None:
        self.checkout = scene.sandbox.repository(f"hcom-{next(_numbers)}")
        self._program, self._folder = str(_installed()[0] / "hcom"), self.checkout.path / ".hcom"
        scene.sandbox.environment["HCOM_DIR"] = str(self._folder)
        self.checkout.write(".hcom/.tmp/flags/update_check", "")  # it takes the check for done, and stays offline
        for name in ("ann", "bob"):
            self.checkout.run(self._program, "start", "--as", name)
        for _ in range(SMALL):
            self.checkout.run(*self.send())

    def send(self, text: str | None = None) -> list[str]:
        return [self._program, "send", "@bob", "--name", "ann", "--quiet", "--", text or fresh_text()]

    def read(self) -> list[str]:
        return [self._program, "events", "--type", "message", "--last", str(SMALL)]

    def listen(self, seconds: int) -> list[str]:
        return [self._program, "listen", str(seconds), "--name", "bob", "--json"]

    def inbox(self) -> list[str]:
        """Its check for unread messages waits if there are none, so this first sends one."""
        self.checkout.run(*self.send())
        return self.listen(1)

    def is_listening(self) -> bool:
        return '"status":"listening"' in self.checkout.run(self._program, "list", "bob", "--json").stdout

    def last_sent_at(self) -> datetime:
        """Its output has only whole seconds."""
        with closing(sqlite3.connect(self._folder / "hcom.db")) as database:
            (at,) = database.execute("SELECT max(timestamp) FROM events WHERE type = 'message'").fetchone()
        return datetime.fromisoformat(at)


def backlog_program() -> str:
    """The native one. What npm puts on PATH would first start Node.js."""
    return str(next(_installed()[1].parent.glob("backlog.md-*/backlog")))


@cache
def backlog_with(scene: Scene, tasks: int) -> Checkout:
    """It makes the first task itself, and the rest are copies. Its look at other branches and the remote is off."""
    checkout = scene.sandbox.repository("backlog")
    checkout.run(backlog_program(), "init", "bench", "--defaults", *_BACKLOG_OPTIONS.split())
    checkout.run(backlog_program(), "task", "create", "Task 1")
    (first,) = checkout.path.glob("backlog/tasks/*.md")
    for number in range(2, tasks + 1):
        text = first.read_text().replace("TASK-1", f"TASK-{number}").replace("Task 1", f"Task {number}")
        text = text.replace("ordinal: 1000", f"ordinal: {number * 1000}")
        checkout.write(f"backlog/tasks/task-{number} - Task-{number}.md", text)
    checkout.commit_all()
    assert checkout.run(backlog_program(), "task", "list", "--plain").stdout.count("TASK-") == tasks
    return checkout


@cache
def _installed() -> list[Path]:
    command = ["sh", SOURCE / "scripts/find-peers", "--install"]
    return list(map(Path, subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()))
