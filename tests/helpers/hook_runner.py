"""A process that passes for an agent CLI, and runs hooks and commands as its children when it is told to."""

import json
import shlex
import subprocess
import sys

_HOST = """\
import json, subprocess, sys
for line in sys.stdin:
    command, given = json.loads(line)
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    print(json.dumps([done.returncode, done.stdout, done.stderr]), flush=True)
"""
EVENTS = {
    "claude": {"prompt": "UserPromptSubmit", "step": "PostToolUse", "stop": "Stop", "dialog": "PermissionRequest"},
    "codex": {"prompt": "UserPromptSubmit", "step": "PreToolUse", "stop": "Stop", "dialog": "PermissionRequest"},
    "gemini": {"prompt": "BeforeAgent", "step": "AfterTool", "stop": "AfterAgent", "dialog": "Notification"},
}
_MARKS = {
    "claude": lambda session: {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session},
    "codex": lambda session: {"CODEX_THREAD_ID": session},
    "gemini": lambda _: {"GEMINI_CLI": "1"},
}


def host_command(sandbox, cli):
    if not (program := sandbox.root / "agents" / cli).exists():
        sandbox.outside.write(f"agents/{cli}", _HOST)
    return [sys.executable, "-S", str(program)]


def payload(checkout, event, session="session-one", **fields):
    return json.dumps({"hook_event_name": event, "session_id": session, "cwd": str(checkout.path), **fields})


def context_in(output):
    """What the model would get."""
    said = json.loads(output or '{"reason": ""}')
    return said["reason"] if "reason" in said else said["hookSpecificOutput"]["additionalContext"]


class Agent:
    def __init__(self, checkout, cli="claude", name="bob", session="session-one", *, arguments=(), env=None):
        self.checkout, self.cli, self.session = checkout, cli, session
        named = {"FOXROOM_ACTOR": name} if name else {}
        self.process = subprocess.Popen(
            [*host_command(checkout.sandbox, cli), *arguments],
            cwd=checkout.path,
            env={**checkout.sandbox.environment, "FOXROOM_DEBUG": "1", **named, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        checkout.sandbox.adopt(self)

    @property
    def marks(self):
        """The variables that the commands which it runs get."""
        return _MARKS[self.cli](self.session)

    def run(self, *command, stdin=""):
        self.process.stdin.write(json.dumps([command, stdin]) + "\n")
        self.process.stdin.flush()
        code, output, errors = json.loads(self.process.stdout.readline())
        assert code == 0, errors
        return output, errors

    def fox(self, *arguments):
        return self.run("env", *(f"{name}={value}" for name, value in self.marks.items()), "foxroom", *arguments)[0]

    def payload(self, event, **fields):
        return payload(self.checkout, EVENTS[self.cli].get(event, event), self.session, **fields)

    def raw(self, event, **fields):
        output, errors = self.run("foxroom", "agent-hook", self.cli, stdin=self.payload(event, **fields))
        assert errors == ""
        return output

    def hears(self, event="step", **fields):
        return context_in(self.raw(event, **fields))

    def at_work(self):
        self.hears("SessionStart")
        self.hears("prompt")
        return self

    def its_child_hears(self, cli, event):
        """The child is an agent too, and inherits the environment."""
        request = json.dumps([["foxroom", "agent-hook", cli], payload(self.checkout, event, "of-the-child")])
        output, _ = self.run("sh", "-c", f"{shlex.join(host_command(self.checkout.sandbox, cli))}; :", stdin=request)
        return context_in(json.loads(output)[1])

    def kill(self):
        self.process.kill()

    def wait(self):
        with self.process:
            pass

    def crash(self):
        self.kill()
        self.wait()
