"""Where you are and what needs you, at a glance."""

from typing import NamedTuple

from foxroom.features.agents.report import Agent, agents
from foxroom.features.loop.report import LoopStatus, loop_status
from foxroom.features.members.admission import member_for
from foxroom.features.members.identity import Actor
from foxroom.features.messages import read_marks
from foxroom.features.needs.report import what_waits
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import get_room, members
from foxroom.features.status.stalls import Stall
from foxroom.features.tasks.model import OPEN, Task
from foxroom.features.tasks.queries import count_tasks, count_unfinished_stories, held_by
from foxroom.features.timeline.entries import Entry
from foxroom.git.head import branch_of
from foxroom.store.session import Session
from foxroom.store.store import Store


class RoomGlance(NamedTuple):
    id: str
    members: int
    open_tasks: int  # with the unfinished stories
    unread: int | None  # None in a room that you are not in
    unread_capped: bool  # there are at least that many


class Overview(NamedTuple):
    id: str  # the checkout's path
    branch: str | None
    member: str | None  # None if nobody can tell who is asking
    rooms: list[RoomGlance]  # the open ones
    for_you: list[Entry]
    your_work: list[Task]
    stalls: list[Stall]
    agents: list[Agent]
    loop: LoopStatus
    commands: dict[str, str]  # for each entry of `for_you`, the one that settles it


def overview(store: Store, actor: Actor | None) -> Overview:
    def look(session: Session) -> tuple[list[RoomGlance], list[Task]]:
        rooms = [room for name in session.timeline.rooms() if not (room := get_room(session, name)).closed]
        names = [member.id if actor and (member := member_for(session, room, actor)) else None for room in rooms]
        pairs = list(zip(rooms, names, strict=True))
        work = [task for room, name in pairs if name for task in held_by(session, room, name)]
        return [_glance(session, room, name) for room, name in pairs], work

    (rooms, work), waiting = store.run(look), what_waits(store, actor, None)
    return Overview(
        id=store.checkout.root,
        branch=branch_of(store.checkout),
        member=actor.id if actor else None,
        rooms=rooms,
        for_you=[one.entry for one in waiting.for_you],
        your_work=work,
        stalls=waiting.stalls,
        agents=agents(store.local),
        loop=loop_status(store),
        commands={one.entry.id: one.command for one in waiting.for_you},
    )


def _glance(session: Session, room: Room, member: str | None) -> RoomGlance:
    tasks, unread = count_tasks(session, room), read_marks.count_unread(session, room.id, member) if member else None
    open_tasks = sum(tasks[status] for status in OPEN) + sum(count_unfinished_stories(session, room).values())
    return RoomGlance(
        room.id, len(members(session, room)), open_tasks, unread, (unread or 0) >= read_marks.MOST_COUNTED
    )
