"""Whether two patterns can match one file, checked against trying every short path."""

import random
import re
from functools import cache
from itertools import product

import pytest

from foxroom.features.reservations.globs import Holdings, literally

_TOKENS = {"a": "a", "b": "b", "?": "[abc]", "*": "[abc]*", "[ab]": "[ab]", "[!a]": "[bc]", "[b-c]": "[bc]"}
_TOKENS |= {"{a,bb}": "(?:a|bb)"}
_NAMES = {"a": "a", "b": "b", "*": "[ab]", "{a,b/a}": "(?:a|b/a)"}


def overlap(one, other):
    held = Holdings()
    held.add(one, "ann", one)
    return held.first(other) is not None


@cache
def matched(regex, universe):
    return {path for path in universe() if re.fullmatch(regex, path)}


@cache
def short_names():
    return ["".join(letters) for length in range(1, 8) for letters in product("abc", repeat=length)]


@cache
def short_paths():
    return ["".join(f"{name}/" for name in names) for depth in range(1, 10) for names in product("ab", repeat=depth)]


def test_names_overlap_if_and_only_if_some_name_fits_both():
    chance, patterns = random.Random(1), {}
    while len(patterns) < 120:
        tokens = chance.choices(list(_TOKENS), [3, 3, 1, 4, 1, 1, 1, 1], k=chance.randint(1, 5))
        pattern = "".join(tokens)
        if "**" not in pattern and len(tokens) - pattern.count("*") + pattern.count("{") <= 3:
            patterns[pattern] = matched("".join(map(_TOKENS.get, tokens)), short_names)
    for one, other in product(patterns, repeat=2):
        assert overlap(one, other) == bool(patterns[one] & patterns[other]), (one, other)


def test_paths_overlap_if_and_only_if_some_path_fits_both():
    chance, patterns = random.Random(2), {}
    while len(patterns) < 120:
        names = chance.choices([*_NAMES, "**"], [3, 3, 1, 1, 3], k=chance.randint(1, 5))
        pattern = "/".join(names)
        if len(names) - names.count("**") + pattern.count("{") <= 4:
            regex = "".join("(?:[ab]/)*" if name == "**" else f"{_NAMES[name]}/" for name in names)
            patterns[pattern] = matched(regex, short_paths)
    for one, other in product(patterns, repeat=2):
        assert overlap(one, other) == bool(patterns[one] & patterns[other]), (one, other)


def test_among_many_the_earliest_of_another_holder_is_found():
    chance, held, added = random.Random(3), Holdings(), []
    for place in range(150):
        glob = "/".join(chance.choices(["a", "b", "c", "d", "a*", "**"], [4, 4, 4, 4, 1, 0.3], k=chance.randint(2, 4)))
        holder = chance.choice(["ann", "bob", "cy"])
        expected = next((at for at, name, theirs in added if name != holder and overlap(theirs, glob)), None)
        assert held.first(glob, besides=holder.upper()) == expected
        held.add(glob, holder, place)
        added.append((place, holder, glob))


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("src/", "src/deep/retry.py", True),
        ("src/", "src2/retry.py", False),
        ("src/*.py", "src/deep/retry.py", False),
        ("src/**.py", "src/deep/retry.py", True),
        ("**/*.py", "**/*.md", False),
        ("*.{c,{h,hpp}}", "x.hpp", True),
        ("{a}", "a", False),
        ("x[]", "x[]", True),
        ("x[!]", "xa", False),
        ("[^a]", "b", True),
        ("./src//a.py", "/src/a.py", True),
    ],
)
def test_examples(one, other, expected):
    assert overlap(one, other) == overlap(other, one) == expected


def test_a_path_taken_literally_overlaps_itself_alone():
    paths = ["app/[id]/x", "app/i/x", "{a,b}", "a", "a*", "ab", "a?", "**", "[", "]", "[]", "[!a]", "a\nb", "{[,]}"]
    for one, other in product(paths, repeat=2):
        assert overlap(literally(one), literally(other)) == (one == other), (one, other)


def test_ordinary_patterns_never_use_up_the_budget():
    held = Holdings()
    for number in range(20):
        held.add(f"**/*_{number}.{{md,txt}}", "ann", number)
    assert [held.covering(f"src/package/module_{number}.py") for number in range(5000)] == [None] * 5000
