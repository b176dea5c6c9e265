"""What the clients for tasks, plans and interviews share."""

from typing import Self

from foxroom.api.client import RoomClient


class Writer(RoomClient):
    def allowing_secrets(self) -> Self:
        """For a text that looks like a key or token, and is none."""
        return self._allowing(True)
