"""Stand-in agents that Foxroom starts, on a PATH where no real one can be found."""

import json
import os
import shutil
import signal
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import stand_in_agent
from sandboxes import wait_for

from foxroom.terminals.processes import find_process

_TOOLS = "git tmux sh ps env cat tr sleep head touch yes"


@contextmanager
def confined(sandbox, *more_tools):
    """Afterwards, every process that has the sandbox's HOME is ended."""
    tools = sandbox.root / "tools"
    tools.mkdir()
    for tool in {*_TOOLS.split(), *more_tools}:
        (tools / tool).symlink_to(shutil.which(tool))
    (tools / "foxroom").symlink_to(Path(sys.executable).with_name("foxroom"))
    os.environ["PATH"] = sandbox.environment["PATH"] = str(tools)
    stand_in_agent.install(sandbox)
    try:
        yield sandbox
    finally:
        wait_for(lambda: not _end_processes(sandbox), "the sandbox's processes to end")


def processes(sandbox):
    """The command lines of those that were started in it, by id."""
    found = {}
    for file in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            is_ours = f"HOME={sandbox.root}".encode() in file.read_bytes().split(b"\0")
            if is_ours and (process := find_process(int(file.parent.name))):
                found[process.pid] = " ".join(process.argv)
    return found


def program(sandbox, name, script):
    (path := sandbox.root / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def starts(checkout, name, count=1):
    """The arguments of each of an agent's starts, once there have been so many. Its permissions are left out."""
    wait_for(lambda: len(stand_in_agent.logged(checkout.sandbox, name, "arguments")) >= count, f"{name} to start")
    logged = stand_in_agent.logged(checkout.sandbox, name, "arguments")
    return [[word for word in words if not word.startswith("--allowedTools=")] for words in logged]


def folder_of(checkout, name):
    starts(checkout, name)
    return Path(stand_in_agent.logged(checkout.sandbox, name, "folder")[-1])


def hears(checkout, name, text):
    turns = lambda: stand_in_agent.logged(checkout.sandbox, name, "turn")  # noqa: E731
    wait_for(lambda: any(text in turn for turn in turns()), f"{name} to hear {text!r}")


def states(checkout):
    return {agent.id: agent.state for agent in checkout.project().agents.list()}


def type_to(checkout, name, *keys):
    pane = checkout.project().agents.get(name).delivery_binding.mux_pane_id
    checkout.sandbox.tmux("send-keys", "-t", pane, *keys)


def make_exit(checkout, name):
    type_to(checkout, name, "QUIT", "Enter")
    wait_for(lambda: states(checkout)[name] == "exited", f"{name} to exit")


def hook(checkout, name, event, session="session-0001", **more):
    """What the hook tells the agent."""
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(checkout.path), **more}
    said = checkout.fox("agent-hook", "claude", stdin=json.dumps(payload), env={"FOXROOM_ACTOR": name}).stdout
    return said and json.loads(said)["hookSpecificOutput"]["additionalContext"]


def _end_processes(sandbox):
    left = processes(sandbox)
    for pid in left:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return left
