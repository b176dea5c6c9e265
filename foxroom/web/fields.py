"""From a request's query or body to a handler's arguments."""

import json
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

from starlette.datastructures import QueryParams
from starlette.requests import Request

from foxroom.core.errors import BadInput, did_you_mean
from foxroom.core.names import same_name
from foxroom.core.text import is_utf8
from foxroom.web.answers import HttpError
from foxroom.web.table import Field

LONGEST_BODY = 1 << 20  # bytes: the longest text that a room can allow fits, with every character escaped
_LARGEST_NUMBER = 1 << 53
_LONGEST_QUOTE = 80
_IGNORED = "workspace_id"  # a server has one project
_WHO_ACTS = ("as", "actor", "actor_id", "sender")
# What a field may also be called, where the route has none of that name.
_ALIASES = {
    "body": ("text",),
    "notes": ("text",),
    "cursor": ("after",),
    "since": ("after",),
    "name": ("to",),
    "recipient": ("to",),
    "criterion": ("criteria",),
    "from": ("sender",),
    "query": ("q",),
    "id": ("name",),
    "room": ("name",),
    "to": ("name",),
    "coordinator": ("name",),
    "assignee": ("holder",),
    "owner": ("holder",),
    "label": ("labels",),
    "scope": ("scopes",),
    "task_id": ("task",),
    "story_id": ("story",),
    "milestone_id": ("milestone",),
}
_FLAGS = {"true": True, "1": True, "": True, "false": False, "0": False}
_CALLED = {str: "a text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}


class Between(NamedTuple):
    """For `Annotated[int, …]`."""

    least: int
    most: int


async def body_of(request: Request) -> dict[str, Any]:
    """Counts what comes, since a chunked body declares no length."""
    too_large = HttpError(413, "too_large", f"The body is longer than {LONGEST_BODY:,} bytes.", "Send less.")
    if int(request.headers.get("content-length") or 0) > LONGEST_BODY:
        raise too_large
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > LONGEST_BODY:
            raise too_large
    hint = 'Send a JSON object in UTF-8, such as {"text": "Hello"}.'
    try:
        body = json.loads(content.decode("utf-8-sig")) if content.strip() else {}
        whole = is_utf8(json.dumps(body, ensure_ascii=False, allow_nan=False))
    except (ValueError, RecursionError):
        raise BadInput("bad_json", "The body is not valid JSON.", hint) from None
    if not whole:
        raise BadInput("not_utf8", "The body has half of a surrogate pair.", hint)
    if not isinstance(body, dict):
        raise BadInput("bad_json", "The body is not a JSON object.", hint)
    return body


def from_body(fields: Mapping[str, Field], body: Mapping[str, Any], member: str) -> dict[str, Any]:
    return _checked(fields, _named(fields, body, member))


def from_query(fields: Mapping[str, Field], query: QueryParams, member: str) -> dict[str, Any]:
    given = _named(fields, {name: query.getlist(name) for name in query}, member)
    return _checked(fields, {name: _parsed(fields[name].kind, words) for name, words in given.items()})


def choices_of(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def _named(fields: Mapping[str, Field], given: Mapping[str, Any], member: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for spelled, value in given.items():
        plain = spelled.replace("-", "_")
        name = next((name for name in (plain, *_ALIASES.get(plain, ())) if name in fields), None)
        if name in found:
            raise BadInput("bad_field", f"`{name}` is given twice, once as `{spelled}`.", "Give one of them.")
        if name:
            found[name] = value
        elif plain in _WHO_ACTS:
            _require_own(value, member)
        elif plain != _IGNORED:
            word = spelled[:_LONGEST_QUOTE]
            hint = f"{did_you_mean(word, fields)}It takes: {', '.join(fields) or 'none'}."
            raise BadInput("unknown_field", f"This route takes no field {word!r} here.", hint)
    return found


def _require_own(value: object, member: str) -> None:
    for name in value if isinstance(value, list) else [value]:
        if name is not None and not same_name(str(name), member):
            hint = "To act as another member, you need their token: foxroom token add NAME"
            raise HttpError(403, "not_your_token", f"This token acts as {member}, and as nobody else.", hint)


def _parsed(kind: Any, words: list[str]) -> object:
    """What does not parse stays as it is, and then fails the check."""
    wanted = choices_of(kind)[0]
    wanted = get_args(wanted)[0] if get_origin(wanted) is Annotated else wanted
    if get_origin(wanted) is list:
        return [item for word in words for item in word.split(",") if item]
    if len(words) > 1:
        return words
    if wanted is bool:
        return _FLAGS.get(words[0].lower(), words[0])
    return int(words[0]) if wanted is int and words[0].isdecimal() and len(words[0]) < 20 else words[0]


def _checked(fields: Mapping[str, Field], given: Mapping[str, Any]) -> dict[str, Any]:
    """Null is the same as leaving a field out, unless it is required."""
    found = {
        name: _fitted(name, value, fields[name].kind)
        for name, value in given.items()
        if value is not None or fields[name].required
    }
    for name, field in fields.items():
        if field.required and name not in found:
            raise BadInput("missing_field", f"`{name}` is missing.", f"Give it as {_described(field.kind)}.")
    return found


def _fitted(name: str, value: object, kind: Any) -> object:
    if _fits(value, kind):
        return value
    if isinstance(value, str) and _fits([value], kind):
        return [value]
    shown = json.dumps(value, ensure_ascii=False)[:_LONGEST_QUOTE]
    raise BadInput("bad_field", f"`{name}` cannot be {shown}.", f"Give {_described(kind)}.")


def _fits(value: Any, kind: Any) -> bool:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if origin is Annotated:
        return _fits(value, parts[0]) and parts[1].least <= value <= parts[1].most
    if origin is list:
        return isinstance(value, list) and all(_fits(item, parts[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, parts[1]) for item in value.values())
    if kind in (int, float):
        return type(value) in (int, kind) and abs(value) < _LARGEST_NUMBER
    return isinstance(value, kind)


def _described(kind: Any) -> str:
    def one(choice: Any) -> str:
        if get_origin(choice) is Annotated:
            return "a whole number from {} to {}".format(*get_args(choice)[1])
        return _CALLED.get(get_origin(choice) or choice, "an object")

    return " or ".join(one(choice) for choice in choices_of(kind) if choice is not NoneType)
