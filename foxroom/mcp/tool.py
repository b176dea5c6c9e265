"""A tool: one function, or several that an `action` chooses between."""

from collections.abc import Callable, Mapping
from typing import Any

from foxroom import BadInput
from foxroom.core.errors import did_you_mean
from foxroom.mcp.arguments import Schema, Signature
from foxroom.mcp.connection import Call, Connection

Function = Callable[..., object]

_COMMON = ("room", "sender")  # every tool takes them
_OF_THE_CLIENT = ("wait_for_previous",)  # Gemini CLI adds it to every tool for its own use, and passes it on
_IDS = ("id", "reply_to", "thread", "after", "epic", "milestone", "story", "interview", "question", "answer")
# Other names that are accepted where a function lacks the first and has the second. So is `X_id` for `X`.
_SPELLINGS = {
    "as": ("sender",),
    "actor": ("sender",),
    "since": ("after",),
    "id": _IDS,
}


class Tool:
    def __init__(
        self,
        name: str,
        description: str,
        does: Function | Mapping[str, Function],
        *,
        read_only: bool = False,
        needs_room: bool = False,
        spellings: Mapping[str, tuple[str, ...]] | None = None,
    ) -> None:
        self.name, self._description, self._read_only, self._needs_room = name, description, read_only, needs_room
        self._functions = dict[str | None, Function]([(None, does)] if callable(does) else does.items())
        self.signatures = {action: Signature(function) for action, function in self._functions.items()}
        self._actions = [action for action in self._functions if action]
        self._spellings = {**_SPELLINGS, **(spellings or {})}
        self._properties = self._all_properties()

    def listing(self) -> dict[str, Any]:
        required = ["room"] * self._needs_room + (["action"] if self._actions else self.signatures[None].required)
        schema = {"type": "object", "properties": self._properties, **({"required": required} if required else {})}
        # Unless told otherwise, a client assumes that a tool destroys things and reaches the outside world.
        hints = {"readOnlyHint": True} if self._read_only else {"destructiveHint": False, "openWorldHint": False}
        description = self._description + self._needs_of_actions()
        return {"name": self.name, "description": description, "inputSchema": schema, "annotations": hints}

    def run(self, connection: Connection, arguments: Mapping[str, object]) -> object:
        given = {name: value for name, value in arguments.items() if value is not None and name not in _OF_THE_CLIENT}
        action = self._action_of(given.pop("action", None)) if self._actions else None
        signature = self.signatures[action]
        given = self._respelled(given, signature)
        room, sender = (_text(name, given.pop(name, None)) for name in _COMMON)
        if room is None and self._needs_room:
            raise BadInput("bad_arguments", "`room` is missing.", f"Give {self.name} the name of a room.")
        checked = signature.checked(given, f"{self.name} with action={action}" if action else self.name)
        holding = next(filter(None, map(checked.get, _IDS)), None)
        return self._functions[action](Call(connection, room, sender, holding), **checked)

    def _action_of(self, given: object) -> str:
        if isinstance(given, str) and given in self._actions:
            return given
        message = "`action` is missing." if given is None else f"{self.name} has no action {given!r}."
        hint = f"{did_you_mean(str(given), self._actions) if given else ''}Use one of: {', '.join(self._actions)}."
        raise BadInput("bad_action", message, hint)

    def _respelled(self, given: Mapping[str, object], signature: Signature) -> dict[str, object]:
        """Some models fill in every argument of a tool, so another action's is passed over if it is empty."""
        known, respelled = [*_COMMON, *signature.properties], dict[str, object]()
        for name, value in given.items():
            if name not in known and name in self._properties and value in ("", [], False):
                continue
            bare = name.removesuffix("_id")
            meant = (other for other in (name, bare, *self._spellings.get(bare, ())) if other in known)
            if (chosen := next(meant, name)) in respelled and respelled[chosen] != value:
                raise BadInput("bad_arguments", f"`{chosen}` is given twice, under two names.", "Give it once.")
            respelled[chosen] = value
        return respelled

    def _all_properties(self) -> dict[str, Schema]:
        merged: dict[str, Schema] = {"action": {"type": "string", "enum": self._actions}} if self._actions else {}
        merged["room"] = {"type": "string"}
        for signature in self.signatures.values():
            for name, schema in signature.properties.items():
                choices = list(dict.fromkeys(merged.get(name, {}).get("enum", []) + schema.get("enum", [])))
                merged[name] = merged.get(name, {}) | schema | ({"enum": choices} if choices else {})
                if self._actions:  # a model would give it to every action
                    merged[name].pop("default", None)
        return merged

    def _needs_of_actions(self) -> str:
        by_needs: dict[str, list[str]] = {}
        for action in self._actions:
            if required := self.signatures[action].required:
                by_needs.setdefault(",".join(required), []).append(action)
        needs = "; ".join(f"{'|'.join(actions)}({names})" for names, actions in by_needs.items())
        return needs and f" Required: {needs}."


def _text(name: str, value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    raise BadInput("bad_arguments", f"`{name}` must be a string.", "Nothing was done. Give a name.")
