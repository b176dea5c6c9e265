"""Everyone in any room of the project."""

from typing import NamedTuple

from foxroom.core.names import same_name
from foxroom.features.members.identity import Actor
from foxroom.features.rooms.model import AGENT, PERSON, Member, Room
from foxroom.features.rooms.queries import answers_to, get_room, members
from foxroom.store.session import Session


class Listing(NamedTuple):
    member: Member  # as their first room has them
    rooms: list[str]


def directory(session: Session) -> list[Listing]:
    listed: dict[str, Listing] = {}
    for room in sorted(session.timeline.rooms(), key=lambda room: Room(room).admits_anyone):
        for member in members(session, get_room(session, room)):
            known = listed.setdefault(member.id.casefold(), Listing(member, []))
            known.rooms.append(room)
            if member.session and not known.member.session:
                listed[member.id.casefold()] = known._replace(member=known.member._replace(session=member.session))
    return list(listed.values())


def roomless(session: Session, git_user: Actor | None) -> list[Member]:
    """List those who need no room to be mentioned: the git user, and agents started here as nobody's private child."""
    from foxroom.features.members.agent_records import launches

    peers = (one for one in launches(session.local) if one.is_an_agent and not (one.room or one.parent))
    found = [Member(peer.id, AGENT) for peer in peers]
    return [*found, Member(git_user.id, PERSON, name=git_user.name)] if git_user else found


def find_among(session: Session, candidates: list[Member], name: str) -> Member | None:
    """Find a member by name.

    A person also answers to their first name, or their address less its domain, if nobody else does.
    """
    for matching in (
        [member for member in candidates if same_name(member.id, name)],
        [member for member in candidates if answers_to(session, member, name)],
        [member for member in candidates if any(same_name(short, name) for short in _short_names(member))],
    ):
        if matching:
            return matching[0] if len(matching) == 1 else None
    return None


def _short_names(member: Member) -> list[str]:
    words = (member.name or "").split()
    local_part = member.id.partition("@")[0] if "@" in member.id else ""
    return [name for name in (*words[:1], "".join(words), local_part) if name]
