"""Keeping users' text as text: in JSON, on a terminal and in a pane."""

import json
import re

from foxroom.core.errors import BadInput, Refused

# Controls, line separators, and characters that are invisible or reorder their neighbours.
# Joiners (U+200C, U+200D) stay: emoji and several scripts need them.
_HIDDEN = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\U000e0000-\U000e007f]"
)


def visible(text: str) -> str:
    """Spell out each character that could act on a terminal or hide text. Newlines and tabs stay."""
    if text.replace("\n", "").isprintable():  # spares the usual command compiling the pattern
        return text
    return re.sub(_HIDDEN, lambda found: json.dumps(found[0])[1:-1].replace("\x7f", "\\u007f"), text)


def one_line(text: str) -> str:
    return visible(text.replace("\r\n", "\n")).replace("\n", " ↵ ").replace("\t", " ")


def indented(text: str) -> str:
    """Indent a text's later lines, so that they cannot pass for lines of their own."""
    return visible(text.replace("\r\n", "\n")).replace("\n", "\n    ")


def first_line(text: str, most: int) -> str:
    whole = text.strip()
    start = whole.partition("\n")[0].rstrip()[:most]
    return one_line(start) + ("" if start == whole else "…")


def in_brief(words: list[str], most: int = 8) -> str:
    return " ".join(words[:most]) + (f" and {len(words) - most} more" if words[most:] else "")


def to_json(value: object) -> str:
    """Spell JSON on one line, with text as it was written except for what `visible` spells out."""
    return visible(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def is_utf8(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def checked_text(text: str, what: str, most: int, *, may_be_empty: bool = False) -> str:
    if not may_be_empty and not text.strip():
        raise BadInput("empty_text", f"The {what} is empty.", f"Run the command again with a {what}.")
    if len(text) > most:
        raise Refused(
            "too_long",
            f"The {what} is longer than the limit of {most:,} characters, and was not stored.",
            "Shorten it, or put the text in a file and give the file's path.",
        )
    if not is_utf8(text):
        raise BadInput("not_utf8", f"The {what} is not UTF-8.", "Convert it first: iconv -f ENCODING -t utf-8")
    return text


def decoded(content: bytes, errors: str = "strict") -> str:
    """Return the text of a file as an editor may have saved it: in UTF-8 or UTF-16, with any byte order mark."""
    return content.decode(json.detect_encoding(content), errors)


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


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
