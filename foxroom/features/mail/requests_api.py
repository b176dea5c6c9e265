"""The mailbox for programs that speak JSON."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from foxroom.api.operations import Parameter, extending
from foxroom.api.project import Project
from foxroom.api.validation import Arguments
from foxroom.core.errors import BadInput
from foxroom.core.text import is_utf8
from foxroom.features.mail.api import Mailbox
from foxroom.features.timeline.entries import Entry

_NEVER_EMPTY = ("sender", "recipient", "actor_id", "body")  # the default would be someone else, or nothing
_MEND = "Mend it, and run the command again."
_EXAMPLE = """For example: {"operation": "inbox", "inbox": {"actor_id": "ann", "only_unread": true}}"""


@extending(Mailbox.send, to="recipient", task="task_id")
def _send(mailbox: Mailbox, subject: str | None = None, allow_secret: bool = False, **given: Any) -> Entry:
    return mailbox.send(subject, allow_secret=allow_secret, **given)


# Each operation, with the field that says who acts.
_OPERATIONS = {
    "send": (_send, "sender"),
    "inbox": (extending(Mailbox.inbox, task="task_id")(lambda box, **given: box.inbox(**given)), "actor_id"),
    "ack": (extending(Mailbox.ack, ids="message_ids")(lambda box, **given: box.ack(**given)), "actor_id"),
}


def arguments_of(name: str) -> Arguments:
    operation, who = _OPERATIONS[name]
    return Arguments({**{one: Parameter(one, str, None) for one in ("workspace_id", who)}, **operation.parameters})


def run_mailbox(text: str, *, project: Callable[[str | None], Project]) -> Entry | list[Entry]:
    """Run one request: send, inbox or ack. `project` is given the request's `workspace_id`, if it has one."""
    name, given = _parsed(text)
    operation, who = _OPERATIONS[name]
    fields = _checked(arguments_of(name), given, f'"{name}"')
    opened, actor = project(fields.pop("workspace_id", None)), fields.pop(who, None)
    result: Entry | list[Entry] = operation.run((opened if actor is None else opened.acting_as(actor)).mailbox, fields)
    return result


def _parsed(text: str) -> tuple[str, dict[str, Any]]:
    """Return the name of a request's operation, and the fields that it gives for it."""
    try:
        request = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_without_repeats, parse_float=_number)
    except (ValueError, RecursionError) as why:
        raise BadInput("bad_json", f"The input is not valid JSON in UTF-8: {why}.", _EXAMPLE) from None
    if not isinstance(request, dict):
        raise BadInput("bad_request", "The input must be one JSON object.", _EXAMPLE)
    sections = {name: Parameter(name, dict[str, Any], None) for name in _OPERATIONS}
    request = _checked(Arguments({"operation": Parameter("operation", str, None), **sections}), request, "The input")
    if (operation := request.get("operation")) not in _OPERATIONS:
        instead = f", not {operation[:80]!r}" if operation else ""
        raise BadInput("bad_request", f'"operation" must be {" or ".join(_OPERATIONS)}{instead}.', _EXAMPLE)
    if stray := [name for name in _OPERATIONS if name != operation and request.get(name)]:
        raise BadInput("bad_request", f'The operation is "{operation}", but the input has "{stray[0]}".', _MEND)
    return operation, request.get(operation, {})


def _number(spelled: str) -> float:
    """Read a number with a point. Some writers spell 1 as 1.0."""
    number = float(spelled)
    return int(number) if number.is_integer() else number


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a field that is given twice. The last would stand, and a recipient be dropped in silence."""
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise BadInput("bad_request", f"The field {name[:80]!r} is given twice.", _MEND)
        fields[name] = value
    return fields


def _checked(arguments: Arguments, given: Mapping[str, Any], usage: str) -> dict[str, Any]:
    """Check a request's fields. An empty string is mostly the same as leaving the field out."""
    try:
        fields = arguments.checked(given, usage)
    except BadInput as error:
        raise BadInput(
            "unknown_field" if error.code == "unknown_field" else "bad_request", error.message, error.hint
        ) from None
    for name, value in fields.items():
        if isinstance(value, str) and (not is_utf8(value) or (name == "workspace_id" and "\0" in value)):
            raise BadInput("not_utf8", f"`{name}` is not UTF-8 text.", _MEND)
        if value == "" and name in _NEVER_EMPTY:
            raise BadInput("bad_request", f"`{name}` is empty.", _MEND)
    return {name: value for name, value in fields.items() if value != ""}
