"""The real agent CLIs in a sandbox: a scratch HOME, a dummy key, and the mock model as their only way out."""

import json
import os
import re
import shlex
import signal
import time
from contextlib import suppress
from pathlib import Path

from mock_model import MockModel

from foxroom.agent_clis.adapter import adapter_for
from foxroom.agent_clis.looking import DRAFT, READY, look
from foxroom.core.screen import from_ansi
from foxroom.terminals.tmux import Tmux
from foxroom.terminals.wrapped import WrappedTerminal

CLIS = ("claude", "codex", "gemini")
_PATIENCE = 60  # seconds; only a failing test waits this long
_AFTER_A_PASTE = 0.3  # seconds in which a CLI takes Enter for part of it, with no sign on its screen
_KEY = "sk-ant-dummy-" + "0" * 20
_CODEX = """\
model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
[projects."{project}"]
trust_level = "trusted"
"""
_CODEX_RULE = 'prefix_rule(pattern=["{}"], decision="allow")\n'  # which also lets it out of the sandbox
_GEMINI = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "model": {"name": "gemini-2.5-flash"},
}
_GEMINI_POLICY = """\
[[rule]]
toolName = "run_shell_command"
commandPrefix = ["foxroom", "echo"]
decision = "allow"
allowRedirection = true
priority = 100
"""


class Rig:
    """`work` has the room dev, which the git user coordinates. The agents trust it."""

    def __init__(self, sandbox, tools):
        self.sandbox, self.model, self.agents = sandbox, MockModel(), []
        url, scratch = self.model.url, sandbox.root / "tmp"
        scratch.mkdir(mode=0o700)
        sandbox.environment |= {
            "PATH": os.pathsep.join([*tools, sandbox.environment["PATH"]]),
            "SHELL": "/bin/bash",
            **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(scratch)),
            **{name: url for proxy in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY") for name in (proxy, proxy.lower())},
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
            **dict.fromkeys(("ANTHROPIC_API_KEY", "GEMINI_API_KEY", "MOCK_API_KEY"), _KEY),
            **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), url),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            **dict.fromkeys(("OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_DEFAULT_PLUGINS"), "1"),
        }
        os.environ.update(sandbox.environment)
        self.work = sandbox.repository()
        for name in ("app.py", "example.com"):  # the second ends the git user's name, after an @
            self.work.write(name, "# words of a file that nobody asked for\n")
        self.work.project().init()
        self.work.project().create_room("dev")
        self.room = self.work.room()
        self.room.patch(rate_limit=0, repeat_window=0, loop_guard=0, pulse_interval=0)
        self.work.commit_all("Start")
        self._configure(str(self.work.path))

    def _configure(self, project):
        write = self.sandbox.outside.write
        claude = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "customApiKeyResponses": {"approved": [_KEY[-20:]]},
            "projects": {project: {"hasTrustDialogAccepted": True}},
        }
        write(".claude.json", json.dumps(claude))
        permissions = {"defaultMode": "default", "allow": ["Bash(foxroom:*)"]}
        write(".claude/settings.json", json.dumps({"permissions": permissions}))
        write(".codex/config.toml", _CODEX.format(url=self.model.url, project=project))
        write(".codex/rules/echo.rules", _CODEX_RULE.format("echo"))
        provider = {"anthropic": {"options": {"baseURL": f"{self.model.url}/v1"}}}
        opencode = {"provider": provider, "model": "anthropic/claude-sonnet-4-5", "autoupdate": False}
        write(".config/opencode/opencode.json", json.dumps(opencode))
        write(".gemini/settings.json", json.dumps(_GEMINI))
        write(".gemini/policies/tests.toml", _GEMINI_POLICY)
        write(".gemini/trustedFolders.json", json.dumps({str(self.sandbox.root): "TRUST_FOLDER"}))

    def forget_own_rules(self):
        """Leave the agents with no permission but what Foxroom gives them."""
        self.sandbox.outside.write(".claude/settings.json", json.dumps({"permissions": {"defaultMode": "default"}}))
        for name in (".codex/rules/echo.rules", ".gemini/policies/tests.toml"):
            (self.sandbox.root / name).unlink()

    def why_codex_has_no_sandbox(self):
        """It needs user namespaces, which some machines forbid."""
        tried = self.work.run("codex", "sandbox", "--", "true", expect=None)
        return (tried.stderr.strip() or "it failed") if tried.returncode else None

    def up(self, *clis, meanwhile=None, options=()):
        """With hooks, under the wrapper and with the loop. Each is named after its CLI, and has had its first turn.

        `meanwhile` is sent to each while it starts.
        """
        team = self.work.json("up", *(f"{cli}={cli}" for cli in clis), *options)
        panes = {agent["id"]: agent["delivery_binding"]["mux_pane_id"] for agent in team["agents"]}
        agents = [Agent(self, cli, panes[cli]) for cli in clis]
        for agent in agents:
            if meanwhile:
                agent.send(meanwhile)
            agent.trust_hooks()
        for agent in agents:
            agent.receives(f"You are {agent.name}")
            agent.rests()
        return agents

    def by_hand(self, cli, *arguments, name=None, checkout=None):
        """From a shell in a plain pane."""
        how = ("-d", "-x", "100", "-y", "30", "-P", "-F", "#{pane_id}", "-c", (checkout or self.work).path)
        agent = Agent(self, cli, self.sandbox.tmux("new-session", *how, "env", "PS1=ready>", "bash", "--norc"), name)
        agent.shows("ready>")
        agent.press(shlex.join([cli, *arguments]), "Enter")
        return agent

    def wait_for(self, condition, what):
        deadline = time.monotonic() + _PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, f"still waiting for {what}\n{self._scene()}"
            time.sleep(0.1)
        return value

    def _scene(self):
        screens = [f"{agent.name}: {agent.screen().text}" for agent in self.agents]
        return "\n".join([*screens, self.work.fox("status", "dev").stdout])

    def processes(self):
        """The ids of those that have this sandbox's HOME, which only its test can have started."""
        mark, found = f"HOME={self.sandbox.root}".encode(), []
        for environment in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                found += [int(environment.parent.name)] * (mark in environment.read_bytes().split(b"\0"))
        return found

    def close(self):
        """The loop, Codex's daemon and an agent with no pane all outlive tmux."""
        while running := self.processes():
            for pid in running:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        self.model.close()


