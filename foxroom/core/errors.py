"""Every failure has a code for programs, a message for people, and a hint with the step to take next."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Self


class FoxroomError(Exception):
    """Something failed. The base of all of Foxroom's errors."""

    exit_code = 1

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code, self.message, self.hint = code, message, hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"


class BadInput(FoxroomError):
    """The request makes no sense as it was given."""

    exit_code = 2


class NotFound(BadInput):
    """An unknown room, member or id."""


class Refused(FoxroomError):
    """A rule of the room, or a limit, forbids it."""

    exit_code = 3


class Changed(Refused):
    """What a write is about is no longer as its sender saw it. `now` has the fields that differ."""

    def __init__(self, message: str, now: Mapping[str, object]) -> None:
        super().__init__("changed", message, "Nothing was done. Look at it again, and then decide.")
        self.now = now


class TimedOut(FoxroomError):
    """What was waited for did not come in time."""

    exit_code = 4


def without_hint(error: Exception) -> str:
    return error.message if isinstance(error, FoxroomError) else str(error)


def did_you_mean(wrong: str, known: Iterable[str], likeness: float = 0.5) -> str:
    """Return a sentence with the nearest names and a trailing space, or nothing if none is near."""
    from difflib import get_close_matches

    spelled = {name.casefold(): name for name in known}
    near = get_close_matches(wrong.casefold(), spelled, n=3, cutoff=likeness)
    return f"Did you mean {' or '.join(spelled[name] for name in near)}? " if near else ""


def use_one_of(choices: Collection[str], wrong: object) -> str:
    """Return the hint for a word that is none of the choices."""
    return f"{did_you_mean(str(wrong), choices)}Use one of: {', '.join(choices)}."


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise BadInput("bad_limit", f"The limit cannot be {limit}.", "Give a limit of 1 or more.")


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
