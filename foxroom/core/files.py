"""Small file operations, and the limits on what is read, which docs/reference/format.md states.

Paths are plain, because importing pathlib would slow every command.
"""

import os
import stat
from contextlib import suppress

from foxroom.core.ids import random_id

MISSING = "-"
READ_AND_WRITE = 0o666  # the bits of a folder's mode that a file in it takes over

# Sizes, in bytes.
LONGEST_LINE = 1 << 20
LARGEST_SEGMENT = 1 << 27  # or file of the sync branch
LARGEST_DOCUMENT = 1 << 20  # a task's file, a plan's, or one of Backlog.md
LARGEST_CONFIG = 1 << 16  # or the front matter of a file of Backlog.md
LARGEST_IMPORT, LARGEST_RECORD = 1 << 28, 1 << 23
LARGEST_HOOK_INPUT = 1 << 23
# Counts, for one file.
MOST_DAMAGED_LINES = 10_000  # or records of an import; the rest is then not read
MOST_YAML_VALUES, MOST_YAML_ALIASES = 10_000, 100
DEEPEST = 64  # levels of lists and mappings, in JSON and in YAML

TOO_DEEP = f"it is nested deeper than {DEEPEST} levels"
# Stands for content that was left unread. It is no valid file of any kind, and not empty, which would be overwritten.
TOO_LARGE = b"\0too large"


def too_large(most: int) -> str:
    return f"it is larger than {most:,} bytes"


def is_too_deep(value: object) -> bool:
    """Say whether decoded JSON nests too deeply to be walked by recursion."""
    level = [value]
    for _ in range(DEEPEST + 1):
        if not (nests := [one for one in level if isinstance(one, list | dict)]):
            return False
        level = [item for nest in nests for item in (nest.values() if isinstance(nest, dict) else nest)]
    return True


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def stamp(path: str) -> str:
    """Return a value that changes whenever the file does."""
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return MISSING


def read(path: str, most: int | None = None) -> bytes | None:
    """Return a file's bytes: None if it is missing, and TOO_LARGE if it has over `most` bytes."""
    try:
        with open(path, "rb") as file:
            return TOO_LARGE if most and os.fstat(file.fileno()).st_size > most else file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def replace(path: str, data: bytes, scratch: str | None = None, *, shared: bool = False) -> None:
    """Write a whole file, which nobody can see half written.

    A `scratch` folder keeps the temporary file out of the way of a running `git add`. For `shared`, see `share`.
    """
    folder = os.path.dirname(path)
    if scratch is not None:
        with suppress(OSError):  # it may be read-only, or on another file system
            return _replace_from(scratch, path, data, shared)
    return _replace_from(folder, path, data, shared)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def share(path: str) -> None:
    """Give a path in the git folder the permissions of its own folder, if several users share that.

    As in git, a shared folder has the setgid bit. Call this for all that is made there, or the umask shuts others out.
    """
    folder = os.stat(os.path.dirname(path)).st_mode
    if folder & stat.S_ISGID:
        found = os.stat(path).st_mode
        if stat.S_ISDIR(found):
            wanted = stat.S_IMODE(folder)
        else:
            wanted = folder & (0o777 if found & stat.S_IXUSR else READ_AND_WRITE)
        if stat.S_IMODE(found) != wanted:
            with suppress(OSError):  # it is another user's, or on a read-only mount
                os.chmod(path, wanted)


def make_shared_folder(path: str) -> None:
    """Make one folder if it is missing. Making its parents too could bring a deleted repository back."""
    with suppress(FileExistsError):
        os.mkdir(path)
        share(path)


def _replace_from(folder: str, path: str, data: bytes, shared: bool) -> None:
    temporary = f"{folder}/.{random_id()}.foxroom-tmp"
    try:
        with open(temporary, "xb") as file:
            file.write(data)
        if shared:
            share(temporary)
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
