"""The OpenAPI document, made from the table of routes."""

import inspect
from collections import Counter, defaultdict
from types import GenericAlias
from typing import Any, NamedTuple, get_args, get_origin

from foxroom import __version__
from foxroom.api.exports import Entry
from foxroom.api.validation import Schema
from foxroom.web.hints import NextRequest
from foxroom.web.paging import Page
from foxroom.web.schemas import schemas_of
from foxroom.web.streams import Stream
from foxroom.web.table import ROOM, Route

_TEXT = {"type": "string"}
_IN_PATH = {
    "room": "A room's name. Its slashes may be plain or percent-encoded.",
    "actor": "A member's name, percent-encoded.",
    "id": "An id, or any unique prefix of one.",
}
_LINK = {"Link": {"description": 'If there is more, the next page: `</path?query>; rel="next"`.', "schema": _TEXT}}


class Failure(NamedTuple):
    error: str
    message: str
    hint: str


def document(routes: list[Route]) -> dict[str, Any]:
    schemas, named = schemas_of([Failure, list[NextRequest], *(_result_of(route) for route in routes)])
    names = Counter[str]()
    paths: dict[str, dict[str, Any]] = defaultdict(dict)
    for route in routes:
        names[name := route.name] += 1
        operation = {"operationId": name if names[name] == 1 else f"{name}_{names[name]}", **_operation(route, schemas)}
        paths[route.path][route.method.lower()] = operation
    with_requests = {"allOf": [schemas[Failure], {"properties": {"next": schemas[list[NextRequest]]}}]}
    failure = {"description": "What went wrong, and what to do.", "content": _json(with_requests)}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Foxroom", "version": __version__, "description": "Results are those of `foxroom --json`."},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {"Failure": failure},
            "schemas": named,
        },
    }


def _operation(route: Route, schemas: dict[Any, Schema]) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(route.operation.declared_by) or "").partition("\n\n")
    operation = {
        "summary": summary,
        "tags": [_group_of(route)],
        "parameters": _parameters(route),
        "responses": {
            str(route.status): _success(route.returns, schemas[_result_of(route)]),
            "default": {"$ref": "#/components/responses/Failure"},
        },
    }
    if route.has_body:
        body = {"type": "object", "properties": route.fields.schemas, "required": route.fields.required}
        operation["requestBody"] = {"required": bool(route.fields.required), "content": _json(body)}
    return operation | ({"description": description} if description else {})


def _parameters(route: Route) -> list[dict[str, Any]]:
    in_path = [part[1:-1] for part in route.parts if part[0] == "{"]
    found: list[dict[str, Any]] = [
        {"name": name, "in": "path", "required": True, "description": _IN_PATH.get(name, ""), "schema": _TEXT}
        for name in in_path
    ]
    for name, schema in ({} if route.has_body else route.fields.schemas).items():
        found.append({"name": name, "in": "query", "required": name in route.fields.required, "schema": schema})
    if route.again and route.method == "POST":
        about = "A repeat of the request with the same key stores nothing, and gets the same answer."
        found.append({"name": "Idempotency-Key", "in": "header", "description": about, "schema": _TEXT})
    if route.returns is Stream:
        about = "The id of the last entry that was seen."
        found.append({"name": "Last-Event-ID", "in": "header", "description": about, "schema": _TEXT})
    return found


def _result_of(route: Route) -> Any:
    """Return the type of a route's JSON, or of each event of its stream."""
    if route.returns is Stream:
        return Entry
    return GenericAlias(list, get_args(route.returns)) if get_origin(route.returns) is Page else route.returns


def _success(kind: Any, schema: Schema) -> dict[str, Any]:
    if kind is Stream:
        about = "Server-sent events, each with an entry's `id` and the Entry as its `data`."
        return {"description": about, "content": {"text/event-stream": {"schema": _TEXT}}}
    if get_origin(kind) is Page:
        return {"description": "A page.", "headers": _LINK, "content": _json(schema)}
    return {"description": "The result.", "content": _json(schema)}


def _json(schema: Schema) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}


def _group_of(route: Route) -> str:
    """Name what a route is about: the part of its path after the room, or else after /api."""
    return route.path.removeprefix(f"{ROOM}/").removeprefix("/api").strip("/").partition("/")[0]
