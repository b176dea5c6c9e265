"""What several groups of routes need."""

from foxroom.api.exports import Entry


def of_type(stored: list[Entry], *types: str) -> Entry:
    """Pick the entry of a type. A write may also store its sender's joining, or the start of a turn."""
    return next((entry for entry in stored if entry.type.startswith(types)), stored[-1])
