"""Tasks that wait for each other. A writer is refused one, but two clones can make one between them."""

from typing import NamedTuple

from foxroom.core.errors import Refused, suggest
from foxroom.features.rooms.model import Room
from foxroom.store.graph import NEEDS, Graph
from foxroom.store.session import Session

_MOST_SHOWN = 30


class Cycle(NamedTuple):
    id: str  # its first task
    path: list[str]  # it ends where it starts
    cause: str
    fix: str


def cycles_in(session: Session, room: Room) -> list[Cycle]:
    """List the cycles among open tasks."""
    found = []
    for kind, path in Graph(session.ledger.index, room.id).cycles():
        undo = {"remove_depends_on": path[1]} if kind == NEEDS else {"parent": "none"}
        found.append(Cycle(path[0], path, _in_words(kind, path), suggest("task edit", room.id, path[0], **undo)))
    return found


def refuse_cycle(session: Session, room: Room, task: str, other: str, kind: str) -> None:
    """Refuse a new edge from one task to another if it would close a cycle."""
    if back := Graph(session.ledger.index, room.id).path(other, task, kind):
        message = f"Nothing was changed, since {_in_words(kind, [task, *back], 'would form')}."
        raise Refused("cycle", message, "See how they hang together: " + suggest("task tree", room.id, other))


def _in_words(kind: str, path: list[str], verb: str = "form") -> str:
    left_out = len(path) - _MOST_SHOWN
    shown = [*path[: _MOST_SHOWN - 2], f"({left_out} more)", *path[-2:]] if left_out > 0 else path
    what = "dependencies" if kind == NEEDS else "parents"
    return f"{what} {verb} a cycle: {' → '.join(shown)}"
