"""Claims that the remote confirms."""

from collections.abc import Callable

from foxroom.core.errors import BadInput, FoxroomError, Refused
from foxroom.features.members.admission import admit
from foxroom.features.members.identity import Actor
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.model import Task
from foxroom.store.layout import LOCAL_ONLY
from foxroom.store.session import Session
from foxroom.store.stand_ins import Source
from foxroom.store.store import Store


def needs_remote(session: Session, room: str) -> bool:
    setting = get_room(session, room).confirm_claims
    wanted = session.config.claims == "confirmed" if setting is None else setting
    return wanted and session.config.history != LOCAL_ONLY


def claim_with_remote(
    store: Store,
    name: str,
    actor: Actor,
    prepare: Callable[[Session], None],
    claim: Callable[[Session, Room, Member], Task],
) -> tuple[str, list[Source]]:
    """Return the id of what was claimed, and the files whose drafts that has recorded.

    The rules are checked against all that the remote has, and again after each lost race for the push.
    """
    from foxroom.sync.exchange import sync

    tries: list[tuple[Task, list[Source]]] = []

    def draft(session: Session) -> None:
        prepare(session)
        room = get_room(session, name)
        tries.append((claim(session, room, admit(session, room, actor)), session.recorded))

    try:
        sync(store, draft=draft)
    except (BadInput, Refused):
        raise
    except FoxroomError as error:
        error.message = f"Nothing was claimed here. {error.message}"
        error.hint += "\nTo claim offline, and perhaps lose a race later, add --no-sync."
        raise
    task, recorded = tries[-1]
    return task.id, recorded
