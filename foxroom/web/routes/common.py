"""What several groups of routes need."""

from foxroom.api.exports import Entry
from foxroom.api.operations import Function, Operation, calling
from foxroom.web.table import Call


def of_type(stored: list[Entry], *types: str) -> Entry:
    """Pick the entry of a type. A write may also store its sender's joining, or the start of a turn."""
    return next((entry for entry in stored if entry.type.startswith(types)), stored[-1])


def offering(method: Function, **renamed: str) -> Operation:
    """Make the operation for a method that lists what a member could do. A read-only token could do none of it."""
    operation = calling(method, **renamed)

    def handler(call: Call, **given: object) -> object:
        possible = operation.function(call, **given)
        return [] if call.token.read_only else possible

    return operation._replace(function=handler)
