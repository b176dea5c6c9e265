"""From a request's query or body to a handler's arguments."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.datastructures import QueryParams
from starlette.requests import Request

from foxroom.api.validation import Arguments
from foxroom.core.errors import BadInput
from foxroom.core.names import same_name
from foxroom.core.text import is_utf8
from foxroom.web.answers import HttpError

LONGEST_BODY = 1 << 20  # bytes: the longest text that a room can allow fits, with every character escaped
_IGNORED = "workspace_id"  # a server has one project
_WHO_ACTS = ("as", "actor", "actor_id", "sender")
NO_FIELDS = Arguments({})


async def body_of(request: Request) -> dict[str, Any]:
    """Count what comes, since a chunked body declares no length."""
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


def from_body(fields: Arguments, body: Mapping[str, Any], member: str) -> dict[str, Any]:
    return fields.checked(_for_the_route(fields, body, member), "This route's body")


def from_query(fields: Arguments, query: QueryParams, member: str) -> dict[str, Any]:
    given = _for_the_route(fields, {name: query.getlist(name) for name in query}, member)
    values = {name: _value_of(fields, name, words) for name, words in given.items()}
    return fields.checked(values, "This route's query", from_text=True)


def _for_the_route(fields: Arguments, given: Mapping[str, Any], member: str) -> dict[str, Any]:
    """Leave out the fields that any request may have. One that says who acts must name the token's member."""
    kept = {}
    for spelled, value in given.items():
        name = fields.own_name(spelled) or spelled.replace("-", "_")
        if name in fields.schemas or name not in (*_WHO_ACTS, _IGNORED):
            kept[spelled] = value
        elif name != _IGNORED:
            _require_own(value, member)
    return kept


def _value_of(fields: Arguments, spelled: str, words: list[str]) -> object:
    """Read a field of the query. A list may be repeated or have commas, and a bare flag is true."""
    types = fields.types_of(name) if (name := fields.own_name(spelled)) else []
    if types == ["array"]:
        return [item for word in words for item in word.split(",") if item]
    if types == ["boolean"] and words == [""]:
        return True
    return words if len(words) > 1 else words[0]


def _require_own(value: object, member: str) -> None:
    for name in value if isinstance(value, list) else [value]:
        if name is not None and not same_name(str(name), member):
            hint = "To act as another member, you need their token: foxroom token add NAME"
            raise HttpError(403, "not_your_token", f"This token acts as {member}, and as nobody else.", hint)
