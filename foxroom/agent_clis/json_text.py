"""Adding to a JSON text and taking from it, with every other character left as it is. Comments are allowed."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Place = Sequence[str | int]  # the keys and indexes that lead to a value

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*(?s:.*?)\*/|\A\ufeff')
_FILLER = re.compile(r"[\s,:]*")
_SPACE = " \t\r\n"


class _Span(NamedTuple):
    start: int  # of its key, if it has one
    value: int
    end: int


def parse(text: str) -> Any:
    return json.loads(_blanked(text))


def append(text: str, place: Place, value: object, key: str | None = None) -> str:
    """Add a value to the end of the list or object at `place`, laid out as its neighbours are."""
    bare = _blanked(text)
    outer = _find(bare, place)
    last = max(_items(bare, outer).values(), default=None)
    newline = "\r\n" if "\r\n" in text else "\n"
    indent, margin = _indent_of(text), _margin(text, outer.value)
    inner = _margin(text, last.start) if last and "\n" in text[outer.value : last.start] else margin + indent
    item = (f"{json.dumps(key)}: " if key is not None else "") + json.dumps(value, indent=indent)
    item = f"\n{item}".replace("\n", newline + inner)
    end = len(text[: outer.end - 1].rstrip(_SPACE))  # after any comment
    if last:
        return f"{text[: last.end]},{text[last.end : end]}{item}{text[end:]}"
    return f"{text[:end]}{item}{'' if chr(10) in text[end : outer.end] else newline + margin}{text[end:]}"


def remove(text: str, place: Place) -> str:
    bare = _blanked(text)
    outer = _find(bare, place[:-1])
    items = _items(bare, outer)
    gone = items[place[-1]]
    if gone != max(items.values()):
        comma = bare.index(",", gone.end)
        return text[: gone.start] + text[gone.end : comma] + text[comma + 1 :].lstrip(_SPACE)
    before, after = text[: gone.start].rstrip(_SPACE), text[gone.end :]
    if before != text[: len(bare[: gone.start].rstrip())] and not after.lstrip(" \t").startswith(("\r", "\n")):
        before = text[: gone.start]  # a comment would swallow what follows
    comma = bare.rfind(",", outer.value, gone.start)
    return before + after if comma < 0 else before[:comma] + before[comma + 1 :] + after


def indented_like(text: str, example: str) -> str:
    """Lay out a text without comments anew, with the indentation of another JSON text."""
    return json.dumps(json.loads(text), indent=_indent_of(example)) + "\n"


def _indent_of(text: str) -> str:
    found = re.search(r"(?m)^[ \t]+(?=\S)", text)
    return found[0] if found else "  "


def _blanked(text: str) -> str:
    """Replace a text's comments with spaces, so that positions stay the same."""
    return _STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else re.sub(".", " ", found[0]), text)


def _find(bare: str, place: Place) -> _Span:
    span = _Span(0, len(bare) - len(bare.lstrip()), len(bare.rstrip()))
    for step in place:
        span = _items(bare, span)[step]
    return span


def _items(bare: str, outer: _Span) -> dict[str | int, _Span]:
    """Return where each item of an object or a list stands. Of a key that comes twice, the last counts."""

    def skip(position: int) -> int:
        return found.end() if (found := _FILLER.match(bare, position)) else position

    items: dict[str | int, _Span] = {}
    decode, end = json.JSONDecoder().raw_decode, outer.value + 1
    while (start := skip(end)) < outer.end - 1:
        key, value = decode(bare, start) if bare[outer.value] == "{" else (len(items), start)
        _, end = decode(bare, skip(value))
        items[key] = _Span(start, skip(value), end)
    return items


def _margin(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]
