"""Whom mail is for. Any address will do, since its reader may start later."""

from collections.abc import Sequence

from foxroom.core.errors import did_you_mean
from foxroom.core.names import checked_member_name, same_name
from foxroom.features.members.directory import directory, find_among
from foxroom.features.members.identity import seats
from foxroom.features.members.presence import is_here
from foxroom.features.rooms.model import AGENT, EVERYONE, MAIL, Member, Room
from foxroom.features.rooms.queries import get_member
from foxroom.store.session import Session

OVERSEER, HUMAN = "overseer", "human"  # whom mail is for, and from, unless it says otherwise


def mail_address(session: Session, room: Room, sender: Member, to: str) -> tuple[str, list[str]]:
    """Return the recipient, and whom that stands for."""
    if same_name(to, "@coordinator"):
        return get_member(session, room, to).id, []
    name, known = checked_member_name(to.removeprefix("@")), [listing.member for listing in directory(session)]
    if same_name(name, OVERSEER):
        return OVERSEER, _overseers(session, sender)
    if member := find_among(session, known, name):
        return member.id, []
    if not (same_name(name, HUMAN) or is_here(session.local, name)):
        near = did_you_mean(name, (member.id for member in known))
        session.warn(f"{name} has never been seen here. {near}The mail waits for whoever takes that name.")
    return name, []


def asked_by_mail(session: Session, sender: Member, recipient: str | None, mentions: Sequence[str]) -> list[str]:
    if EVERYONE in mentions and recipient is None:
        agents = (listing.member for listing in directory(session) if listing.member.kind == AGENT)
        return [agent.id for agent in agents if not agent.read_only and not same_name(agent.id, sender.id)]
    if recipient == OVERSEER:
        return [name for name in mentions if name != EVERYONE] or [OVERSEER]
    return [recipient] if recipient else []


def _overseers(session: Session, sender: Member) -> list[str]:
    """Return the agents of this worktree, else those of this clone, else whoever reads the mail."""
    agents = {
        member.id: rooms
        for member, rooms in directory(session)
        if member.kind == AGENT and not same_name(member.id, sender.id)
    }
    seated = {seat["member"].casefold() for seat in seats(session.local) if seat["checkout"] == session.checkout.name}
    if nearest := [name for name in agents if name.casefold() in seated]:
        return nearest
    here = [name for name in agents if is_here(session.local, name)]
    # A name that only the mail knows may be a script's, which sends and never reads.
    return here if any(agents[name] != [MAIL] for name in here) else [*here, EVERYONE]
