"""Gemini CLI."""

from foxroom.agent_clis.adapter import (
    COMPACTED,
    DELEGATING,
    DIALOG,
    END,
    PROMPT,
    START,
    STEP,
    STOP,
    WHOLE_TURN,
    Adapter,
    Hooks,
)

ADAPTER = Adapter(
    name="gemini",
    hooks=Hooks(
        settings=".gemini/settings.json",
        private_settings=None,
        rules="GEMINI.md",
        phases={
            "SessionStart": START,
            "BeforeAgent": PROMPT,
            "BeforeTool": DELEGATING,  # it is registered only for the subagent tool; its context reaches no model
            "AfterTool": STEP,
            "AfterAgent": STOP,
            "Notification": DIALOG,
            "PreCompress": COMPACTED,  # before every request, whether or not it then compresses
            "SessionEnd": END,
        },
        continues_by_blocking=True,
        forgets=WHOLE_TURN,
        no_answer="[no response text]",
        ignores_hooks_of_failed_tools=True,
        most_continuations=99,
        subagent_tool="invoke_agent",
    ),
    prompt="[│ ]{0,2}[>*] ?",
    placeholder="Type your message",
    busy_title="^[✦⏲]",
    busy_above=r"^ ?[\u2801-\u28ff] .*\(esc to cancel",
    busy_below=None,
    dialog_title="Action Required",
    quiet_for=0,
    at_sign="\\@",
    interactive=(),
    with_prompt=("--prompt-interactive", "{}"),
    resume=("--resume", "{}"),
    headless=(),
    skip_permissions=("--yolo",),
    starts_within=2,  # a second prompt in that time can leave it thinking for ever
    mcp_settings=".gemini/settings.json",
)
