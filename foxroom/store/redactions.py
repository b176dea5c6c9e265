"""Hiding the text of events, whichever of an event and its redaction arrives first."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping

from foxroom.core.event import Event, parse
from foxroom.core.text import to_json
from foxroom.store.index import Index

REDACTION = "redaction"  # the type of the event
REDACTED = "[redacted]"

Hides = Callable[[Event], Mapping[str, list[str]]]  # the fields that an event hides, by the id of their event


def scrubbed(event: Event, names: Collection[str], filler: str = REDACTED) -> Event:
    texts = (name for name in names if isinstance(event.fields.get(name), str | list | dict))
    blanks: dict[str, object] = dict.fromkeys(texts, filler)
    for name in {name.partition(".")[0] for name in names if "." in name}:  # `criteria.2` is one item of a list
        if name not in blanks and (items := event.texts(name)):
            blanks[name] = [filler if f"{name}.{place}" in names else item for place, item in enumerate(items)]
    return parse(to_json({**event.fields, **blanks}).encode(), event.room, event.seq)


def count_blanks(line: bytes) -> int:
    return line.count(REDACTED.encode())


def same_but_for_redactions(one: Event, other: Event, names: Iterable[str] | None = None) -> bool:
    """Say whether two lines agree on these fields, or on all, except where either has a text hidden."""

    def agree(first: object, second: object) -> bool:
        if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
            return all(map(agree, first, second))
        return first == second or REDACTED in (first, second)

    return all(agree(one.fields.get(name), other.fields.get(name)) for name in names or {*one.fields, *other.fields})


def note_redactions(index: Index, hides: Hides, events: Iterable[Event]) -> set[str]:
    """Return the ids of their targets."""
    rows = [(event.room, id, json.dumps(names)) for event in events for id, names in hides(event).items()]
    if rows:
        add_redactions(index, rows)
    return {id for _, id, _ in rows}


def hidden_fields(index: Index, ids: Iterable[str]) -> dict[tuple[str, str], set[str]]:
    """Return the hidden fields, by room and id."""
    hidden: dict[tuple[str, str], set[str]] = {}
    if has_redactions(index):
        for room, id, names in index.among("SELECT room, target, fields FROM redactions WHERE target IN (…)", ids):
            hidden.setdefault((room, id), set()).update(json.loads(names))
    return hidden


def has_redactions(index: Index) -> bool:
    return index.value("SELECT 1 FROM redactions LIMIT 1") is not None


def all_redactions(index: Index) -> list[tuple[str, str, str]]:
    return index.rows("SELECT * FROM redactions")


def add_redactions(index: Index, rows: Iterable[tuple[str, str, str]]) -> None:
    index.run_each("INSERT OR IGNORE INTO redactions VALUES (?, ?, ?)", rows)
