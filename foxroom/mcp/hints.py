"""The library's hints name commands. Where a tool does the same, an agent is told of the tool."""

import re

from foxroom import FoxroomError
from foxroom.mcp.tools import TOOLS

_TOOL_OF = {
    "ack": "room_ack",
    "create": "room_create",
    "inbox": "room_inbox",
    "info": "room_status",
    "interview": "room_interview",
    "invoke": "room_direct_invoke",
    "join": "room_join",
    "leave": "room_leave",
    "mode": "room_set_mode",
    "next": "room_listen",
    "read": "room_list_messages",
    "remind": "room_remind",
    "search": "room_search",
    "send": "room_send",
    "skip": "room_skip_current",
    "status": "room_status",
    "task": "room_task",
}
_IN_OTHER_WORDS = {
    "no_name": "Call room_join with a room and a name of your own. The name holds for all later calls.",
    "which_room": "Give `room`.",
}
_NAMING_NOBODY_ELSE = ("room_inbox", "room_listen")
# A command runs to the end of its sentence, bracket or quotation.
_COMMAND = re.compile(r"""(`?)foxroom ([a-z]+)((?: (?:"[^"]*"|'[^']*'|[^\s(),;`&]*[^\s(),;`&|.]))*)\1""")
_WORD = re.compile(r""""[^"]*"|'[^']*'|\S+""")
_OPTION = re.compile(r"(?<![\w-])--([a-z][a-z-]+)")


def for_tools(error: FoxroomError, tool: str) -> FoxroomError:
    if error.code == "unknown_member" and tool in _NAMING_NOBODY_ELSE:
        return FoxroomError(error.code, error.message, "Join it first with room_join.")
    message = _OPTION.sub(_argument, error.message, count=1) if error.message.startswith("--") else error.message
    return FoxroomError(error.code, message, _IN_OTHER_WORDS.get(error.code) or in_tools(error.hint))


def in_tools(text: str) -> str:
    parts, end = [], 0
    for found in _COMMAND.finditer(text):
        parts += [_OPTION.sub(_argument, text[end : found.start()]), _as_a_call(found[2], found[3]) or found[0]]
        end = found.end()
    return "".join([*parts, _OPTION.sub(_argument, text[end:])])


def _argument(option: re.Match[str]) -> str:
    name = option[1].replace("-", "_")
    is_known = any(name in one.properties for tool in TOOLS.values() for one in tool.signatures.values())
    return f"`{name}`" if is_known else option[0]


def _as_a_call(command: str, rest: str) -> str | None:
    """None if no tool does all of it."""
    if command == "ls":
        return "room_status(all=true)"
    words, tool, action = _WORD.findall(rest), TOOLS[_TOOL_OF.get(command, "room_agile")], None
    if command in tool.signatures:
        action = command
    elif words and None not in tool.signatures:
        action = words.pop(0) if command in _TOOL_OF else f"{command}_{words.pop(0)}"
    if (signature := tool.signatures.get(action)) is None:
        return None
    arguments = {"action": action} if action else {}
    while words:
        if words[0].startswith("--"):
            name = tool.own_name(words.pop(0)[2:].replace("-", "_"), signature)
        else:
            name = next((place for place in signature.in_order if place not in arguments), None)
        if name is None:
            return None
        arguments[name] = "true" if signature.properties[name]["type"] == "boolean" or not words else words.pop(0)
    return f"{tool.name}({', '.join(f'{name}={value}' for name, value in arguments.items() if name != 'sender')})"
