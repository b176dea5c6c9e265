"""Talking to a tmux server."""

import re
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import libtmux
from libtmux.exc import LibTmuxException, TmuxCommandNotFound

from foxroom.core.errors import FoxroomError, NotFound
from foxroom.core.ids import random_id
from foxroom.core.screen import Screen, from_ansi
from foxroom.terminals.terminal import as_application_key, last_lines

_SEPARATOR = "|foxroom|"  # tmux rewrites tabs and other controls in what it prints
_FIELDS = (
    "pane_id session_name socket_path pid start_time pane_pid pane_tty pane_dead pane_in_mode pane_input_off @name"
)
_FORMAT = _SEPARATOR.join(f"#{{{field}}}" for field in _FIELDS.split())
_MOST_IN_A_WINDOW = 4
_OWN_WINDOW = "foxroom-top"
_WATCHED_FOR = 300  # seconds after the last key
_SERVER_GONE = ("no server running", "No such file or directory", "Connection refused", "server exited")


class Pane(NamedTuple):
    id: str
    session: str
    socket: str
    server: str  # its process id and start time: a restarted server hands out the same pane ids again
    pid: int
    tty: str
    dead: bool
    takes_input: bool  # not in copy mode or the like
    label: str


class TmuxFailed(FoxroomError):
    def __init__(self, said: str) -> None:
        super().__init__("tmux_failed", f"tmux failed: {said}", "Check that `tmux list-panes -a` works here.")


