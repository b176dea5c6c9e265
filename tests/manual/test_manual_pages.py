"""The commands of these pages run as they are printed."""

import re
import socket

import pytest
import stand_in_agent
from manual import blocks, part
from sandboxes import message, wait_for
from stand_in_teams import confined, program

from foxroom.core import clock

UNDER_WAY = {
    "agents": "guide/agents<Shifts",
    "cli": "guide/install#The command line",
    "console": "guide/console",
    "git": "guide/git<Pull requests",
    "http": "reference/http",
    "install": "guide/install<The command line",
    "loop": "guide/delivery#The loop",
    "migrating": "guide/moving-in#Coming from another tool",
    "pull-requests": "guide/git#Pull requests",
    "scale": "guide/sync#Scale",
    "security": "guide/security",
    "sync": "guide/sync<Scale",
    "task-files": "guide/tasks#Task files",
    "troubleshooting": "guide/troubleshooting",
}
FROM_THE_START = (
    "reference/mail",
    "guide/rooms#Finding things",
    "guide/tasks#Reservations",
    "guide/plans",
    "guide/tasks#The task graph",
)
FOREGROUND = re.compile(r"foxroom (serve|agent run|loop --sync)|curl .* -N ")


def blocks_of(name):
    return blocks(part(name), "sh")


@pytest.mark.parametrize("name", FROM_THE_START)
def test_the_commands_run_in_order(sandbox, name):
    checkout = sandbox.repository()
    checkout.project().init()
    assert "error" not in checkout.run("sh", "-ec", "\n".join(blocks_of(name))).stderr


def mid_project(sandbox):
    """A repository with all that the pages name: members, ids, files, a history, a branch and a remote."""
    work = sandbox.repository()
    work.project().init()
    work.project().create_room("dev")
    for name in ("ann", "bob"):
        work.room().join(name)
    task = {**message("7k2q9xw4ab3c", ""), "type": "task.added", "task": "7k2q9xw4ab3c", "title": "Cap the retries"}
    reminder = message("r5tn", "Look", clock=3, to="bob", remind={"every": "15m", "max_iterations": 3})
    reminder["at"] = clock.to_iso(clock.now_ms())  # or it is due, and the doctor asks for a loop
    work.add_segment("earlier", task, message("3f8w", "Is it safe?", clock=2, to="bob"), reminder)
    work.write("src/retry.py", "pass\n" * 50)
    for _ in range(21):
        work.commit_all()
    for tag in ("v1.2", "3f9c2ab"):
        work.git("tag", tag)
    sandbox.publish(work)
    work.git("branch", "pr-12")
    return work


@pytest.mark.parametrize("name", UNDER_WAY)
def test_the_commands_run_in_a_project_that_is_under_way(sandbox, name):
    work, running = mid_project(sandbox), []
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    text = (
        "".join(blocks_of(UNDER_WAY[name]))
        .replace("7420", port)
        .replace("foxroom serve ", f"foxroom serve --port {port} ")
    )
    token = re.search(r"TOKEN=.*", text)
    with confined(sandbox, "curl", "foxroom-mail", "ps", "dirname"):
        stand_in_agent.install(sandbox, "claude", "codex")
        program(sandbox, "notify-send", "")
        for line in text.splitlines():
            command = f"{token[0]}; {line}" if "$TOKEN" in line else line
            if name == "agents" and ("acp" in line or "opencode" in line):
                continue  # tests/agents runs these with the real programs
            if name == "agents" and line.startswith("foxroom restore"):
                work.fox("agent", "stop", "coder")
            if name == "agents" and "--agent claude" in line and "agent run" in line:
                program(sandbox, "claude", "echo Fine")
            if name == "git" and line.startswith("git commit"):
                work.git("add", work.write("src/retry.py", "attempts = 5\n"))
            if not FOREGROUND.search(line):
                assert "error" not in (done := work.run("sh", "-ec", command)).stderr + done.stdout[:10], line
                continue
            running.append(process := sandbox.spawn(["sh", "-ec", command], work.path, sandbox.environment))
            wait_for(lambda process=process: process.output, f"{line} to start")
        assert [process.output for process in running if process.poll() is not None] == []
