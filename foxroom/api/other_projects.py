"""Rooms of other repositories on this machine."""

import os

from foxroom.core.errors import FoxroomError, NotFound
from foxroom.features.members.admission import member_for
from foxroom.features.members.identity import VISITED, try_to_identify
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import get_room
from foxroom.git.checkout import Checkout, find_checkout
from foxroom.store.session import Session
from foxroom.store.store import Store


def checkouts_for(folder: str, project: str) -> tuple[Checkout, Checkout | None]:
    """Return the project's checkout, and the one that holds `folder` if that is of another clone.

    A project is a path, or the name of a folder beside this repository.
    """
    try:
        home: Checkout | None = find_checkout(folder)
    except FoxroomError:
        home = None
    beside = [os.path.dirname(checkout.root) for checkout in (home, *home.siblings())] if home else []
    places = [os.path.join(start, os.path.expanduser(project)) for start in (folder, *beside)]
    # A name means the repository beside this one before it means a plain folder within it.
    places.sort(key=lambda place: not os.path.lexists(f"{place}/.git"))
    if not project or (place := next(filter(os.path.isdir, places), None)) is None:
        raise NotFound("unknown_project", f"There is no project {project!r}.", "Give the path of its checkout.")
    checkout = find_checkout(place)
    return checkout, home if home and home.common_dir != checkout.common_dir else None


def note_visit(home: Store, store: Store, room: str) -> None:
    visited = home.local.get(VISITED)
    if visited.get(room) != store.checkout.root and home.is_initialized():
        home.local.cache(VISITED, value={**visited, room: store.checkout.root})


def store_with(home: Store, room: str, given_actor: str | None) -> Store | None:
    """Find a room that this repository lacks among those that the actor has visited and joined, and
    return its store.
    """
    if Room(room).admits_anyone or room in home.run(lambda session: session.timeline.rooms()):
        return None
    try:
        store = home.through(find_checkout(home.local.get(VISITED)[room]))
        actor = try_to_identify(store, given_actor, room, home)

        def is_member(session: Session) -> bool:
            return actor is not None and member_for(session, get_room(session, room), actor) is not None

        return store if store.run(is_member) else None
    except FoxroomError:
        return None
