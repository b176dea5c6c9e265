"""Telling from an agent's screen what typing would do. What is not recognised is never taken for ready."""

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from foxroom.agent_clis.adapter import Adapter
from foxroom.core.screen import Screen

READY, BUSY, DRAFT, DIALOG, UNKNOWN = "ready", "busy", "draft", "dialog", "unknown"
_BORDER = " │─━▀▄╭╮╰╯↑↓█"  # with the marks of an input that scrolls
_REPLY = "[●⏺•✦▔╭]"
_CHOICE = r"^[│ ]*[●>\u203a\u276f] +\d\. "
_QUESTION = r"(?i)\(y/n\)|\[y/n\]|enter to (confirm|select|continue)|esc to (close|cancel(?!,))"
_LIMIT = r"(?i)limit reached|(hit|reached) your .{0,20}limit|quota exceeded|exhausted your .{0,20}quota"
_NEAR_THE_INPUT, _OVER_THE_INPUT = 6, 12  # lines


class Look(NamedTuple):
    state: str
    draft: str = ""  # its input, down to the cursor and on to the next empty line
    at_limit: bool = False  # it says that its usage is used up


def look(adapter: Adapter, screen: Screen) -> Look:
    written = [line for line in screen.lines if line.strip(_BORDER)]
    foot = "\n".join(written[-_NEAR_THE_INPUT:])
    at_limit = re.search(_LIMIT, foot) is not None
    if adapter.dialog_title and re.search(adapter.dialog_title, screen.title):
        return Look(DIALOG, at_limit=at_limit)
    if (row := _input_row(adapter, screen)) is None or re.match(_CHOICE, screen.lines[row]):
        is_asking = any(re.match(_CHOICE, line) for line in written) or re.search(_QUESTION, foot)
        return Look(DIALOG if is_asking else UNKNOWN, at_limit=at_limit)
    if screen.cursor is None and re.search(_QUESTION, foot):  # nothing says that the input has the keyboard
        return Look(DIALOG, at_limit=at_limit)
    below = "\n".join(screen.lines[_box(screen, row).stop :]).strip()
    if adapter.starting_below and re.fullmatch(adapter.starting_below, below):
        return Look(UNKNOWN)
    draft = _draft(adapter, screen, row)
    if _is_busy(adapter, screen, row):
        return Look(BUSY, draft or "")
    return Look(READY if draft is None else DRAFT, draft or "", at_limit)


def _input_row(adapter: Adapter, screen: Screen) -> int | None:
    """Return the last line with a prompt, if the cursor is in its box. Earlier ones are what was said before."""
    rows = [
        row
        for row, (above, line) in enumerate(pairwise(["", *screen.lines]))
        if re.match(adapter.prompt, line) or (adapter.scrolled_above and re.match(adapter.scrolled_above, above))
    ]
    if not rows:
        return None
    box = _box(screen, rows[-1])
    if screen.cursor is None:  # a prompt with a reply under it is an old one
        return None if any(re.match(_REPLY, line) for line in screen.lines[box.stop :]) else rows[-1]
    return rows[-1] if screen.cursor[1] in box else None


def _box(screen: Screen, row: int) -> range:
    """Return the lines that an input could have: its later ones are indented."""
    later = range(row + 1, len(screen.lines))
    return range(row, next((one for one in later if screen.lines[one][:2].strip("│ ")), _last_line(screen) + 1))


def _last_line(screen: Screen) -> int:
    """Return the number of the screen's last line. A dump may leave out the empty lines at its end."""
    return max(len(screen.lines) - 1, screen.cursor[1] if screen.cursor else 0)


def _draft(adapter: Adapter, screen: Screen, row: int) -> str | None:
    """Return the text in the agent's input, or None if it holds nothing but a placeholder."""
    prompt, box = re.match(adapter.prompt, screen.lines[row]), _box(screen, row)
    start = prompt.end() if prompt else 0
    lines = [line[start:].strip(_BORDER) for line in screen.lines[box.start : box.stop]]
    has_moved = not prompt or (screen.cursor is not None and (screen.cursor[1] != row or screen.cursor[0] > start + 1))
    if lines[0] and not has_moved and not lines[0].startswith("["):  # a note of a paste or an image may be grey
        is_faint = not any(line[start:].strip(_BORDER) for line in screen.solid[box.start : box.stop][:2])
        if is_faint or (adapter.placeholder and re.match(adapter.placeholder, lines[0])):
            return None
    if not has_moved and not any(lines):
        return None
    first = next((place for place, line in enumerate(lines) if line), 0)
    last = max(first, screen.cursor[1] - row if screen.cursor else 0)
    return "\n".join([*lines[: last + 1], *takewhile(bool, lines[last + 1 :])]).strip()


def _is_busy(adapter: Adapter, screen: Screen, row: int) -> bool:
    """Say whether the screen shows that the agent is working.

    Any sign will do: titles can be turned off, and hints give way to others.
    """
    places = (
        (adapter.busy_title, [screen.title]),
        (adapter.busy_above, screen.lines[max(0, row - _OVER_THE_INPUT) : row]),
        (adapter.busy_below, screen.lines[_box(screen, row).stop :]),
    )
    return any(re.search(sign, line) for sign, lines in places if sign for line in lines)
