"""A function's signature as a schema for clients, and as the check of what they send."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from foxroom import BadInput
from foxroom.core.errors import did_you_mean

Schema = dict[str, Any]

_STRICT = ConfigDict(strict=True, extra="forbid", alias_generator=lambda name: name.removesuffix("_"))
_OF_WORDS = ("only", "status", "labels", "scopes", "depends_on")
_IN_WORDS = {
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list of strings",
}


def about(description: str) -> Any:
    return Field(description=description)


def one_of(choices: Iterable[str]) -> Any:
    """For the schema alone: the library refuses any other word, and says which it takes."""
    return Field(json_schema_extra={"enum": list(choices)})


def shown_as(type: str) -> Any:
    """For what takes more than clients need to be told of, such as "2m" for a number of seconds."""
    return Field(json_schema_extra={"anyOf": [{"type": type}]})


LONGEST_PAGE = 1000
Limit = Annotated[int, Field(ge=1, le=LONGEST_PAGE)]
Priority = Annotated[int | None, about("1 (urgent) to 5")]
Texts = list[str] | None


# What every function takes, by way of its `Call`.
COMMON: dict[str, Any] = {"room": (str | None, None), "sender": (str | None, None), "allow_secret": (bool, False)}


class Signature:
    """Of a function whose first parameter is the `Call`. A trailing _ is no part of a name, as in `from_`."""

    def __init__(self, function: Callable[..., object]) -> None:
        parameters = list(inspect.signature(function).parameters.values())[1:]
        fields: dict[str, Any] = {
            one.name: (one.annotation, ... if one.default is one.empty else one.default) for one in parameters
        }
        self._model: type[BaseModel] = create_model(function.__name__, __config__=_STRICT, **COMMON, **fields)
        schema = self._model.model_json_schema()
        self.properties = {name: _in_brief(found) for name, found in schema["properties"].items()}
        self.required: list[str] = schema.get("required", [])
        self.in_order = ["room", *(name for name in self.properties if name not in COMMON)]  # as in its command

    def checked(self, given: Mapping[str, object], usage: str) -> dict[str, Any]:
        """The function's keyword arguments, and the `COMMON` ones. `usage` is how the hint names what was called."""
        lists = {
            name: _as_list(name, text)
            for name, text in given.items()
            if isinstance(text, str) and self._is_a_list(name)
        }
        try:
            return dict(self._model.model_validate({**given, **lists}))
        except ValidationError as invalid:
            faults = {str(fault["loc"][0]): fault for fault in invalid.errors()}
        message = " ".join(self._describe(name, fault["type"], fault["msg"]) for name, fault in faults.items())
        near = "".join(
            did_you_mean(name, self.properties, likeness=0.65) for name in faults if name not in self.properties
        )
        names = [f"{name} (required)" if name in self.required else name for name in self.in_order]
        raise BadInput("bad_arguments", message, f"{near}Nothing was done. {usage} takes: {', '.join(names)}.")

    def _is_a_list(self, name: str) -> bool:
        return self.properties.get(name, {}).get("type") == "array"

    def _describe(self, name: str, fault: str, why: str) -> str:
        if name not in self.properties:
            return f"There is no argument {name[:60]!r} here."
        if fault == "missing":
            return f"`{name}` is missing."
        if fault.endswith("_type"):
            return f"`{name}` must be {_IN_WORDS[self.properties[name]['type']]}."
        return f"`{name}`{why.removeprefix('Input')}."


def _as_list(name: str, text: str) -> list[str]:
    """Commas part words and ids, as on the command line, and never sentences."""
    return [item.strip() for item in text.split(",")] if name.removeprefix("remove_") in _OF_WORDS else [text]


def _in_brief(schema: Schema) -> Schema:
    """Every agent pays for each word. An argument that may be null is one that may be left out."""
    whole = {**schema.get("anyOf", [{}])[0], **schema}
    kept = {key: whole[key] for key in ("type", "items", "enum", "maximum", "description") if key in whole}
    return kept | ({"default": whole["default"]} if whole.get("default") else {})
