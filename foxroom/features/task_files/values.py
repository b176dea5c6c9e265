"""Reading a field of a file as whoever typed it meant it."""

from typing import TYPE_CHECKING

from foxroom.core.spelling import Value
from foxroom.features.fields import forms
from foxroom.features.fields.forms import Form
from foxroom.features.messages.model import priority_named

if TYPE_CHECKING:
    from foxroom.core.document import Field

NOTHING = ("", "none", "nobody", "null", "n/a", "-", "unassigned")


class Unreadable(ValueError):
    """A file that cannot be read. The error's text has the line and the cause."""


def meant(form: Form, field: "Field") -> Value:
    slot = form.slots[field.name]
    if slot.holds in forms.LISTS:
        return _items(field, slot.holds)
    if not field.scalar:
        raise Unreadable(f"{field.line}: {field.key} must be text, not a list or a mapping; put it in quotes")
    text = _text(field, field.value or "")
    if slot.holds == forms.TITLE and not text.strip():
        raise Unreadable(f"{field.line}: the title is empty")
    if slot.holds in (forms.TITLE, forms.TEXT):
        return text
    if slot.holds == forms.STATUS:
        return _one_of(field, forms.status_named(form.statuses, text), f"one of {', '.join(form.statuses)}")
    if slot.holds == forms.KIND:
        return _one_of(field, form.kind if text.strip().lower() == form.kind else None, form.kind)
    if text.strip().lower() in NOTHING:
        return slot.default
    if slot.holds == forms.PRIORITY:
        return _one_of(field, priority_named(text), "a number from 1 (urgent) to 5, or high, normal or low")
    return text.strip().removeprefix("@")


def _one_of(field: "Field", value: Value, choices: str) -> Value:
    if value is None:
        raise Unreadable(f"{field.line}: {field.name} cannot be {field.value or ''!r}; write {choices}")
    return value


def _items(field: "Field", holds: str) -> tuple[str, ...]:
    """Read a list. A text is a list too: of its lines, or of what its commas part."""
    if field.items is not None:
        items = [_text(field, item.value) for item in field.items]
    elif not field.scalar:
        raise Unreadable(f"{field.line}: {field.key} must be a list of texts; put one that holds `: ` in quotes")
    elif (text := _text(field, field.value or "")).strip().lower() in NOTHING:
        items = []
    else:
        parted = text if holds == forms.LINES else text.replace(",", "\n")
        items = parted.split() if holds == forms.TASKS else [line.strip() for line in parted.split("\n")]
    return tuple(dict.fromkeys(item for item in items if item.strip()))


def _text(field: "Field", typed: str) -> str:
    try:  # JSON's way to spell an emoji is two escapes
        return typed.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        raise Unreadable(f"{field.line}: {field.key} has a \\u escape that is no character") from None
