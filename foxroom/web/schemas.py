"""JSON Schemas of results, in the shape that `to_data` gives them."""

from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import NamedTupleSchema

from foxroom.api.data import MERGED, RENAMED
from foxroom.api.validation import Schema


class _TuplesAsObjects(GenerateJsonSchema):
    def named_tuple_schema(self, schema: NamedTupleSchema) -> Schema:
        fields = {field["name"]: self.generate_inner(field["schema"]) for field in schema["fields"]}
        merged = fields.pop(MERGED.get(schema["cls"].__name__, ""), {})
        properties = {RENAMED.get(name, name): field for name, field in fields.items()}
        own = {"type": "object", "properties": properties, "required": list(properties)}
        return {"allOf": [merged, own]} if "$ref" in merged else own

    def default_schema(self, schema: Any) -> Schema:
        return self.generate_inner(schema["schema"])  # a result has every field, so a default says nothing


def schemas_of(kinds: Iterable[Any]) -> tuple[dict[Any, Schema], dict[str, Schema]]:
    """Return the schema of each of these types, and the named schemas to which they refer."""
    each, named = TypeAdapter.json_schemas(
        [(kind, "validation", TypeAdapter(kind)) for kind in dict.fromkeys(kinds)],
        ref_template="#/components/schemas/{model}",
        schema_generator=_TuplesAsObjects,
    )
    return {kind: schema for (kind, _), schema in each.items()}, named["$defs"]
