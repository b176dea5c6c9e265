"""What the clients for tasks, plans and interviews share."""

from typing import Self

from foxroom.api.client import RoomClient
from foxroom.core.secrets import refuse_secrets


class Writer(RoomClient):
    _secrets_allowed = False

    def allowing_secrets(self) -> Self:
        """For a text that looks like a key or token, and is none."""
        writer = self._as(type(self))
        writer._secrets_allowed = True
        return writer

    def _refuse_secrets(self, *texts: str | None) -> None:
        if not self._secrets_allowed:
            refuse_secrets(*texts)
