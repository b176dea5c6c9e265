"""Spelling a hint for an agent: where a tool does what a step names, the agent is told of the tool."""

import re

from foxroom import FoxroomError
from foxroom.core.errors import Hint, Step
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
_OPTION = re.compile(r"(?<![\w-])--([a-z][a-z-]+)")


def for_tools(error: FoxroomError, tool: str) -> FoxroomError:
    if error.code == "unknown_member" and tool in _NAMING_NOBODY_ELSE:
        return FoxroomError(error.code, error.message, "Join it first with room_join.")
    message = _OPTION.sub(_as_an_argument, error.message, count=1) if error.message.startswith("--") else error.message
    return FoxroomError(error.code, message, _IN_OTHER_WORDS.get(error.code) or in_tools(error.hint))


def in_tools(text: str) -> str:
    return Hint(text).spelled(lambda step: _as_a_call(step) or step.as_command(), _with_arguments_for_options)


def _with_arguments_for_options(text: str) -> str:
    """Respell a lone option, as in "add --force". The options of a shell command stay as they are."""
    return text if "foxroom " in text else _OPTION.sub(_as_an_argument, text)


def _as_an_argument(option: re.Match[str]) -> str:
    name = option[1].replace("-", "_")
    is_known = any(name in arguments.schemas for tool in TOOLS.values() for arguments in tool.arguments.values())
    return f"`{name}`" if is_known else option[0]


def _as_a_call(step: Step) -> str | None:
    """Spell a step as the call of a tool, or return None if no tool does all of it."""
    if step.operation == "ls":
        return "room_status(all=true)"
    group, _, subcommand = step.operation.partition(" ")
    tool = TOOLS[_TOOL_OF.get(group, "room_agile")]
    action = (subcommand or None) if group in _TOOL_OF else step.operation.replace(" ", "_")
    if action not in tool.arguments or (given := tool.arguments[action].of_step(step)) is None:
        return None
    given.pop("sender", None)  # the connection knows who acts
    named = {"action": action, **given} if action else given
    words = [f"{name}={'true' if value is True else value}" for name, value in named.items()]
    return f"{tool.name}({', '.join(words)})"
