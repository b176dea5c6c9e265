"""Reaching a program that runs under `foxroom pane serve`."""

import json
import os
import signal
import socket
import stat
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from foxroom.core.errors import FoxroomError
from foxroom.core.ids import random_id
from foxroom.core.screen import Screen, from_ansi
from foxroom.terminals.processes import find_process
from foxroom.terminals.terminal import Terminal, last_lines

END = signal.SIGURG  # asks a wrapper to end its program, where nohup has made it deaf to SIGHUP
_PATIENCE = 3.0  # seconds
_TYPING = "someone is typing there"
_LONGEST_FOLDER = 80  # a socket's whole path may have about a hundred bytes


def new_endpoint() -> str:
    return f"{private_folder()}/{random_id()}.sock"


def ask_to_end(wrapper_pid: int) -> None:
    """Ask a wrapper to end, also one that is suspended, or has yet to catch any signal."""
    with suppress(ProcessLookupError):
        for number in (signal.SIGHUP, END, signal.SIGCONT):
            os.kill(wrapper_pid, number)


def make_private(folder: str) -> None:
    with suppress(FileExistsError):
        os.mkdir(folder, 0o700)
    found = os.lstat(folder)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")


def private_folder() -> str:
    """Return a folder that only this user can enter."""
    for parent in filter(None, (os.environ.get("XDG_RUNTIME_DIR"), tempfile.gettempdir(), "/tmp")):
        folder = os.path.abspath(f"{parent}/foxroom-{os.getuid()}")
        if len(os.fsencode(folder)) <= _LONGEST_FOLDER:
            with suppress(OSError):
                make_private(folder)
                return folder
    raise FoxroomError("no_socket", "There is no private folder for a socket.", "Set XDG_RUNTIME_DIR to one of yours.")


class WrappedTerminal:
    def __init__(self, endpoint: str, viewer: Callable[[], Terminal | None] = lambda: None) -> None:
        """The `viewer` is the tmux pane around it, if there is one. It knows the screen best, and has a status line."""
        self._endpoint, self._viewer = endpoint, viewer
        about = self._ask("about")
        self.pid: int = about["pid"]
        self.tty: str = about["tty"]
        self.obstacle = _TYPING if about["is_typing"] else None

    def screen(self) -> Screen:
        if viewer := self._viewer():
            return viewer.screen()
        dump = self._ask("screen")
        return from_ansi(dump["text"], (dump["cursor"][0], dump["cursor"][1]), dump["title"])

    def scrollback(self, lines: int) -> list[str]:
        if viewer := self._viewer():
            return viewer.scrollback(lines)
        dump = self._ask("scrollback")
        return last_lines("\n".join([*dump["history"], from_ansi(dump["text"]).text]), lines)

    def paste(self, text: str) -> None:
        if self._ask("paste", text=text)["is_typing"]:
            raise FoxroomError("not_ready", f"Nothing was typed: {_TYPING}.", "Try again when that has changed.")

    def press(self, keys: str) -> None:
        try:
            self._ask("press", text=keys)
        except FileNotFoundError:  # the socket has gone since the paste, which must not be made again
            if (viewer := self._viewer()) is None or viewer.obstacle or find_process(self.pid) is None:
                raise
            viewer.press(keys)

    def show_notice(self, text: str) -> None:
        if viewer := self._viewer():
            viewer.show_notice(text)

    def _ask(self, do: str, **more: str) -> Any:
        request = {"do": do, **more, "deadline": time.time() + _PATIENCE - 1}
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_PATIENCE)
            connection.connect(self._endpoint)
            connection.sendall(json.dumps(request).encode() + b"\n")
            with connection.makefile("rb") as stream:
                answer = stream.read()
        try:
            return json.loads(answer)
        except ValueError:
            raise ConnectionError("the wrapper gave no answer") from None
