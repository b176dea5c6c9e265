"""What delivery needs of a pane, whatever provides it."""

import re
from typing import Protocol

from foxroom.core.errors import BadInput
from foxroom.core.screen import Screen

ENTER, ESCAPE, INTERRUPT = "\r", "\x1b", "\x03"
_KEYS = {
    "enter": ENTER,
    "escape": ESCAPE,
    "esc": ESCAPE,
    "tab": "\t",
    "btab": "\x1b[Z",
    "space": " ",
    "bspace": "\x7f",
    "up": "\x1b[A",
    "down": "\x1b[B",
    "right": "\x1b[C",
    "left": "\x1b[D",
    "home": "\x1b[H",
    "end": "\x1b[F",
    "dc": "\x1b[3~",
    "ppage": "\x1b[5~",
    "npage": "\x1b[6~",
    "ic": "\x1b[2~",
    "c-space": "\x00",
    **{f"f{number}": f"\x1bO{letter}" for number, letter in enumerate("PQRS", 1)},
    **{f"f{number}": f"\x1b[{code}~" for number, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24), 5)},
}
_OTHER_NAMES = {
    "backspace": "bspace",
    "delete": "dc",
    "insert": "ic",
    "return": "enter",
    "s-tab": "btab",
    "pageup": "ppage",
    "pgup": "ppage",
    "pagedown": "npage",
    "pgdn": "npage",
}


class Terminal(Protocol):
    """A pane or a wrapper that can be read and typed into. Its methods raise `FoxroomError` or `OSError`."""

    pid: int  # of the process that it started
    tty: str
    obstacle: str | None  # why nothing can be typed now

    def screen(self) -> Screen: ...

    def scrollback(self, lines: int) -> list[str]: ...

    def paste(self, text: str) -> None: ...

    def press(self, keys: str) -> None: ...

    def show_notice(self, text: str) -> None: ...


def key_named(name: str) -> str:
    """Return what a key sends, by the name that tmux has for it."""
    if chord := re.fullmatch(r"(?:C-|\^)([A-Za-z\[\]\\])|M-(.)", name):
        return chr(ord(chord[1].upper()) & 0x1F) if chord[1] else ESCAPE + chord[2]
    if (known := _OTHER_NAMES.get(name.lower(), name.lower())) in _KEYS or (len(name) == 1 and name.isprintable()):
        return _KEYS.get(known, name)
    if name.startswith("M-") and name[2:].lower() in _KEYS:
        return ESCAPE + _KEYS[name[2:].lower()]
    hint = "Use a character, or a name such as Enter, Escape, Tab, Up or C-c. For text: foxroom mux type"
    raise BadInput("unknown_key", f"There is no key {name!r}.", hint)


def as_application_key(keys: str) -> str:
    """Respell a cursor key for a program that has asked for the other spelling, as curses and less do."""
    return keys.replace("[", "O") if re.fullmatch(r"\x1b\[[ABCDHF]", keys) else keys


def last_lines(text: str, count: int) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")][-count:]
