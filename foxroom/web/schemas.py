"""JSON schemas from type hints, for results as `to_data` spells them."""

from collections.abc import Mapping, Sequence
from types import NoneType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from foxroom.api.data import to_data
from foxroom.web.fields import choices_of

Schema = dict[str, Any]

_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


class Schemas:
    def __init__(self) -> None:
        self.named: dict[str, Schema] = {}  # those that others refer to

    def of(self, kind: Any) -> Schema:
        origin, parts = get_origin(kind) or kind, get_args(kind)
        if len(choices := choices_of(kind)) > 1:
            each = [self.of(choice) for choice in choices]
            return {"type": [one["type"] for one in each]} if set(choices) <= _PLAIN.keys() else {"anyOf": each}
        if origin is Annotated:
            return {**self.of(parts[0]), "minimum": parts[1].least, "maximum": parts[1].most}
        if hasattr(kind, "_fields"):
            if kind.__name__ not in self.named:
                self.named[kind.__name__] = {}  # it may hold its own kind
                self.named[kind.__name__] = self._of_result(kind)
            return {"$ref": f"#/components/schemas/{kind.__name__}"}
        if origin in (list, tuple, Sequence):
            is_uniform = len(set(parts) - {Ellipsis}) == 1
            return {"type": "array", "items": self.of(parts[0]) if is_uniform else {}}
        if origin in (dict, Mapping):
            return {"type": "object", "additionalProperties": self.of(parts[1]) if parts else {}}
        return {"type": _PLAIN[kind]} if kind in _PLAIN else {}

    def _of_result(self, kind: Any) -> Schema:
        hints = get_type_hints(kind)
        # A sample whose fields say their names shows how each is spelled, and which is merged into its holder.
        sample = to_data(kind._make({"": name} for name in hints))
        merged = self.of(hints[sample.pop("")]) if "" in sample else {}
        properties = {spelled: self.of(hints[value[""]]) for spelled, value in sample.items()}
        schema = {"type": "object", "properties": properties, "required": list(properties)}
        return {"allOf": [merged, schema]} if "$ref" in merged else schema
