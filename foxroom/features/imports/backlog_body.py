"""The Markdown of a Backlog.md task: its acceptance criteria, its comments, and the text that is left."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MARKER = re.compile(r"<!--\s*([A-Z_:]+):(BEGIN|END)\s*-->")
_CRITERION = re.compile(r"[-*+] +(?:\[([ xX])\] +)?(?:#\d+ +)?(.*)")
_COMMENT_HEADER = re.compile(r"\s*((?:(?:author|created|index):.*\n)*)---[ \t]*\n")
_COMMENT_END = re.compile(r"(?m)^(?:---[ \t]*|<!-- COMMENT:END -->)$")
_CRITERIA_HEADINGS = ("acceptance criteria", "acceptance criteria (optional)")


class Body(NamedTuple):
    description: str  # with the other sections, such as the plan, under their headings
    criteria: list[tuple[str, bool]]  # each with whether it is met
    comments: list[dict[str, str]]  # author, created and text


def parse_body(markdown: str) -> Body:
    parts: list[str] = []
    criteria: list[tuple[str, bool]] = []
    comments: list[dict[str, str]] = []
    for heading, lines in _sections(markdown):
        name = heading.removeprefix("##").strip().lower()
        if name in _CRITERIA_HEADINGS:
            rest = _take_criteria(lines, criteria)
        else:
            rest = _take_comments("\n".join(lines), comments) if name == "comments" else "\n".join(lines)
        if rest.strip():
            is_main = not heading or (name == "description" and not parts)
            parts.append(("" if is_main else f"{heading}\n\n") + rest.strip("\n").rstrip())
    return Body("\n\n".join(parts), criteria, comments)


def _sections(markdown: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the sections of a task's Markdown.

    A heading in a block of code, or between a section's markers, is part of that section's text.
    """
    heading, fence, marked = "", "", ""
    lines: list[str] = []
    # Only a marker that is closed opens a section, or the rest of the file would be that section's.
    closed = {marker[1] for marker in _MARKER.finditer(markdown) if marker[2] == "END"}
    for line in markdown.split("\n"):
        marker = _MARKER.fullmatch(line.strip())
        if marker and (marker[1] == marked or not (marked or fence)):
            marked, fence = marker[1] if marker[2] == "BEGIN" and marker[1] in closed else "", ""
        elif line.startswith("## ") and not fence and not marked:
            yield heading, lines
            heading, lines = line.rstrip(), []
        else:
            lines.append(line)
            if (start := line.lstrip()[:3]) in ("```", "~~~") and fence in ("", start) and line.count(start) < 2:
                fence = "" if fence else start
    yield heading, lines


def _take_criteria(lines: list[str], criteria: list[tuple[str, bool]]) -> str:
    """Return the rest of the section."""
    rest, in_item = [], False
    items: list[tuple[list[str], bool]] = []
    for line in lines:
        if (item := _CRITERION.fullmatch(line.strip())) and item[2].strip():
            items.append(([item[2].strip()], item[1] in ("x", "X")))
            in_item = True
        elif in_item and line[:1].isspace() and line.strip():
            items[-1][0].append(line.strip())
        else:
            rest.append(line)
            in_item = False
    criteria += [(" ".join(parts), is_met) for parts, is_met in items]
    return "\n".join(rest)


def _take_comments(section: str, comments: list[dict[str, str]]) -> str:
    """Return the rest of the section."""
    text, at = section.replace("<!-- COMMENT:BEGIN -->", ""), 0
    while header := _COMMENT_HEADER.match(text, at):
        end = _COMMENT_END.search(text, header.end())
        said = {name: value.strip() for name, _, value in (line.partition(":") for line in header[1].splitlines())}
        comments.append({**said, "text": text[header.end() : end.start() if end else None].strip()})
        at = end.end() if end else len(text)
    return text[at:]
