"""Claude Code."""

from foxroom.agent_clis.adapter import (
    DIALOG,
    END,
    FAILED,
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
    name="claude",
    hooks=Hooks(
        settings=".claude/settings.json",
        private_settings=".claude/settings.local.json",
        rules="CLAUDE.md",
        phases={
            "SessionStart": START,  # also after compaction
            "UserPromptSubmit": PROMPT,
            "PreToolUse": STEP,
            "PostToolUse": STEP,
            "Stop": STOP,
            "StopFailure": FAILED,
            "PermissionRequest": DIALOG,
            "Notification:permission_prompt": DIALOG,
            "Notification:idle_prompt": RESTING,
            "SessionEnd": END,
        },
        continues_by_blocking=False,
        waits_if=("CLAUDE_CODE_ENTRYPOINT", ("cli", "claude-vscode")),
        rules_displace="AGENTS.md",
        forgets=UNFINISHED_STEP,
        most_continuations=8,
    ),
    prompt="\u276f ?",
    placeholder=None,
    busy_title="^[◐◑◒◓\u2800-\u28ff]",  # it may also stay as when idle
    busy_above=r"^[·✢✳✶✻✽*] \w[^…·]*…",
    busy_below="esc to interrupt",
    dialog_title=None,  # it is as when idle
    quiet_for=0,
    at_sign="\\@",
    interactive=(),
    with_prompt=("--", "{}"),
    resume=("--resume", "{}"),
    headless=("--print",),
    skip_permissions=("--dangerously-skip-permissions",),
    scrolled_above=r"─+ ↑ \d+ more",
    mcp_settings=".mcp.json",
)
