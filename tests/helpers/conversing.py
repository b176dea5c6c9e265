"""What the tests of conversation share: a clock that they set, and short ways to look at a room."""

import pytest
from sandboxes import message

from foxroom.core import clock

PERSON = "ada@example.com"  # the git user


class Time:
    def __init__(self):
        self.ms = clock.now_ms()

    def passes(self, seconds):
        self.ms += round(seconds * 1000)


@pytest.fixture(name="time")
def stopped_time(work, monkeypatch):
    """It holds for the Python API alone."""
    time = Time()
    monkeypatch.setattr(clock, "now_ms", lambda: time.ms)
    return time


def bodies(entries):
    return [entry.body for entry in entries if entry.type == "message"]


def inbox(checkout, member):
    return [entry.body for entry in checkout.room(member).inbox().entries]


def written_at(ms, id, body, **more):
    """A message from a machine whose clock showed that time."""
    return message(id, body, clock=ms, at=clock.to_iso(ms), **more)


def peer(checkout, name):
    return next(peer for peer in checkout.project().peers() if peer.id == name)
