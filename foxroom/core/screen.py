"""What a terminal shows."""

import re
from typing import NamedTuple

_SEQUENCE = r"(\x1b\[[0-9;:]*m)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b."
_GREYS = (*range(240, 251), 8, 59, 102, 145)  # of the 256 colours


class Screen(NamedTuple):
    lines: list[str]
    solid: list[str]  # the same, with spaces for what is dim or grey, as a placeholder is
    cursor: tuple[int, int] | None = None  # column and line
    title: str = ""

    @property
    def text(self) -> str:
        return "\n".join(line.rstrip() for line in self.lines).rstrip("\n")


class _Style(NamedTuple):
    dim: bool = False
    grey: bool = False
    inverse: bool = False


def from_ansi(text: str, cursor: tuple[int, int] | None = None, title: str = "") -> Screen:
    """Take a dump with colours. A style carries on from one line to the next."""
    style, rows = _Style(), []
    for line in text.replace("\r\n", "\n").split("\n"):
        cells: list[tuple[str, _Style]] = []
        for place, piece in enumerate(re.split(_SEQUENCE, line)):
            if place % 2 == 0:
                cells += [(" " if character == "\xa0" else character, style) for character in piece]
            elif piece:
                style = _restyled(style, piece[2:-1])
        rows.append(cells)
    return Screen(["".join(character for character, _ in row) for row in rows], list(map(_solid, rows)), cursor, title)


def _solid(cells: list[tuple[str, _Style]]) -> str:
    faint = [style.dim or style.grey for _, style in cells]
    # A program that draws its own cursor draws it over the placeholder's first letter.
    under_cursor = [
        style.inverse
        and place + 1 < len(cells)
        and faint[place + 1]
        and not cells[place + 1][1].inverse
        and any(character != " " for character, _ in cells[place + 1 :])
        for place, (_, style) in enumerate(cells)
    ]
    return "".join(
        " " if one or other else cell[0] for cell, one, other in zip(cells, faint, under_cursor, strict=True)
    )


def _restyled(style: _Style, parameters: str) -> _Style:
    codes = [int(code or 0) for code in re.split("[;:]", parameters.replace("::", ":"))]
    while codes:
        code, *codes = codes
        if code in (38, 48, 58) and codes:
            length = 2 if codes[0] == 5 else 4
            colour, codes = codes[1:length], codes[length:]
            style = style._replace(grey=_is_grey(colour)) if code == 38 else style
        elif code == 0:
            style = _Style()
        elif code in (2, 22):
            style = style._replace(dim=code == 2)
        elif code in (7, 27):
            style = style._replace(inverse=code == 7)
        elif 30 <= code <= 39 or 90 <= code <= 97:
            style = style._replace(grey=code == 90)
    return style


def _is_grey(colour: list[int]) -> bool:
    if len(colour) == 3:
        return max(colour) - min(colour) <= 32 and 85 <= sum(colour) / 3 <= 190
    return bool(colour) and colour[0] in _GREYS
