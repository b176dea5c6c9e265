"""What is redacted in this clone, and how far it has been erased from the clone's files."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from foxroom.store.index import Index

_ERASED = "redactions erased"
_HIDDEN_EVENTS = "redactions CROSS JOIN events ON events.id = target AND events.room = redactions.room"


class Progress(NamedTuple):
    redactions: int  # how many rows of redactions the last erasing knew of
    waiting: list[str]  # the checkouts that it had to skip, because git was at work in them


def count_redactions(index: Index) -> int:
    return int(index.value("SELECT count(*) FROM redactions"))


def progress(index: Index) -> Progress:
    return Progress(*(index.recall(_ERASED) or (0, [])))


def note_progress(index: Index, made: Progress) -> None:
    index.remember(_ERASED, made)


def all_hidden(index: Index) -> dict[tuple[str, str], set[str]]:
    """Return the names of the hidden fields and items, by room and event id."""
    hidden: dict[tuple[str, str], set[str]] = {}
    for room, id, names in index.rows("SELECT room, target, fields FROM redactions"):
        hidden.setdefault((room, id), set()).update(json.loads(names))
    return hidden


def hidden_entities(index: Index) -> set[tuple[str, str]]:
    """Return the room and name of each entity that has a redacted event."""
    return set(index.rows(f"SELECT events.room, entity FROM {_HIDDEN_EVENTS} WHERE entity IS NOT NULL"))


def any_holds_hidden(index: Index, segments: Iterable[str]) -> bool:
    holders = f"{_HIDDEN_EVENTS} CROSS JOIN copies USING (seq) CROSS JOIN segments ON segments.id = segment"
    return bool(index.among(f"SELECT 1 FROM {holders} WHERE path IN (…) LIMIT 1", segments))


def unhidden_with_link(index: Index, start: str) -> list[tuple[str, str]]:
    """Return the room and id of each event with no redaction, whose link is this start and the id of a redacted one."""
    linked = "redactions CROSS JOIN rooms CROSS JOIN events ON events.room = rooms.name AND link = ? || target"
    is_hidden = "EXISTS (SELECT 1 FROM redactions AS own WHERE own.target = events.id AND own.room = events.room)"
    return index.rows(f"SELECT DISTINCT events.room, events.id FROM {linked} WHERE NOT {is_hidden}", start)
