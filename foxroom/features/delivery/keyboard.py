"""Typing into a program. Each function returns why it could not, or None."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from foxroom.agent_clis.adapter import Adapter
from foxroom.agent_clis.looking import BUSY, DIALOG, DRAFT, READY, UNKNOWN, Look, look
from foxroom.core.errors import FoxroomError
from foxroom.terminals import tty
from foxroom.terminals.processes import Process, foreground
from foxroom.terminals.terminal import ENTER, Terminal

SCREEN_LAG = 2000  # milliseconds by which an agent's screen may be behind what its hooks say
UNCONFIRMED = "Enter was pressed, and the pane does not show what came of it"
_BEFORE_ENTER = 0.15  # seconds; any sooner, and agent CLIs take Enter for part of the paste
_PASTE_SHOWS_WITHIN, _ENTER_SHOWS_WITHIN, _POLL = 15.0, 3.0, 0.05
_HELPER_STARTS_WITHIN = 0.5
_MOST_ENTERS, _BACKSPACE = 3, "\x7f"
_NOT_READY = {
    BUSY: "is working",
    DRAFT: "has a draft in its input",
    DIALOG: "has a dialog open",
    UNKNOWN: "shows no prompt that is known to be safe",
}
# By program, what was pasted and not submitted. It would pass for its user's draft, and hold back all that follows.
_left_behind: dict[str, str] = {}
_starting_until: dict[str, float] = {}  # by program, while its last turn has not been seen to begin


def why_not_type(terminal: Terminal, program: Process) -> str | None:
    if terminal.obstacle is None and tty.input_state(terminal.tty).unread_bytes:
        return f"{program.program} has not read its earlier input"
    return terminal.obstacle


def why_not_submit(terminal: Terminal, program: Process, adapter: Adapter) -> str | None:
    """Say why nothing may be submitted now. An agent must be idle, with no dialog open and nothing in its input."""
    if why := why_not_type(terminal, program):
        return why
    remove_unsent_text(terminal, program, adapter)
    seen = look(adapter, screen := terminal.screen())
    if seen.state in (BUSY, DIALOG):
        _starting_until.pop(program.identity, None)
    if seen.state != READY:
        return f"{adapter.name} {_NOT_READY[seen.state]}"
    if time.monotonic() < _starting_until.get(program.identity, 0):
        return f"{adapter.name} {_NOT_READY[BUSY]}"
    time.sleep(adapter.quiet_for)
    return f"{adapter.name} is still drawing" if adapter.quiet_for and terminal.screen() != screen else None


def remove_unsent_text(terminal: Terminal, program: Process, adapter: Adapter) -> bool:
    """Delete what we pasted and never submitted, unless the user has added to it. Return False if it is too early."""
    if (unsent := _left_behind.get(program.identity)) is None:
        return True
    seen = look(adapter, terminal.screen())
    if why_not_type(terminal, program) or seen.state not in (READY, DRAFT):
        return False
    del _left_behind[program.identity]
    if "".join(seen.draft.split()) == "".join(unsent.split()):
        _take_back(terminal, program, adapter, unsent)
    return True


def type_line(terminal: Terminal, program: Process, line: str) -> str | None:
    """Type a line without looking at the screen."""
    terminal.paste(line + " ")  # without the space, a final \ or @name would swallow Enter
    time.sleep(_BEFORE_ENTER)
    return _enter(terminal, program)


def submit(terminal: Terminal, program: Process, adapter: Adapter, text: str) -> str | None:
    """Submit a text as exactly one turn.

    Enter is pressed only while the input shows this text, so it can never answer a dialog.
    """
    wait_until = partial(_wait_until, terminal, program, adapter)
    _left_behind[program.identity] = text
    terminal.paste(text + " ")
    wait_until(lambda seen: seen.draft or seen.state == DIALOG, _PASTE_SHOWS_WITHIN)
    time.sleep(_BEFORE_ENTER)
    seen = wait_until(lambda seen: seen.draft or seen.state == DIALOG, _ENTER_SHOWS_WITHIN)
    if not _is_ours(seen.draft, text):
        unseen = f"it was pasted, but {adapter.name} does not show it alone in its input, so Enter was not pressed"
        return _went_away(terminal, program) or unseen
    if seen.state == BUSY:  # Enter could abandon its request
        _take_back(terminal, program, adapter, seen.draft if _is_a_note(seen.draft) else text)
        return f"{adapter.name} began to work as it was pasted, so it was taken back"
    for earlier in range(_MOST_ENTERS):
        if not tty.input_state(terminal.tty).unread_bytes and (why := _enter(terminal, program)):
            return UNCONFIRMED if earlier else why
        try:
            seen = wait_until(lambda now: now.state != UNKNOWN and not _is_ours(now.draft, text), _ENTER_SHOWS_WITHIN)
        except (FoxroomError, OSError):
            return UNCONFIRMED
        if not _is_ours(seen.draft, text):
            _left_behind.pop(program.identity, None)
            _starting_until[program.identity] = time.monotonic() + adapter.starts_within * (seen.state == READY)
            return None
    if tty.input_state(terminal.tty).unread_bytes:
        return UNCONFIRMED
    return f"it is in the input of {adapter.name}, which did not take Enter"


def _take_back(terminal: Terminal, program: Process, adapter: Adapter, text: str) -> Look:
    """Clear our text from the input, with the one key that does nothing to a dialog or an empty input."""
    terminal.press(_BACKSPACE * (len(text) + 1))
    return _wait_until(terminal, program, adapter, lambda seen: not seen.draft, _PASTE_SHOWS_WITHIN)


def _wait_until(
    terminal: Terminal, program: Process, adapter: Adapter, condition: Callable[[Look], object], seconds: float
) -> Look:
    deadline = time.monotonic() + seconds
    while not condition(seen := look(adapter, terminal.screen())) and time.monotonic() < deadline:
        if not _has_the_keyboard(terminal, program):
            return look(adapter, terminal.screen())  # it may have begun its turn, and started a command
        time.sleep(_POLL)
    return seen


def _is_ours(draft: str, text: str) -> bool:
    """Say whether the input shows our text.

    A long paste shows as a note, or from its middle. Only letters and digits are sure to be drawn as they are.
    """
    shown, pasted = (re.sub("[^0-9A-Za-z]", "", one) for one in (draft, text))
    return _is_a_note(draft) or (bool(shown) and shown in pasted) or (bool(draft) and draft in text)


def _is_a_note(draft: str) -> bool:
    return re.fullmatch(r"(?i)\[paste[^\]]*\]", draft) is not None


def _has_the_keyboard(terminal: Terminal, program: Process) -> bool:
    """Say whether the program reads the terminal. A helper that it starts shares the terminal for an instant."""
    deadline = time.monotonic() + _HELPER_STARTS_WITHIN
    now = foreground(terminal.pid, terminal.tty)
    while now and program.identity in now.started_by and time.monotonic() < deadline:
        time.sleep(_POLL)
        now = foreground(terminal.pid, terminal.tty)
    return now is not None and now.identity == program.identity and not now.is_shell


def _enter(terminal: Terminal, program: Process) -> str | None:
    if (why := _went_away(terminal, program)) is None:
        terminal.press(ENTER)
    return why


def _went_away(terminal: Terminal, program: Process) -> str | None:
    if _has_the_keyboard(terminal, program):
        return None
    with suppress(OSError):
        tty.discard_input(terminal.tty)  # what is left of the line is for nobody else, and will be typed again
    return f"{program.program} went away before Enter"
