"""What an agent with no memory needs to know, in under 2 KB."""

from typing import NamedTuple

from foxroom.core.names import checked_member_name
from foxroom.core.text import first_line
from foxroom.features.messages.model import OWED
from foxroom.features.messages.needs import all_needs, most_pressing
from foxroom.features.messages.read_marks import MOST_COUNTED
from foxroom.features.plans.queries import epics
from foxroom.features.rooms.model import OPEN_MODE, Room
from foxroom.features.rooms.queries import find_member, get_room
from foxroom.features.status.role_guides import guide_for, role_of
from foxroom.features.tasks.actions import LEAD
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.queries import held_by
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.store.session import Session

_BUDGET = 1950  # bytes
_MOST = 20


class Prime(NamedTuple):
    id: str | None  # None if nobody can tell who is asking
    rooms: list[str]
    tasks: list[Task]
    owed: list[Entry]
    unread: int
    text: str


def prime(session: Session, name: str | None) -> Prime:
    name = name and checked_member_name(name)
    rooms = [get_room(session, room) for room in session.timeline.rooms()]
    rooms = [room for room in rooms if not room.closed]
    mine = [room for room in rooms if name and (room.admits_anyone or find_member(session, room, name))]
    joined = [room for room in mine if room.is_for_a_team]
    tasks = [task for room in joined for task in held_by(session, room, name or "")]
    needs = {}
    for room in mine:
        needs.update(all_needs(session, room, name or "", MOST_COUNTED))
    debts = {place: reasons for place, reasons in needs.items() if set(reasons) & set(OWED)}
    owed = [entry_of(session, event, reasons) for event, reasons in most_pressing(session, debts, _MOST)]
    lists = {
        "Rooms": [_room(session, room, name or "") for room in joined],
        "Your tasks": [f"{task.room} {task.id} {task.status}: {first_line(task.title, 60)}" for task in tasks],
        "Epics (foxroom epic resume ROOM ID)": [
            f"{room.id} {epic.id}: {first_line(epic.title, 60)}"
            for room in joined
            for epic in epics(session, room)[::-1]
        ],
        "You owe": [
            f"{entry.room} {entry.id} {entry.needs[0]}, {first_line(entry.sender, 30)}: {first_line(entry.body, 60)}"
            for entry in owed
        ],
    }
    if not joined:
        lists = {"Rooms to join (foxroom join ROOM NAME)": [room.id for room in rooms if room.is_for_a_team], **lists}
    head = f"Foxroom: you are {name}. If `foxroom whoami` differs, add --as with that name."
    head = head if name else "Foxroom: you have no name here yet. Join a room only if your user asks you to."
    unread = len(needs) - len(debts)
    head += f" Unread for you: {_counted(unread)}." if unread else ""
    # Of several rooms, the one that it leads decides what it is told.
    seats = [(room, find_member(session, room, name or "")) for room in joined]
    guide = guide_for(session, *max(seats, key=lambda seat: role_of(*seat) == LEAD, default=(None, None)))
    totals = {heading: len(items) for heading, items in lists.items()} | {"You owe": len(debts)}
    return Prime(name, [room.id for room in joined], tasks, owed, unread, _fitted(head, lists, totals, guide))


def _counted(number: int) -> str:
    return f"{MOST_COUNTED}+" if number >= MOST_COUNTED else str(number)


def _room(session: Session, room: Room, name: str) -> str:
    member = find_member(session, room, name)
    facts = (
        member and member.role and f"you are {first_line(member.role, 30)}",
        f"coordinator {first_line(room.coordinator or 'none', 40)}",
        room.mode != OPEN_MODE and f"{room.mode} mode",
        member and member.muted and "muted",
    )
    return f"{room.id} ({', '.join(fact for fact in facts if fact)})"


def _fitted(head: str, lists: dict[str, list[str]], totals: dict[str, int], guide: str) -> str:
    """Shorten the lists until the text fits. The longest list gives way first."""
    shown = {heading: min(len(items), _MOST) for heading, items in lists.items() if items}
    while True:
        lines = [head]
        for heading, count in shown.items():
            more = f" ({count} of {_counted(totals[heading])})" if count < totals[heading] else ""
            lines += [f"{heading}{more}:", *(f"- {item}" for item in lists[heading][:count])]
        text = "\n".join([*lines, guide])
        if len(text.encode()) <= _BUDGET or not any(shown.values()):
            return text
        shown[max(shown, key=lambda heading: shown[heading])] -= 1