class Agent:
    """One CLI, as its user and its model see it."""

    def __init__(self, rig, cli, pane, name=None):
        self.rig, self.cli, self.pane, self.name = rig, cli, pane, name or cli
        self.requests = rig.model.requests[cli]
        rig.agents.append(self)

    def screen(self):
        if self.pane is None:
            binding = self.rig.work.project().agents.get(self.name).delivery_binding
            return WrappedTerminal(binding.transport_endpoint).screen()
        return Tmux().screen(pane) if (pane := Tmux().pane(self.pane)) else from_ansi("")

    def shows(self, text):
        self.rig.wait_for(lambda: text in self.screen().text, f"{text!r} on the screen")

    def look(self):
        return look(adapter_for(self.cli), self.screen())

    def becomes(self, *states):
        self.rig.wait_for(lambda: self.look().state in states, f"{self.name} to be {' or '.join(states)}")

    def status(self):
        return next((member for member in self.rig.room.status().members if member.id == self.name), None)

    def rests(self):
        """Until its turn is over, and nothing waits for it."""

        def is_resting():
            status = self.status()
            return (
                status and not status.undelivered and status.activity in (None, "idle") and self.look().state == READY
            )

        self.rig.wait_for(is_resting, f"{self.name} to rest")

    def is_held_back(self, why):
        """The loop has tried, and has said why it will not."""
        self.rig.wait_for(lambda: re.search(why, self.status().undelivered_why or ""), f"the reason {why!r}")

    def press(self, *keys):
        if self.pane:
            self.rig.sandbox.tmux("send-keys", "-t", self.pane, *keys)
        else:
            self.rig.work.fox("mux", "read", self.name)
            self.rig.work.fox("mux", "keys", self.name, *keys)

    def draft(self, text):
        self.rig.sandbox.tmux("set-buffer", text, ";", "paste-buffer", "-dp", "-t", self.pane)
        self.rig.wait_for(lambda: self.look()[:2] == (DRAFT, text), f"the draft {text!r}")

    def clear_draft(self):
        """Escape may put the last prompt back in the input."""
        self.rig.wait_for(lambda: self.look().state == READY or self.press("C-u", "BSpace"), "an empty input")

    def prompt(self, text, *steps):
        """Its user submits this, and the model answers with these steps."""
        self.becomes(READY)
        self.rig.model.plan(self.cli, *steps)
        self.draft(text)
        self.submit(text)
        return steps

    def enter(self):
        time.sleep(_AFTER_A_PASTE)
        self.press("Enter")

    def submit(self, text):
        self.enter()
        return self.receives(text)

    def is_looked_at(self):
        """Its user attaches to its session."""
        self.rig.sandbox.pane("env", "-u", "TMUX", "tmux", "attach", "-t", self.pane)

    def trust_hooks(self):
        """Codex has its user review new hooks."""
        if self.cli == "codex":
            self.shows("Hooks need review")
            # It drops the keys of the dialog's first moments. This one only selects, however often it comes.
            self.rig.wait_for(lambda: "› 2." in self.screen().text or self.press("2"), "the choice to trust them")
            self.press("Enter")

    def send(self, text, **how):
        return self.rig.room.send(text, to=self.name, **how)

    def receives(self, text):
        """The first request that has it."""
        return self.rig.wait_for(
            lambda: next((request for request in self.requests if text in request.news), None),
            f"the model to get {text!r} from {self.name}",
        )

    def times_told(self, text):
        return max((request.conversation.count(text) for request in self.requests), default=0)
