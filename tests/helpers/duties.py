"""Running the loop's duties at chosen times."""

from foxroom.core.durations import read_ms


class Clock:
    def __init__(self, now):
        self.now = now

    def advance(self, duration):
        self.now += read_ms(duration)

    def tick(self, checkout, after=0):
        """What a newly started loop says that much later. A second one must find nothing to add."""
        self.advance(after)
        said = checkout.project().loop().tick()
        assert checkout.project().loop().tick() == []
        return said

    def told(self, checkout, after=0):
        return [(entry.type, entry.to) for entry in self.tick(checkout, after)]


def inbox(checkout, member, room="dev"):
    return [entry.type for entry in checkout.project(member).room(room).inbox().entries]


def said_by_the_loop(checkout):
    return [entry for entry in checkout.room().subscribe(limit=None, follow=False) if entry.sender == "@foxroom"]


def exchange(*clones):
    """Each gets all that the others have, by plain git."""
    for clone in clones:
        clone.commit_all()
        clone.git("pull", "--quiet", "--no-edit")
        clone.git("push", "--quiet")
    for clone in clones[:-1]:
        clone.git("pull", "--quiet")
