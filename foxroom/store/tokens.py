"""The files of the tokens that open this clone's server: one for each, which only the user can read."""

import json
import os
from contextlib import suppress
from typing import Any

from foxroom.core import files
from foxroom.store import layout


class TokenFiles:
    def __init__(self, state_folder: str) -> None:
        self._folder = layout.private_folder(state_folder, layout.TOKENS)

    def get(self, id: str) -> dict[str, Any]:
        """Return a token's record. It is empty for one that is missing or damaged, which then lets nobody in."""
        try:
            saved = json.loads(files.read(f"{self._folder}/{id}") or "{}")
        except (ValueError, OSError):
            return {}
        return saved if isinstance(saved, dict) else {}

    def all(self) -> list[dict[str, Any]]:
        return [self.get(id) for id in os.listdir(self._folder)] if os.path.isdir(self._folder) else []

    def add(self, id: str, saved: dict[str, Any]) -> None:
        with suppress(FileExistsError):
            os.mkdir(self._folder, 0o700)
        with open(os.open(f"{self._folder}/{id}", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            json.dump(saved, file)
            file.flush()
            os.fsync(file.fileno())

    def remove(self, id: str) -> None:
        files.remove(f"{self._folder}/{id}")
