"""Spelling a hint for a program: each of its steps that a route does, as a request."""

from typing import NamedTuple
from urllib.parse import quote

from foxroom.core.errors import Hint, Step
from foxroom.features.tasks.actions_api import TASK_OPERATIONS
from foxroom.web.table import ROUTES


class NextRequest(NamedTuple):
    method: str
    path: str
    fields: dict[str, str | bool]  # of its body, or else of its query


def requests_in(hint: str) -> list[NextRequest]:
    return [request for step in Hint(hint).steps if (request := _as_a_request(step))]


def _as_a_request(step: Step) -> NextRequest | None:
    """Spell a step as a request.

    A step's first arguments fill the places in the route's path, and the rest are its fields.
    """
    group, _, action = step.operation.partition(" ")
    for route in ROUTES:
        path = route.path
        if route.command == f"{group} ACTION" and action in TASK_OPERATIONS:
            path = path.replace("{action}", action)
        elif route.command != step.operation:
            continue
        arguments = list(step.arguments)
        parts = [quote(arguments.pop(0), safe="") if "{" in part and arguments else part for part in path.split("/")]
        options = {name: value for name, value in step.options.items() if name != "as_"}  # the token says who acts
        fields = route.fields.of_step(Step(step.operation, tuple(arguments), options))
        if fields is not None and not any("{" in part for part in parts):
            return NextRequest(route.method, "/".join(parts), fields)
    return None
