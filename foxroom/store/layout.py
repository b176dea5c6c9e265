"""Where things are kept. Paths in a checkout are relative to its root."""

import os
import re
import time

from foxroom.core import clock, files, ids
from foxroom.core.errors import FoxroomError
from foxroom.core.names import ROOM_FOLDERS
from foxroom.git.checkout import Checkout

FOLDER = ".foxroom"
CONFIG = f"{FOLDER}/config.yaml"
ATTRIBUTES = f"{FOLDER}/.gitattributes"
ROOMS = f"{FOLDER}/rooms"
JOURNAL = "journal"  # this and the rest are in the state folder
INDEX = "index.sqlite"
SEARCH_INDEX, SEARCH_LOCK = "search.sqlite", "search.lock"
LOOP_LOG = "loop.log"
LOCAL = "local"
# These may hold secrets, so only their user may open them.
TOKENS, ANSWERS, CHECK_LOGS = PRIVATE_FOLDERS = "tokens", "answers", "checks"
LOCK, LOOP_LOCK, SYNC_LOCK = "lock", "loop.lock", "sync.lock"
LAND_LOCK = "land.lock"
LOCAL_ONLY_MARK = "local-only"  # if it exists, rooms never leave this clone
SYNC_STATE = "sync"  # a key of the local state
REST_UNREAD = "the rest of the file is not read"
MARKERS = "conflict markers"  # how the problem of a view that has them ends
ALTERED = "was altered"  # how the problem of a segment ends whose line is not the first under its id
_VIEW_DEPTH: dict[str | None, int] = {"tasks": 0, "epics": 1}  # an epic has a folder for its parts
_MERGETOOL_COPY = r"_(BACKUP|BASE|LOCAL|REMOTE)_\d+\.ya?ml\Z"


def state_folder(checkout: Checkout) -> str:
    return f"{checkout.common_dir}/foxroom"


def private_folder(state_folder: str, name: str) -> str:
    """Return this user's folder of that name. In a shared clone, all but the first user add their id to it."""
    folder = f"{state_folder}/{name}"
    own = f"{folder}-{os.getuid()}"
    is_anothers = os.path.exists(folder) and not os.access(folder, os.R_OK)
    return own if is_anothers or os.path.exists(own) else folder


def locate(path: str) -> tuple[str, str | None]:
    """Return the room that a path below ROOMS belongs to, and which of the room's folders holds it, if any."""
    parts = path.split("/")[2:]
    for depth, part in enumerate(parts[1:], 1):
        if part in ROOM_FOLDERS:
            return "/".join(parts[:depth]), part
    return "/".join(parts), None


def is_segment(path: str) -> bool:
    return path.startswith(f"{ROOMS}/") and path.endswith(".jsonl") and locate(path)[1] == "timeline"


def is_view(path: str) -> bool:
    room, folder = locate(path)
    *between, name = path.removeprefix(f"{ROOMS}/{room}/{folder}/").split("/")
    if (
        not path.startswith(f"{ROOMS}/")
        or len(between) > _VIEW_DEPTH.get(folder, -1)
        or not name.endswith((".yaml", ".yml"))
    ):
        return False
    return name[0] != "." and not ("_" in name and re.search(_MERGETOOL_COPY, name))


def problem_with(path: str, problem: str) -> str:
    """Say what to tell the user of a view that cannot be read."""
    fix = "Run: foxroom reconcile" if problem.endswith(MARKERS) else "Mend it, or discard the edit."
    return f"{path}:{problem}{'' if problem.endswith('?') else '.'} The file is left as it is, and not read. {fix}"


def problem_with_lines(place: str, problem: str, *, may_mend: bool = True) -> str:
    """Say what to tell the user of a file of events that cannot be read in full."""
    if problem.endswith(files.too_large(files.LARGEST_SEGMENT)):
        outcome, fix = ", and is not read.", " Split it between lines into several files, or remove it."
    elif problem.endswith(ALTERED):
        outcome = ", and its first version stands."
        fix = " Restore the file: foxroom reconcile (or, to remove a text for good: foxroom redact ID)"
    elif REST_UNREAD in problem:
        outcome, fix = ".", " Remove those lines, or the file."
    else:
        outcome, fix = ". That line is skipped, and the rest is read.", " Mend the line, or remove it."
    return f"{place}:{problem}{outcome}{fix * may_mend}"


def new_segment_path(room: str) -> str:
    month_and_time = time.strftime("%Y-%m/%Y%m%dT%H%M%SZ", time.gmtime(clock.now_ms() // 1000))
    return f"{ROOMS}/{room}/timeline/{month_and_time}-{ids.random_id()}.jsonl"


def is_our_segment_name(path: str) -> bool:
    return re.search(r"/timeline/\d{4}-\d\d/\d{8}T\d{6}Z-[0-9a-z]{12}\.jsonl\Z", path) is not None


def read_file(checkout: Checkout, path: str, most: int | None = None) -> bytes | None:
    """Read a file of a checkout. Return None if it is missing, or a symbolic link leads to it."""
    absolute = os.path.join(checkout.root, path)
    return files.read(absolute, most) if os.path.realpath(absolute) == absolute else None


def writable_path(checkout: Checkout, path: str) -> str:
    """Return the absolute path of a file to write, with its folder made.

    A committed symlink must not lead it elsewhere.
    """
    absolute = os.path.join(checkout.root, path)
    if os.path.realpath(absolute) != absolute:
        raise FoxroomError(
            "symlink", f"{path} is behind a symbolic link.", f"Replace the link in {FOLDER} with a real file or folder."
        )
    if not os.path.isdir(checkout.root):
        raise FileNotFoundError(f"the checkout {checkout.root} is gone")
    os.makedirs(os.path.dirname(absolute), exist_ok=True)
    return absolute


DRIVER_REGISTERED = "merge driver"  # the key under which the index notes that git knows the driver


FORMAT = 1
WITH_CODE, SYNC_BRANCH, LOCAL_ONLY = "code", "sync-branch", "local"
