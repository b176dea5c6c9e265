"""Desktop notifications."""

import shutil
import subprocess
from contextlib import suppress
from html import escape

_PATIENCE = 5  # seconds
# The text comes as arguments, so none of it is ever script.
_APPLESCRIPT = ("on run argv", "display notification (item 3 of argv) with title (item 2 of argv)", "end run")


def notify(title: str, body: str) -> None:
    """Do nothing where there is no desktop."""
    if program := shutil.which("notify-send"):
        # It reads backslash escapes in a body, and most servers read markup there.
        command = [program, "--app-name=Foxroom", "--", title, escape(body, quote=False).replace("\\", "\\\\")]
    elif program := shutil.which("osascript"):
        command = [program, *(word for line in _APPLESCRIPT for word in ("-e", line)), "foxroom", title, body]
    else:
        return
    with suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE, check=False)
