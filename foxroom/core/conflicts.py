"""Taking apart a file in which git has marked conflicts."""

import re

_MARKER = re.compile(rb"(?m)^(?:(?:<{7}|\|{7}|>{7})(?: .*)?|={7})\r?$\n?")
_OURS, _BASE, _THEIRS, _END = b"<", b"|", b"=", b">"  # by the sign of the marker that opens each part
_FOLLOWERS = {_END: (_OURS,), _OURS: (_BASE, _THEIRS), _BASE: (_THEIRS,), _THEIRS: (_END,)}


def conflict_sides(content: bytes) -> tuple[bytes, bytes, bytes] | None:
    """Split a file with conflict markers into the base, ours and theirs.

    A marker out of turn, or without an end, is text.
    """
    sides = {_BASE: bytearray(), _OURS: bytearray(), _THEIRS: bytearray()}
    parts: dict[bytes, bytes] = {}  # what has been passed since the last conflict ended
    part, start, done = _END, 0, 0
    for marker in _MARKER.finditer(content):
        if (sign := marker[0][:1]) not in _FOLLOWERS[part]:
            continue
        parts[part], part, start = content[start : marker.start()], sign, marker.end()
        if sign == _END:
            for name, side in sides.items():
                side.extend(parts[_END] + parts.get(name, b""))
            parts, done = {}, start
    base, ours, theirs = (bytes(side) + content[done:] for side in sides.values())
    return (base, ours, theirs) if done else None
