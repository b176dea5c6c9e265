"""A program that looks like Claude Code to Foxroom, for tests that need no real agent. It runs no hooks.

Each turn is a line of JSON in $HOME/turns-<its name>, after one with its arguments. A turn with WORK in it goes on
until Escape, one with ASK opens a dialog, one with LIMIT reports a usage limit, and QUIT ends the program.
"""

import json
import os
import sys
import tty
from pathlib import Path

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"


def install(sandbox, *names):
    """Puts it on the sandbox's PATH, under these names."""
    folder = sandbox.root / "bin"
    folder.mkdir(exist_ok=True)
    for name in names or ["claude"]:
        (folder / name).write_text(f"#!{sys.executable}\n{Path(__file__).read_text()}")
        (folder / name).chmod(0o755)
    os.environ["PATH"] = sandbox.environment["PATH"] = f"{folder}{os.pathsep}{sandbox.environment['PATH']}"


def logged(sandbox, member, key):
    """Its `arguments`, each `turn`, or each `answer` to a dialog."""
    file = sandbox.root / f"turns-{member}"
    lines = file.read_text().split("\n")[:-1] if file.exists() else []
    return [entry[key] for entry in map(json.loads, lines) if key in entry]


def turns_at_the_next_paste(sandbox, state):
    """To `busy` or `dialog`, as if that had begun just after Foxroom looked."""
    (sandbox.root / "next-state").write_text(state)


def log(**entry):
    with open(f"{os.environ['HOME']}/turns-{os.environ.get('FOXROOM_ACTOR', 'unnamed')}", "a") as file:
        file.write(json.dumps(entry) + "\n")


def _is_folded(draft):
    return "\n" in draft or len(draft) > min(240, os.get_terminal_size().columns - 10)


def draw(state, draft):
    shown = f"[Pasted text +{draft.count(chr(10))} lines]" if _is_folded(draft) else draft
    foot = {"limit": "You've hit your usage limit", "busy": "esc to interrupt"}.get(state, "")
    body = ["─" * 40, f"❯ {shown}", "─" * 40, foot]
    if state == "dialog":
        body, shown = ["Do you want to proceed?", "❯ 1. Yes", "  2. No", "esc to cancel"], ""
    title = "◐ working" if state == "busy" else "✳ Claude Code"
    lines = "\r\n".join(body)
    os.write(1, f"\x1b]0;{title}\x07\x1b[H\x1b[2J{lines}\x1b[2;{3 + len(shown)}H".encode())


def keys():
    while data := os.read(0, 65536):
        while data.count(_PASTE_START.encode()) > data.count(_PASTE_END.encode()):
            data += os.read(0, 65536)
        text = data.decode()
        while text:
            if text.startswith(_PASTE_START):
                key, _, text = text.removeprefix(_PASTE_START).partition(_PASTE_END)
                yield key.replace("\r", "\n")
            else:
                yield text[0]
                text = text[1:]


def _main():
    tty.setraw(0)
    os.write(1, b"\x1b[?2004h")
    state, draft = "idle", ""
    draw(state, draft)
    log(arguments=sys.argv[1:], folder=os.getcwd())
    for key in keys():
        if key == "\x1b":
            state = "idle"
        elif state == "dialog":
            log(answer=key)
            state = "idle"
        elif key == "\x15":  # Ctrl-U
            draft = ""
        elif key == "\x7f":
            draft = "" if _is_folded(draft) else draft[:-1]
        elif key != "\r":
            draft += key
            if (cue := Path.home() / "next-state").exists():
                state = cue.read_text()
                cue.unlink()
        elif draft:
            log(turn=draft)
            if "QUIT" in draft:
                return
            states = {"WORK": "busy", "ASK": "dialog", "LIMIT": "limit"}
            state, draft = next((state for word, state in states.items() if word in draft), "idle"), ""
        draw(state, draft)


if __name__ == "__main__":
    _main()
