"""What every tracker's reader gives: records in Foxroom's terms, and the problems that it met."""

import codecs
from collections.abc import Sequence
from typing import Any, NamedTuple

DEPENDS_ON, PARENT = "depends_on", "parent"


class Problem(NamedTuple):
    code: str
    place: str  # a file and a line
    old_id: str | None
    message: str  # what is wrong, and what was done about it


class BadRecord(ValueError):
    """A record of which no task can be made. The error's text says why."""


class Key(NamedTuple):
    """Names a record in its tracker, however its id is spelled."""

    scope: str  # the repository or project, where ids are unique only within one; may be unknown, and then empty
    id: str


class Edge(NamedTuple):
    field: str | None  # DEPENDS_ON, PARENT, or None for a link that holds nothing up
    target: Key
    old_id: str  # the target's, as it was written
    word: str = ""  # how it reads before that id, where the field does not say it all
    reverse: bool = False  # the field is the target's, and names this record
    place: str | None = None  # if that is not the record's


class Comment(NamedTuple):
    author: str | None
    at_ms: int | None
    text: str


class Record(NamedTuple):
    place: str
    old_id: str
    key: Key
    values: dict[str, Any]  # by the name of the task's field. One that is absent was not exported.
    author: str | None
    created_ms: int | None
    updated_ms: int | None
    edges: Sequence[Edge] = ()
    comments: Sequence[Comment] = ()
    also_known_as: Sequence[str] = ()
    unexported: Sequence[str] = ()  # DEPENDS_ON and PARENT, if the file says nothing of them
    id_may_repeat: bool = False  # another record may have had this key
    retired: bool = False  # it has given up its id, so an edge means the other record

    def problem(self, code: str, message: str) -> Problem:
        return Problem(code, self.place, self.old_id, message)


# How an import decodes: a byte that is no text becomes half a surrogate pair, so that only its own field is refused.
KEEP_BAD_BYTES = "foxroom-keep-bad-bytes"
codecs.register_error(KEEP_BAD_BYTES, lambda error: ("\udcff", error.end))
