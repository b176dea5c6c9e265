"""What `foxroom doctor` reports."""

from typing import NamedTuple


class Finding(NamedTuple):
    id: str  # the file, hook, member or room that it is about
    kind: str
    cause: str
    fix: str  # a shell command
