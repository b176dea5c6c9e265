"""The stored repositories: putting one back on the disk, and asking it all that it knows.

A stored repository is a folder of text that an earlier Foxroom wrote, and that never changes:

    history.txt    git fast-export of the default branch and the sync branch
    uncommitted/   what lay in `.foxroom/` and was in no commit
    clone/         `.git/foxroom/`, without the caches
    recorded.json  the time, the secrets of its tokens, and what `rooms_of` and `own_state_of` gave then
"""

import json
import os
import shutil
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from unittest import mock

from foxroom import to_data
from foxroom.api.serving import Serving
from foxroom.core import clock

FOLDER = Path(__file__).parent / "stored"
DIGESTS = FOLDER / "digests.txt"
SYNC_BRANCH = "foxroom-sync"
RETRIED = {"key": "first-try", "request": "send Deployed."}  # a write that its journal says was done once
# Sentences for people may be reworded, and the rest depends on the machine.
_NOT_RECORDED = ("command_hint", "hint", "fix", "root", "last_seen_at", "engagement", "summary", "cause", "needs_you")


class Stored:
    def __init__(self, name):
        self.name, self.folder = name, FOLDER / name

    @classmethod
    def all(cls):
        return [cls(folder.name) for folder in sorted(FOLDER.iterdir()) if folder.is_dir()]

    @property
    def recorded(self):
        return json.loads((self.folder / "recorded.json").read_bytes())

    def digest(self):
        files = sorted(file.relative_to(self.folder).as_posix() for file in self.folder.rglob("*") if file.is_file())
        return sha256(repr([(name, (self.folder / name).read_bytes()) for name in files]).encode()).hexdigest()[:16]

    def events(self, *, pushed_only=False):
        """By room and id, from the lines themselves and with none of Foxroom's code."""
        found, blobs, mark, rest = {}, {}, None, (self.folder / "history.txt").read_bytes()
        while rest:
            line, _, rest = rest.partition(b"\n")
            if line.startswith(b"mark "):
                mark = line.split()[1]
            elif line.startswith(b"data "):
                size = int(line.split()[1])
                blobs[mark], rest = rest[:size], rest[size:]
            elif line.startswith(b"M ") and line.endswith(b".jsonl"):
                _, _, blob, path = line.split(b" ", 3)
                room = _room_of(path.decode())
                found |= {(room, event["id"]): event for event in map(json.loads, blobs[blob].splitlines())}
        if not pushed_only:
            for record in (self.folder / "clone/journal").read_bytes().splitlines():
                if record.startswith(b"event\t"):
                    _, room, _, line = record.split(b"\t", 3)
                    found[room.decode(), json.loads(line)["id"]] = json.loads(line)
        return found

    def new_clone(self, sandbox, name="new"):
        """Of a remote that has what was pushed."""
        if not sandbox.remote.exists():
            sandbox.outside.git("init", "--quiet", "--bare", sandbox.remote)
            history = (self.folder / "history.txt").read_bytes()
            sandbox.outside.git("-C", sandbox.remote, "fast-import", "--quiet", stdin=history)
        return sandbox.clone(name)

    def own_clone(self, sandbox, name="work"):
        """The clone that wrote it, as its user finds it after an upgrade."""
        checkout = self.new_clone(sandbox, name)
        shutil.copytree(self.folder / "uncommitted", checkout.path / ".foxroom", dirs_exist_ok=True)
        shutil.copytree(self.folder / "clone", checkout.state_folder)
        date_local_state(checkout, self.recorded["now"])
        return checkout

    @contextmanager
    def at_its_time(self):
        """For the Python API, so that its turn, shift, leases and reservations still run."""
        now = self.recorded["now"]
        with mock.patch.object(clock, "now_ms", lambda: now):
            yield


def date_local_state(checkout, ms):
    """Presence is a file's time, which git does not keep."""
    for file in checkout.state_folder.glob("local/*"):
        os.utime(file, ns=(ms * 1_000_000,) * 2)


def _room_of(path):
    if path.startswith(".foxroom/"):
        return path.removeprefix(".foxroom/rooms/").partition("/timeline/")[0]
    return path.partition("@")[2].removesuffix(".jsonl").replace("~", "/")


def rooms_of(checkout):
    """What the events fold into, which is the same in every clone."""
    project = checkout.project("lead")
    return _plain({name: _room(project.room(name)) for name in project.room_names() if name != "mail"})


def _room(room):
    tasks = room.tasks.list(statuses=("pending", "in_progress", "blocked", "completed", "canceled"), limit=None)
    epics = [room.epics.show(epic.id) for epic in room.epics.list(everything=True)]
    return {
        "info": room.info(),
        "turn": room.turns.current(),
        "tasks": [task for task in tasks if task.type == "task"],  # the stories are in their epics
        "ready": [task.id for task in room.tasks.list(ready=True) if task.type == "task"],
        "epics": epics,
        "log": [entry for epic in epics for entry in room.log.show(epic.id)],
        "interviews": room.interviews.list(everything=True),
        "reminders": room.reminders.list(everything=True),
        "reservations": room.reservations().list(),
        "shift": [room.shifts.show() for entry in room.entries() if entry.type == "shift.started"][-1:],
        "superseded": [entry.id for entry in room.entries() if entry.superseded],
    }


def own_state_of(checkout):
    """What one clone knows alone: who has read what, who is bound and what waits for them, and its tokens."""
    project = checkout.project("lead")
    state = {"tokens": project.tokens.list()}
    for name in project.room_names():
        for member in Serving(project).browse(name).members():
            viewer = Serving(project.acting_as(member.id))
            inbox, _ = viewer.browse(name).inbox()
            state[f"{member.id} in {name}"] = {
                "inbox": {entry.id: " ".join(entry.needs) for entry in inbox},
                "unread": next(count.unread for count in viewer.unread() if count.room == name),
                "member": member,
            }
    return _plain(state)


def _plain(value):
    """As JSON, without what `_NOT_RECORDED` names."""
    value = to_data(value)
    if isinstance(value, dict):
        is_described = "sender" in value and value.get("type", "message") != "message"
        left_out = (*_NOT_RECORDED, "body") if is_described else _NOT_RECORDED
        return {name: _plain(item) for name, item in value.items() if name not in left_out}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def differences(recorded, found, place=""):
    """An object may have gained fields. Nothing else may have changed."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        if place.endswith("/progress") and "unmerged" not in recorded:  # it counted what had not landed as done
            found = found | {"done": found["done"] + found["unmerged"]}
        for name, value in recorded.items():
            if name in found:
                yield from differences(value, found[name], f"{place}/{name}")
            else:
                yield f"{place}/{name} is gone"
    elif isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        for number, pair in enumerate(zip(recorded, found, strict=True)):
            yield from differences(*pair, f"{place}/{number}")
    elif recorded != found and not (recorded is None and place.endswith("/heartbeat_at")):  # a story has gained one
        yield f"{place} was {recorded!r}, and is {found!r}"
