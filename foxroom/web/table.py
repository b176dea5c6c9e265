"""The table of routes. A handler's signature says what a request may hold, to the server and to OpenAPI alike."""

import inspect
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, get_type_hints

from foxroom.api.browsing import Browser
from foxroom.api.exports import Entry, Project, Room
from foxroom.api.serving import Serving
from foxroom.api.tokens import Token

Handler = TypeVar("Handler", bound=Callable[..., Any])

ROOM = "/api/rooms/{room}"


class Call(NamedTuple):
    """A handler's first argument."""

    project: Project  # which acts as the token's member
    token: Token
    room_name: str
    arguments: Mapping[str, Any]  # the handler's others

    @property
    def room(self) -> Room:
        return self.project.room(self.room_name)

    @property
    def serving(self) -> Serving:
        return Serving(self.project)

    @property
    def browser(self) -> Browser:
        return self.serving.browse(self.room_name)


class Field(NamedTuple):
    kind: Any  # a type hint
    required: bool = False


# Given what a request stored, the answer to a repeat of it.
Again = Callable[[Call, list[Entry]], object]


class Route:
    def __init__(
        self,
        method: str,
        path: str,
        handler: Callable[..., Any],
        *,
        status: int = 200,
        again: Again | None = None,
        more: Mapping[str, Any] | None = None,
        only_reads: bool = False,
    ) -> None:
        """`more` has the types of what the handler takes as `**fields`. A POST with `again` honours a key."""
        self.method, self.path, self.handler, self.status, self.again = method, path, handler, status, again
        self.writes, self._more = method != "GET" and not only_reads, more or {}
        self.parts = path.split("/")[1:]
        self.has_body = method in ("POST", "PUT", "PATCH")

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.handler, include_extras=True)

    @cached_property
    def fields(self) -> dict[str, Field]:
        """Those of the body, or else of the query."""
        own = {
            name: Field(self.hints[name], parameter.default is parameter.empty)
            for name, parameter in list(inspect.signature(self.handler).parameters.items())[1:]
            if parameter.kind != parameter.VAR_KEYWORD and f"{{{name}}}" not in self.parts
        }
        return own | {name: Field(kind) for name, kind in self._more.items()}


ROUTES: list[Route] = []


def route(methods: str, path: str, **how: Any) -> Callable[[Handler], Handler]:
    """Of two paths that fit a request, the earlier counts."""

    def register(handler: Handler) -> Handler:
        ROUTES.extend(Route(method, path, handler, **how) for method in methods.split())
        return handler

    return register
