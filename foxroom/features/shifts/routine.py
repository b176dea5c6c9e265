"""What is not worth one of a shift's turns."""

from foxroom.core.event import Event
from foxroom.features.entities import READY_TYPES, task_id_of
from foxroom.features.rooms.model import PERSON, Member
from foxroom.features.rooms.queries import coordinates, get_room
from foxroom.features.tasks.model import CLAIMABLE, IN_PROGRESS
from foxroom.features.tasks.queries import find_task
from foxroom.features.tasks.story_workflow import MOVED
from foxroom.features.tasks.task_workflow import ACTIONS
from foxroom.store.session import Session

_RESULTS = tuple(ACTIONS[action].type for action in ("complete", "block", "abandon"))


def is_routine(session: Session, event: Event, member: Member, *, addressed: bool) -> bool:
    """Waking the whole team for each claim would use up the turns. It stays unread, for whoever looks."""
    if event.type == "message" or member.kind == PERSON:
        return False
    if addressed:  # the offer says that it is ready
        task = find_task(session, event.room, task_id_of(event) or "") if event.type in READY_TYPES else None
        return task is not None and task.status in CLAIMABLE
    is_a_result = event.type in _RESULTS or (event.type == MOVED and event.text("status") != IN_PROGRESS)
    return not (is_a_result and coordinates(get_room(session, event.room), member))
