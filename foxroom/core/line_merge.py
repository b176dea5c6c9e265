"""Merging two edits of one text, line by line."""

from difflib import SequenceMatcher
from typing import NamedTuple

_MOST_COMPARED = 500  # lines; comparing takes quadratic time, so a longer change counts as one block


class _Change(NamedTuple):
    """Lines that take the place of those of the base from `start` to just before `end`."""

    start: int
    end: int
    lines: tuple[str, ...]


def merge_lines(base: str, ours: str, theirs: str) -> str | None:
    """Return the text with both edits, whichever comes first, or None if they change one line in two ways.

    Lines that both add at one place are all kept.
    """
    old, mine, other = (text.rstrip().splitlines() for text in (base, ours, theirs))
    merged: list[str] = []
    done = 0
    for change in _without_repeats({*_changes(old, mine), *_changes(old, other)}):
        if change.start < done:
            return None
        merged += [*old[done : change.start], *change.lines]
        done = change.end
    return "\n".join([*merged, *old[done:]])


def _changes(old: list[str], new: list[str]) -> list[_Change]:
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_COMPARED:
        return [_Change(head, head + len(old), tuple(new))]
    changes = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        lines = tuple(new[new_start:new_end])
        if kind == "replace" and len(lines) == end - start:  # apart, so that the other side may share some of them
            changes += [_Change(place, place + 1, (line,)) for place, line in enumerate(lines, head + start)]
        elif kind != "equal":
            changes.append(_Change(head + start, head + end, lines))
    return changes


def _shared_start(one: list[str], other: list[str]) -> int:
    shorter = min(len(one), len(other))
    return next((place for place in range(shorter) if one[place] != other[place]), shorter)


def _without_repeats(changes: set[_Change]) -> list[_Change]:
    """Sort the changes, and leave out added lines that the other side adds at the same place along with more."""
    added = [change for change in changes if change.start == change.end]
    longest = {change.start: change for change in sorted(added, key=lambda change: len(change.lines))}
    repeats = {one for one in added if set(one.lines) < set(longest[one.start].lines)}
    return sorted(changes - repeats)
