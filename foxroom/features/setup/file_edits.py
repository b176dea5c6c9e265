"""Edits to files that are the user's, which are all worked out before any is made."""

import os
from collections.abc import Callable
from contextlib import suppress
from difflib import unified_diff
from typing import NamedTuple

from foxroom.agent_clis.settings_files import Unreadable
from foxroom.core import files
from foxroom.core.errors import BadInput
from foxroom.git.checkout import Checkout


class FileChange(NamedTuple):
    id: str  # the file's path
    action: str  # created, changed, removed or skipped
    diff: str  # or why it was skipped; for a file of settings, it is of the hooks in brief


class Edit(NamedTuple):
    path: str
    old: str | None
    new: str | None
    lines_of: Callable[[str], list[str]] = str.splitlines  # for its diff

    def described(self) -> FileChange:
        action = "created" if self.old is None else "removed" if self.new is None else "changed"
        lines = unified_diff(self.lines_of(self.old or ""), self.lines_of(self.new or ""), n=0, lineterm="")
        return FileChange(self.path, action, "\n".join(line for line in list(lines)[2:] if not line.startswith("@@")))


def edit_of(path: str, change: Callable[[str], str]) -> Edit:
    try:
        if not os.path.isdir(folder := os.path.dirname(path)) and os.path.lexists(folder):
            raise Unreadable(f"{folder} is not a folder")
        return Edit(path, old := read(path), change(old or ""))
    except (Unreadable, OSError) as why:
        reason = why.strerror if isinstance(why, OSError) else why
        raise BadInput(
            "bad_settings", f"{path} was left as it is: {reason}.", "Mend it, and run the command again."
        ) from None


def path_in(checkout: Checkout, name: str) -> str:
    if (path := path_if_inside(checkout, name)) is None:
        raise BadInput("symlink", f"{name} leads out of {checkout.root}.", "Replace the link with a real file.")
    return path


def path_if_inside(checkout: Checkout, name: str) -> str | None:
    """Resolve a path within the checkout.

    One file is often a link to another, such as CLAUDE.md to AGENTS.md. None may lead out of the checkout.
    """
    path = os.path.realpath(os.path.join(checkout.root, name))
    return (
        path
        if path.startswith(f"{checkout.root}/") and "/.git/" not in f"{path.removeprefix(checkout.root)}/"
        else None
    )


def holds(checkout: Checkout, name: str, is_in: Callable[[str], bool]) -> bool:
    return os.path.isfile(path := os.path.join(checkout.root, name)) and is_in(read(path) or "")


def read(path: str) -> str | None:
    data = files.read(path)
    return None if data is None else data.decode(errors="surrogateescape")


def write(path: str, text: str | None) -> None:
    if text is None:
        files.remove(path)
        with suppress(OSError):
            os.removedirs(os.path.dirname(path))
        return
    mode = os.stat(path).st_mode if os.path.exists(path) else None
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.replace(path, text.encode(errors="surrogateescape"))
    if mode is not None:
        os.chmod(path, mode)
