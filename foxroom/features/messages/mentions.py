"""The @words of a text, and whom they mean."""

import re
from functools import cache
from typing import NamedTuple

from foxroom.core.errors import did_you_mean
from foxroom.core.names import same_name
from foxroom.core.text import WIDE_AT_SIGN, prose_of
from foxroom.features.members.admission import add_member
from foxroom.features.members.directory import directory, find_among, roomless
from foxroom.features.members.identity import Actor
from foxroom.features.rooms.model import EVERYONE, MAIL, PERSON, Member, Room
from foxroom.features.rooms.queries import has_left, members
from foxroom.store.session import Session

_LATIN_GREEK_CYRILLIC = r"A-Za-z0-9\u00c0-\u052f"
# Scripts in which no space follows a name: Thai to Myanmar, Khmer, and Chinese, Japanese and Korean.
_UNSPACED = (("\u0e00", "\u11ff"), ("\u1780", "\u17ff"), ("\u2e80", "\U0010ffff"))
_VOWEL_SIGNS = r"\u0e31-\u0e4e\u0eb1-\u0ecd\u102b-\u103e\u17b6-\u17d3"  # of those scripts; \w has none of them

_AT_SIGN = rf"(?<![{_LATIN_GREEK_CYRILLIC}@/\\])@"  # not within an address or a path
_WORD = rf"[\w{_VOWEL_SIGNS}.:@%+-]{{1,140}}+"
_AT_WORD = rf"{_AT_SIGN}(?=({_WORD})(/\w)?)"  # it only looks ahead, since the next mention may start within the word
_ALTERNATIVES = rf"{_AT_SIGN}{_WORD}(?:/@{_WORD})+"  # @bob/@ann is no path
_PUNCTUATION = ".:_-@%+"
_MOST_WORDS = 100
_MOST_ENDS = 20  # places within one word at which a name is looked for
_ALIKE = 0.65  # two letters of three


class AtWord(NamedTuple):
    readings: list[str]  # the names that it may start with, the longest first
    likeliest: str  # the best guess without a list of members


def at_words(text: str) -> list[AtWord]:
    """Find the @words outside code. Chinese and Japanese keyboards give a wide @, which counts too."""
    prose = prose_of(text).replace(WIDE_AT_SIGN, "@")
    if "/@" in prose:
        prose = re.sub(_ALTERNATIVES, lambda names: names[0].replace("/", " "), prose)
    words = list(dict.fromkeys(re.findall(_AT_WORD, prose)))[:_MOST_WORDS]
    return [found for word, path in words if (found := _at_word(word, starts_a_path=bool(path)))]


def _at_word(word: str, *, starts_a_path: bool) -> AtWord | None:
    """Read the word after an @.

    A whole word that starts a path is no name, but the scope of a package, as in @types/node.
    """
    starts = [word[:end] for end in range(1, len(word)) if _may_end_at(word, end)][:_MOST_ENDS]
    readings = [] if starts_a_path else [word, word.rstrip(".:"), word.rstrip(_PUNCTUATION)]
    readings += [start.rstrip(_PUNCTUATION) for start in reversed(starts)]
    if not (readings := [reading for reading in dict.fromkeys(readings) if reading]):
        return None
    if _is_unspaced(word[0]):  # only a list of members can tell where such a name ends
        return AtWord(readings, word.partition("@")[0].rstrip(_PUNCTUATION))
    return AtWord(readings, readings[-1])


def _may_end_at(word: str, end: int) -> bool:
    """Say whether a name may end here: before another mention, or beside a letter of a script without spaces."""
    last, following = word[end - 1], word[end]
    if following == "@" and last in _PUNCTUATION:
        return True
    if re.match(rf"[{_VOWEL_SIGNS}]|\.[a-z]", word[end:]):  # within a syllable, or within a domain
        return False
    return _is_unspaced(last) or _is_unspaced(following)


def _is_unspaced(character: str) -> bool:
    return any(first <= character <= last for first, last in _UNSPACED)


def resolve(session: Session, room: Room, sender: Member, text: str, git_user: Actor | None) -> list[str]:
    """Return the ids of those mentioned. An agent of another room or of none, or the git user, is added to this one."""
    words = at_words(text)
    here = members(session, room) if words else []
    outsiders = cache(lambda: _outsiders(session, here, git_user))

    def meant_by(name: str) -> str | None:
        if same_name(name, "all"):
            return EVERYONE
        if same_name(name, "coordinator") and room.coordinator:
            return next((member.id for member in here if same_name(member.id, room.coordinator)), None)
        if member := find_among(session, here, name):
            return member.id
        if outsider := find_among(session, outsiders(), name):
            actor = Actor(outsider.id, "a mention", outsider.kind == PERSON, outsider.name)
            here.append(add_member(session, room, actor, by=sender.id, session_id=outsider.session, invited=True))
            return outsider.id
        return None

    found: list[str] = []
    for word in words:
        if meant := next(filter(None, map(meant_by, word.readings)), None):
            found.append(meant)
        else:
            _warn_if_meant_as_a_name(session, room, here, word)
    return [name for name in dict.fromkeys(found) if not same_name(name, sender.id)]


def _warn_if_meant_as_a_name(session: Session, room: Room, here: list[Member], word: AtWord) -> None:
    if former := next((name for name in word.readings if has_left(session, room, name)), None):
        session.warn(f"@{former} is plain text, and reaches nobody. They have left {room.id}.")
    elif guess := did_you_mean(word.likeliest, (member.id for member in here), _ALIKE).rstrip():
        session.warn(f"@{word.likeliest} is plain text, and reaches nobody. {guess}")


def _outsiders(session: Session, here: list[Member], git_user: Actor | None) -> list[Member]:
    known = [listing.member for listing in directory(session) if listing.rooms != [MAIL]]
    known += roomless(session, git_user)
    by_id = {member.id.casefold(): member for member in reversed(known)}
    return [member for id, member in by_id.items() if not any(same_name(id, other.id) for other in here)]
