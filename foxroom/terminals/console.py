"""The wrapper's own side: the user's terminal, or the pipes and files that stand in its place."""

import fcntl
import os
import re
import stat
import struct
import termios
import tty
from contextlib import suppress
from typing import Any

IN, _OUT, _ERRORS = 0, 1, 2
_DEFAULT_SIZE = (50, 200, 0, 0)  # lines, columns and pixels, where there is no terminal
_LONGEST_LINE = 400  # bytes; quoted, it still fits the smallest line buffer
_INPUT_MODES, _OUTPUT_MODES, _LOCAL_MODES, _SPECIAL_KEYS = 0, 1, 3, 6


class Console:
    def __init__(self, *, headless: bool) -> None:
        self.headless, self.interactive = headless, not headless and os.isatty(IN)
        self.piped = not headless and not self.interactive
        # Where the program's terminal shows. What is redirected elsewhere, the program writes there itself.
        self.output = next((one for one in (_OUT, _ERRORS, IN) if os.isatty(one)), _OUT) if self.interactive else _OUT
        self.streams = [IN, *(one for one in (_OUT, _ERRORS) if headless or _is_same_file(one, self.output))]
        self._modes: list[Any] | None = None  # to restore, while the terminal is raw

    @property
    def has_no_input(self) -> bool:
        """Say whether there is no input, as under nohup or a service manager."""
        return self.headless or (self.piped and stat.S_ISCHR(os.fstat(IN).st_mode))

    @property
    def in_background(self) -> bool:
        try:
            return self.interactive and os.tcgetpgrp(IN) != os.getpgrp()
        except OSError:  # it is not our controlling terminal
            return False

    def prepare(self, terminal: int) -> None:
        """Make the program's terminal like ours or, between pipes, one that adds nothing."""
        if self.interactive and not self.in_background:
            termios.tcsetattr(terminal, termios.TCSANOW, termios.tcgetattr(IN))
        elif self.piped:
            modes = termios.tcgetattr(terminal)
            modes[_INPUT_MODES] &= ~termios.IXON  # Linux obeys Ctrl-S even when it is quoted
            modes[_OUTPUT_MODES] &= ~termios.OPOST
            modes[_LOCAL_MODES] &= ~termios.ECHO
            termios.tcsetattr(terminal, termios.TCSANOW, modes)

    def size(self) -> tuple[int, ...]:
        for descriptor in () if self.headless else (IN, _OUT):
            with suppress(OSError):
                size = struct.unpack("4H", fcntl.ioctl(descriptor, termios.TIOCGWINSZ, bytes(8)))
                if size[0] and size[1]:
                    return size
        return _DEFAULT_SIZE

    def go_raw(self) -> None:
        if self.interactive and not self.in_background:
            with suppress(termios.error):
                self._modes = self._modes or termios.tcgetattr(IN)
                tty.setraw(IN, termios.TCSANOW)
                if not os.isatty(_OUT):  # the next program of a pipeline writes to it too
                    modes = termios.tcgetattr(IN)
                    modes[_OUTPUT_MODES] = self._modes[_OUTPUT_MODES]
                    termios.tcsetattr(IN, termios.TCSANOW, modes)

    def restore(self) -> None:
        if self._modes and not self.in_background:
            with suppress(termios.error):
                termios.tcsetattr(IN, termios.TCSANOW, self._modes)
        self._modes = None


def reads_lines(terminal: int) -> bool:
    return bool(termios.tcgetattr(terminal)[_LOCAL_MODES] & termios.ICANON)


def end_of_file(terminal: int) -> bytes:
    key: bytes = termios.tcgetattr(terminal)[_SPECIAL_KEYS][termios.VEOF]
    return key


def as_data(piped: bytes, terminal: int) -> bytes:
    """Quote bytes, so that a terminal which edits lines neither cuts a long one nor takes a byte for a key."""
    if not reads_lines(terminal):
        return piped
    keys = termios.tcgetattr(terminal)[_SPECIAL_KEYS]
    pieces = (piped[start : start + _LONGEST_LINE] for start in range(0, len(piped), _LONGEST_LINE))
    return b"".join(
        re.sub(rb"[\x00-\x08\x0b-\x1f\x7f]", lambda byte: keys[termios.VLNEXT] + byte[0], piece)
        + (b"" if piece.endswith(b"\n") else keys[termios.VEOF])  # after text, it only hands that over
        for piece in pieces
    )


def _is_same_file(one: int, other: int) -> bool:
    try:
        return os.path.sameopenfile(one, other)
    except OSError:
        return True
