"""Codex."""

from foxroom.agent_clis.adapter import (
    COMPACTED,
    DIALOG,
    END,
    PROMPT,
    RESTING,
    START,
    STEP,
    STOP,
    UNFINISHED_STEP,
    Adapter,
    Hooks,
)

ADAPTER = Adapter(
    name="codex",
    hooks=Hooks(
        settings=".codex/hooks.json",
        private_settings=None,
        rules="AGENTS.md",
        phases={
            "SessionStart": START,  # only at the first prompt
            "UserPromptSubmit": PROMPT,
            "PreToolUse": STEP,
            "PostToolUse": STEP,
            "Stop": STOP,
            "Interrupt": RESTING,
            "PermissionRequest": DIALOG,
            "PostCompact": COMPACTED,
            "SessionEnd": END,
        },
        continues_by_blocking=True,
        from_main_checkout=True,
        forgets=UNFINISHED_STEP,
        hides_its_dialog=True,
    ),
    prompt="\u203a ?",
    placeholder="Ask Codex to do anything",
    busy_title="^[\u2800-\u28ff]",
    busy_above=r"^\S.* \(\d+[hms][\d ms]* • esc to interrupt\)",
    busy_below=None,
    dialog_title="Action Required",
    quiet_for=0,
    at_sign="@",
    interactive=("--no-daemon",),  # the shared server gives every session the environment of the first
    with_prompt=("--", "{}"),
    resume=("resume", "{}"),
    headless=("exec",),
    skip_permissions=("--dangerously-bypass-approvals-and-sandbox",),
    starting_below=r"─+\s+\? for shortcuts",
    server_argument="--managed-daemon",
    queue=("queue", "--thread", "{}", "--message", "{}"),
    home_variable="CODEX_HOME",
    mcp_settings=".codex/config.toml",
)
