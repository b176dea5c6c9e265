"""The prompt for an agent's next scheduled check of a room. It must do for one that has lost its memory by then."""

from typing import NamedTuple

from foxroom.core.text import first_line
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import members
from foxroom.features.tasks.queries import held_by
from foxroom.features.turns.model import speaking_order
from foxroom.store.session import Session

_EVERY = 300  # seconds
_MOST_TASKS = 3


class Cadence(NamedTuple):
    id: str  # the room
    member: str
    every_seconds: int
    prompt: str


def cadence(session: Session, room: Room, member: Member, *, with_tools: bool) -> Cadence:
    """Write the prompt for a scheduled check.

    It goes by read marks and not by a cursor, so a prompt that is used again skips and repeats nothing.
    """
    work = held_by(session, room, member.id)[:_MOST_TASKS]
    tasks = "; ".join(f"{task.id} ({first_line(task.title, 60)})" for task in work) or "none"
    look = (
        f"Call room_list_messages(room={room.id}, unread=true) and room_inbox"
        if with_tools
        else f"Run `foxroom read {room.id} --unread --as {member.id}` and `foxroom inbox {room.id} --as {member.id}`"
    )
    prompt = (
        f"Cadence check of the Foxroom room {room.id}, where you are {member.id}. "
        f"Reply mode: {speaking_order(room, members(session, room))[0]}. Your tasks: {tasks}. {look}, and answer "
        f"what needs you. Then schedule this prompt again in {_EVERY} s, and go back to your work."
    )
    return Cadence(room.id, member.id, _EVERY, prompt)
