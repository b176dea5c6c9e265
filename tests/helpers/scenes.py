"""Setting a scene: time passes, clones exchange their rooms, and another program writes."""

from sandboxes import message

from foxroom.core import clock

MINUTE, HOUR = 60_000, 3_600_000


def shift_time(monkeypatch, ms):
    """For the Python API. Commands keep the real time."""
    before = clock.now_ms
    monkeypatch.setattr(clock, "now_ms", lambda: before() + ms)


def exchange(*clones):
    """By plain git, until each has what the others have."""
    for clone in clones:
        clone.commit_all()
        clone.git("pull", "--quiet", "--no-edit")
        clone.git("push", "--quiet")
    for clone in clones[:-1]:
        clone.git("pull", "--quiet", "--no-edit")


def foreign(id, type="message", body="text", **fields):
    """An event that another program has just written."""
    now = clock.now_ms()
    return message(id, body, clock=now) | {"at": clock.to_iso(now), "type": type, **fields}
