"""pyte's screen, corrected where it differs from the terminals that programs are written for."""

import copy
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyte
from pyte.screens import wcwidth

DIM = 5  # pyte has no dim, so blinking stands for it
_OTHER_SCREEN = {47, 1047, 1049}
_HISTORY = 2000  # lines


class Grid(pyte.Screen):
    def __init__(self, columns: int, lines: int) -> None:
        self.history: deque[str] = deque(maxlen=_HISTORY)
        super().__init__(columns, lines)

    def reset(self) -> None:
        super().reset()
        self._last_drawn = ""
        self._main: tuple[dict[int, Any], pyte.screens.Cursor] | None = None  # while the other screen shows

    def draw(self, data: str) -> None:
        self._last_drawn = data[-1:]
        if data.isascii() and data.isprintable():
            return self._draw(data)
        for character in data:
            if (width := wcwidth(character)) == 0 and self.cursor.x:  # pyte would drop the rest of the text
                line = self.buffer[self.cursor.y]
                column = self.cursor.x - 1 - (line[self.cursor.x - 1].data == "")
                line[column] = line[column]._replace(data=line[column].data + character)
            elif width > 0:
                if width == 2 and self.cursor.x == self.columns - 1:
                    self.cursor.x = self.columns
                self._draw(character)
        return None

    def _draw(self, text: str) -> None:
        """Draw a character. Writing over half of a wide character blanks the other half."""
        line, column = self.buffer[self.cursor.y], self.cursor.x
        if column and line[column].data == "":
            line[column - 1] = self.default_char
        super().draw(text)
        if (line := self.buffer[self.cursor.y])[self.cursor.x].data == "":
            line[self.cursor.x] = self.default_char

    def repeat(self, count: int = 1, **_: object) -> None:
        self.draw(self._last_drawn * min(count or 1, self.columns - self.cursor.x))

    def select_graphic_rendition(self, *attributes: int, **_: object) -> None:
        codes, translated = list(attributes), []
        while codes:
            length = (3 if codes[1:2] == [5] else 5) if codes[0] in (38, 48, 58) else 1
            code, codes = codes[:length], codes[length:]
            translated += {2: [DIM], 22: [22, 20 + DIM], DIM: [], 20 + DIM: [], 58: []}.get(code[0], code)
        if translated or not attributes:
            super().select_graphic_rendition(*translated)

    def set_mode(self, *modes: int, **how: object) -> None:
        super().set_mode(*modes, **how)
        if _OTHER_SCREEN.intersection(modes) and self._main is None:
            self._main = dict(self.buffer), copy.copy(self.cursor)
            self.buffer.clear()

    def reset_mode(self, *modes: int, **how: object) -> None:
        super().reset_mode(*modes, **how)
        if _OTHER_SCREEN.intersection(modes) and self._main:
            self.buffer.clear()
            self.buffer.update(self._main[0])
            self.cursor, self._main = self._main[1], None
            self.ensure_vbounds()
            self.ensure_hbounds()

    def save_cursor(self, *_: int, **__: object) -> None:
        self.savepoints.clear()
        super().save_cursor()

    def restore_cursor(self, *_: int, **__: object) -> None:
        """Restore the cursor. It can be restored again, and also outside the scrolling region."""
        margins, self.margins = self.margins, None
        super().restore_cursor()
        self.margins = margins
        self.save_cursor()

    def cursor_up(self, count: int | None = None) -> None:
        top = self.margins.top if self.margins and self.cursor.y >= self.margins.top else 0
        self.cursor.y = max(self.cursor.y - (count or 1), top)

    def cursor_down(self, count: int | None = None) -> None:
        bottom = self.margins.bottom if self.margins and self.cursor.y <= self.margins.bottom else self.lines - 1
        self.cursor.y = min(self.cursor.y + (count or 1), bottom)

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        super().set_margins(top or 1, bottom or self.lines)

    def index(self) -> None:
        if self._main is None and self.cursor.y == (self.margins.bottom if self.margins else self.lines - 1):
            line = self.buffer[self.margins.top if self.margins else 0]
            self.history.append("".join(line[column].data for column in range(max(line, default=-1) + 1)))
        super().index()

    def delete_lines(self, count: int | None = None) -> None:
        column = self.cursor.x
        for line in range(self.lines):  # pyte does not move one that was never written
            self.buffer[line] = self.buffer[line]
        super().delete_lines(count)
        self.cursor.x = column

    def insert_lines(self, count: int | None = None) -> None:
        column = self.cursor.x
        super().insert_lines(count)
        self.cursor.x = column

    def erase_in_display(self, how: int = 0, *_: object, **__: object) -> None:
        if how == 3:
            self.history.clear()
        else:
            super().erase_in_display(how)

    def scroll_up(self, count: int = 1, **_: object) -> None:
        self._scroll(count, self.margins.bottom if self.margins else self.lines - 1, self.index)

    def scroll_down(self, count: int = 1, **_: object) -> None:
        self._scroll(count, self.margins.top if self.margins else 0, self.reverse_index)

    def _scroll(self, count: int, edge: int, step: Callable[[], None]) -> None:
        line, self.cursor.y = self.cursor.y, edge
        for _ in range(min(count or 1, self.lines)):
            step()
        self.cursor.y = line

    def resize(self, lines: int | None = None, columns: int | None = None) -> None:
        """Resize the grid. What is below the cursor goes first."""
        lines, columns = lines or self.lines, columns or self.columns
        if (lines, columns) == (self.lines, self.columns):
            return
        self.margins = None
        if (too_low := self.cursor.y - lines + 1) > 0:
            self.scroll_up(too_low)
            self.cursor.y -= too_low
        for line in range(lines, self.lines):
            with suppress(KeyError):
                del self.buffer[line]
        self.lines, self.cursor.x = lines, min(self.cursor.x, columns)
        column, line = self.cursor.x, self.cursor.y
        super().resize(lines, columns)
        self.cursor.x, self.cursor.y = column, line


class Stream(pyte.Stream):
    csi = {  # noqa: RUF012
        **pyte.Stream.csi,
        "S": "scroll_up",
        "T": "scroll_down",
        "b": "repeat",
        "s": "save_cursor",
        "u": "restore_cursor",
        "`": "cursor_to_column",
    }
    events = pyte.Stream.events | {"scroll_up", "scroll_down", "repeat"}
