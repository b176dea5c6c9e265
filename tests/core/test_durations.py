"""Lengths of time, as people type them."""

import random
from datetime import timedelta

import pytest

from foxroom import BadInput
from foxroom.core.durations import LONGEST, roughly, spelled, to_ms


@pytest.mark.parametrize(
    ("seconds", "spellings"),
    [
        (90, ["90s", "90", 90, 90.0, "1.5m", "1m30s", "90 seconds", " 90 S ", timedelta(seconds=90)]),
        (900, ["15m", "15 min", "15 Minutes", ".25h"]),
        (3600, ["an hour", "1\N{NO-BREAK SPACE}h"]),
        (5400, ["1h30m", "1h 30m", "1h,30m", "1 hour, 30 minutes", "1 hour and 30 minutes"]),
        (7200, ["2 hours", "2hrs", "2 hours ago"]),
        (691_200, ["1w1d", "8 days"]),
    ],
)
def test_spellings(seconds, spellings):
    assert {given: to_ms(given, "--ttl") for given in spellings} == dict.fromkeys(spellings, seconds * 1000)


@pytest.mark.parametrize(
    "given",
    [
        *("", "soon", "h", "1h30", "1:30", "1,5h", "-5m", "1e3", "5 months", "11111d", "0m"),
        *("9" * 5000, "1h" * 999 + "!", True, -1, float("nan"), float("inf"), 10**400),
    ],
    ids=lambda given: str(given)[:12],
)
def test_a_bad_one_is_named(given):
    with pytest.raises(BadInput) as refusal:
        to_ms(given, "--ttl")
    assert refusal.value.message.startswith(f"--ttl: {given!r} is ")


def test_zero_is_only_ever_asked_for():
    assert [to_ms(given, "x", may_be_zero=True) for given in ("0", "off", "0.0001s")] == [0, 0, 1]


def test_what_is_spelled_reads_back():
    chance = random.Random(1)
    for ms in (chance.randrange(1, min(10 ** chance.randint(1, 12), LONGEST)) for _ in range(500)):
        assert to_ms(spelled(ms), "x") == ms
        assert to_ms(roughly(ms), "x", may_be_zero=True) <= ms
