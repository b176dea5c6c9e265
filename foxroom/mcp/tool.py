"""A tool: one function, or several that an `action` chooses between."""

from collections.abc import Callable, Mapping
from typing import Any

from foxroom import BadInput
from foxroom.core.errors import did_you_mean
from foxroom.mcp.arguments import COMMON, LONGEST_PAGE, Schema, Signature
from foxroom.mcp.connection import Call, Connection

Function = Callable[..., object]

IDS = ("id", "reply_to", "thread", "after", "epic", "milestone", "story", "interview", "question", "answer")
_OF_THE_CLIENT = ("wait_for_previous",)  # Gemini CLI adds it to every tool for its own use, and passes it on
# Other names, accepted where a function lacks the first and has one of the rest. So is `X_id` for `X`.
_SPELLINGS = {
    "as": ("sender",),
    "actor": ("sender",),
    "body": ("text",),
    "since": ("after",),
    "criterion": ("criteria",),
    "remove_criterion": ("remove_criteria",),
    **{name: (f"{name}s",) for name in ("label", "remove_label", "scope", "remove_scope", "blocker")},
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
        usage = f"{self.name} with action={action}" if action else self.name
        checked = signature.checked(self._respelled(given, signature), usage)
        if self._needs_room and checked["room"] is None:
            raise BadInput("bad_arguments", "`room` is missing.", f"Give {self.name} the name of a room.")
        holding = next(filter(None, map(checked.get, IDS)), None)
        call = Call(connection, holding, **{name: checked.pop(name) for name in COMMON})
        return self._functions[action](call, **checked)

    def own_name(self, name: str, signature: Signature) -> str | None:
        """Of an argument that may be spelled in another way. None if the function has no such argument."""
        bare = name.removesuffix("_id")
        return next((one for one in (name, bare, *self._spellings.get(bare, ())) if one in signature.properties), None)

    def _action_of(self, given: object) -> str:
        if isinstance(given, str) and given in self._actions:
            return given
        message = "`action` is missing." if given is None else f"{self.name} has no action {given!r}."
        hint = f"{did_you_mean(str(given), self._actions) if given else ''}Use one of: {', '.join(self._actions)}."
        raise BadInput("bad_action", message, hint)

    def _respelled(self, given: Mapping[str, object], signature: Signature) -> dict[str, object]:
        """Some models fill in every argument of a tool, so another action's is passed over if it is empty."""
        respelled: dict[str, object] = {}
        if "all" in given and "all" not in signature.properties and "limit" in signature.properties:
            longest = {"limit": LONGEST_PAGE} if given["all"] is True else {}
            given = longest | {name: value for name, value in given.items() if name != "all"}
        for name, value in given.items():
            if name not in signature.properties and name in self._properties and value in ("", [], False):
                continue
            if respelled.setdefault(own := self.own_name(name, signature) or name, value) != value:
                raise BadInput("bad_arguments", f"`{own}` is given twice, under two names.", "Give it once.")
        return respelled

    def _all_properties(self) -> dict[str, Schema]:
        merged: dict[str, Schema] = {"action": {"type": "string", "enum": self._actions}} if self._actions else {}
        for signature in self.signatures.values():
            for name, schema in signature.properties.items():
                choices = list(dict.fromkeys(merged.get(name, {}).get("enum", []) + schema.get("enum", [])))
                merged[name] = merged.get(name, {}) | schema | ({"enum": choices} if choices else {})
                if self._actions:  # a model would give it to every action
                    merged[name].pop("default", None)
        takes_text = "text" in merged or "notes" in merged  # elsewhere these two are not worth their bytes
        return {name: schema for name, schema in merged.items() if takes_text or name not in ("sender", "allow_secret")}

    def _needs_of_actions(self) -> str:
        by_needs: dict[str, list[str]] = {}
        for action in self._actions:
            if required := self.signatures[action].required:
                by_needs.setdefault(",".join(required), []).append(action)
        needs = "; ".join(f"{'|'.join(actions)}({names})" for names, actions in by_needs.items())
        return needs and f" Required: {needs}."
