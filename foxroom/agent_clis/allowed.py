"""The commands that an agent may run without asking, in each agent CLI's own terms.

None of them runs a program, types into a pane, changes configuration, trusts anything or answers a request for
permission. The one option that does start a program, `task assign --provision-pane`, asks the person itself.
"""

import json
import os
import re
import shlex

COMMANDS = (
    *("prime", "whoami", "peers", "ls", "info", "status", "catchup", "search", "minutes", "why", "conflicts"),
    *("send", "forward", "read", "inbox", "next", "ack", "receipt", "remind", "notify-idle"),
    *("task", "board", "reserve", "release", "epic", "milestone", "story", "log", "interview", "pulse"),
)
TOOLS = tuple(
    f"room_{name}"
    for name in (
        "status",
        "send",
        "list_messages",
        "listen",
        "inbox",
        "ack",
        "search",
        "task",
        "remind",
        "interview",
        "agile",
    )
)
CLAUDE_RULES = [f"Bash(foxroom {command} *)" for command in COMMANDS] + [f"mcp__foxroom__{tool}" for tool in TOOLS]
MARK = "# Foxroom's commands for talk and work. To undo: foxroom setup AGENT --allow --remove\n"
CODEX_RULES = f'{MARK}prefix_rule(pattern=["foxroom", {json.dumps(COMMANDS)}], decision="allow")\n'
GEMINI_POLICY = f"""{MARK}[[rule]]
toolName = "run_shell_command"
commandPrefix = {json.dumps([f"foxroom {command}" for command in COMMANDS])}
decision = "allow"
allowRedirection = true  # without it, a here-document asks
priority = 100

[[rule]]
mcpName = "foxroom"
toolName = {json.dumps(TOOLS)}
decision = "allow"
priority = 100

[[rule]]
toolName = "activate_skill"
argsPattern = '"name":"foxroom-(lead|worker|reviewer)"'
decision = "allow"
priority = 100
"""
GEMINI_POLICIES, POLICY_FILE = "~/.gemini/policies", "gemini-policy.toml"
# What else each asks about by default, and where its user allows that.
STILL_ASKS = {
    "claude": 'edits, `git commit` and tests. Add "Edit", "Bash(git add *)", "Bash(git commit *)" and your own '
    "commands to permissions.allow in .claude/settings.json, and commit that",
    "codex": "`git commit` and the network, which its sandbox forbids. Add "
    'prefix_rule(pattern=["git", ["add", "commit", "merge"]], decision="allow") to ~/.codex/rules/default.rules',
    "gemini": f"edits, `git commit` and tests. Allow them in a file under {GEMINI_POLICIES}",
}
# Words of plain characters, or in quotes within which a shell expands nothing; then perhaps a quoted here-document.
_PLAIN_COMMAND = re.compile(
    r"""(?P<line>(?:[\w@%+=:,./ -]|'[^']*'|"[^"$`\\!]*")+)"""
    r"""(?:<<\s*'(?P<end>\w+)'[ ]*\n(?P<text>(?s:.*?)\n)?(?P=end))?\n?"""
)


def arguments_for(cli: str, state_folder: str) -> list[str]:
    """Return the arguments that allow the commands for one run. Codex has none, and reads its rules from a file."""
    if cli == "claude":
        return [f"--allowedTools={','.join(CLAUDE_RULES)}"]
    # Naming a policy hides the user's own, unless they are named too.
    policies = (f"{state_folder}/{POLICY_FILE}", os.path.expanduser(GEMINI_POLICIES))
    return [f"--policy={path}" for path in policies if os.path.exists(path)] if cli == "gemini" else []


def is_allowed(script: str) -> bool:
    """Say whether a shell's script is one of the commands, and nothing else."""
    if (found := _PLAIN_COMMAND.fullmatch(script)) is None or found["end"] in (found["text"] or "").split("\n"):
        return False
    program, command, *_ = *shlex.split(found["line"]), "", ""
    return program == "foxroom" and command in COMMANDS
