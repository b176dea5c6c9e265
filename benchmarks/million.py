"""A room of a million events, 10,000 tasks, 20,000 segments and 500 branches, against a new one."""

import sys
from collections.abc import Callable
from functools import cache, partial
from itertools import count, islice
from statistics import median

import sandboxes
from measuring import EVERYDAY, FRESH_TEXT, Row, cost_of, cpu_ratio, fresh_text, ratio, wall_ms
from sandboxes import Checkout
from scene import SMALL, Scene, lines_of, year_of

from foxroom.core import clock, ids
from foxroom.core.event import parse
from foxroom.features.tasks.task_workflow import TASKS
from foxroom.sync.views import Tagged, spelled

EVENTS, SEGMENTS, BRANCHES = 1_000_000, 20_000, 500
COMMANDS = EVERYDAY | {
    "status": ["foxroom", "status", "dev", "--as", "bob"],
    "task add": ["foxroom", "task", "add", "dev", "--title", FRESH_TEXT, "--as", "bob"],
    "task next": ["foxroom", "task", "next", "dev", "--as", "bob"],
}
_READ, _TURNS = EVERYDAY["read"], 9
_LOADS = """\
import glob, json
for path in glob.glob(".foxroom/rooms/*/timeline/*/*.jsonl"):
    for line in open(path, "rb"):
        json.loads(line)
"""
# What the table of events costs by itself: no journal, no checks, no folds and no task files.
_LOADS_AND_INSERTS = """\
import glob, json, sys
from foxroom.store.index import Index
index = Index(sys.argv[1])
index.prepare()
index.set_cache(large=True)
for path in sorted(glob.glob(".foxroom/rooms/*/timeline/*/*.jsonl")):
    events = [(json.loads(line), line) for line in open(path)]
    index.run_each(
        "INSERT INTO events (room, id, clock, type, sender, entity, line) VALUES ('dev', ?, ?, ?, ?, ?, ?)",
        [(e["id"], e["clock"], e["type"], e["sender"], e["id"], line) for e, line in events],
    )
index.commit()
"""
_numbers = count()
sandboxes.PATIENCE = 200  # a command's time is up after four times this


