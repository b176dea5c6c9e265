"""What a tool returns: the command line's JSON, as an object of bounded size."""

import inspect
from collections.abc import Sequence
from typing import Any

from foxroom import BadInput, Entry, Room, Turn, to_data
from foxroom.api.operations import Function, InRoom, Limit, Operation, client_for, extending
from foxroom.core.text import is_utf8, to_json, visible
from foxroom.features.messages.api import DEFAULT_LIMIT

Data = dict[str, Any]

_BUDGET = 60_000  # characters; Claude Code refuses a result of more than 25,000 tokens
_TEXT_LENGTHS = (8000, 2000, 500, 200)
_MOST_NESTED, _DEEPEST = 50, 32


def as_object(value: object) -> Data:
    """Make a result an object.

    A structured result must be an object, so a list goes under `result`, where the SDK puts one.
    """
    data = to_data(value)
    return data if isinstance(data, dict) else {"result": data}


def page(found: Sequence[object], limit: int) -> Data:
    """Give it one more than the limit, if there is one."""
    return {"result": to_data(found[:limit]), "more": len(found) > limit}


def entry_data(entry: Entry) -> Data:
    role = entry.fields.get("role_at_send")
    return as_object(entry) | ({"roleAtSend": role} if role else {})


def turn_data(turn: Turn) -> Data:
    return _turn_data(turn.mode, turn.my_role, turn.can_speak)


def turn_data_in(room: Room) -> Data:
    """Return whose turn it is. Anyone may read a room, also with no name or without joining."""
    try:
        return turn_data(room.turns.current())
    except BadInput:
        info = room.info()
        return _turn_data(info.mode, None, info.mode == "open" and not info.closed)


def _turn_data(mode: str, role: str | None, can_speak: bool) -> Data:
    return {"replyMode": mode, "myRoleInTurn": role, "canISpeakNow": can_speak, "canSpeak": can_speak}


def as_sent(data: Data, warnings: list[str]) -> tuple[Data, str]:
    """Return a result as it is sent, with its text. Most are small and plain, as their text shows at a glance."""
    if not warnings and len(text := to_json(data)) <= _BUDGET and _is_plain(text):
        return data, text
    data, cut = bounded(_sendable(data))
    if warnings or cut:
        data["warnings"] = _sendable([*warnings, *filter(None, [cut])])
    return data, to_json(data)


def bounded(data: Data) -> tuple[Data, str | None]:
    """Cut the texts in long lists, and then the lists within lists, until it fits. Says so if it did."""
    fitted = data
    for longest, most in (*((length, None) for length in _TEXT_LENGTHS), (_TEXT_LENGTHS[-1], _MOST_NESTED)):
        if len(to_json(fitted)) <= _BUDGET:
            break
        fitted = {name: _cut(value, longest, most, is_paged=name == "result") for name, value in data.items()}
    if fitted == data:
        return data, None
    return fitted, "This was too long, and is cut where it says so. Ask for less: one id, or `after` with limit=1."


def _is_plain(text: str) -> bool:
    return "\\ud" not in text and text.count("[") + text.count("{") <= _DEEPEST


def _sendable(value: Any, depth: int = 0) -> Any:
    """Return a value without what the SDK fails on: a path that is not UTF-8, and another program's field that nests
    too deep.
    """
    if isinstance(value, str):
        return value if is_utf8(value) else visible(value)
    if isinstance(value, dict | list) and depth > _DEEPEST:
        return "… (nested too deeply)"
    if isinstance(value, dict):
        return {name: _sendable(item, depth + 1) for name, item in value.items()}
    return [_sendable(item, depth + 1) for item in value] if isinstance(value, list) else value


def _cut(value: Any, longest: int, most: int | None, *, is_paged: bool = False, among_others: bool = False) -> Any:
    if isinstance(value, str) and among_others and len(value) > longest:
        return f"{value[:longest]}… ({len(value) - longest} more characters)"
    if isinstance(value, dict):
        return {name: _cut(item, longest, most, among_others=among_others) for name, item in value.items()}
    if isinstance(value, list):
        if most and not is_paged and len(value) > most:  # a history matters most at its ends
            value = [*value[: most // 2], f"… ({len(value) - most} more)", *value[-most // 2 :]]
        return [_cut(item, longest, most, among_others=among_others or len(value) > 1) for item in value]
    return value


def paged(method: Function) -> Operation:
    """Make the operation that returns the first page of what a method lists, and says whether there is more."""
    takes_a_limit = "limit" in inspect.signature(method).parameters

    @extending(method)
    def first_page(call: InRoom, limit: Limit = DEFAULT_LIMIT, **given: object) -> Data:
        if takes_a_limit:
            given["limit"] = limit + 1
        return page(method(client_for(method, call), **given), limit)

    return first_page
