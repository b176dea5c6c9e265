"""The prose of a message. Mentions and markers count only there, and not in code."""

import re

WIDE_AT_SIGN = "\uff20"


_FENCE = r"\s*+(`{3,}+(?!.*`)|~{3,})"


def prose_of(text: str) -> str:
    """Return a text without fenced blocks and `code`."""
    if "`" not in text and "~~~" not in text:
        return text
    lines, fence = [], None
    for line in text.split("\n"):
        opening = re.match(_FENCE, line)
        if fence is None and opening is None:
            lines.append(line)
        elif opening and (fence is None or opening[1].startswith(fence)):
            fence = opening[1] if fence is None else None
    return "\n".join(_without_spans(paragraph) for paragraph in re.split(r"\n\s*\n", "\n".join(lines)))


def _without_spans(paragraph: str) -> str:
    """Remove the code spans of a paragraph. A run of backticks opens a span only if one as long follows."""
    pieces = re.split("(`+)", paragraph)
    last = {piece: place for place, piece in enumerate(pieces) if place % 2}
    kept, opened = [], None
    for place, piece in enumerate(pieces):
        if opened is None and place % 2 and last[piece] > place:
            opened = piece
        elif opened is None:
            kept.append(piece)
        elif place % 2 and piece == opened:
            opened = None
    return " ".join(kept)
