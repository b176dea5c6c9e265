"""The console's view of some rooms as one static file."""

import hashlib
from base64 import b64encode
from collections import deque
from collections.abc import Iterator, Sequence
from html import escape

from foxroom.api.exports import Room
from foxroom.core import clock
from foxroom.core.text import first_line, to_json, visible
from foxroom.web.console import bundle
from foxroom.web.console.files import STATIC, policy
from foxroom.web.console.snapshot import Data, entries_data, room_data

_MOST_PLAIN = 1000  # entries of each room that a viewer without scripts shows
_LONGEST_QUOTE = 80

_HEAD = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{title} · Foxroom</title>
<link rel="icon" href="data:image/svg+xml;base64,{icon}">
<style>{style}</style>
<script type="module">{script}</script>"""


def html_page(rooms: Sequence[Room]) -> Iterator[str]:
    """Yield the page's lines. A room that cannot be read raises before the first."""
    return _lines([(room, room_data(room)) for room in rooms])


def _lines(rooms: list[tuple[Room, Data]]) -> Iterator[str]:
    script, style = bundle.script("exported.js"), bundle.style()
    yield _HEAD.format(
        policy=policy(script=_hash(script), style=_hash(style), img="data:"),
        title=_text(", ".join(room.name for room, _ in rooms)),
        icon=b64encode((STATIC / "icon.svg").read_bytes()).decode(),
        style=style,
        script=script,
    )
    yield '<script type="application/jsonl" id="data">'
    yield _record({"exported_at": clock.to_iso(clock.now_ms())})
    latest = {room.name: deque[Data](maxlen=_MOST_PLAIN) for room, _ in rooms}
    for room, data in rooms:
        yield _record({"room": data})
        for entry in entries_data(room):
            latest[room.name].append(entry)
            yield _record(entry)
    yield "</script>\n</head>\n<body>"
    # Some CI servers show an artifact with its scripts blocked. Anywhere else, the script replaces this.
    for name, entries in latest.items():
        yield f'<pre class="plain">Room {_text(name)}: its latest entries. The whole view needs JavaScript.\n'
        yield from map(_text, _plain_lines(entries))
        yield "</pre>"
    yield "</body>\n</html>"


def _plain_lines(entries: Sequence[Data]) -> Iterator[str]:
    quotes = {entry["id"]: f'"{first_line(entry["body"], _LONGEST_QUOTE)}"' for entry in entries}
    for entry in entries:
        said = entry["body"]
        if "target" in entry:
            said = f"acknowledged {quotes.get(str(entry['target']), 'an earlier entry')}"
        yield f"{entry.get('at')} {entry.get('sender')}: {said}"


def _record(data: Data) -> str:
    """Spell a record with no `<`, so that nothing in it can end its element."""
    return to_json(data).replace("<", "\\u003c")


def _text(text: str) -> str:
    return escape(visible(text))


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
