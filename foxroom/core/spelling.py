"""Spelling one YAML field. ruamel.yaml takes milliseconds for each, which an import or a new clone cannot afford."""

import json
import re

from foxroom.core.text import visible

Value = str | int | tuple[str, ...] | None

_NOT_TEXT = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")  # in YAML 1.1 or 1.2


def spell_field(key: str, value: Value, comment: str, *, in_a_block: bool = True) -> str:
    """Return a field's lines, in the most readable spelling that reads back the same."""
    if isinstance(value, tuple):
        head, lines = "" if value else " []", [f"- {spell_text(item)}" for item in value]
    elif not isinstance(value, str):
        head, lines = f" {json.dumps(value)}", []
    elif in_a_block and _fits_a_block(value):
        head, lines = " |" if value.endswith("\n") else " |-", value.removesuffix("\n").split("\n")
    else:
        head, lines = f" {spell_text(value)}", []
    below = "".join(f"  {line}\n" if line else "\n" for line in lines)
    return f"{spell_text(key)}:{head}{' # ' + comment if comment else ''}\n{below}"


def spell_text(text: str) -> str:
    """Spell a text on one line, with the quotes that prettier would choose."""
    if _is_plain(text):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    if '"' in text and "\\" not in text and text.isprintable() and _is_shown(text):
        return "'{}'".format(text.replace("'", "''"))
    return quoted if _is_shown(quoted) else "".join(c if _is_shown(c) else _escape(c) for c in quoted)


def _is_plain(text: str) -> bool:
    if not text.isprintable() or not _is_shown(text) or text.endswith((" ", ":")) or ": " in text or " #" in text:
        return False
    if text[:1].isdigit():  # an id, if no number has its letters
        return text.isalnum() and re.search("[g-np-wyz]", text) is not None
    return text[:1].isalpha() and text.lower() not in _NOT_TEXT


def _fits_a_block(text: str) -> bool:
    """Say whether a text can be spelled as a block.

    Blank lines at the end of a value could not be told from those between fields.
    """
    is_trim = not text[:1].isspace() and text.removesuffix("\n") == text.rstrip()
    return "\n" in text and is_trim and _is_shown(text) and not any(line.isspace() for line in text.split("\n"))


def _is_shown(text: str) -> bool:
    return visible(text) == text and "\ufffe" not in text and "\uffff" not in text


def _escape(character: str) -> str:
    return character.encode("unicode_escape").decode()
