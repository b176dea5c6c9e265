"""The OpenAPI document, made from the table of routes."""

import inspect
from collections import Counter, defaultdict
from typing import Any, NamedTuple, get_args, get_origin

from foxroom import __version__
from foxroom.api.exports import Entry
from foxroom.web.paging import Page
from foxroom.web.schemas import Schema, Schemas
from foxroom.web.streams import Stream
from foxroom.web.table import Route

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
    schemas, names = Schemas(), Counter[str]()
    paths: dict[str, dict[str, Any]] = defaultdict(dict)
    for route in routes:
        names[name := route.handler.__name__] += 1
        operation = {"operationId": name if names[name] == 1 else f"{name}_{names[name]}", **_operation(route, schemas)}
        paths[route.path][route.method.lower()] = operation
    failure = {"description": "What went wrong, and what to do.", "content": _json(schemas.of(Failure))}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Foxroom", "version": __version__, "description": "Results are those of `foxroom --json`."},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {"Failure": failure},
            "schemas": schemas.named,
        },
    }


def _operation(route: Route, schemas: Schemas) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(route.handler) or "").partition("\n\n")
    operation = {
        "summary": summary,
        "tags": [route.handler.__module__.rpartition(".")[2]],
        "parameters": _parameters(route, schemas),
        "responses": {
            str(route.status): _success(route.hints["return"], schemas),
            "default": {"$ref": "#/components/responses/Failure"},
        },
    }
    if route.has_body:
        required = [name for name, field in route.fields.items() if field.required]
        properties = {name: schemas.of(field.kind) for name, field in route.fields.items()}
        body = {"type": "object", "properties": properties, "required": required}
        operation["requestBody"] = {"required": bool(required), "content": _json(body)}
    return operation | ({"description": description} if description else {})


def _parameters(route: Route, schemas: Schemas) -> list[dict[str, Any]]:
    in_path = [part[1:-1] for part in route.parts if part[0] == "{"]
    found: list[dict[str, Any]] = [
        {"name": name, "in": "path", "required": True, "description": _IN_PATH.get(name, ""), "schema": _TEXT}
        for name in in_path
    ]
    for name, field in ({} if route.has_body else route.fields).items():
        found.append({"name": name, "in": "query", "required": field.required, "schema": schemas.of(field.kind)})
    if route.again and route.method == "POST":
        about = "A repeat of the request with the same key stores nothing, and gets the same answer."
        found.append({"name": "Idempotency-Key", "in": "header", "description": about, "schema": _TEXT})
    if route.hints["return"] is Stream:
        about = "The id of the last entry that was seen."
        found.append({"name": "Last-Event-ID", "in": "header", "description": about, "schema": _TEXT})
    return found


def _success(kind: Any, schemas: Schemas) -> dict[str, Any]:
    if kind is Stream:
        schemas.of(Entry)
        about = "Server-sent events, each with an entry's `id` and the Entry as its `data`."
        return {"description": about, "content": {"text/event-stream": {"schema": _TEXT}}}
    if get_origin(kind) is Page:
        items = {"type": "array", "items": schemas.of(get_args(kind)[0])}
        return {"description": "A page.", "headers": _LINK, "content": _json(items)}
    return {"description": "The result.", "content": _json(schemas.of(kind))}


def _json(schema: Schema) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
