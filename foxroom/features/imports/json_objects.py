"""The objects of a JSON file, one at a time and with their lines, so that a broken one spoils no other.

They may stand one to a line, in an array, or in several arrays, as when pages of output are joined.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from foxroom.core.files import DEEPEST, LARGEST_RECORD, TOO_DEEP, is_too_deep, too_large
from foxroom.core.text import decoded
from foxroom.features.imports.records import KEEP_BAD_BYTES, BadRecord, Problem

Found = tuple[str, dict[str, Any] | BadRecord]

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"(?:[ \t\r\n,\[\]]++|\ufeff)*+")  # the last is a byte order mark
_OPENING_LINE = re.compile(r"\{[ \t\r]*\n")
_LINE_WITH_OBJECT = re.compile(r"[\r\n](?=\{)")
_WINDOWS = (1 << 13, 1 << 17, LARGEST_RECORD)
_LONGEST_TOKEN = 16  # of those whose error is marked where they start, such as `false`; but for strings


def objects_in(data: bytes, name: str, problems: list[Problem]) -> Iterator[Found]:
    """Yield each object with its place. In place of one that is broken comes the reason."""
    scanner, text = _Scanner(name, problems), decoded(data, KEEP_BAD_BYTES)
    del data
    start = 0
    for found in _LINE_WITH_OBJECT.finditer(text):  # no broken object reaches past the next such line
        yield from scanner.scan(text[start : found.end()])
        start = found.end()
    yield from scanner.scan(text[start:])
    scanner.finish()


class _Scanner:
    def __init__(self, name: str, problems: list[Problem]) -> None:
        self._name, self._problems = name, problems
        self._line, self._open_arrays, self._items = 1, 0, 0

    def scan(self, text: str) -> Iterator[Found]:
        at = 0
        while (start := self._skip_to_value(text, at)) < len(text):
            self._items += bool(self._open_arrays)
            place = f"{self._name}:{self._line}" + (f" (item {self._items})" if self._open_arrays else "")
            try:
                if text[start] != "{" and not self._open_arrays:
                    raise json.JSONDecodeError("Expecting an object", "", 0)  # the decoder's own would count lines
                value, at = _value_at(text, start)
            except (ValueError, RecursionError, BadRecord) as error:
                at, with_more = self._skip_broken(text, start)
                loss = ", and takes the rest of its line with it" if with_more else ""
                yield place, BadRecord(_why_broken(error) + loss)
            else:
                yield place, _as_object(value, text[start:at])
            self._line += text.count("\n", start, at)

    def finish(self) -> None:
        if self._open_arrays:
            message = "the file ends inside an array, so records may be missing"
            self._problems.append(Problem("bad_record", f"{self._name}:{self._line}", None, message))

    def _skip_to_value(self, text: str, at: int) -> int:
        between = found[0] if (found := _BETWEEN.match(text, at)) else ""
        self._line += between.count("\n")
        self._open_arrays = max(0, self._open_arrays + between.count("[") - between.count("]"))
        return at + len(between)

    def _skip_broken(self, text: str, start: int) -> tuple[int, bool]:
        """Skip a broken object: to the end of its line or, if it has several, to the next object that is indented as it
        is.

        And whether other objects may go with it.
        """
        before = text[text.rfind("\n", 0, start) + 1 : start]
        has_several = not before.strip() and _OPENING_LINE.match(text, start)
        end = text.find(f"\n{before}{{" if has_several else "\n", start)
        if end < 0 or "[" in before:  # the array's end goes with it
            self._open_arrays = 0
        return len(text) if end < 0 else end, "[" in before


def _value_at(text: str, start: int) -> tuple[Any, int]:
    """Return the value here, and where it ends.

    The decoder sees only a window, since an error costs time for all it has.
    """
    for size in _WINDOWS:
        try:
            value, length = _DECODER.raw_decode(text[start : start + size])
            return value, start + length
        except json.JSONDecodeError as error:
            was_cut_short = error.pos > size - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
            if start + size >= len(text) or not was_cut_short:
                raise
    raise BadRecord(too_large(LARGEST_RECORD))


def _as_object(value: object, spelled: str) -> dict[str, Any] | BadRecord:
    if not isinstance(value, dict):
        return BadRecord("it is not a JSON object")
    if spelled.count("{") + spelled.count("[") > DEEPEST and is_too_deep(value):
        return BadRecord(TOO_DEEP)
    return value


def _why_broken(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting')})"
    if isinstance(error, BadRecord):
        return str(error)
    return TOO_DEEP if isinstance(error, RecursionError) else "it has a number with too many digits"
