"""Patterns of paths, and whether two of them can match the same file.

`*`, `?` and `[a-z]` stay within a folder, `**` crosses folders, `{a,b}` is either, and `folder/` is all below it.
"""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import pairwise, takewhile
from typing import Generic, TypeVar

from foxroom.core.errors import BadInput

T = TypeVar("T")
Parts = tuple[str, ...]  # of a path: its names; of a name: its characters, sets and stars
Shelf = dict[str, list[tuple[int, Parts, T]]]  # by holder, in the order of adding

MOST_GLOBS, LONGEST_GLOB = 200, 500
_MOST_ALTERNATIVES, _DEEPEST_STEM = 64, 16
_STEPS = 2_000_000  # of comparing; each look-up adds a few
_STEPS_FOR_A_PATTERN, _STEPS_FOR_A_FILE = 100, 5000
_SET = r"\[[!^]?+\]?+[^\]/]*\]"
_TOKEN = rf"(?s){_SET}|\*+|."
_BRACES = r"\{([^{},]*,[^{}]*)\}"
_SPECIAL = r"[*?\[{]"


def from_root(pattern: str, root: str, folder: str) -> str:
    """Return a pattern as typed in `folder`, made relative to the checkout's root."""
    if not pattern.strip() or len(pattern) > LONGEST_GLOB or not pattern.isprintable():
        raise _bad(f"{pattern[:80]!r} is no pattern of paths.", "Write it like src/retry.py or 'src/**'.")
    absolute = os.path.normpath(os.path.join(os.path.realpath(folder), pattern))
    path = os.path.relpath(absolute if absolute.startswith(f"{root}/") else os.path.realpath(absolute), root)
    names = path.split("/")
    if names[0] == "..":
        raise _bad(f"{pattern} is outside the checkout.", f"Name paths within {root}.")
    if path == ".":
        return "**"
    # What exists is meant as it is spelled, such as the folder app/[id].
    existing = next(count for count in range(len(names), -1, -1) if os.path.lexists(os.path.join(root, *names[:count])))
    looks_like_a_folder = existing < len(names) and "." not in names[-1] and not re.search(_SPECIAL, names[-1])
    is_folder = os.path.isdir(absolute) or pattern.endswith("/") or looks_like_a_folder
    glob = "/".join([*map(literally, names[:existing]), *names[existing:]]) + ("/" if is_folder else "")
    if len(glob) > LONGEST_GLOB:
        raise _bad(f"{pattern[:80]} is over {LONGEST_GLOB} characters from the root.", "Name a folder that holds it.")
    if _alternatives(glob) is None:
        raise _bad(f"{pattern} has over {_MOST_ALTERNATIVES} alternatives.", "Use * for some of them.")
    return glob


def literally(path: str) -> str:
    """Return the pattern for one path, such as app/[id]/page.tsx."""
    return re.sub(_SPECIAL, r"[\g<0>]", path)


def as_compared(pattern: str, *, ignores_case: bool) -> str:
    """Return one spelling for all that name the same files. A Mac takes both forms of an accented letter as one."""
    return unicodedata.normalize("NFC", pattern.casefold() if ignores_case else pattern)


class _TooIntricate(Exception):
    pass


