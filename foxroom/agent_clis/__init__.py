"""Recognising agent CLIs, which every command does. The rest that differs is in their adapters.

Nothing here knows about rooms.
"""

import os
from collections.abc import Mapping, Sequence

_INTERPRETERS = ("node", "bun", "deno", "python")
_MCP_MARK = "FOXROOM_MCP_CLIENT"  # stands for the marks of an agent that sets none


class AgentCli:
    def __init__(
        self,
        name: str,
        package: str,
        marks: tuple[str, ...],
        session_variable: str | None,
        shares_environment: bool = False,
        session_in_mcp: str | None = None,
    ) -> None:
        self.name = name  # also the name of its program
        self.package = package  # the folder of its npm package, for when an interpreter runs it
        self.marks = marks  # variables that it sets for the commands that it runs
        self.session_variable = session_variable
        self.shares_environment = shares_environment  # its commands may see the variables of another of its sessions
        self.session_in_mcp = session_in_mcp  # the key in a call's `_meta`, where its MCP servers get no variables


AGENT_CLIS = (
    AgentCli("claude", "claude-code", ("CLAUDECODE",), "CLAUDE_CODE_SESSION_ID"),
    AgentCli(
        "codex",
        "codex",
        ("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
        "CODEX_THREAD_ID",
        shares_environment=True,
        session_in_mcp="threadId",
    ),
    AgentCli("gemini", "gemini-cli", ("GEMINI_CLI",), None),
    AgentCli("droid", "droid", (), None),
)


class AgentSession:
    def __init__(self, cli: str, id: str | None, shares_environment: bool) -> None:
        self.cli = cli
        self.id = id
        self.shares_environment = shares_environment


def parent_agent() -> AgentSession | None:
    """Return the agent CLI that started this process, if one did."""
    for cli in AGENT_CLIS:
        if any(os.environ.get(mark) for mark in cli.marks):
            return AgentSession(cli.name, os.environ.get(cli.session_variable or ""), cli.shares_environment)
    return AgentSession("mcp", None, False) if _MCP_MARK in os.environ else None


def take_for_parent_agent(meta: Mapping[str, object]) -> None:
    """Make `parent_agent` give the MCP client whose call has this `_meta`, and from now on never None."""
    os.environ.setdefault(_MCP_MARK, "1")
    for cli in AGENT_CLIS:
        if cli.session_variable and isinstance(session := meta.get(cli.session_in_mcp or ""), str):
            os.environ[cli.session_variable] = session.replace("\0", "")


def agent_running(argv: Sequence[str]) -> AgentCli | None:
    """Return the agent CLI that a process is. `node` alone says nothing: it is also a REPL."""
    program = argv[0] if argv else ""
    if os.path.basename(program).rstrip("0123456789.") in _INTERPRETERS:
        program = next((word for word in argv[1:] if not word.startswith("-")), "")
    parts = program.split("/")
    for cli in AGENT_CLIS:
        is_native = parts[-3:-1] == [cli.name, "versions"]  # as Claude Code's own installer lays it out
        if parts[-1] == cli.name or is_native or ("node_modules" in parts and cli.package in parts):
            return cli
    return None
