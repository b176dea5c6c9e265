"""Turning a method of the API into an operation, which a tool, a route or a mail request runs.

The method's signature is the only declaration of its arguments. An interface lists the methods that it exposes.
"""

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Annotated, Any, NamedTuple, Protocol, get_type_hints

from pydantic import Field

from foxroom.api.client import RoomClient
from foxroom.core import arguments

Function = Callable[..., Any]
LONGEST_PAGE = 1000
Limit = Annotated[int, Field(ge=1, le=LONGEST_PAGE)]
# Other programs know these arguments of the API under the names that the command line has for them.
_SHOWN_AS = {"everything": "all", "statuses": "status"}


class Parameter(NamedTuple):
    keyword: str  # under which the function takes it
    hint: Any
    default: Any = ...  # left as it is, the argument is required


class Operation(NamedTuple):
    """A function of the interface's call and of some arguments. `parameters` has them under their public names."""

    function: Function
    parameters: Mapping[str, Parameter]
    declared_by: Function  # the function whose docstring and return type describe it

    def run(self, call: Any, arguments: Mapping[str, object]) -> Any:
        return self.function(call, **{self.parameters[name].keyword: value for name, value in arguments.items()})

    def returns(self, public_names: dict[str, Any]) -> Any:
        """Return the type of its result. A method may name a public type without importing it."""
        return _resolved(inspect.signature(self.declared_by).return_annotation, self.declared_by, public_names)


class InRoom(Protocol):
    @property
    def room(self) -> RoomClient: ...


def operation_of(handler: Function | Operation) -> Operation:
    """Make an operation of a handler that declares all of its own arguments, after the call."""
    return handler if isinstance(handler, Operation) else Operation(handler, _parameters(handler, {}), handler)


def extending(
    method: Function, *, only: str = "", without: str = "", **renamed: str
) -> Callable[[Function], Operation]:
    """Decorate a handler whose `**given` are the arguments of a method: `only` some of them, or all `without` some.

    The handler's own parameters add to the method's, or replace them. `renamed` gives a keyword another public name.
    """

    def decorate(handler: Function) -> Operation:
        left_out = {*without.split(), "allow_secret"}  # an interface takes that one for all of its operations
        exposed = {
            name: parameter
            for name, parameter in _parameters(method, renamed, only.split()).items()
            if parameter.keyword not in left_out
        }
        return Operation(handler, exposed | _parameters(handler, renamed), handler)

    return decorate


def calling(method: Function, *, only: str = "", without: str = "", **renamed: str) -> Operation:
    """Make the operation that calls a method of one of a room's clients, and returns its result."""

    def handler(call: InRoom, **given: object) -> object:
        return method(client_for(method, call), **given)

    return extending(method, only=only, without=without, **renamed)(handler)._replace(declared_by=method)


def client_for(method: Function, call: InRoom) -> RoomClient:
    """Return the client that has this method, for the room and the actor of a call."""
    owner: type[RoomClient] = method.__globals__[method.__qualname__.partition(".")[0]]
    return call.room._as(owner)


def _parameters(function: Function, renamed: Mapping[str, str], only: Sequence[str] = ()) -> dict[str, Parameter]:
    """Return the named parameters of a function after its first, or the fields of a named tuple."""
    names = {**_SHOWN_AS, **renamed}
    parameters = list(inspect.signature(function).parameters.values())
    return {
        names.get(one.name, one.name): Parameter(
            one.name, _resolved(one.annotation, function), ... if one.default is one.empty else one.default
        )
        for one in (parameters if inspect.isclass(function) else parameters[1:])
        if one.kind != one.VAR_KEYWORD and (not only or one.name in only)
    }


def _resolved(annotation: object, function: Function, more: dict[str, Any] | None = None) -> Any:
    """Evaluate one annotation of a function. Its others may name what is imported only for type checking."""
    holder = SimpleNamespace(__annotations__={"hint": annotation})
    return get_type_hints(
        holder, {**vars(arguments), **(more or {}), **vars(sys.modules[function.__module__])}, include_extras=True
    )["hint"]