class Holdings(Generic[T]):
    """Who holds which patterns, filed by the folders that they start with, so that most are never compared.

    Another program may have written any number of any intricacy. So comparing has a budget, past which two patterns
    are taken to overlap unless they start in different folders.
    """

    def __init__(self, *, ignores_case: bool = False) -> None:
        self._spelled = partial(as_compared, ignores_case=ignores_case)
        self._at: dict[Parts, Shelf[T]] = defaultdict(lambda: defaultdict(list))
        self._below: dict[Parts, Shelf[T]] = defaultdict(lambda: defaultdict(list))
        self._count, self._steps = 0, _STEPS

    def add(self, glob: str, holder: str, value: T) -> None:
        self._count += 1
        for parts in _paths(self._spelled(glob)):
            stem = _stem(parts)
            for shelf in (self._at[stem], *(self._below[stem[:depth]] for depth in range(len(stem)))):
                shelf[holder.casefold()].append((self._count, parts, value))

    def first(self, glob: str, besides: str | None = None) -> T | None:
        """Return the value of the earliest pattern that overlaps this one, of any holder but `besides`."""
        return self._first(_paths(self._spelled(glob)), besides, _STEPS_FOR_A_PATTERN)

    def covering(self, path: str) -> T | None:
        """Return the value of the earliest pattern that matches this file."""
        return self._first([_parts(literally(self._spelled(path)))], None, _STEPS_FOR_A_FILE)

    def _first(self, alternatives: list[Parts], besides: str | None, steps: int) -> T | None:
        self._steps = max(self._steps, 0) + steps
        found: tuple[int, T] | None = None
        for parts in alternatives:
            for candidates in self._near(_stem(parts), besides and besides.casefold()):
                for place, theirs, value in candidates:
                    self._steps -= 1
                    if found and found[0] <= place:
                        break
                    if self._paths_meet(parts, theirs):
                        found = place, value
                if found and self._steps < 0:
                    return found[1]
        return None if found is None else found[1]

    def _near(self, stem: Parts, besides: str | None) -> Iterator[list[tuple[int, Parts, T]]]:
        for shelf in (*(self._at.get(stem[:depth]) for depth in range(len(stem) + 1)), self._below.get(stem)):
            yield from (held for holder, held in (shelf or {}).items() if holder != besides)

    def _paths_meet(self, one: Parts, other: Parts) -> bool:
        try:
            self._spend(5 + (len(one) + len(other)) // 8)
            return _meet(one, other, "**", self._names_meet)
        except _TooIntricate:
            return True

    def _names_meet(self, one: str, other: str) -> bool:
        self._spend(5 + (len(one) + len(other)) // 8)
        return one == other or _meet(_tokens(one), _tokens(other), "*", self._characters_meet)

    def _characters_meet(self, one: str, other: str) -> bool:
        if len(one) == len(other) == 1:
            self._spend(1)
            return one == other or "?" in (one, other)
        self._spend((len(one) + len(other)) ** 2)
        # If two sets meet, they do so at, or next to, a character that one of them names.
        near = {chr(min(max(ord(named) + step, 1), 0x10FFFF)) for named in one + other for step in (-1, 0, 1)}
        return any(_allows(one, character) and _allows(other, character) for character in near - {"/"})

    def _spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise _TooIntricate


def _bad(message: str, hint: str) -> BadInput:
    return BadInput("bad_glob", message, hint)


def _alternatives(pattern: str) -> list[str] | None:
    """Expand a pattern's braces. Return None if there are too many alternatives."""
    waiting, done = [pattern], list[str]()
    while waiting:
        text = waiting.pop()
        masked = re.sub(_SET, lambda found: "_" * len(found[0]), text) if "{" in text else ""
        if braces := re.search(_BRACES, masked):
            start, end = braces.span()
            cuts = [start, *(place for place in range(start, end) if masked[place] == ","), end - 1]
            waiting += [text[:start] + text[cut + 1 : stop] + text[end:] for cut, stop in pairwise(cuts)]
        else:
            done.append(text)
        if len(waiting) + len(done) > _MOST_ALTERNATIVES:
            return None
    return done


@lru_cache(1024)
def _paths(glob: str) -> list[Parts]:
    """Split a pattern's alternatives into parts. With too many, it stands for all below the folder where they start."""
    alternatives = _alternatives(glob) or [glob.partition("{")[0].rpartition("/")[0] + "/"]
    return list(dict.fromkeys(map(_parts, alternatives)))


def _parts(pattern: str) -> Parts:
    names = [
        name for name in (f"{pattern}**" if pattern.endswith("/") else pattern).split("/") if name not in ("", ".")
    ]
    # **.py is taken as it was meant.
    return tuple(part for name in names for part in (["**", name[1:]] if name[:2] == "**" and name[2:] else [name]))


def _stem(parts: Parts) -> Parts:
    return tuple(takewhile(lambda name: not re.search(_SPECIAL, name), parts[:_DEEPEST_STEM]))


@lru_cache(4096)
def _tokens(name: str) -> Parts:
    return tuple("*" if token[0] == "*" else token for token in re.findall(_TOKEN, name))


def _meet(one: Parts, other: Parts, star: str, pair_meets: Callable[[str, str], bool]) -> bool:
    """Say whether some sequence fits both, where `star` stands for any run of items."""
    if star not in one:
        one, other = other, one
    if star not in one:
        return len(one) == len(other) and all(map(pair_meets, one, other))
    head, *middle, tail = _runs(one, star)
    if star in other:  # each one's stars can take in the other's middle, so only the ends count
        their_head, *_, their_tail = _runs(other, star)
        return all(map(pair_meets, head, their_head)) and all(map(pair_meets, tail[::-1], their_tail[::-1]))
    start, end = len(head), len(other) - len(tail)
    if start > end or not (all(map(pair_meets, tail, other[end:])) and all(map(pair_meets, head, other))):
        return False
    for run in middle:
        places = range(start, end - len(run) + 1)
        place = next((place for place in places if all(map(pair_meets, run, other[place:]))), None)
        if place is None:
            return False
        start = place + len(run)
    return True


@lru_cache(4096)
def _runs(items: Parts, star: str) -> list[Parts]:
    cuts = [-1, *(place for place, item in enumerate(items) if item == star), len(items)]
    return [items[cut + 1 : stop] for cut, stop in pairwise(cuts)]


def _allows(token: str, character: str) -> bool:
    if len(token) == 1:
        return token in ("?", character)
    negated = token[1] in "!^"
    spans = re.findall(r"(?s)(.)(?:-(.))?", token[1 + negated : -1])
    return any(low <= character <= (high or low) for low, high in spans) != negated
