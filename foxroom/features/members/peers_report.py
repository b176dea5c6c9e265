"""Who can be mentioned."""

from typing import NamedTuple

from foxroom.core.names import same_name
from foxroom.features.members.directory import Listing, directory, roomless
from foxroom.features.members.identity import Actor
from foxroom.features.members.presence import presence_of
from foxroom.features.rooms.model import PERSON
from foxroom.features.rooms.queries import session_of
from foxroom.store.session import Session


class Peer(NamedTuple):
    id: str
    kind: str
    name: str | None
    session: str | None
    rooms: list[str]
    engagement: str
    activity: str | None
    last_seen_at: str | None


def peers(session: Session, git_user: Actor | None, now: int) -> list[Peer]:
    listed = directory(session)
    others = roomless(session, git_user)
    listed += [Listing(one, []) for one in others if not any(same_name(member.id, one.id) for member, _ in listed)]
    return [
        Peer(
            member.id,
            member.kind,
            member.name,
            session_of(session, member),
            rooms,
            *presence_of(session, member.id, now),
        )
        for member, rooms in listed
    ]


def people(everyone: list[Peer], query: str) -> list[Peer]:
    wanted = query.removeprefix("@").casefold()
    return [peer for peer in everyone if peer.kind == PERSON and wanted in f"{peer.id} {peer.name or ''}".casefold()]
