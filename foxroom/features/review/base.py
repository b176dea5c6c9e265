"""The part of a review's base that its range touches. The rest, which may be years of history, is not parsed."""

import re
from collections.abc import Iterable, Mapping, Sequence

from foxroom.core.event import Event
from foxroom.features.entities import IMPORTED, task_id_of
from foxroom.features.fields.forms import id_in
from foxroom.features.revisions import events_in
from foxroom.features.tasks.commits import prefixes_named_by
from foxroom.features.tasks.imported import old_ids_in
from foxroom.git.log import Commit
from foxroom.store import layout
from foxroom.store.lines import split_lines
from foxroom.store.redactions import REDACTION

_REFERENCES = ("id", "task", "thread", "reply_to", "target", "epic", "milestone", "story", "interview")
_WORD = re.compile(rb'"(?:type|%s)"\s*:\s*"([\w.-]+)"' % "|".join(_REFERENCES).encode())
# An edit may name a member, a room may be created twice, and a redaction may hide more than its target.
_ALWAYS_NEEDED = ("member.joined", "member.left", "room.created", REDACTION)
_WORDS = re.compile(rb"\w[\w.-]{2,}")
_NAMED_IN_A_FILE = re.compile(rb"(?mi)^(?:parent|milestone|depends.on) *:(.*(?:\n[ -].*)*)")


def touched_part(
    base: Mapping[str, bytes], added: Mapping[str, bytes], new: Iterable[Event], commits: Iterable[Commit]
) -> dict[str, bytes]:
    """Return the lines and files of `base` about all that the range's files, events and trailers name."""
    views = [path for path in added if layout.is_view(path)]
    lines = (line for path in views for line in _NAMED_IN_A_FILE.findall(added[path]))
    names = [prefix for commit in commits for prefix in prefixes_named_by(commit)]
    names += {word.decode() for line in lines for word in _WORDS.findall(line)}
    ids = [*map(id_in, views), *(id for event in new for name in _REFERENCES if (id := event.ref(name)))]
    wanted = {word.encode() for word in (*ids, *_imported_as(base, names), *_ALWAYS_NEEDED)}
    starts = tuple(map(str.encode, names))

    def matter(words: list[bytes]) -> bool:
        return not wanted.isdisjoint(words) or (bool(starts) and any(word.startswith(starts) for word in words))

    touched = {}
    for path, data in base.items():
        if layout.is_segment(path):
            touched[path] = b"\n".join(line for line in split_lines(data) if matter(_WORD.findall(line)))
        elif matter([id_in(path).encode()]):
            touched[path] = data
    return touched


def _imported_as(base: Mapping[str, bytes], names: Sequence[str]) -> list[str]:
    """Return the tasks that had one of these ids in another tracker."""
    mark, folded = f'"{IMPORTED}"'.encode(), {name.casefold() for name in names}
    imports = {
        path: b"\n".join(line for line in split_lines(data) if mark in line)
        for path, data in base.items()
        if names and layout.is_segment(path) and mark in data
    }
    return [task_id_of(event) or "" for event in events_in(imports) if not folded.isdisjoint(old_ids_in(event))]
