"""From whoever starts an agent to the wrapper that runs it.

It goes in a private file: arguments can be seen by all, and a multiplexer's server has an environment of its own.
"""

import json
import os
import shutil
import sys
import sysconfig
import threading
import time
from collections.abc import Mapping
from typing import NamedTuple

from foxroom.agent_clis import AGENT_CLIS
from foxroom.core import files
from foxroom.core.errors import FoxroomError
from foxroom.features.agents import wrapping
from foxroom.features.members.agent_records import (
    LAST_SCREEN,
    agent_record,
    keep_launch,
    keep_record,
    launch_of,
    was_stopped,
)
from foxroom.features.watching.home import Home, from_main_checkout
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.terminals.here import ENDPOINT_VARIABLE
from foxroom.terminals.processes import own_identity
from foxroom.terminals.wrapped import ask_to_end

_LOOK_EVERY = 1.0  # seconds
# These describe a terminal, so a new program takes them from its own.
_OF_THE_TERMINAL = (
    *("TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES"),
    *("TMUX", "TMUX_PANE", "ZELLIJ", "ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME"),
)
_OF_THE_STARTER = (
    *("FOXROOM_ACTOR", "FOXROOM_ROOM", ENDPOINT_VARIABLE, "FOXROOM_NO_HOOKS", "FOXROOM_PROMPT"),
    "FOXROOM_WORKTREE_NUMBER",
    *(f"FOXROOM_{name}" for name in ("MESSAGE", "SENDER", "THREAD", "KIND", "SUBJECT", "COMMAND", "ARGS")),
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"),  # as in a git hook or alias
)
_OF_A_PARENT_AGENT = ("CLAUDE_CODE_MESSAGING_", "CLAUDE_CODE_CHILD_", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PID")


class Handover(NamedTuple):
    name: str
    folder: str
    endpoint: str
    command: list[str]
    environment: Mapping[str, str]
    resumes: bool


def personal_variables() -> list[str]:
    """Return this process's variables that would make another process pass for it."""
    known = {*_OF_THE_STARTER, *(name for cli in AGENT_CLIS for name in (*cli.marks, cli.session_variable))}
    return [name for name in os.environ if name in known or name.startswith(_OF_A_PARENT_AGENT)]


def environment_for_an_agent() -> dict[str, str]:
    """Return this process's environment, less what says who or where it is. `foxroom` is on its PATH."""
    dropped = {*personal_variables(), *_OF_THE_TERMINAL, "PWD", "OLDPWD"}
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    if shutil.which("foxroom") is None:
        kept["PATH"] = os.pathsep.join([kept.get("PATH", os.defpath), sysconfig.get_path("scripts")])
    return kept


def offer(handover: Handover) -> list[str]:
    """Return the command that takes it."""
    files.replace(path := f"{handover.endpoint}.json", json.dumps(handover._asdict()).encode())
    return [sys.executable, "-P", "-m", "foxroom", "pane", "serve", "--handover", path]


def withdraw(endpoint: str) -> None:
    files.remove(f"{endpoint}.json")


def take(path: str) -> Handover:
    if (content := files.read(path)) is None:
        raise _too_late()
    files.remove(path)
    return Handover(**json.loads(content))


def serve(store: Store, handover: Handover) -> int:
    """Return the program's exit code. Nobody may be looking at this terminal, so a failure is also left as a note."""

    def check_in(session: Session) -> None:
        if (latest := launch_of(session.local, name)) is None or latest.endpoint != handover.endpoint:
            raise _too_late()
        keep_launch(session.local, name, latest._replace(wrapper=own_identity()))

    name, store = handover.name, from_main_checkout(store)
    try:
        store.run(check_in)
        code = _run(store, handover)
    except (FoxroomError, OSError, ValueError) as error:
        store.local.cache(LAST_SCREEN, name, value={"endpoint": handover.endpoint, "text": str(error)})
        raise
    if handover.resumes and 0 < code < 128 and not was_stopped(store.local, name):
        store.run(lambda session: _give_up_session(session, name))
    return code


def _run(store: Store, handover: Handover) -> int:
    if (launch := launch_of(store.local, handover.name)) is None:
        raise _too_late()
    os.chdir(handover.folder)
    terminal = {name: os.environ[name] for name in _OF_THE_TERMINAL if name in os.environ and launch.backend}
    environment = {"TERM": "xterm-256color", **handover.environment, **terminal, "PWD": handover.folder}
    with Home(store) as repository:
        threading.Thread(target=_end_with, args=(repository,), daemon=True).start()
        how = {"type_into": launch.type_into, "headless": launch.backend is None}
        return wrapping.serve(store, launch.id, launch.room, handover.command, environment, handover.endpoint, **how)


def _end_with(repository: Home) -> None:
    """End the agent once its repository is gone.

    No command could find the agent any more. The second look lets an `rm -r` finish before anything is written.
    """
    misses = 0
    while misses < 2:
        time.sleep(_LOOK_EVERY)
        misses = 0 if repository.exists() else misses + 1
    ask_to_end(os.getpid())


def _give_up_session(session: Session, name: str) -> None:
    """Forget a session that failed before any hook ran, so that the next start is afresh."""
    if (record := agent_record(session.local, name)) and not record.process:
        keep_record(session.local, name, record._replace(resumable=False))


def _too_late() -> FoxroomError:
    return FoxroomError("launch_failed", "This pane's agent was started once already.", "Run: foxroom up")
