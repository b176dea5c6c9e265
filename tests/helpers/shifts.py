"""Scenes for shifts."""

from foxroom.core import clock as wall
from foxroom.core.durations import read_ms


class Clock:
    """This process's time, which runs on and can be put forward."""

    def __init__(self, monkeypatch):
        self._ahead, real = 0, wall.now_ms
        monkeypatch.setattr(wall, "now_ms", lambda: real() + self._ahead)

    def advance(self, duration):
        self._ahead += read_ms(duration)


def entries(checkout, *types):
    return [entry for entry in checkout.room().subscribe(limit=None, follow=False) if entry.type in types]


def story(checkout):
    return checkout.room().shifts.show()


def tick(checkout):
    """What a newly started loop says of the shift. A second one must find nothing to add."""
    said = checkout.project().loop().tick()
    again = checkout.project().loop().tick()
    assert not again, again
    return [entry for entry in said if entry.type.startswith("shift.")]


def offers(checkout):
    return [(entry.to, entry.task) for entry in tick(checkout) if entry.type == "shift.offered"]


def add_tasks(checkout, count, **details):
    return [checkout.room("lead").tasks.add(f"Task {number}", **details).id for number in range(count)]


def epic_with_a_milestone(checkout, title="Faster retries"):
    room = checkout.room("lead")
    epic = room.epics.start(title, goal="Halve the failures").id
    room.epics.finalize(epic, "The brief")
    return epic, room.milestones.start(epic, "First").id
