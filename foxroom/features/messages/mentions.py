"""The @words of a text, and whom they mean."""

import re

from foxroom.core.errors import did_you_mean
from foxroom.core.names import same_name
from foxroom.features.messages.model import prose_of
from foxroom.features.rooms.directory import directory, find_among, roomless
from foxroom.features.rooms.enlisting import add_member
from foxroom.features.rooms.identity import Actor
from foxroom.features.rooms.model import EVERYONE, MAIL, PERSON, Member, Room
from foxroom.features.rooms.queries import has_left, members
from foxroom.store.session import Session

# Not within an address or a path, and not the scope of a package (@types/node).
_APART, _WORD = r"(?<![A-Za-z0-9@/\\])", r"[\w.:@%+-]{1,140}+"
_AT_WORD = rf"{_APART}@({_WORD})(?!/\w)"
_ALTERNATIVES = rf"{_APART}@{_WORD}(?:/@{_WORD})+"  # @bob/@ann is no path
_PUNCTUATION = ".:_-@%+"
_MOST_WORDS = 100
_ALIKE = 0.65  # two letters of three


def at_words(text: str) -> list[list[str]]:
    """For each, its readings, longest first: a name may end where its sentence does, or where another script starts."""
    found, prose = [], prose_of(text)
    if "/@" in prose:
        prose = re.sub(_ALTERNATIVES, lambda names: names[0].replace("/", " "), prose)
    for word in list(dict.fromkeys(re.findall(_AT_WORD, prose)))[:_MOST_WORDS]:
        latin = re.split(r"[\u2e80-\U0010ffff]", word)[0] or word
        readings = [word, word.rstrip(".:"), word.rstrip(_PUNCTUATION), latin.rstrip(_PUNCTUATION)]
        found.append([reading for reading in dict.fromkeys(readings) if reading])
    return list(filter(None, found))


def resolve(session: Session, room: Room, sender: Member, text: str, git_user: Actor | None) -> list[str]:
    """The ids of those mentioned. An agent of another room or of none, or the git user, is added to this one."""
    words = at_words(text)
    here = members(session, room) if words else []
    found: list[str] = []
    for readings in words:
        if same_name(readings[-1], "all"):
            found.append(EVERYONE)
        elif same_name(readings[-1], "coordinator") and room.coordinator:
            found += [member.id for member in here if same_name(member.id, room.coordinator)]
        elif member := _first(session, here, readings):
            found.append(member.id)
        elif outsider := _first(session, _outsiders(session, here, git_user), readings):
            actor = Actor(outsider.id, "a mention", outsider.kind == PERSON, outsider.name)
            here.append(add_member(session, room, actor, by=sender.id, session_id=outsider.session, invited=True))
            found.append(outsider.id)
        elif why := _why_nobody(session, room, here, readings[-1]):
            session.warn(f"@{readings[-1]} is plain text, and reaches nobody. {why}")
    return [name for name in dict.fromkeys(found) if not same_name(name, sender.id)]


def _why_nobody(session: Session, room: Room, here: list[Member], word: str) -> str:
    """Empty unless the word seems to be meant as a name."""
    if has_left(session, room, word):
        return f"They have left {room.id}."
    return did_you_mean(word, (member.id for member in here), _ALIKE).rstrip()


def _first(session: Session, candidates: list[Member], readings: list[str]) -> Member | None:
    return next(filter(None, (find_among(session, candidates, reading) for reading in readings)), None)


def _outsiders(session: Session, here: list[Member], git_user: Actor | None) -> list[Member]:
    known = [listing.member for listing in directory(session) if listing.rooms != [MAIL]]
    known += roomless(session, git_user)
    by_id = {member.id.casefold(): member for member in reversed(known)}
    return [member for id, member in by_id.items() if not any(same_name(id, other.id) for other in here)]
