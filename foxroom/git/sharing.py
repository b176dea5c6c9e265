"""`core.sharedRepository`: the permissions that git gives to what it makes, so that several users can use one clone."""

import re
import stat

from foxroom.git.checkout import Checkout
from foxroom.git.program import ask

_FOR_THE_GROUP, _FOR_ALL = ("group", "true", "yes", "on", "1"), ("all", "world", "everybody", "2")


def shared_folder_mode(git_folder: str, usual: int) -> int | None:
    """Return the mode that git would give a folder in place of `usual`, or None if the repository is not shared."""
    place = Checkout(git_folder, git_folder, git_folder)
    setting = ask(place, "--git-dir=.", "config", "--get", "core.sharedRepository")
    if setting is None:
        return None
    setting = setting.lower() or "true"  # a key with no value
    if setting in _FOR_THE_GROUP:
        mode = usual | 0o660
    elif setting in _FOR_ALL:
        mode = usual | 0o664
    elif re.fullmatch("0?[67][0-7][0-7]", setting):
        mode = int(setting, 8) & 0o666
    else:
        return None
    may_enter = (mode & 0o444) >> 2  # whoever may read a folder
    return stat.S_IMODE(mode) | may_enter | stat.S_ISGID
