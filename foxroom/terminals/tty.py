"""A pane's terminal device."""

import fcntl
import os
import select
import sys
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

# A terminal that hands its program whole lines drops whatever does not fit its buffer.
_LINE_BUFFER = 4000 if sys.platform == "linux" else 1000


class InputState(NamedTuple):
    unread_bytes: int
    longest_line: int | None  # in bytes; None if there is no limit


def input_state(tty: str) -> InputState:
    with _opened(tty) as descriptor:
        unread = int.from_bytes(fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4)), sys.byteorder)
        try:
            by_line = termios.tcgetattr(descriptor)[3] & termios.ICANON
        except termios.error as error:
            raise OSError(*error.args) from None
    return InputState(unread, _LINE_BUFFER if by_line else None)


def discard_input(tty: str) -> None:
    with _opened(tty) as descriptor, suppress(termios.error):
        termios.tcflush(descriptor, termios.TCIFLUSH)


def show(tty: str, text: str) -> None:
    """Print on the terminal, as write(1) does. The program in it reads none of this."""
    rest = ("\n" + text + "\n").replace("\n", "\r\n").encode()
    with _opened(tty) as descriptor:
        while rest:
            if not select.select([], [descriptor], [], 2)[1]:
                raise TimeoutError("the terminal's output is stopped")
            rest = rest[os.write(descriptor, rest) :]


@contextmanager
def _opened(tty: str) -> Iterator[int]:
    descriptor = os.open(tty, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
