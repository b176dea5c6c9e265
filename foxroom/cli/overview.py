"""`foxroom` alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from foxroom.cli.call import Call
from foxroom.cli.catchup import requests_in_brief
from foxroom.cli.render import same_options, task_line
from foxroom.cli.shifts import stall_text
from foxroom.cli.status import tally
from foxroom.core.errors import FoxroomError
from foxroom.core.text import counted, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Overview, RoomGlance

_MOST_SHOWN = 4  # of each kind
_FIRST_STEPS = """\
  foxroom up claude codex   start a room, with these agents in it
  foxroom init              set it up for rooms and tasks alone
  foxroom demo              watch a tour in a scratch folder
  foxroom --help            list the commands"""
_NOT_STARTED = {
    "no_repository": "This folder is in no git checkout. Go to one, or run `git init`. Then:",
    "not_initialized": "Foxroom is not set up in this repository. To begin:",
}


def show_overview(call: Call) -> None:
    try:
        seen = call.project.overview()
    except FoxroomError as error:
        if call.json or call.workspace != "." or error.code not in _NOT_STARTED:
            raise
        return call.aside(f"{_NOT_STARTED[error.code]}\n{_FIRST_STEPS}")
    return call.show(seen, lambda _: _lines(seen, same_options(call.visiting, call.actor)))


def _lines(seen: Overview, options: str) -> Iterator[str]:
    you = f"You are {seen.member}" if seen.member else "You have no name here yet (give one with --as)"
    yield one_line(f"{seen.id}, {f'on {seen.branch}' if seen.branch else 'on no branch'}. {you}.")
    yield from _some("Rooms", list(map(_room_line, seen.rooms)), f"foxroom ls{options}")
    if not seen.rooms:
        yield "No rooms yet. Make one with `foxroom create ROOM`, or with agents in it: foxroom up claude codex"
        yield "To get those that a colleague has synced: foxroom sync"
    more = f"foxroom catchup --all{options}"
    yield from _some("For you", requests_in_brief(seen.for_you, seen.commands), more)
    yield from _some("Your work", [f"  [{task.room}] {task_line(task)}" for task in seen.your_work], "foxroom board")
    yield from _some("Stalled", list(map(stall_text, seen.stalls)), more)
    if seen.rooms and not (seen.for_you or seen.your_work or seen.stalls):
        yield "Nothing needs you."
    agents = tally(Counter(agent.state for agent in seen.agents)) or "none"
    yield f"Agents here: {agents}. The loop is {'' if seen.loop.running else 'not '}running. More: foxroom top, --help"


def _some(heading: str, items: Sequence[str], all_of_them: str) -> Iterator[str]:
    if items:
        shortened = f" ({_MOST_SHOWN} of {len(items)}; see: {all_of_them})" if len(items) > _MOST_SHOWN else ""
        yield f"{heading}{shortened}:"
        yield from items[:_MOST_SHOWN]


def _room_line(room: RoomGlance) -> str:
    facts = [counted(room.members, "member"), counted(room.open_tasks, "open task")]
    facts += [f"{room.unread}{'+' * room.unread_capped} unread"] if room.unread else []
    return f"  {room.id}: {', '.join(facts)}"
