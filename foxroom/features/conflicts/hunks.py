"""Where in a file two sides conflict, read from the markers of their merge."""

import re
from typing import NamedTuple

from foxroom.core import secrets
from foxroom.core.text import first_line

_MARKED = re.compile(r"(?ms)^<{7,} [^\n]*\n(.*?)(?:^\|{7,}[^\n]*\n.*?)?^={7,}\r?\n(.*?)^>{7,} ")
_MOST_LINES, _LONGEST_LINE = 3, 100


class Hunk(NamedTuple):
    """A file's first conflict. Both lists follow the order of the branches."""

    file: str
    lines: list[str]  # such as 12-14, in each side's own file; none where a side has deleted it, or it is binary
    texts: list[str]  # the start of what each side has there


def first_hunk(file: str, merged: bytes, versions: list[bytes]) -> Hunk:
    text = merged.decode(errors="replace")
    if (found := _MARKED.search(text)) is None:
        return Hunk(file, [], [])
    before, parts = text[: found.start()].split("\n")[:-1], found.groups()
    lines = [
        _lines_in(version.decode(errors="replace").split("\n"), before, part.split("\n")[:-1])
        for version, part in zip(versions, parts, strict=True)
    ]
    return Hunk(file, lines, [_in_brief(part, version) for part, version in zip(parts, versions, strict=True)])


def _lines_in(version: list[str], before: list[str], part: list[str]) -> str:
    """Find a part in one side's file. The merge has the other side's earlier changes too, so it is only near there."""
    wanted = part or before[-1:]
    places = (start for start in range(len(version)) if version[start : start + len(wanted)] == wanted)
    start = min(places, key=lambda place: abs(place - len(before)), default=len(before)) + 1
    return f"{start}-{start + len(part) - 1}" if len(part) > 1 else str(start)


def _in_brief(part: str, version: bytes) -> str:
    if b"PRIVATE KEY" in version:  # the middle of a key is not recognised as one
        return secrets.MASK
    lines = secrets.mask(part).split("\n")[:-1]
    shown = [first_line(line, _LONGEST_LINE) for line in lines[:_MOST_LINES]]
    return "\n".join([*shown, *(["…"] if lines[_MOST_LINES:] else [])])
