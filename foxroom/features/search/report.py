"""Finding entries by their words."""

import json
import re
import sqlite3
from contextlib import closing, nullcontext
from functools import partial

from foxroom.core.errors import BadInput, FoxroomError, check_limit, suggest
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM
from foxroom.core.text import is_utf8, to_json
from foxroom.features.entities import IMPORTED, IMPORTED_COMMENT
from foxroom.features.rooms.queries import get_room
from foxroom.features.search import index as search_index
from foxroom.features.search.index import SearchIndex, has_words
from foxroom.features.task_files.kinds import effects_of
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.features.timeline.text_fields import PROSE, PROSE_LISTS
from foxroom.store.index import StaleIndex, needs_rebuild
from foxroom.store.redactions import REDACTED, all_redactions
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.store.timeline import END

_BATCH = 2000  # events read under one hold of the lock
_LONGEST_QUERY = 1000


def search(store: Store, query: str, room: str | None, limit: int | None) -> list[Entry]:
    """Find entries, newest first.

    Every word must be there, and "words in quotes" together. Nothing else in a query is syntax.
    """
    check_limit(limit)
    if not query.strip() or len(query) > _LONGEST_QUERY or not is_utf8(query):
        raise BadInput(
            "bad_query", f"Give from 1 to {_LONGEST_QUERY} characters of text.", suggest("search", "ROOM", "WORDS")
        )

    def prepare(session: Session) -> bool:
        if room is not None:
            get_room(session, room)
        return session.provisional

    read_only = store.run(prepare)
    phrases = [quoted or bare for quoted, bare in re.findall(r'"([^"]+)"|(\S+)', query)]
    most = min(limit or END, END)
    if worded := [phrase for phrase in phrases if has_words(phrase)]:
        seqs = _look_up(store, read_only, worded, room, most)
    else:
        seqs = _with_signs(store, phrases, room, most)
    return store.run(lambda session: [entry_of(session, event) for event in session.timeline.at_positions(seqs)[::-1]])


def text_of(event: Event) -> str:
    """Return what someone wrote in an event.

    Every event of a task repeats its title, which counts only where it was given.
    """
    if event.type == "message":
        texts = [event.text("subject"), event.text("body")]
    else:
        texts = [event.text(name) for name in (*PROSE, "old_id") if name != "title" or "title" in effects_of(event)]
        had = {*event.texts("criteria_was"), *event.texts("labels_was")}
        texts += [item for name in (*PROSE_LISTS, "labels") for item in event.texts(name) if item not in had]
    is_our_wording = event.sender == SYSTEM and event.type not in (IMPORTED, IMPORTED_COMMENT)
    return "" if is_our_wording else "\n".join(text for text in texts if text and text != REDACTED)


def _look_up(store: Store, read_only: bool, phrases: list[str], room: str | None, limit: int) -> list[int]:
    try:
        with nullcontext() if read_only else search_index.lock(store.folder, store.warn):
            try:
                return _fill_and_find(store, SearchIndex(store.folder, read_only=read_only), phrases, room, limit)
            except (sqlite3.DatabaseError, StaleIndex, UnicodeError) as error:
                if not needs_rebuild(error):
                    raise
            index = SearchIndex(store.folder, read_only=read_only, afresh=True)
            return _fill_and_find(store, index, phrases, room, limit)
    except (sqlite3.DatabaseError, OSError) as error:
        hint = f"Check the free space in {store.folder}, and that Python's SQLite has FTS5."
        raise FoxroomError("search_failed", f"Could not use the search index: {error}.", hint) from error


def _fill_and_find(store: Store, index: SearchIndex, phrases: list[str], room: str | None, limit: int) -> list[int]:
    with closing(index):
        position = index.position(*store.run(_source))
        # A batch a transaction, so that an interrupted first search keeps its progress.
        while events := store.run(partial(_arrivals, after=position)):
            position = events[-1].seq
            index.add(((event.seq, event.room, text_of(event)) for event in events), position)
            if len(events) < _BATCH:
                break
        whole_words = index.find([(phrase, phrase.endswith("*")) for phrase in phrases], room, limit)
        return whole_words or index.find([(phrase, True) for phrase in phrases], room, limit)


def _source(session: Session) -> tuple[str, int]:
    """Identify what the search index is filled from.

    A redaction makes it another source, so that the file which has the hidden words is replaced.
    """
    journal = session.ledger.journal
    return f"{journal.id} {len(all_redactions(session.ledger.index))}", journal.end


def _arrivals(session: Session, after: int) -> list[Event]:
    return session.timeline.arrived_anywhere_after(after, _BATCH)


def _with_signs(store: Store, phrases: list[str], room: str | None, limit: int) -> list[int]:
    """Search the lines themselves.

    A query such as -> has no word to look up, so the lines are read, in each way that JSON may spell it.
    """
    longest, found = max(phrases, key=len), set[int]()
    escaped = json.dumps(longest)
    for_html = re.sub("[<>&]", lambda sign: f"\\u{ord(sign[0]):04x}", escaped)
    for spelled in {to_json(longest), escaped, for_html}:
        matches, before = list[int](), END
        while len(matches) < limit and (page := store.run(partial(_containing, room, spelled[1:-1], before))):
            matches += [event.seq for event in page if all(phrase in text_of(event) for phrase in phrases)]
            before = page[-1].seq
        found.update(matches)
    return sorted(found, reverse=True)[:limit]


def _containing(room: str | None, text: str, before: int, session: Session) -> list[Event]:
    return session.timeline.containing(room, text.encode(), before, _BATCH)
