"""Telling git about the merge driver. Git keeps that in a clone's config, so each clone has to."""

import shlex
import sys

from foxroom.git.program import git
from foxroom.store.layout import DRIVER_REGISTERED
from foxroom.store.session import Session


def register_merge_driver(session: Session) -> None:
    if session.provisional:
        return
    python, arguments = shlex.quote(sys.executable).replace("%", "%%"), "merge-driver %O %A %B %P"
    # -P: no module of the repository is imported. Without Foxroom, the merge is git's usual one.
    command = (
        f"if {python} -P -c 'import foxroom' 2>/dev/null; then {python} -P -m foxroom {arguments}; "
        f"elif command -v foxroom >/dev/null; then foxroom {arguments}; "
        "else git merge-file -L ours -L base -L theirs %A %O %B; fi"
    )
    git(session.checkout, "config", "--local", "merge.foxroom.driver", command)
    session.ledger.index.remember(DRIVER_REGISTERED, True)
