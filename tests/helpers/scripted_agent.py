"""An agent for shifts. It looks like Claude Code, runs no hooks, and does only what is typed to it.

It takes what is offered, and completes it in the same turn. With $HOME/linger-<its name> there, it removes that file
and works on its next claim for ever. Each step is a line of JSON in $HOME/turns-<its name>.
"""

import os
import re
import signal
import subprocess
import sys
import tty
from pathlib import Path

from stand_in_agent import draw, keys, log


def install(sandbox):
    """In the place of the plain stand-in."""
    path = f"import sys; sys.path.append({str(Path(__file__).parent)!r})"
    program = f"#!{sys.executable} -S\n{path}\nimport scripted_agent\nscripted_agent.main()\n"
    (sandbox.root / "bin" / "claude").write_text(program)


def _take_turn(text):
    log(turn=text)
    offer = re.search(r"foxroom task claim (\S+ (\S+) --as [\w-]+)", text)
    if offer and _task("claim", offer[1]):
        if (cue := Path.home() / f"linger-{os.environ['FOXROOM_ACTOR']}").exists():
            cue.unlink()
            log(lingers=[os.getpid(), offer[2]])
            signal.pause()
        _task("complete", offer[1])


def _task(action, words):
    return subprocess.run(["foxroom", "task", action, *words.split()], capture_output=True, check=False).returncode == 0


def main():
    tty.setraw(0)
    os.write(1, b"\x1b[?2004h")
    draw("idle", draft := "")
    log(arguments=sys.argv[1:])
    for key in keys():
        if key != "\r":
            draft += key
        elif draft:
            draw("busy", "")
            _take_turn(draft)
            draft = ""
        draw("idle", draft)
