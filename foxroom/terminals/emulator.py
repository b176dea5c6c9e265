"""Following a program's output, to know what its screen shows."""

import codecs
import re
import time
from collections.abc import Callable

import pyte

from foxroom.terminals.grid import Grid, Stream

_MOST_PENDING = 1 << 16  # bytes
_FLOOD = 0.5  # seconds; output that fills the buffer any faster is a flood
# What pyte would print as text or misread: keyboard protocols, device strings, and commands other than the title.
_UNKNOWN = re.compile(
    r"\x1b\[[<=>][0-9;]*[ -/]*[@-~]|\x1b\[\?[0-9;]*(?:[ -/]+[@-~]|[mnrsuS])|\x1b\[[0-9;]*[ -/]+[@-~]"
    r"|\x1b(?:[P_^Xk]|\](?![02];))[^\x1b\x07]*(?:\x07|\x1b\\)"
)
_WITH_COLONS = re.compile(r"\x1b\[([0-9;]*:[0-9;:]*)m")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|[P_^Xk\]][^\x1b\x07]{0,4096}\x1b?)?\Z")
_MODE = re.compile(rb"\x1b\[\?([0-9;]{1,60})([hl])")
_QUESTION = re.compile(rb"\x1b\[(?:0?c|[56]n)")
_CURSOR_KEYS, _BRACKETED_PASTE = b"1", b"2004"


class Emulator:
    """A terminal's screen, kept in memory.

    It works only when it must, so that it does not slow a program's output down.
    """

    def __init__(self, columns: int, lines: int, *, keeps_all: bool, answer: Callable[[str], None] | None) -> None:
        """Without `keeps_all` it skips to the end of a flood. `answer` takes the replies that a terminal would give."""
        self._screen = Grid(columns, lines)
        self._stream, self._decoder = Stream(self._screen), codecs.getincrementaldecoder("utf-8")("replace")
        self._keeps_all, self._answers = keeps_all, answer is not None
        self._pending, self._unfinished, self._recent = bytearray(), "", b""
        self._pending_since, self._modes = 0.0, dict[bytes, bool]()
        if answer:
            self._screen.write_process_input = answer  # type: ignore[method-assign, assignment]

    @property
    def brackets_pastes(self) -> bool:
        return self._modes.get(_BRACKETED_PASTE, False)

    @property
    def has_application_keys(self) -> bool:
        return self._modes.get(_CURSOR_KEYS, False)

    def take(self, output: bytes) -> None:
        if not self._pending:
            self._pending_since = time.monotonic()
        self._pending += output
        self._recent = self._recent[-64:] + output  # a sequence may come in two pieces
        for numbers, how in _MODE.findall(self._recent):
            self._modes |= dict.fromkeys({_CURSOR_KEYS, _BRACKETED_PASTE} & set(numbers.split(b";")), how == b"h")
        if self._answers and _QUESTION.search(self._recent):
            self._catch_up()
        elif len(self._pending) > _MOST_PENDING:
            if self._keeps_all or time.monotonic() - self._pending_since > _FLOOD:
                self._catch_up()
            del self._pending[: -_MOST_PENDING // 2]
            self._pending_since = time.monotonic()

    def history(self) -> list[str]:
        """Return the lines that have scrolled off the screen."""
        self._catch_up()
        return list(self._screen.history)

    def resize(self, columns: int, lines: int) -> None:
        self._catch_up()
        self._screen.resize(lines, columns)

    def dump(self) -> tuple[str, tuple[int, int], str]:
        """Return the screen's lines with colours, the cursor and the title."""
        self._catch_up()
        screen = self._screen
        lines = (screen.buffer[line] for line in range(screen.lines))  # most cells were never written
        rows = ([line[column] for column in range(min(max(line, default=-1) + 1, screen.columns))] for line in lines)
        return "\n".join(map(_spelled, rows)), (screen.cursor.x, screen.cursor.y), screen.title

    def _catch_up(self) -> None:
        text = self._unfinished + self._decoder.decode(self._pending)
        self._pending.clear()
        end = unfinished.start() if (unfinished := _UNFINISHED.search(text, max(0, len(text) - 4200))) else len(text)
        self._unfinished = text[end:]
        for piece in re.split("(?=\x1b)", _WITH_COLONS.sub(_without_colons, _UNKNOWN.sub("", text[:end]))):
            try:
                self._stream.feed(piece)
            except (TypeError, ValueError, LookupError):  # a sequence with parameters that pyte does not expect
                continue


def _without_colons(found: re.Match[str]) -> str:
    """Rewrite the styles that have colons.

    Only colours are kept of the styles that have them. One may name its colour space.
    """
    styles = (re.sub(r"^(.8:2):\d*((?::\d+){3})$", r"\1\2", style) for style in found[1].split(";"))
    kept = [style.replace(":", ";") for style in styles if ":" not in style or style[:3] in ("38:", "48:")]
    return f"\x1b[{';'.join(kept)}m" if kept else ""


def _spelled(row: list[pyte.screens.Char]) -> str:
    pieces, last = [], None
    for cell in row:
        if (style := (cell.blink, cell.reverse, cell.fg)) != last:
            colour = "38;2;{};{};{}".format(*bytes.fromhex(cell.fg)) if re.fullmatch("[0-9a-f]{6}", cell.fg) else "39"
            pieces.append(
                f"\x1b[0;{'2;' * cell.blink}{'7;' * cell.reverse}{90 if cell.fg == 'brightblack' else colour}m"
            )
            last = style
        pieces.append(cell.data)
    return "".join(pieces)
