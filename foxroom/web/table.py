"""The table of routes. A route's operation says what a request may hold, to the server and to OpenAPI alike."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from foxroom import Entry, Project, Room, Token
from foxroom.api import exports
from foxroom.api.operations import Function, Operation, Parameter, operation_of
from foxroom.api.serving import Serving
from foxroom.api.validation import Arguments
from foxroom.features.messages.browsing_api import Browser

Handler = TypeVar("Handler", bound=Function | Operation)
ROOM = "/api/rooms/{room}"
# Other names for a field, beside those that every interface accepts.
_SPELLINGS = {"name": ("to",), "from": ("sender",), **dict.fromkeys(("id", "room", "to", "coordinator"), ("name",))}
_TERMS = ("allow_secret", "seen")  # the fields that `Call.room` applies, and that no handler gets


class Call(NamedTuple):
    """A handler's first argument."""

    project: Project  # which acts as the token's member
    token: Token
    room_name: str
    arguments: Mapping[str, Any]  # all that the request gave

    @property
    def allow_secret(self) -> bool:
        return bool(self.arguments.get("allow_secret"))

    @property
    def room(self) -> Room:
        room = self.project.room(self.room_name)
        if seen := self.arguments.get("seen"):
            room = room.if_unchanged(self.arguments.get("id"), seen)
        return room.allowing_secrets() if self.allow_secret else room

    @property
    def serving(self) -> Serving:
        return Serving(self.project)

    @property
    def browser(self) -> Browser:
        return self.serving.browse(self.room_name)


# Given what a request stored, returns the answer to a repeat of it.
Again = Callable[[Call, list[Entry]], object]


class Route:
    def __init__(
        self,
        name: str,
        method: str,
        path: str,
        operation: Operation,
        *,
        status: int = 200,
        again: Again | None = None,
        only_reads: bool = False,
        takes_seen: bool = False,
        command: str | None = None,
    ) -> None:
        """A POST with `again` honours an idempotency key. `command` is how a hint's step names what the route does.

        With `takes_seen`, a request may say how it saw the task `id`, or else the room.
        """
        self.name, self.method, self.path, self.operation = name, method, path, operation
        self.status, self.again, self.takes_seen, self.command = status, again, takes_seen, command
        self.writes = method != "GET" and not only_reads
        self.parts = path.split("/")[1:]
        self.has_body = method in ("POST", "PUT", "PATCH")

    @cached_property
    def returns(self) -> Any:
        return self.operation.returns(vars(exports))

    @cached_property
    def fields(self) -> Arguments:
        """Return the arguments in the body, or else in the query."""
        own = {name: one for name, one in self.operation.parameters.items() if f"{{{name}}}" not in self.parts}
        if self.has_body and self.writes:
            own["allow_secret"] = Parameter("allow_secret", bool, False)
        if self.takes_seen:
            own["seen"] = Parameter("seen", dict[str, Any] | None, None)
        return Arguments(own, _SPELLINGS)

    def run(self, call: Call) -> Any:
        return self.operation.run(call, {name: one for name, one in call.arguments.items() if name not in _TERMS})


ROUTES: list[Route] = []


def route(methods: str, path: str, **how: Any) -> Callable[[Handler], Handler]:
    """Decorate the handler of a route. Of two paths that fit a request, the earlier counts."""

    def register(handler: Handler) -> Handler:
        operation = operation_of(handler)
        expose(operation.function.__name__, methods, path, operation, **how)
        return handler

    return register


def expose(name: str, methods: str, path: str, operation: Operation, **how: Any) -> None:
    """Add a route that needs no handler of its own. `name` is its id in the OpenAPI document."""
    ROUTES.extend(Route(name, method, path, operation, **how) for method in methods.split())
