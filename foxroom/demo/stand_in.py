"""A scripted stand-in for a coding agent. It knows only what is typed into its pane, and the files around it."""

import re
import subprocess
import sys
import termios
from pathlib import Path


def look_up(question: str) -> str:
    """Answer a question that names a CONSTANT of the Python files here."""
    for name in re.findall(r"\b[A-Z][A-Z_]+\b", question):
        for file in sorted(Path().glob("*.py")):
            if found := re.search(rf"(?m)^{name} = (.+)$", file.read_text()):
                return f"{name} is {found[1]}, in {file}."
    return "I could not find that."


def foxroom(*arguments: str) -> None:
    done = subprocess.run(["foxroom", *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    print(f"stand-in: {(done.stdout + done.stderr).decode().strip()}", flush=True)


def stop_echo() -> None:
    """Turn the terminal's echo off. The terminal's own echo could land in the middle of what this program prints."""
    settings = termios.tcgetattr(sys.stdin)
    settings[3] &= ~termios.ECHO
    termios.tcsetattr(sys.stdin, termios.TCSANOW, settings)


def main() -> None:
    stop_echo()
    print("stand-in: ready", flush=True)
    for line in sys.stdin:
        print(f"> {line.strip()}", flush=True)
        header, _, text = line.partition(" Text: ")
        # No --as: in a bound pane, commands act as that pane's member.
        if asked := re.match(r"foxroom\) \[(\S+)\] (\w+) from .* reply expected", header):
            foxroom("send", asked[1], look_up(text), "--reply-to", asked[2])
        elif lost := re.match(r"foxroom\) \[(\S+)\] You lost a race: .* (\w+) has no effect", header):
            foxroom("ack", lost[1], lost[2])


if __name__ == "__main__":
    main()
