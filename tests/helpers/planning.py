"""A plan in the room dev, set up through the Python API."""

from typing import NamedTuple


class Plan(NamedTuple):
    epic: str
    milestone: str


def planned(checkout, title="Faster retries"):
    """A finalized epic with one active milestone."""
    lead = checkout.room("lead")
    epic = lead.epics.start(title, goal="Halve the failures").id
    lead.epics.finalize(epic, "Cap the backoff first")
    return Plan(epic, lead.milestones.start(epic, "Client").id)


def finish(checkout, id, by="ann"):
    checkout.room(by).tasks.claim(id)
    return checkout.room(by).tasks.complete(id)


def titles(found):
    return [one.title for one in found]


def needing(checkout, member):
    return [(entry.type, *entry.needs) for entry in checkout.room(member).inbox().entries]


def replace_in(checkout, record, old, new):
    """Edits the file of a task or of a part of a plan."""
    file = checkout.path / record.file
    assert file.read_text().count(old) == 1, file.read_text()
    file.write_text(file.read_text().replace(old, new))
