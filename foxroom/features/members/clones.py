"""Which clone runs an agent's name, so that two never do so unknowingly."""

from foxroom.core import clock
from foxroom.core.errors import Refused
from foxroom.features.members.agent_records import launch_of
from foxroom.features.members.identity import CLONE
from foxroom.features.members.presence import is_here
from foxroom.features.rooms.model import Member, Room
from foxroom.store.session import Session

_RECENT = 86_400_000


def runs_elsewhere(session: Session, member: Member) -> bool:
    return member.clone not in (None, session.local.get(CLONE).get("tag"))


def refuse_anothers_name(session: Session, room: Room, member: Member) -> None:
    """Refuse to start an agent that another clone has started, or under whose name another clone has lately written."""
    word = session.timeline.last_word(room.id, member.id)
    is_unknown_here = not (member.clone or is_here(session.local, member.id) or launch_of(session.local, member.id))
    is_active = is_unknown_here and word is not None and word.ms > clock.now_ms() - _RECENT
    if runs_elsewhere(session, member) or is_active:
        where = f"the clone {member.clone}" if member.clone else "another clone"
        hint = "Give yours another name. If that one has ended for good, add --take-over."
        raise Refused("agent_elsewhere", f"{member.id} is an agent of {where}, and both would get its messages.", hint)
