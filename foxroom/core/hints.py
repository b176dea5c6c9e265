"""A hint's next steps as data, so that each interface can spell them its own way."""

from collections.abc import Callable, Mapping
from typing import Self


class Step:
    """An operation to run next. It is named by the words of its command, and takes that command's arguments."""

    def __init__(self, operation: str, arguments: tuple[str, ...], options: Mapping[str, str | bool]) -> None:
        self.operation, self.arguments, self.options = operation, arguments, options

    def as_command(self) -> str:
        words = ["foxroom", self.operation, *self.arguments]
        for name, value in self.options.items():
            words.append("--" + name.removesuffix("_").replace("_", "-"))
            if isinstance(value, str):
                words.append(value)
        return " ".join(words)


class Hint(str):
    """A text with steps in it, which reads as the command line spells them. Join it to other text with `+`."""

    parts: tuple[str | Step, ...]

    def __new__(cls, *parts: str | Step) -> Self:
        hint = super().__new__(cls, "".join(part.as_command() if isinstance(part, Step) else part for part in parts))
        hint.parts = tuple(inner for part in parts for inner in (part.parts if isinstance(part, Hint) else [part]))
        return hint

    def __add__(self, other: str) -> "Hint":
        return Hint(self, other)

    def __radd__(self, other: str) -> "Hint":
        return Hint(other, self)

    @property
    def steps(self) -> list[Step]:
        return [part for part in self.parts if isinstance(part, Step)]

    def spelled(self, step: Callable[[Step], str], text: Callable[[str], str]) -> str:
        return "".join(step(part) if isinstance(part, Step) else text(part) for part in self.parts)


def suggest(operation: str, /, *arguments: str, **options: str | bool) -> Hint:
    """Name a step, as in `"See: " + suggest("task list", room, all=True)`. A user fills in what is in capitals."""
    return Hint(Step(operation, arguments, options))
