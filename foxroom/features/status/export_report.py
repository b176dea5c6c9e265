"""A room's whole timeline as one document."""

import re
from collections.abc import Iterator
from functools import partial

from foxroom.core import clock
from foxroom.core.errors import BadInput
from foxroom.core.event import Event
from foxroom.core.markdown import code, inline
from foxroom.core.text import to_json, visible
from foxroom.features.messages.model import NORMAL
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import get_room
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.store.session import Session
from foxroom.store.store import Store

MARKDOWN, JSONL = FORMATS = ("markdown", "jsonl")
_PAGE = 1000


def export(store: Store, name: str, format: str) -> Iterator[str]:
    """Yield a room's lines. As JSONL they are a valid segment."""
    if format not in FORMATS:
        hint = f"Use one of: {', '.join(FORMATS)}. For a page, run: foxroom export --html"
        raise BadInput("bad_format", f"There is no format {format!r}.", hint)
    room = store.run(lambda session: get_room(session, name))
    entries = all_entries(store, name)
    return (to_json(entry.fields) for entry in entries) if format == JSONL else _markdown(room, entries)


def all_entries(store: Store, room: str) -> Iterator[Entry]:
    """Yield a room's entries a page at a time, so that a slow reader never holds the lock."""
    last = None
    while page := store.run(partial(_page, room=room, after=last)):
        yield from (entry for _, entry in page)
        last = page[-1][0]


def _page(session: Session, room: str, after: Event | None) -> list[tuple[Event, Entry]]:
    return [(event, entry_of(session, event)) for event in session.timeline.following(room, after, _PAGE)]


def _markdown(room: Room, entries: Iterator[Entry]) -> Iterator[str]:
    yield f"# Room {code(room.id)}" + (f": {inline(room.title)}" if room.title else "")
    yield from ("", f"Topic: {inline(room.topic)}") if room.topic else ()
    day = None
    for entry in entries:
        ms = clock.from_iso(entry.at)
        date, _, time = (clock.to_iso(ms) if ms and ms > 0 else "UndatedT").partition("T")
        if date != day:
            day = date
            yield from ("", f"## {date}", "")
        yield from _item(entry, f"{time[:5]} UTC " if time else "")


def _item(entry: Entry, time: str) -> Iterator[str]:
    head = f"- {time}{code(entry.id)} {inline(entry.sender)}"
    if entry.type != "message":
        yield f"{head} {inline(entry.body)}" + (
            f" (superseded: {inline(entry.superseded)})" if entry.superseded else ""
        )
        return
    details = {"to": entry.to, "in thread": entry.thread, "subject": entry.subject, "task": entry.task}
    details |= {
        "kind": entry.kind,
        "stream": entry.stream,
        "priority": None if entry.priority == NORMAL else str(entry.priority),
    }
    said = ", ".join(f"{name} {inline(value)}" for name, value in details.items() if value)
    head += f" ({said}):" if said else ":"
    if "\n" not in entry.body:
        yield f"{head} {inline(entry.body)}"
        return
    fence = "`" * max([2, *map(len, re.findall("`+", entry.body))]) + "`"
    lines = visible(entry.body.replace("\r\n", "\n")).split("\n")
    yield from (head, *(f"  {line}" for line in (f"{fence}text", *lines, fence)))
