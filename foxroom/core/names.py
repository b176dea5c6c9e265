"""Which names a room and a member may have."""

from foxroom.core.errors import BadInput

_ROOM_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789._/-")
_MEMBER_PUNCTUATION = "._-:@%+"
_LONGEST_MEMBER = 128
SYSTEM = "@foxroom"  # sends reminders, nudges and the like; no member can have this name
ROOM_FOLDERS = ("timeline", "tasks", "epics")


def is_room_name(name: str) -> bool:
    parts = name.split("/")
    return (
        len(name) <= 64
        and _ROOM_CHARACTERS.issuperset(name)
        and not name.startswith("-")
        and not any(part in ("", ".git") or part.endswith(".") for part in parts)
        and not any(part in ROOM_FOLDERS for part in parts[1:])
    )


def checked_room_name(name: str) -> str:
    if not is_room_name(name):
        raise BadInput(
            "bad_name",
            f"{name!r} cannot name a room.",
            "Use up to 64 of a-z 0-9 . _ / - as in dev or platinum/dev. "
            f"No part may be empty or end in a dot, and none after a slash may be {', '.join(ROOM_FOLDERS)}.",
        )
    return name


def as_member_name(text: str) -> str:
    """Return the nearest allowed name, for one that the user did not choose with Foxroom in mind."""
    allowed = "".join(c if c.isalnum() or c in _MEMBER_PUNCTUATION else "-" for c in text)
    return allowed.lstrip("-@")[:_LONGEST_MEMBER]


def checked_member_name(name: str) -> str:
    if not name or as_member_name(name) != name:
        raise BadInput(
            "bad_name",
            f"{name!r} cannot name a member.",
            f"Use up to {_LONGEST_MEMBER} letters, digits and {_MEMBER_PUNCTUATION} and start with neither - nor @.",
        )
    return name


def same_name(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and one.casefold() == other.casefold()
