"""What a signature of the API says of an argument beside its type. Tools and routes take their schemas from it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any


class _InSchema:
    """Adds keywords to an argument's JSON Schema. It checks nothing: the library does, and explains its refusals."""

    def __init__(self, **keywords: object) -> None:
        self._keywords = keywords

    def __get_pydantic_json_schema__(self, kind: Any, schema_of: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        return schema_of(kind) | self._keywords


def about(description: str) -> _InSchema:
    return _InSchema(description=description)


def one_of(choices: Iterable[str]) -> _InSchema:
    return _InSchema(enum=list(choices))


# Marks a list of words or ids, which other programs may also give as "a,b". A list of sentences is never split.
COMMA_SEPARATED = object()
Words = Annotated[Sequence[str], COMMA_SEPARATED]
Priority = Annotated[int | str | None, about("1 (urgent) to 5")]
