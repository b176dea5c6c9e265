"""As much of what waits for an agent as one answer of a hook can hold."""

from itertools import groupby
from typing import NamedTuple

from foxroom.features.delivery.courier import parcel_for, record, urgency_of
from foxroom.features.delivery.parcels import Attempt, Parcel
from foxroom.features.delivery.wording import PREFIX
from foxroom.features.members.agent_records import keep_launch, launch_of
from foxroom.features.panes.bindings import routes_to
from foxroom.features.rooms.model import MAIL
from foxroom.features.shifts.budget import take_turn
from foxroom.store.session import Session

_CARRY_ON = (
    f"{PREFIX}Carry on with your work. If it is done or blocked, say so in the room. Automatic turns left: {{}}."
)


class Handful(NamedTuple):
    text: str
    taken: list[tuple[Parcel, Attempt]]


def take(
    session: Session, member: str, budget: int, *, turn_ends: bool = False, wakes: bool, turn_begins: bool = False
) -> Handful:
    """Take what is due in all of a member's rooms, the most urgent first, and then the counts.

    If it `wakes` the agent, or keeps its turn from ending, a shift must pay for that.
    """
    parcels = parcels_for(session, member, turn_ends, wakes, turn_begins)
    parts = [
        parcel._replace(letters=list(letters), unread=0)
        for parcel in parcels
        for _, letters in groupby(parcel.letters, urgency_of)
    ]
    parts.sort(key=lambda part: (urgency_of(part.letters[0]), part.letters[0].seq))
    handful = handful_of([*parts, *counts_in(parcels)], budget)
    rooms = {parcel.binding.room for parcel, _ in handful.taken}
    return handful if not (wakes and rooms) or take_turn(session, rooms, member, "a hook") else Handful("", [])


def carry_on(session: Session, member: str) -> str:
    """Take one of an autonomous agent's automatic turns, and return its prompt. Empty if none is left."""
    if (launch := launch_of(session.local, member)) is None or not launch.auto_turns:
        return ""
    if not take_turn(session, [launch.room or MAIL], member, "an automatic turn"):
        return ""
    keep_launch(session.local, member, launch._replace(auto_turns=launch.auto_turns - 1))
    return _CARRY_ON.format(launch.auto_turns - 1)


def hand_over(session: Session, handful: Handful, how: str) -> None:
    for parcel, attempt in handful.taken:
        record(session, parcel, attempt._replace(reason=how))


def parcels_for(
    session: Session, member: str, turn_ends: bool = False, wakes: bool = False, turn_begins: bool = False
) -> list[Parcel]:
    routes = routes_to(session.local, member)
    parcels = (
        parcel_for(session, route, turn_ends=turn_ends, wakes=wakes, turn_begins=turn_begins) for route in routes
    )
    return [parcel for parcel in parcels if parcel]


def counts_in(parcels: list[Parcel]) -> list[Parcel]:
    return [parcel._replace(letters=[]) for parcel in parcels if parcel.unread]


def handful_of(parcels: list[Parcel], budget: int) -> Handful:
    """Return as many letters as fit one answer. None overtakes one that does not fit."""
    texts, taken = [], []
    for parcel in parcels:
        text, attempt = parcel.for_an_agent(None, budget)
        if not text or (budget := budget - len(text.encode()) - 1) < -1:
            break
        texts.append(text)
        taken.append((parcel, attempt))
        if len(attempt.covered) < len(parcel.letters):
            break
    return Handful("\n".join(texts), taken)
