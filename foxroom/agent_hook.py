"""`foxroom agent-hook`. With no news it loads json alone, and whatever goes wrong, the agent never hears of it.

A full look leaves a note of the files that would tell of news. While none of them has changed, there is none.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would add a twentieth to every step
import json
import os
import sys

_PATIENCE = 5  # seconds, after which the agent goes on without us
_PATIENCE_TO_RECORD = 4  # more, since what is said and not recorded is said again; the CLIs allow 10 in all
_LARGEST_INPUT = 1 << 23  # as `core.files.LARGEST_HOOK_INPUT`, which costs too much to import
_WAKE = 2  # the exit code by which a waiting hook wakes its agent
_WHO = ("FOXROOM_ACTOR", "TMUX_PANE", "ZELLIJ_PANE_ID")


def main(cli: str, *, waits: bool) -> None:
    code = 0
    _signal.signal(_signal.SIGALRM, lambda *_: os._exit(0))
    _signal.alarm(_PATIENCE)
    try:
        payload = json.loads(_input())
        # The payload's folder follows the agent's `cd`, also into a submodule.
        folder = os.environ.get(f"{cli.upper()}_PROJECT_DIR") or payload.get("cwd") or os.getcwd()
        if not os.environ.get("FOXROOM_NO_HOOKS") and (git_dir := _git_dir(folder)):
            session = "".join(filter(str.isalnum, str(payload.get("session_id"))))[:48]
            note = f"{git_dir}/foxroom/hooks/{cli}-{session}{'-subagents' if payload.get('agent_id') else ''}"
            if waits:
                code = _wait(cli, payload, folder)
            elif not _is_quiet(note, payload):
                _look(cli, payload, folder, note)
                if payload.get("hook_event_name") == "PermissionRequest":
                    _ask(cli, payload, folder)
    except BaseException:
        if os.environ.get("FOXROOM_DEBUG"):
            sys.excepthook(*sys.exc_info())
    os._exit(code)


def _input() -> bytes:
    """Read the hook's input.

    What is past the limit is read and dropped, since a broken pipe would be an error to the agent.
    """
    data = sys.stdin.buffer.read(_LARGEST_INPUT + 1)
    if len(data) <= _LARGEST_INPUT:
        return data
    while sys.stdin.buffer.read(1 << 20):
        pass
    raise ValueError(f"the hook's input is larger than {_LARGEST_INPUT:,} bytes")


def _git_dir(folder: str) -> str | None:
    """Find the git folder, only roughly, which is enough to find a note."""
    folder = os.path.abspath(folder)
    while not os.path.exists(dot_git := f"{folder}/.git"):
        if folder == (folder := os.path.dirname(folder)):
            return None
    if os.path.isdir(dot_git):
        return dot_git
    with open(dot_git, "rb") as file:
        return os.path.join(folder, os.fsdecode(file.read()).removeprefix("gitdir: ").rstrip("\r\n"))


def _is_quiet(path: str, payload: dict[str, object]) -> bool:
    try:
        with open(path, "rb") as file:
            note = json.loads(file.read())
        if payload.get("hook_event_name") not in note["events"] or note["who"] != _who():
            return False
        if payload.get("tool_name") in note["but_tools"]:
            return False
        if any(_stamp(watched) != stamp for watched, stamp in note["stamps"].items()):
            return False
        if note["alive"]:
            os.utime(note["alive"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
    return True


def _stamp(path: str) -> str:
    """Stamp a file as `core.files.stamp` does, which costs too much to import."""
    try:
        status = os.stat(path)
    except OSError:
        return "-"
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _who() -> list[str | None]:
    return [os.environ.get(name) for name in _WHO]


def _look(cli: str, payload: dict[str, object], folder: str, note: str) -> None:
    from foxroom.features.agent_hooks.api import answer_hook

    def say(text: str) -> None:
        _signal.alarm(_PATIENCE_TO_RECORD)
        sys.stdout.buffer.write(text.encode() + b"\n")
        sys.stdout.buffer.flush()

    answer_hook(folder, cli, payload, say, note, _who())


def _ask(cli: str, payload: dict[str, object], folder: str) -> None:
    _signal.alarm(0)
    from foxroom.features.agent_hooks.api import ask_in_hook

    if answer := ask_in_hook(folder, cli, payload):
        print(answer, flush=True)


def _wait(cli: str, payload: dict[str, object], folder: str) -> int:
    _signal.alarm(0)
    from foxroom.features.agent_hooks.api import wait_in_hook

    def say(text: str) -> None:
        sys.stderr.buffer.write(text.encode() + b"\n")
        sys.stderr.buffer.flush()

    return _WAKE if wait_in_hook(folder, cli, payload, say) else 0