class Tmux:
    def __init__(self, socket: str | None = None) -> None:
        """With no socket, the server is the one that the tmux command would find."""
        self._server = libtmux.Server(socket_path=socket)

    def find(self, target: str) -> Pane:
        """Return the pane that a user names, by its label or in any of tmux's spellings."""
        if not target.strip():  # as from an unset variable; tmux would pick a pane itself
            raise NotFound("unknown_pane", "The pane's id is empty.", "List the panes: tmux list-panes -a")
        labelled = [] if target.startswith("%") else [pane for pane in self.panes() if pane.label == target]
        if len(labelled) > 1:
            raise NotFound("unknown_pane", f"Several panes are labelled {target}.", "Use an id: foxroom mux list")
        if labelled:
            return labelled[0]
        try:
            # display-message alone falls back to some other pane when it cannot find this one.
            self._run("has-session", "-t", target)
            return _pane(self._run("display-message", "-p", "-t", target, _FORMAT)[0])
        except TmuxFailed as error:
            raise NotFound(
                "unknown_pane",
                f"There is no tmux pane {target} ({error.message}).",
                "List the panes: tmux list-panes -a",
            ) from None

    def pane(self, pane_id: str) -> Pane | None:
        """Return a pane, or None only if it is certainly gone. Not being allowed to ask is an error."""
        return next((pane for pane in self.panes() if pane.id == pane_id), None)

    def panes(self) -> list[Pane]:
        try:
            lines = self._run("list-panes", "-a", "-F", _FORMAT)
        except TmuxFailed as error:
            if any(sign in error.message for sign in _SERVER_GONE):
                return []
            raise
        return [_pane(line) for line in lines if line.count(_SEPARATOR) >= len(_FIELDS.split()) - 1]

    def create(self, session: str, label: str, command: Sequence[str]) -> Pane:
        """Start a command in a new pane of a session, which is made if it is missing. It never takes the focus."""
        # libtmux's own ways of starting one would hand the command to the user's shell, as one line.
        how = ("-d", "-P", "-F", _FORMAT)
        made = None
        if not self._has_session(session):
            try:
                # In the same call, or a server that destroys unattached sessions would be quicker.
                keep = (";", "set-option", "-t", f"={session}:", "destroy-unattached", "off")
                made = self._run("new-session", *how, "-s", session, "-x", "200", "-y", "50", *command, *keep)
            except TmuxFailed as error:
                if "duplicate session" not in error.message:  # else another command has just made it
                    raise
        if made is None and (window := self._window_with_room(session)):
            with suppress(TmuxFailed, LibTmuxException):  # the window may be too small
                made = self._run("split-window", *how, "-h", "-t", str(window.window_id), *command)
                window.select_layout("tiled")
        pane = _pane((made or self._run("new-window", *how, "-n", label, "-t", f"={session}:", *command))[0])
        with suppress(LibTmuxException):  # its program may have ended already
            for option, value in (("@name", label), ("remain-on-exit", "off")):
                libtmux.Pane(self._server, pane_id=pane.id).set_option(option, value)
        return pane

    def create_own_window(self, session: str, command: Sequence[str]) -> Pane:
        """Start a command in a window of a session that no other pane is added to."""
        made = self._run("new-window", "-d", "-P", "-F", _FORMAT, "-n", _OWN_WINDOW, "-t", f"={session}:", *command)
        with suppress(LibTmuxException):  # its program may have ended already
            libtmux.Pane(self._server, pane_id=_pane(made[0]).id).set_option("remain-on-exit", "off")
        return _pane(made[0])

    def is_watched(self, pane_id: str) -> bool:
        """Say whether a client shows a pane, and has had a key lately."""
        shown = "#{window_active} #{?window_zoomed_flag,#{pane_active},1}"
        if self._run("display-message", "-p", "-t", pane_id, shown) != ["1 1"]:
            return False
        keys = self._run("list-clients", "-t", pane_id, "-F", "#{client_activity}")
        return any(time.time() - int(second) < _WATCHED_FOR for second in keys)

    def unset(self, variables: Iterable[str]) -> None:
        """Take variables out of the environment that the server gives to new panes."""
        for name in variables:
            self._run("set-environment", "-gu", name)

    def _has_session(self, name: str) -> bool:
        return any(session.name == name for session in self._server.sessions)

    def _window_with_room(self, name: str) -> libtmux.Window | None:
        """Return the session's current window, if another pane may go there."""
        with suppress(LibTmuxException):  # it has closed meanwhile
            for session in self._server.sessions.filter(session_name=name):
                shared = (one for one in (session.active_window, *session.windows[::-1]) if one.name != _OWN_WINDOW)
                if (window := next(shared, None)) and len(window.panes) < _MOST_IN_A_WINDOW:
                    return window
        return None

    def screen(self, pane: Pane) -> Screen:
        about = ("display-message", "-p", "-t", pane.id, "#{cursor_x} #{cursor_y} #{pane_title}")
        first, *lines = self._run(*about, ";", "capture-pane", "-p", "-e", "-t", pane.id)
        column, line, title = f"{first} ".split(" ", 2)
        return from_ansi("\n".join(lines), (int(column), int(line)), title)

    def scrollback(self, pane: Pane, lines: int) -> list[str]:
        return last_lines("\n".join(self._run("capture-pane", "-p", "-J", "-S", f"-{lines}", "-t", pane.id)), lines)

    def paste(self, pane: Pane, text: str) -> None:
        self._send(pane, text, "-p")

    def press(self, pane: Pane, keys: str) -> None:
        if (other := as_application_key(keys)) != keys:
            keys = (
                other if self._run("display-message", "-p", "-t", pane.id, "#{keypad_cursor_flag}") == ["1"] else keys
            )
        # Not send-keys: with synchronize-panes on, that presses the key in every pane of the window.
        self._send(pane, keys, "-r", *self._flags_to_keep_controls())

    def _flags_to_keep_controls(self) -> list[str]:
        """Return the flags that paste control characters as they are.

        Recent servers paste Escape as the text ^[ unless they are given -S, which older ones refuse.
        """
        usage = next((line for line in self._run("list-commands") if line.startswith("paste-buffer ")), "")
        return ["-S"] if re.search(r"\[-\w*S\w*\]", usage) else []

    def show_notice(self, pane: Pane, text: str) -> None:
        """Show a text in the status line of whoever is attached to the pane's session."""
        self._show(text, "-t", pane.id)

    def show_to_everyone(self, text: str) -> None:
        self._show(text)

    def _show(self, text: str, *target: str) -> None:
        # tmux halves a run of # when it expands the text and, unless a [ follows, again when it draws it.
        text = re.sub(r"#++(?!\[)", lambda run: run[0] + run[0][1:], text)
        literal = text.replace("#", "##").replace("%", "%%") + " "  # tmux takes a final ; for the end of the command
        for client in self._run("list-clients", *target, "-F", "#{client_name}"):
            self._run("display-message", "-d", "5000", *target, f"-c{client}", "--", literal)

    def _send(self, pane: Pane, text: str, *paste_flags: str) -> None:
        if not text:  # tmux makes no empty buffer
            return
        buffer = f"foxroom-{random_id()}"
        # Through a file: as an argument, tmux would limit the text's size and read a final ; as syntax.
        with tempfile.NamedTemporaryFile(prefix="foxroom-") as file:
            file.write(text.encode())
            file.flush()
            paste = ("paste-buffer", "-d", *paste_flags, "-b", buffer, "-t", pane.id)
            self._run("load-buffer", "-b", buffer, file.name, ";", *paste)

    def _run(self, *command: str) -> list[str]:
        try:
            done = self._server.cmd("-u", *command)  # in the C locale, it would mangle titles
        except TmuxCommandNotFound:
            raise FoxroomError("no_tmux", "tmux was not found.", "Install tmux, or add it to PATH.") from None
        if done.returncode:
            raise TmuxFailed(" ".join(done.stderr))
        return done.stdout


class TmuxTerminal:
    def __init__(self, pane: Pane) -> None:
        self._tmux, self._pane, self.pid, self.tty = Tmux(pane.socket), pane, pane.pid, pane.tty
        self.obstacle = None if pane.takes_input else "the pane is in copy mode, or its input is off"

    def screen(self) -> Screen:
        return self._tmux.screen(self._pane)

    def scrollback(self, lines: int) -> list[str]:
        return self._tmux.scrollback(self._pane, lines)

    def paste(self, text: str) -> None:
        self._tmux.paste(self._pane, text)

    def press(self, keys: str) -> None:
        self._tmux.press(self._pane, keys)

    def show_notice(self, text: str) -> None:
        self._tmux.show_notice(self._pane, text)


def _pane(line: str) -> Pane:
    id, session, socket, server_pid, started, pid, tty, dead, in_mode, input_off, label = line.split(_SEPARATOR, 10)
    takes_input = in_mode == "0" and input_off == "0"
    return Pane(id, session, socket, f"{server_pid}@{started}", int(pid), tty, dead == "1", takes_input, label)
