"""The permissions of the state folder. Its own follow `core.sharedRepository`, and what is made in it follows them."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress

from foxroom.core import files
from foxroom.git.checkout import Checkout
from foxroom.git.sharing import shared_folder_mode
from foxroom.store import layout


def make_state_folder(folder: str) -> None:
    with suppress(FileExistsError):
        os.mkdir(folder)  # not makedirs, which would bring a deleted repository back
        if mode := shared_folder_mode(os.path.dirname(folder), os.stat(folder).st_mode):
            os.chmod(folder, mode)


def wrong_modes(checkout: Checkout) -> Iterator[tuple[str, int]]:
    """Yield each path of a shared clone's state whose permissions differ from git's, and the mode that it needs."""
    top = layout.state_folder(checkout)
    if not os.path.isdir(top) or not (folder_mode := shared_folder_mode(checkout.common_dir, os.stat(top).st_mode)):
        return
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if not name.startswith(layout.PRIVATE_FOLDERS)]
        for path in (folder, *(f"{folder}/{name}" for name in names)):
            wanted = folder_mode if path == folder else folder_mode & files.READ_AND_WRITE
            with suppress(FileNotFoundError):  # another process has just replaced it
                found = os.lstat(path).st_mode
                if not stat.S_ISLNK(found) and stat.S_IMODE(found) != wanted:
                    yield path, wanted


def mend_modes(checkout: Checkout) -> None:
    """Give the state git's permissions and group. Only a file's owner may, so other users' files stay as they are."""
    group = os.stat(checkout.common_dir).st_gid
    for path, mode in wrong_modes(checkout):
        with suppress(PermissionError, FileNotFoundError):
            os.chown(path, -1, group)
        with suppress(PermissionError, FileNotFoundError):
            os.chmod(path, mode)
