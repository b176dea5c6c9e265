"""The CPU time of an agent's hook when there is no news, against that of a Python program that only imports json."""

import sys

from hook_runner import payload
from measuring import TURNS, Row, cost_of, ratio
from sandboxes import Checkout
from scene import LARGE

_MEMBER = "hooked"


def against_json(checkout: Checkout) -> tuple[float, str]:
    hook, step = ["foxroom", "agent-hook", "claude"], payload(checkout, "PreToolUse", tool_input={"command": "make"})
    checkout.fox("join", "dev", _MEMBER, "--session", "session-one")
    assert f"you are {_MEMBER}" in checkout.run(*hook, stdin=payload(checkout, "SessionStart")).stdout
    baseline = [sys.executable, "-c", "import json"]
    result = ratio(lambda: cost_of(checkout, hook, step).cpu_ms, lambda: cost_of(checkout, baseline).cpu_ms, 3 * TURNS)
    checkout.fox("send", "dev", "Still listening?", "--to", _MEMBER)
    assert "Still listening?" in checkout.run(*hook, stdin=step).stdout
    checkout.fox("leave", "dev", _MEMBER)
    return result


ROWS = [
    Row(f"no news, {LARGE:,} events", 1.2, "{:.2f}x", lambda scene: against_json(scene.large)),
]
