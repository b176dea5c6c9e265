"""Droid. Its screen has not been measured, so this waits for a bare prompt that stands still."""

from foxroom.agent_clis.adapter import Adapter

_BUSY = r"(?i)esc\w* to (stop|interrupt|cancel)|[\u2801-\u28ff]"

ADAPTER = Adapter(
    name="droid",
    hooks=None,
    prompt="[│ ]{0,2}[>\u203a\u276f] ?",
    placeholder=None,
    busy_title=None,
    busy_above=_BUSY,
    busy_below=_BUSY,
    dialog_title=None,
    quiet_for=2,
    at_sign="\\@",
    interactive=(),
    with_prompt=("{}",),
    resume=("--resume", "{}"),
    headless=("exec",),
    skip_permissions=(),
)
