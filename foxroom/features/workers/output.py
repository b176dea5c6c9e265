"""From a command's output to a text that a room can take. What it cannot stays whole in a file of this clone."""

import codecs
import os
import shutil
from contextlib import suppress
from typing import IO

from foxroom.core import secrets
from foxroom.store import layout
from foxroom.store.store import Store

_PAST_THE_CUT = 20_000  # bytes that are read as well: a key may lie across the cut
_LONGEST_ERROR = 1000


def as_answer(store: Store, request: str, output: IO[bytes], most: int) -> str:
    output.seek(0)
    start = output.read(4 * most + _PAST_THE_CUT)
    is_whole = not output.read(1)
    if (text := _decoded(start, is_whole)) is None:
        return f"The answer is not text. {_keep(store, request, output)}"
    if secrets.find(text):
        return f"The answer seems to hold a key or token. {_keep(store, request, output)}"
    if is_whole and len(text := text.rstrip("\r\n")) <= most:
        return text if text.strip() else "(no output)"
    note = f"… (cut) {_keep(store, request, output)}"
    return text[: max(0, most - len(note))] + note


def as_complaint(store: Store, request: str, errors: IO[bytes]) -> str:
    """Return the end of what a failed command said."""
    errors.seek(max(0, errors.seek(0, os.SEEK_END) - _PAST_THE_CUT))
    text = errors.read().decode(errors="replace").strip()
    if secrets.find(text):
        return f"Its errors seem to hold a key or token. {_keep(store, request, errors)}"
    return text[-_LONGEST_ERROR:]


def _decoded(data: bytes, is_whole: bool) -> str | None:
    """Decode output, unless it is binary. A stray byte of another encoding does not make a text binary."""
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data, is_whole)
    return None if "\0" in text or text.count("\ufffd") * 4 > len(text) else text


def _keep(store: Store, request: str, content: IO[bytes]) -> str:
    folder = layout.private_folder(store.folder, layout.ANSWERS)
    with suppress(FileExistsError):
        os.mkdir(folder, 0o700)
    content.seek(0)
    with open(f"{folder}/{request}", "wb") as file:
        shutil.copyfileobj(content, file)
    return f"All of it is in the worker's git folder: {os.path.relpath(folder, store.checkout.common_dir)}/{request}"
