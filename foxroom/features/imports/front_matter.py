"""The front matter of Backlog.md's files, which is nearly YAML: `assignee: @bob` is not, and is common.

Each key is read alone, so a broken one spoils no other. Every value stays text, as in `id: 1.10`.
"""

import re
from typing import Any, NamedTuple

from foxroom.core.bounded_yaml import YAML_FAILURES, bounded_yaml
from foxroom.core.files import LARGEST_CONFIG
from foxroom.features.imports.records import BadRecord

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|\Z)")
_BEFORE_AN_ENTRY = re.compile(r"\n(?![\s#\]}]|-\s|\Z)")
_ENTRY = re.compile(r"""(?s)["']?(\w[\w -]*+)["']?[ \t]*:(.*)""")
_PLAIN = re.compile(r"""[\w@](?:(?![ \t]#).)*|'(?P<single>(?:[^'\n]|'')*)'|"(?P<double>[^"\\\n]*)\"""")
_ITEM = re.compile(r"[ \t]*- +(.*)")
_BARE_NAME = re.compile(r"""(?m)(^ *(?:- +)?|[\[,] *)(@[^\s,\[\]'"]*+(?: ++[^\s,\[\]'"#]++)*+)(?= *(?:[,\]#]|$))""")
_NULLS = ("", "~", "null", "Null", "NULL")


class Entries(NamedTuple):
    values: dict[str, Any]
    lines: dict[str, int]  # of each key
    unread: list[tuple[int, str]]  # the parts that could not be read, each with its line


def split(text: str) -> tuple[Entries, str]:
    """Return the front matter, and the Markdown below it."""
    if found := _FRONT_MATTER.match(text):
        return entries(found[1], 1 + text.count("\n", 0, found.start(1))), text[found.end() :]
    raise BadRecord("it has no front matter between two lines of ---")


def entries(text: str, line: int = 1) -> Entries:
    if len(text) > LARGEST_CONFIG:
        raise BadRecord(f"its YAML is longer than {LARGEST_CONFIG:,} characters")
    read = Entries({}, {}, [])
    for part in _BEFORE_AN_ENTRY.split(text):
        found = _ENTRY.fullmatch(part.strip())
        try:
            if not found or (key := found[1].rstrip().lower()) in read.values:
                raise ValueError(part)
            read.values[key], read.lines[key] = _value(found[2], is_prose=key == "title"), line
        except YAML_FAILURES:
            if re.search(r"(?m)^[^\S\n]*+[^\s#]", part):  # more than comments
                read.unread.append((line, part.strip()))
        line += part.count("\n") + 1
    return read


def _value(spelled: str, *, is_prose: bool) -> Any:
    """Read a value. The usual forms are read here, since the YAML parser would take most of an import's time."""
    first, *below = spelled.split("\n")
    first = first.strip()
    if not below and first in (*_NULLS, "[]"):
        return None
    if not below and (text := _plain(first)) is not None:
        return text
    if not first and None not in (
        items := [_plain(item[1]) if (item := _ITEM.match(line)) else None for line in below]
    ):
        return items
    if is_prose and not below and first[0] not in "\"'":  # as typed: `Fix bug #12`, `[UI] Dark mode`
        return first
    quoted = spelled if first[:1] in ("|", ">") else _BARE_NAME.sub(r'\1"\2"', spelled)
    return bounded_yaml("base", aliases=False).load(f"key: {quoted.lstrip(' ')}\n")["key"]


def _plain(spelled: str) -> str | None:
    if not (found := _PLAIN.fullmatch(spelled.strip())):
        return None
    if found["single"] is not None:
        return found["single"].replace("''", "'")
    return found[0] if found["double"] is None else found["double"]
