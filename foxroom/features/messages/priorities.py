"""The priority of a message, a task or a story, as a number or a word."""

from foxroom.core.errors import BadInput

PRIORITY_WORDS = {1: ("urgent", "critical"), 2: ("high",), 3: ("normal", "medium"), 4: ("low",), 5: ("lowest",)}


def priority_named(given: object) -> int | None:
    word = str(given).strip().lower()
    return next((number for number, words in PRIORITY_WORDS.items() if word in (str(number), *words)), None)


def checked_priority(given: int | str) -> int:
    if priority := priority_named(given):
        return priority
    hint = "Choose from 1 (urgent) to 5, or say high, normal or low."
    raise BadInput("bad_priority", f"The priority cannot be {given!r}.", hint)
