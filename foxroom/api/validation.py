"""Checking the arguments that another program sends for an operation. Every interface accepts the same."""

from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, Field, ValidationError, create_model

from foxroom.api.operations import Parameter
from foxroom.core.arguments import COMMA_SEPARATED
from foxroom.core.errors import BadInput, Step, did_you_mean

Schema = dict[str, Any]
Spellings = Mapping[str, tuple[str, ...]]
# Other names for an argument. One counts where an operation has no argument of that name. So does `X_id` for `X`.
_SPELLINGS: Spellings = {
    "answer": ("text",),
    "assignee": ("holder", "owner"),
    "body": ("text",),
    "criterion": ("criteria",),
    "cursor": ("after",),
    "holder": ("assignee", "owner"),
    "moderator": ("lead",),
    "notes": ("text",),
    "owner": ("holder", "assignee"),
    "participant": ("to",),
    "q": ("query",),
    "query": ("q",),
    "question": ("text",),
    "recipient": ("to",),
    "reminder": ("id",),
    "remove_criterion": ("remove_criteria",),
    "replyMode": ("mode",),
    "since": ("after",),
    "status": ("state",),
    "task": ("id",),
    "text": ("body", "brief", "notes", "query", "q"),
    "type": ("kind",),
    **{name: (f"{name}s",) for name in ("label", "remove_label", "scope", "remove_scope", "blocker")},
}
_TYPES_IN_WORDS = {
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list of strings",
    "object": "an object of the right fields",
}
_LONGEST_QUOTE = 60


class Arguments:
    """The arguments of one operation: their JSON Schemas, the names that they go by, and the check of their values."""

    def __init__(self, parameters: Mapping[str, Parameter], spellings: Spellings | None = None) -> None:
        """`spellings` adds names that would mislead in other operations."""
        # A field's name gets a suffix, since a model has attributes of its own, and `from` is a keyword.
        fields: dict[str, Any] = {
            f"{name}_": (one.hint, Field(one.default, alias=name)) for name, one in parameters.items()
        }
        self._model = create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)
        schema = self._model.model_json_schema()
        self.schemas: dict[str, Schema] = {name: _without_noise(one) for name, one in schema["properties"].items()}
        self.required: list[str] = schema.get("required", [])
        self.spellings = {**_SPELLINGS, **(spellings or {})}
        for name, one in parameters.items():  # a renamed argument also goes by its name in the API
            self.spellings[one.keyword] = (name, *self.spellings.get(one.keyword, ()))

    def own_name(self, spelled: str) -> str | None:
        """Return the argument that a name stands for, or None if the operation has no such argument."""
        name = spelled.replace("-", "_")
        bare = name.removesuffix("_id")
        candidates = (name, bare, f"{name}_id", *self.spellings.get(bare, ()))
        return next((one for one in candidates if one in self.schemas), None)

    def of_step(self, step: Step) -> dict[str, str | bool] | None:
        """Name the arguments of a hint's step, or return None if this operation does not take them all."""
        named = {self.own_name(name.removesuffix("_")): value for name, value in step.options.items()}
        free = [name for name in self.schemas if name not in named]
        if None in named or len(step.arguments) > len(free):
            return None
        return {**dict(zip(free, step.arguments, strict=False)), **{str(name): value for name, value in named.items()}}

    def types_of(self, name: str) -> list[str]:
        """Return the JSON types that an argument takes, the usual one first."""
        choices = self.schemas[name].get("anyOf", [self.schemas[name]])
        return list(dict.fromkeys(choice["type"] for choice in choices if choice["type"] != "null"))

    def checked(self, given: Mapping[str, object], usage: str, *, from_text: bool = False) -> dict[str, Any]:
        """Return what was given, under the arguments' own names. `usage` is how a hint names what was called.

        Null is the same as leaving an optional argument out. With `from_text`, numbers and flags may come as strings.
        """
        values: dict[str, object] = {}
        for spelled, value in given.items():
            name = self.own_name(spelled) or spelled
            if value is None and name in self.schemas and name not in self.required:
                continue
            if values.setdefault(name, value) != value:
                names = " and ".join(f"`{one}`" for one in given if self.own_name(one) == name)
                raise BadInput("bad_field", f"`{name}` is given twice, as {names}.", "Give it once.")
        try:
            model = self._model.model_validate(
                {name: self._as_list(name, value) for name, value in values.items()}, strict=not from_text
            )
        except ValidationError as invalid:
            raise self._refusal(invalid, usage) from None
        return {name: getattr(model, f"{name}_") for name in values}

    def _as_list(self, name: str, value: object) -> object:
        """Let one string stand for a list, and split words at their commas as the command line does."""
        if name not in self.schemas or self.types_of(name)[0] != "array":
            return value
        items = [value] if isinstance(value, str) else value
        is_of_words = COMMA_SEPARATED in self._model.model_fields[f"{name}_"].metadata
        if is_of_words and isinstance(items, list) and all(isinstance(item, str) for item in items):
            return [word.strip() for item in items for word in item.split(",")]
        return items

    def _refusal(self, invalid: ValidationError, usage: str) -> BadInput:
        faults = {str(fault["loc"][0]) if fault["loc"] else "": fault for fault in invalid.errors()}
        unknown = [name[:_LONGEST_QUOTE] for name in faults if name not in self.schemas]
        sentences = [f"There is no argument {name!r} here." for name in unknown]
        code = "unknown_field" if unknown else "bad_field"
        for name, fault in faults.items():
            if name not in self.schemas:
                continue
            if fault["type"] == "missing":
                code = "unknown_field" if unknown else "missing_field"
                sentences.append(f"`{name}` is missing.")
            elif fault["type"].endswith("_than_equal"):
                sentences.append(f"`{name}`{fault['msg'].removeprefix('Input')}.")
            else:
                sentences.append(
                    f"`{name}` must be {' or '.join(_TYPES_IN_WORDS[one] for one in self.types_of(name))}."
                )
        near = "".join(did_you_mean(name, self.schemas, likeness=0.65) for name in unknown)
        names = [f"{name} (required)" if name in self.required else name for name in self.schemas]
        hint = f"{near}Nothing was done. {usage} takes: {', '.join(names) or 'no arguments'}."
        return BadInput(code, " ".join(sentences), hint)


def _without_noise(schema: Schema) -> Schema:
    return {keyword: value for keyword, value in schema.items() if keyword != "title" and value is not None}
