"""Fitting a record's text to a room: within the limits of a line, and without secrets."""

from collections.abc import Iterator, Sequence

from foxroom.core.secrets import seems_secret
from foxroom.core.text import to_json
from foxroom.features.forms import LONGEST_TITLE
from foxroom.features.imports.records import Comment, Problem, Record
from foxroom.features.imports.versions import DEFAULTS, Values
from foxroom.store.redactions import REDACTED

# In bytes. With the other fields, the two fit in one event, and the first in a task's file even when indented.
_LONGEST = {"description": 600_000, "notes": 200_000}
_TEXTS = ("title", "description", "notes", "labels", "criteria")
_LEFT_OUT = "[left out: it seems to hold a secret]"


def fitted(record: Record, problems: list[Problem]) -> Record:
    """What a field cannot hold goes on in the next larger place."""
    values, comments = dict(record.values), []
    if len(title := values.get("title", "")) > LONGEST_TITLE:
        values["title"] = title[: LONGEST_TITLE - 1] + "…"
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


def secrets_in(record: Record) -> set[str]:
    """Those of its texts that seem to hold one."""
    return {text for text in _texts(record) if seems_secret(text)}


def without_secrets(record: Record, values: Values, said: Values, secrets: set[str], problems: list[Problem]) -> Values:
    """One that an earlier import was allowed to store stays."""
    kept = dict(values)
    for name in _TEXTS if secrets else ():
        value, known = values.get(name), said[name]
        if isinstance(value, tuple):
            kept[name] = tuple(item for item in value if item not in secrets or item in known)
        elif value in secrets and value != known:
            kept[name] = known or _LEFT_OUT
        if kept.get(name) != value:
            problems.append(left_out(record, f"the text of its {name}"))
    return kept


def left_out(record: Record, what: str) -> Problem:
    message = f"{what} seems to hold a key or token, and is left out; if it holds none, add --allow-secret"
    return record.problem("secret", message)


def with_redactions(values: Values, said: Values) -> Values:
    """An import must not bring back a text that has been hidden."""
    return values | {name: said[name] for name in _TEXTS if REDACTED in _items(said[name])}


def comparable(values: Values) -> Values:
    """As `last_said` gives them, so that the two can be compared."""
    return {
        name: (tuple(value) if isinstance(value, list) else value) or DEFAULTS[name] for name, value in values.items()
    }


def _texts(record: Record) -> Iterator[str]:
    for name in _TEXTS:
        yield from _items(record.values.get(name))
    yield from (comment.text for comment in record.comments)


def _items(value: str | Sequence[str] | None) -> Sequence[str]:
    return [value] if isinstance(value, str) else value or ()


def _pieces(text: str, most: int) -> list[str]:
    """It counts a line break for more than its bytes, since a file indents the next line."""
    if len(text) * 12 <= most or len(to_json(text).encode()) + text.count("\n") <= most:
        return [text]
    middle = text.rfind("\n", len(text) // 3, len(text) // 2) + 1 or len(text) // 2
    return _pieces(text[:middle], most) + _pieces(text[middle:], most)
