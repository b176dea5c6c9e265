"""Checking what is given for a task or a part of a plan."""

from collections.abc import Iterable, Mapping, Sequence

from foxroom.core.errors import NotFound
from foxroom.core.text import checked_text
from foxroom.features.fields.forms import LONGEST_LINE, LONGEST_TITLE, LONGEST_WORD, WORDS, list_change
from foxroom.features.rooms.model import Room

NONE = ("", "none")  # in place of a parent, a milestone or an owner
_LOWEST_TEXT_LIMIT = 500  # however short a room's messages are, a branch's name and a short reason must fit
_OPTIONAL = ("description", "notes", "goal")


def checked_texts(room: Room, given: Mapping[str, str | None]) -> dict[str, str]:
    """Check the texts that are given, and return them."""
    longest = max(room.max_message_chars, _LOWEST_TEXT_LIMIT)
    return {
        name: checked_text(text, name, LONGEST_TITLE if name == "title" else longest, may_be_empty=name in _OPTIONAL)
        for name, text in given.items()
        if text is not None
    }


def as_items(given: Iterable[str]) -> list[str]:
    """Return a list of items. One text is one item, and not its letters."""
    return [given] if isinstance(given, str) else list(given)


def checked_items(given: Iterable[str], holds: str, what: str) -> list[str]:
    longest = LONGEST_WORD if holds == WORDS else LONGEST_LINE
    return list(dict.fromkeys(checked_text(item.strip(), what, longest) for item in as_items(given)))


def changed_list(name: str, old: Sequence[str], added: Sequence[str], removed: Sequence[str]) -> dict[str, object]:
    """Return the fields of an edit to a list, or none if nothing is given.

    Items that differ only in case are the same.
    """
    have, gone = {item.casefold() for item in old}, {item.strip().casefold() for item in removed}
    if absent := [item for item in removed if item.strip().casefold() not in have]:
        raise NotFound(
            "unknown_item",
            f"Its {name} do not include {absent[0]!r}.",
            f"It has: {', '.join(map(repr, old)) or 'none'}.",
        )
    new = [item for item in old if item.casefold() not in gone]
    new += [item for item in added if item.casefold() not in have - gone]
    return list_change(name, old, new) if added or removed else {}
