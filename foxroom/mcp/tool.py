"""A tool: one operation, or several that an `action` chooses between."""

from collections.abc import Mapping
from typing import Any

from foxroom.api.operations import LONGEST_PAGE, Function, Operation, Parameter, operation_of
from foxroom.api.validation import Arguments, Schema, Spellings
from foxroom.core.errors import BadInput, did_you_mean
from foxroom.mcp.connection import Call, Connection

Handler = Function | Operation
IDS = ("id", "reply_to", "thread", "after", "epic", "milestone", "story", "interview", "question", "answer")
_OF_THE_CLIENT = ("wait_for_previous",)  # Gemini CLI adds it to every tool for its own use, and passes it on
# What every tool takes. They go into the `Call`.
_ROOM = {"room": Parameter("room", str | None, None)}
_WHO_AND_HOW = {"sender": Parameter("sender", str | None, None), "allow_secret": Parameter("allow_secret", bool, False)}
_WHO_ACTS = {"as": ("sender",), "actor": ("sender",)}


class Tool:
    def __init__(
        self,
        name: str,
        description: str,
        does: Handler | dict[str, Handler],
        *,
        read_only: bool = False,
        needs_room: bool = False,
        spellings: Spellings | None = None,
    ) -> None:
        self.name, self._description, self._read_only, self._needs_room = name, description, read_only, needs_room
        handlers = dict[str | None, Handler](does.items() if isinstance(does, dict) else [(None, does)])
        self._operations = {action: operation_of(handler) for action, handler in handlers.items()}
        self.arguments = {
            action: Arguments({**_ROOM, **operation.parameters, **_WHO_AND_HOW}, {**_WHO_ACTS, **(spellings or {})})
            for action, operation in self._operations.items()
        }
        self._actions = [action for action in handlers if action]
        self._properties = self._all_properties()

    def listing(self) -> dict[str, Any]:
        required = ["action"] if self._actions else self.arguments[None].required
        if self._needs_room:
            required = ["room", *required]
        schema = {"type": "object", "properties": self._properties, **({"required": required} if required else {})}
        # Unless told otherwise, a client assumes that a tool destroys things and reaches the outside world.
        hints = {"readOnlyHint": True} if self._read_only else {"destructiveHint": False, "openWorldHint": False}
        description = self._description + self._needs_of_actions()
        return {"name": self.name, "description": description, "inputSchema": schema, "annotations": hints}

    def run(self, connection: Connection, sent: Mapping[str, object]) -> object:
        given = {name: value for name, value in sent.items() if value is not None and name not in _OF_THE_CLIENT}
        action = self._action_of(given.pop("action", None)) if self._actions else None
        arguments = self.arguments[action]
        try:
            checked = arguments.checked(
                self._meant_for(arguments, given), f"{self.name} with action={action}" if action else self.name
            )
        except BadInput as error:
            raise BadInput("bad_arguments", error.message, error.hint) from None
        if self._needs_room and "room" not in checked:
            raise BadInput("bad_arguments", "`room` is missing.", f"Give {self.name} the name of a room.")
        holding = next(filter(None, map(checked.get, IDS)), None)
        common = {name: checked.pop(name) for name in (*_ROOM, *_WHO_AND_HOW) if name in checked}
        return self._operations[action].run(Call(connection, holding, **common), checked)

    def _action_of(self, given: object) -> str:
        if isinstance(given, str) and given in self._actions:
            return given
        message = "`action` is missing." if given is None else f"{self.name} has no action {given!r}."
        hint = f"{did_you_mean(str(given), self._actions) if given else ''}Use one of: {', '.join(self._actions)}."
        raise BadInput("bad_action", message, hint)

    def _meant_for(self, arguments: Arguments, given: Mapping[str, object]) -> dict[str, object]:
        """Drop the empty arguments of the tool's other actions, since some models fill in every argument.

        Where a list has no `all`, as on the command line, that asks for the longest page.
        """
        meant = {
            name: value
            for name, value in given.items()
            if name in arguments.schemas or name not in self._properties or value not in ("", [], False)
        }
        takes_all_as_limit = "all" not in arguments.schemas and "limit" in arguments.schemas
        if takes_all_as_limit and meant.pop("all", False) is True:
            meant.setdefault("limit", LONGEST_PAGE)
        return meant

    def _all_properties(self) -> dict[str, Schema]:
        merged: dict[str, Schema] = {"action": {"type": "string", "enum": self._actions}} if self._actions else {}
        for arguments in self.arguments.values():
            for name, schema in arguments.schemas.items():
                choices = list(dict.fromkeys(merged.get(name, {}).get("enum", []) + schema.get("enum", [])))
                merged[name] = merged.get(name, {}) | in_brief(schema) | ({"enum": choices} if choices else {})
                if self._actions:  # a model would give it to every action
                    merged[name].pop("default", None)
        takes_text = "text" in merged or "notes" in merged  # elsewhere, these are not worth their bytes
        return {name: schema for name, schema in merged.items() if takes_text or name not in _WHO_AND_HOW}

    def _needs_of_actions(self) -> str:
        by_needs: dict[str, list[str]] = {}
        for action in self._actions:
            if required := self.arguments[action].required:
                by_needs.setdefault(",".join(required), []).append(action)
        needs = "; ".join(f"{'|'.join(actions)}({names})" for names, actions in by_needs.items())
        return needs and f" Required: {needs}."


def in_brief(schema: Schema) -> Schema:
    """Shorten an argument's schema to its usual type, since every agent pays for each word of a tool's listing."""
    whole = {**schema.get("anyOf", [{}])[0], **schema}
    kept = {key: whole[key] for key in ("type", "items", "enum", "maximum", "description") if key in whole}
    return kept | ({"default": whole["default"]} if whole.get("default") else {})
