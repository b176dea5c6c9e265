"""Foxroom beside Python's own start, hcom and Backlog.md. Both sides of each ratio are measured in turns."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from statistics import median

from agent_hook import against_json
from listeners import from_the_start, once_stored
from many_writers import WRITERS, Crowd
from mcp_clients import BareClient
from measuring import EVERYDAY, TURNS, Row, cost_of, fresh_text, in_turns, ratio, ratio_of
from peer_programs import Hcom, backlog_program, backlog_with
from sandboxes import Checkout
from scene import SMALL, Scene

TASKS = 1000
_BACKLOG_TURNS = 9  # each takes over a second
_CALLS = 101
_IMPORT_CLICK = [sys.executable, "-c", "import click"]
_CROWD_SECONDS = 15
_FAIR_SHARE = 1 / 4  # of the median writer's writes; one with fewer has starved
_HCOM_HAS = {"send": Hcom.send, "read": Hcom.read, "inbox": Hcom.inbox}

Calls = dict[str, Callable[[], object]]


def from_the_shell(name: str, scene: Scene) -> tuple[float, str]:
    checkout, hcom = scene.repository(SMALL), Hcom(scene)
    sides = [
        lambda: cost_of(checkout, EVERYDAY[name]).cpu_ms,
        lambda: cost_of(checkout, _IMPORT_CLICK).cpu_ms,
        *([lambda: cost_of(hcom.checkout, _HCOM_HAS[name](hcom)).cpu_ms] if name in _HCOM_HAS else []),
    ]
    ours, click, *theirs = in_turns(sides, TURNS)
    value, detail = ratio_of(ours, click)
    if not theirs:
        return value, f"{detail}; hcom has no tasks"
    return value, f"{detail}; **{ratio_of(ours, theirs[0])[0]:.0f}x hcom**, which takes {median(theirs[0]):.1f} ms"


@contextmanager
def through_mcp(checkout: Checkout) -> Iterator[Calls]:
    client = BareClient(checkout, "bob")
    with client.process:
        yield {
            "send": lambda: client.call("room_send", room="dev", text=fresh_text(), to="ann"),
            "read": lambda: client.call("room_list_messages", room="dev", limit=SMALL),
        }


@contextmanager
def through_python(checkout: Checkout) -> Iterator[Calls]:
    room = checkout.room("bob")
    yield {"send": lambda: room.send(fresh_text(), to="ann"), "read": lambda: room.read(limit=SMALL)}


def against_hcoms_command(interface: Callable, name: str, scene: Scene) -> tuple[float, str]:
    hcom = Hcom(scene)
    how = {"cwd": hcom.checkout.path, "env": scene.sandbox.environment, "stdin": subprocess.DEVNULL}

    def theirs() -> None:
        subprocess.run(_HCOM_HAS[name](hcom), stdout=subprocess.DEVNULL, check=True, **how)

    with interface(scene.repository(SMALL)) as calls:
        return ratio(partial(_ms_of, calls[name]), partial(_ms_of, theirs), _CALLS)


def against_backlog(ours: list[str], theirs: list[str], scene: Scene) -> tuple[float, str]:
    checkout, backlog = _with_tasks(scene), backlog_with(scene, TASKS)
    sides = [
        lambda: cost_of(checkout, ["foxroom", "task", *ours, "--as", "bob"]).cpu_ms,
        lambda: cost_of(backlog, [backlog_program(), "task", *theirs]).cpu_ms,
        lambda: cost_of(checkout, _IMPORT_CLICK).cpu_ms,
    ]
    our_ms, their_ms, click_ms = in_turns(sides, _BACKLOG_TURNS)
    value, detail = ratio_of(our_ms, their_ms)
    return 1 / value, f"{detail}; `import click` alone is {ratio_of(their_ms, click_ms)[0]:.1f}x"


@cache
def _with_tasks(scene: Scene) -> Checkout:
    checkout = scene.sandbox.team("with-tasks")
    with (project := checkout.project("lead")).staying():
        for number in range(1, TASKS + 1):
            project.room("dev").tasks.add(f"Task {number}")
    checkout.commit_all()
    assert len(checkout.fox("task", "list", "dev", "--all").stdout.splitlines()) == TASKS
    return checkout


def writing_at_once(scene: Scene) -> tuple[float, str]:
    crowd = Crowd(scene.sandbox.team("crowded"))
    time.sleep(_CROWD_SECONDS)
    writers = crowd.stop()
    counts, longest = sorted(len(one.waits) for one in writers), max(max(one.waits, default=0) for one in writers)
    harmed = sum(bool(one.fault) or len(one.waits) < _FAIR_SHARE * median(counts) for one in writers)
    each = f"{counts[0]} to {counts[-1]} each"
    return harmed, f"{sum(counts):,} writes in {_CROWD_SECONDS} s, {each}; the slowest took {longest:.1f} s"


def _ms_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1000


def _backlog_row(name: str, ours: list[str], theirs: list[str]) -> Row:
    measure = partial(against_backlog, ours, theirs)
    return Row(f"{name} with {TASKS:,} tasks, times faster than Backlog.md", 15, "{:.1f}x", measure, at_least=True)


ROWS = [
    *(Row(f"`{name}` against `import click`", 1.4, "{:.2f}x", partial(from_the_shell, name)) for name in EVERYDAY),
    Row(
        "the hook with no news against `import json`",
        1.2,
        "{:.2f}x",
        lambda scene: against_json(scene.repository(SMALL)),
    ),
    *(
        Row(
            f"{name} through {how} against hcom's command",
            1,
            "{:.2f}x",
            partial(against_hcoms_command, interface, name),
        )
        for how, interface in (("MCP", through_mcp), ("the Python API", through_python))
        for name in ("send", "read")
    ),
    Row("a stored message to a waiting listener against hcom", 1, "{:.2f}x", once_stored),
    Row("from a send through MCP to a waiting listener against hcom's command", 1, "{:.2f}x", from_the_start),
    _backlog_row("`task list` (the first 50)", ["list", "dev"], ["list", "--plain", "--limit", "50"]),
    _backlog_row("`task list --all`", ["list", "dev", "--all"], ["list", "--plain"]),
    _backlog_row("`task add`", ["add", "dev", "--title", "One more"], ["create", "One more"]),
    Row(f"{WRITERS} processes writing at once", 0, "{:.0f} failed or starved", writing_at_once),
]
