"""The objects of a JSON file, one at a time and with their lines, so that a broken one spoils no other.

They may stand one to a line, in an array, or in several arrays, as when pages of output are joined.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from foxroom.features.imports.records import Problem

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"(?:[ \t\r\n,\[\]]|\xef\xbb\xbf)*")  # the last is a byte order mark
_OPENING_LINE = re.compile(r"\{[ \t\r]*\n")
_LINE_WITH_OBJECT = re.compile(r"[\r\n](?=\{)")


def objects_in(data: bytes, name: str, problems: list[Problem]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its place."""
    if not (encoding := json.detect_encoding(data)).startswith("utf-8"):
        data = data.decode(encoding, errors="replace").encode()
    # A character for each byte. Decoded whole, one emoji would make the text take four times the memory.
    scanner = _Scanner(name, problems)
    text = data.decode("latin-1")
    del data
    start = 0
    for found in _LINE_WITH_OBJECT.finditer(text):  # an error costs time in proportion to the text that it is in
        yield from scanner.scan(text[start : found.end()])
        start = found.end()
    yield from scanner.scan(text[start:])
    scanner.finish()


class _Scanner:
    def __init__(self, name: str, problems: list[Problem]) -> None:
        self._name, self._problems = name, problems
        self._line, self._open_arrays, self._items = 1, 0, 0

    def scan(self, text: str) -> Iterator[tuple[str, dict[str, Any]]]:
        at = 0
        while (start := self._skip_to_value(text, at)) < len(text):
            self._items += bool(self._open_arrays)
            place = f"{self._name}:{self._line}" + (f" (item {self._items})" if self._open_arrays else "")
            try:
                if text[start] != "{" and not self._open_arrays:
                    raise json.JSONDecodeError("Expecting an object", "", 0)  # the decoder's own would count lines
                value, at = _DECODER.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                at = self._skip_broken(text, start, place, error)
            else:
                if isinstance(value, dict):
                    spelled = text[start:at]
                    yield place, value if spelled.isascii() else _DECODER.decode(_as_utf8(spelled))
                else:
                    self._report(place, "it is not a JSON object; skipped")
            self._line += text.count("\n", start, at)

    def finish(self) -> None:
        if self._open_arrays:
            self._report(f"{self._name}:{self._line}", "the file ends inside an array, so records may be missing")

    def _skip_to_value(self, text: str, at: int) -> int:
        between = found[0] if (found := _BETWEEN.match(text, at)) else ""
        self._line += between.count("\n")
        self._open_arrays = max(0, self._open_arrays + between.count("[") - between.count("]"))
        return at + len(between)

    def _skip_broken(self, text: str, start: int, place: str, error: Exception) -> int:
        """To the end of its line; or, if it has several, to the next object that is indented as it is."""
        before = text[text.rfind("\n", 0, start) + 1 : start]
        has_several = not before.strip() and _OPENING_LINE.match(text, start)
        end = text.find(f"\n{before}{{" if has_several else "\n", start)
        why = getattr(error, "msg", "too large or too deep").removesuffix(" at").removesuffix(" starting")
        self._report(place, f"it is not valid JSON ({why}); skipped{', with the rest of its line' * ('[' in before)}")
        if end < 0 or "[" in before:  # the array's end goes with it
            self._open_arrays = 0
        return len(text) if end < 0 else end

    def _report(self, place: str, message: str) -> None:
        self._problems.append(Problem("bad_record", place, None, message))


def _as_utf8(text: str) -> str:
    return text.encode("latin-1").decode(errors="surrogateescape")
