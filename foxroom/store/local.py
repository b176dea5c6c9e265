"""What belongs to this clone alone and follows from no event: bindings, read marks, what is undelivered.

Each is a small JSON file, apart from the index so that the index can be thrown away.
"""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from foxroom.core import files
from foxroom.store import layout


class LocalState:
    """Files are replaced whole, so reading needs no lock. Change them within `Store.run`."""

    def __init__(self, state_folder: str, *, read_only: bool = False) -> None:
        self._folder, self._read_only = f"{state_folder}/{layout.LOCAL}", read_only

    def get(self, *key: str) -> dict[str, Any]:
        """Return a stored value. It is empty for a file that is missing or damaged."""
        try:
            value = json.loads(files.read(self.path(*key)) or "{}")
        except ValueError:
            return {}
        return value if isinstance(value, dict) else {}

    def put(self, *key: str, value: dict[str, Any]) -> None:
        if not self._read_only:
            files.make_shared_folder(self._folder)
            files.replace(self.path(*key), json.dumps(value).encode(), shared=True)

    def cache(self, *key: str, value: dict[str, Any]) -> None:
        """Store what can be worked out again. That needs no lock, and may fail."""
        with suppress(OSError):
            self.put(*key, value=value)

    def touch(self, *key: str, ms: int) -> None:
        """Note a time, far more cheaply than `put`."""
        if not self._read_only:
            path, times = self.path(*key), (ms * 1_000_000, ms * 1_000_000)
            with suppress(OSError):
                try:
                    os.utime(path, ns=times)
                except (FileNotFoundError, PermissionError):  # only a file's owner may set its time
                    self.put(*key, value=self.get(*key))
                    os.utime(path, ns=times)

    def touched_ms(self, *key: str) -> int | None:
        try:
            return os.stat(self.path(*key)).st_mtime_ns // 1_000_000
        except OSError:
            return None

    @contextmanager
    def lock(self, *key: str, wait: bool) -> Iterator[bool]:
        """Yield whether it was had. The kernel frees it when its holder dies."""
        files.make_shared_folder(self._folder)
        with open(self.path(*key).removesuffix("json") + "lock", "ab") as file:
            files.share(file.name)
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            except BlockingIOError:
                yield False
            else:
                yield True

    def keys_under(self, name: str) -> list[str]:
        """Return the second part of each key that starts with this name."""
        start = f"{name}="
        found = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        return [file[len(start) : -len(".json")] for file in found if file.startswith(start) and file.endswith(".json")]

    def drop(self, *key: str) -> None:
        if not self._read_only:
            files.remove(self.path(*key))

    def path(self, *key: str) -> str:
        name = "=".join(key).casefold().replace("/", "~")  # neither character is in any name
        if len(os.fsencode(name)) > 200:
            from foxroom.core.ids import derived_id

            name = derived_id(name)
        return f"{self._folder}/{name}.json"
