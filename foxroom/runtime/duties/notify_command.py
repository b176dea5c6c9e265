"""The user's own command for an alert. It comes from git's config, so no commit can set it."""

import os
import signal
import subprocess
from contextlib import suppress

from foxroom.features.entries import Entry
from foxroom.git.settings import Settings
from foxroom.store.store import Store

_PATIENCE = 20  # seconds


def run(store: Store, alert: Entry) -> None:
    """It gets the text as data: on its input, and in its environment."""
    if not (command := Settings(store.checkout).get("foxroom.notifycommand")):
        return
    about = {"ROOM": alert.room, "MEMBER": str(alert.fields["member"]), "TASK": alert.task or "", "TEXT": alert.body}
    environment = os.environ | {f"FOXROOM_{name}": value for name, value in about.items()}
    try:
        with subprocess.Popen(
            ["sh", "-c", command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=environment,
            cwd=store.checkout.root,
            start_new_session=True,
        ) as child:
            with suppress(subprocess.TimeoutExpired):
                child.communicate(f"{alert.body}\n".encode(), _PATIENCE)
            if child.returncode is None:
                os.killpg(child.pid, signal.SIGKILL)
                store.warn(f"foxroom.notifyCommand was ended after {_PATIENCE} s.")
            elif child.returncode:
                store.warn(f"foxroom.notifyCommand exited with {child.returncode}.")
    except OSError as error:
        store.warn(f"foxroom.notifyCommand failed: {error}")
