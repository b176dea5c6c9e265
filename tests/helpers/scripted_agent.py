"""An agent for shifts. It looks like Claude Code, runs no hooks, and does only what is typed to it.

It takes what is offered, and completes it in the same turn. With $HOME/linger-<its name> there, it removes that file
and works on its next claim for ever. If $HOME/recipes has a script with the task's id, it runs that and commits, and
ID.mend when the work comes back. It approves what it is asked to review. Each step is a line of JSON in
$HOME/turns-<its name>.
"""

import os
import re
import signal
import subprocess
import sys
import tty
from pathlib import Path

from stand_in_agent import draw, keys, log

_COMMIT = "git add --all -- . ':!.foxroom' && git commit --quiet --allow-empty --message Work"


def install(sandbox):
    """In the place of the plain stand-in."""
    path = f"import sys; sys.path.append({str(Path(__file__).parent)!r})"
    program = f"#!{sys.executable} -S\n{path}\nimport scripted_agent\nscripted_agent.main()\n"
    (sandbox.root / "bin" / "claude").write_text(program)


def _take_turn(text):
    log(turn=text)
    for review in re.finditer(r"foxroom task review (\S+ \S+) approve\|block", text):
        _task("review", f"{review[1]} approve")
    for offer in re.finditer(r"foxroom task claim (\S+ (\S+) --as [\w-]+)", text):
        if briefing := _task("claim", offer[1]):
            _work(offer[1], offer[2], briefing)


def _work(words, id, briefing):
    if (cue := Path.home() / f"linger-{os.environ['FOXROOM_ACTOR']}").exists():
        cue.unlink()
        log(lingers=[os.getpid(), id])
        signal.pause()
    if "was not moved" in briefing:  # so it does as that says
        _shell(_COMMIT)
        _task("claim", words)
    recipe = Path.home() / "recipes" / (f"{id}.mend" if "It came back" in briefing else id)
    if recipe.exists():
        _shell(f"{recipe.read_text()}\n{_COMMIT}")
    _task("complete", words)


def _shell(script):
    done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=False)
    if done.returncode:
        log(failed=[script, done.stdout, done.stderr])


def _task(action, words):
    """What it printed, if it worked."""
    done = subprocess.run(["foxroom", "task", action, *words.split()], capture_output=True, text=True, check=False)
    return "" if done.returncode else done.stdout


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
