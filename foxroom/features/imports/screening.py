"""Fitting a record's text to a room: within the limits of a line, and without secrets."""

from collections.abc import Mapping, Sequence

from foxroom.core import secrets
from foxroom.core.text import to_json
from foxroom.features.fields.forms import LONGEST_TITLE
from foxroom.features.imports.records import Comment, Problem, Record
from foxroom.features.imports.versions import DEFAULTS, Values
from foxroom.store.redactions import REDACTED

Masks = Mapping[str, str]  # each text that holds a secret, with the same text masked

# In bytes. With the other fields, the two fit in one event, and the first in a task's file even when indented.
_LONGEST = {"description": 600_000, "notes": 200_000}
_TEXTS = ("title", "description", "notes", "labels", "criteria")


def fitted(record: Record, problems: list[Problem]) -> Record:
    """Fit a record to a task's limits. What a field cannot hold goes on in the next larger place."""
    values, comments = dict(record.values), []
    if len(title := values.get("title", "")) > LONGEST_TITLE:
        values["title"] = title[: _cut_near(title, LONGEST_TITLE - 1)] + "…"
        values["description"] = f"{title}\n\n{values.get('description', '')}".rstrip("\n")
        message = f"its title has over {LONGEST_TITLE} characters; the description starts with all of it"
        problems.append(record.problem("too_long", message))
    for name, most in _LONGEST.items():
        if rest := _pieces(values.get(name) or "", most)[1:]:
            values[name] = values[name][: -sum(map(len, rest))]
            comments += [Comment(record.author, record.created_ms, piece) for piece in rest]
            problems.append(record.problem("too_long", f"the text of its {name} goes on in comments"))
    for comment in record.comments:
        comments += [comment._replace(text=piece) for piece in _pieces(comment.text, _LONGEST["description"])]
    return record._replace(values=values, comments=comments)


def masks_for(record: Record) -> Masks:
    texts = secrets.texts_in([record.values, [comment.text for comment in record.comments]])
    return {text: masked for text in texts if (masked := secrets.mask(text)) != text}


def without_secrets(record: Record, values: Values, said: Values, masks: Masks, problems: list[Problem]) -> Values:
    """Return the values with their secrets masked.

    A text that an earlier import was allowed to store stays as it is.
    """
    kept = dict(values)
    for name, value in values.items() if masks else ():
        allowed = set(secrets.texts_in(said[name]))
        kept[name] = secrets.replace_texts(value, {text: masks[text] for text in masks.keys() - allowed})
        if kept[name] != value:
            problems.append(was_masked(record, f"the text of its {name}"))
    return kept


def was_masked(record: Record, what: str) -> Problem:
    message = f"{what} seems to hold a key or token, which is masked; if it holds none, add --allow-secret"
    return record.problem("secret", message)


def with_redactions(values: Values, said: Values) -> Values:
    """Hide what has been redacted in a record's values. An import must not bring back a text that has been hidden."""
    return values | {name: said[name] for name in _TEXTS if REDACTED in _items(said[name])}


def comparable(values: Values) -> Values:
    """Return values as `last_said` gives them, so that the two can be compared."""
    return {
        name: (tuple(value) if isinstance(value, list) else value) or DEFAULTS[name] for name, value in values.items()
    }


def _items(value: str | Sequence[str] | None) -> Sequence[str]:
    return [value] if isinstance(value, str) else value or ()


def _pieces(text: str, most: int) -> list[str]:
    """Cut a text into pieces that fit.

    It counts a line break for more than its bytes, since a file indents the next line.
    """
    if len(text) * 12 <= most or len(to_json(text).encode()) + text.count("\n") <= most:
        return [text]
    middle = _cut_near(text, text.rfind("\n", len(text) // 3, len(text) // 2) + 1 or len(text) // 2)
    return _pieces(text[:middle], most) + _pieces(text[middle:], most)


def _cut_near(text: str, position: int) -> int:
    """Return where to cut a text. A secret is kept whole, since its halves would not be recognised."""
    return next((found.start for found in secrets.find(text) if 0 < found.start < position < found.end), position)
