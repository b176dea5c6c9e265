"""Gemini CLI."""

from foxroom.agents.adapter import COMPACTED, DIALOG, END, PROMPT, START, STEP, STOP, Adapter, Hooks

ADAPTER = Adapter(
    name="gemini",
    hooks=Hooks(
        settings=".gemini/settings.json",
        private_settings=None,
        rules="GEMINI.md",
        phases={
            "SessionStart": START,
            "BeforeAgent": PROMPT,
            "AfterTool": STEP,  # context from BeforeTool does not reach the model
            "AfterAgent": STOP,
            "Notification": DIALOG,
            "PreCompress": COMPACTED,  # before every request, whether or not it then compresses
            "SessionEnd": END,
        },
        continues_by_blocking=True,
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
