"""What several groups of routes need."""

from typing import TypeVar

from foxroom.api.exports import Entry
from foxroom.api.writer import Writer

Client = TypeVar("Client", bound=Writer)

Duration = str | float  # such as 15m, or seconds


def of_type(stored: list[Entry], *types: str) -> Entry:
    """A write may also store its sender's joining, or the start of a turn."""
    return next((entry for entry in stored if entry.type.startswith(types)), stored[-1])


def allowing(client: Client, allow_secret: bool) -> Client:
    return client.allowing_secrets() if allow_secret else client
