"""What requests with a key were answered, for a day or two. It is a cache: the journal says what they stored."""

import json
import os
import shutil
from contextlib import suppress
from typing import Any

from foxroom.core import clock, files

_RESPONSES = "responses"  # in the state folder, with a folder for each day
_DAY_MS = 86_400_000


def recall(state_folder: str, key: str) -> Any:
    for day in _days():
        with suppress(ValueError, OSError):
            if content := files.read(f"{state_folder}/{_RESPONSES}/{day}/{key}"):
                return json.loads(content)
    return None


def keep(state_folder: str, key: str, answer: object) -> None:
    folder, days = f"{state_folder}/{_RESPONSES}", _days()
    with suppress(OSError):
        if not os.path.isdir(f"{folder}/{days[0]}"):
            files.make_shared_folder(folder)
            files.make_shared_folder(f"{folder}/{days[0]}")
            for old in set(os.listdir(folder)) - set(days):
                shutil.rmtree(f"{folder}/{old}", ignore_errors=True)
        files.replace(f"{folder}/{days[0]}/{key}", json.dumps(answer).encode(), shared=True)


def forget_all(state_folder: str) -> None:
    """Forget every answer after a redaction, since one may quote the text."""
    shutil.rmtree(f"{state_folder}/{_RESPONSES}", ignore_errors=True)


def _days() -> list[str]:
    today = clock.now_ms() // _DAY_MS
    return [str(today), str(today - 1)]
