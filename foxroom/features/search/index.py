"""The full-text index. It is a file of its own that only a search fills, so that no write pays for it."""

import re
import sqlite3
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from foxroom.core import files
from foxroom.core.ids import derived_id
from foxroom.store import index, layout
from foxroom.store.lock import Lock

_VERSION = "3"
# Marks count as letters: many scripts spell vowels with them.
_LETTERS = "unicode61 remove_diacritics 2 categories 'L* N* M* Co So'"
# Stems let retries find retry. The start of a word needs the word as it was spelled.
_TABLES = {"stems": f"porter {_LETTERS}", "spellings": _LETTERS}
# Scripts that put no spaces around words. Each character is a word, and a query is a phrase of them.
_UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\U0001f000-\U0003ffff]"
# Marks that writers may leave out: accents, the vowels of Hebrew and Arabic, and the choice of a glyph.
_OPTIONAL = "[\xad\u0300-\u0305\u0307-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u0652\u0670\ufe00-\ufe0f]"


class SearchIndex:
    """Use it under `lock`, unless the git folder is read-only: then it is a copy in memory."""

    def __init__(self, state_folder: str, *, read_only: bool, afresh: bool = False) -> None:
        path = f"{state_folder}/{layout.SEARCH_INDEX}"
        if afresh and not read_only:
            index.delete(path)
        self._db = sqlite3.connect(":memory:" if read_only else path, isolation_level=None)
        if not read_only:
            files.share(path)
        elif not afresh:
            index.copy_if_readable(path, self._db)

    def position(self, source: str, end: int) -> int:
        """Return the last position that it has.

        Raise `StaleIndex` if it was filled from another `source`, or past its `end`.
        """
        if not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            self._db.execute("BEGIN")
            self._db.execute("CREATE TABLE progress (source, position)")
            self._db.execute("INSERT INTO progress VALUES (?, -1)", [_VERSION + source])
            for table, tokenizer in _TABLES.items():
                columns = f"text, room, content='', columnsize=0, tokenize=\"{tokenizer}\""  # no copy of the text
                self._db.execute(f"CREATE VIRTUAL TABLE {table} USING fts5 ({columns})")
            self._db.execute("COMMIT")
        sql = "SELECT position FROM progress WHERE source = ? AND position <= ?"
        if (known := self._db.execute(sql, [_VERSION + source, end]).fetchone()) is None:
            raise index.StaleIndex
        return int(known[0])

    def add(self, texts: Iterable[tuple[int, str, str]], position: int) -> None:
        """Take positions, rooms and texts."""
        rows = [(seq, _spaced(text), _word_for(room)) for seq, room, text in texts if text]
        self._db.execute("BEGIN")
        for table in _TABLES:
            self._db.executemany(f"INSERT INTO {table} (rowid, text, room) VALUES (?, ?, ?)", rows)
        self._db.execute("UPDATE progress SET position = ?", [position])
        self._db.execute("COMMIT")

    def find(self, phrases: Sequence[tuple[str, bool]], room: str | None, limit: int) -> list[int]:
        """Return the latest positions that have every phrase. Each says whether its last word may be only begun."""
        quoted = (f'text : "{_spaced(text).replace(chr(34), " ")}"{" *" if begun else ""}' for text, begun in phrases)
        query = " AND ".join([*quoted, *([f"room : {_word_for(room)}"] if room else [])])
        table = "spellings" if any(begun for _, begun in phrases) else "stems"
        sql = f"SELECT rowid FROM {table} WHERE {table} MATCH ? ORDER BY rowid DESC LIMIT ?"
        return [seq for (seq,) in self._db.execute(sql, (query, limit))]

    def close(self) -> None:
        self._db.close()


def lock(state_folder: str, warn: Callable[[str], None]) -> Lock:
    """Return the lock of the search index.

    Searches take turns, since any of them may fill the file or replace it. A sandbox can only read this lock.
    """
    return Lock(state_folder, warn, layout.SEARCH_LOCK)


def has_words(text: str) -> bool:
    return any(kind[0] in "LN" or kind == "So" for kind in map(unicodedata.category, _spaced(text)))


def delete(state_folder: str) -> None:
    """Delete the search index.

    It takes no lock: a search under way holds that while it waits for the store's. Such a search keeps its file.
    """
    index.delete(f"{state_folder}/{layout.SEARCH_INDEX}")


def _spaced(text: str) -> str:
    if text.isascii():
        return text.replace("\0", " ")
    # Split off pictures first, or ™ would become the end of the word before it.
    apart = re.sub(r"[^\w\x00-\x7f]", _apart_if_a_picture, text.replace("\0", " "))
    bare = re.sub(_OPTIONAL, "", unicodedata.normalize("NFKD", apart).casefold())
    return re.sub(_UNSPACED, r" \g<0> ", unicodedata.normalize("NFC", bare))


def _apart_if_a_picture(sign: re.Match[str]) -> str:
    return f" {sign[0]} " if unicodedata.category(sign[0]) == "So" else sign[0]


@cache
def _word_for(room: str) -> str:
    return f"r{derived_id(room)}0"