@cache
def origin(scene: Scene) -> Checkout:
    """Foxroom has not read it."""
    checkout, history = scene.sandbox.repository("million"), year_of(EVENTS, tasks_in_100=2)
    checkout.fox("init")
    while part := list(islice(history, EVENTS // SEGMENTS)):
        checkout.write(f".foxroom/rooms/dev/timeline/{part[0]['at'][:7]}/{part[0]['id']}.jsonl", lines_of(part))
        for added in (parse(lines_of([one]).encode(), "dev") for one in part if one["type"] == "task.added"):
            fields = {name: Tagged(value, added.id) for name, value in islice(TASKS.effects(added).items(), 5)}
            checkout.write(f".foxroom/rooms/dev/tasks/{added.id}.yaml", spelled(fields).decode())
    checkout.commit_all()
    commit = "commit refs/heads/work-{0}\ncommitter Ada <ada@example.com> {0} +0000\ndata 0\nfrom refs/heads/main\n\n"
    checkout.git("fast-import", "--quiet", stdin="".join(commit.format(2_000_000_000 + n) for n in range(BRANCHES)))
    checkout.git("repack", "-adq")
    return checkout


@cache
def first_command(scene: Scene) -> tuple[Checkout, float, float, float]:
    """A new clone once it is indexed, the clone's wall time, and that command's CPU time and memory."""
    source, clone = origin(scene), Checkout(scene.sandbox, scene.sandbox.root / "million-clone")
    cloning_ms = wall_ms(scene.sandbox.outside, ["git", "clone", "--quiet", source.path.as_uri(), clone.path])
    return clone, cloning_ms, *cost_of(clone, _READ)


def indexing(scene: Scene) -> tuple[float, str]:
    clone, _, cpu_ms, _ = first_command(scene)
    loads_ms = _loads_ms(clone)
    sizes = (f"{(clone.state_folder / name).stat().st_size / 1e6:.0f} MB" for name in ("journal", "index.sqlite"))
    return cpu_ms / loads_ms, f"{cpu_ms / 1000:.0f} s against {loads_ms / 1000:.1f} s; journal {', index '.join(sizes)}"


def inserting(scene: Scene) -> tuple[float, str]:
    clone, scratch = first_command(scene)[0], scene.sandbox.root / "million.sqlite"
    cpu_ms = cost_of(clone, [sys.executable, "-c", _LOADS_AND_INSERTS, str(scratch)]).cpu_ms
    scratch.unlink()
    return cpu_ms / _loads_ms(clone), f"{cpu_ms / 1000:.0f} s"


@cache
def _loads_ms(clone: Checkout) -> float:
    return median(cost_of(clone, [sys.executable, "-c", _LOADS]).cpu_ms for _ in range(3))


def growth(command: list[str], scene: Scene) -> tuple[float, str]:
    return cpu_ratio((first_command(scene)[0], command), (scene.repository(SMALL), command))


def memory(scene: Scene) -> tuple[float, str]:
    peaks = {name: cost_of(first_command(scene)[0], command).peak_mb for name, command in COMMANDS.items()}
    return max(peaks.values()), f"for `{max(peaks, key=peaks.get)}`"


def _pull_ten(scene: Scene, clone: Checkout) -> None:
    source, now = origin(scene), clock.now_ms()
    said = {"at": clock.to_iso(now), "sender": "ann", "type": "message", "to": None}
    events = [said | {"body": fresh_text(), "id": ids.random_id(), "clock": now + n} for n in range(10)]
    file = source.write(f".foxroom/rooms/dev/timeline/{said['at'][:7]}/{events[0]['id']}.jsonl", lines_of(events))
    source.git("add", file)
    source.git("commit", "--quiet", "--message", "Talk")
    clone.git("pull", "--quiet", "--no-edit")


def _switch(_: Scene, clone: Checkout) -> None:
    """To a branch that lacks the pulled segments, and back."""
    clone.git("switch", "--quiet", "work-2000000000" if next(_numbers) % 2 == 0 else "main")


def first_after(change: Callable[[Scene, Checkout], None], scene: Scene) -> tuple[float, str]:
    clone = first_command(scene)[0]
    _pull_ten(scene, clone)

    def first() -> float:
        change(scene, clone)
        return cost_of(clone, _READ).cpu_ms

    def usual() -> float:
        return [cost_of(clone, _READ).cpu_ms for _ in range(2)][1]

    measured = ratio(first, usual, _TURNS)
    clone.git("switch", "--quiet", "main")
    return measured


def git_status(scene: Scene) -> tuple[float, str]:
    small = scene.repository(SMALL)
    large_ms, small_ms = (
        median(wall_ms(checkout, ["git", "status", "--short"]) for _ in range(_TURNS))
        for checkout in (first_command(scene)[0], small)
    )
    return large_ms, f"{small_ms:.0f} ms in a new room"


def git_clone(scene: Scene) -> tuple[float, str]:
    clone, cloning_ms, *_ = first_command(scene)
    packed, files = (
        sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6
        for folder in (clone.path / ".git/objects", clone.path / ".foxroom")
    )
    return cloning_ms / 1000, f"{packed:.0f} MB packed, {files:.0f} MB of files"


ROWS = [
    Row("the first command in a clone, against `json.loads`", 8, "{:.1f}x", indexing),
    Row("its memory", 200, "{:.0f} MB", lambda scene: (first_command(scene)[3], "")),
    Row("`json.loads` and the insert into SQLite alone, against `json.loads`", None, "{:.1f}x", inserting),
    Row("the first command after a pull, against the usual", 2, "{:.2f}x", partial(first_after, _pull_ten)),
    Row("the first command after a switch, against the usual", 2, "{:.2f}x", partial(first_after, _switch)),
    *(Row(f"`{name}` against a new room", 1.2, "{:.2f}x", partial(growth, words)) for name, words in COMMANDS.items()),
    Row("the most memory of those", 50, "{:.0f} MB", memory),
    Row("`git status`", None, "{:.0f} ms", git_status),
    Row("`git clone` from the same disk", None, "{:.0f} s", git_clone),
]
