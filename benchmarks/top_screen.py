"""`foxroom top` in a real tmux, with eight agents in worktrees."""

import time
from functools import cache
from statistics import median

from hook_runner import Agent
from idle import share_of_process
from landings import commit, start
from measuring import Row, fresh_text
from sandboxes import Checkout, Pane
from scene import Scene

AGENTS, TURNS = 8, 15


@cache
def team(scene: Scene) -> Checkout:
    work = scene.sandbox.repository("topped")
    scene.sandbox.pane("cat")  # the server would end with each pane of top
    work.commit_all()
    work.project().init()
    work.project().create_room("dev")
    for name in (f"agent{number}" for number in range(AGENTS)):
        _, tree = start(work, name)
        commit(tree, {f"{name}.txt": "fine\n"})
        Agent(tree, name=name, session=name).at_work()
    return work


def ms_until(pane: Pane, text: str, began: float) -> float:
    while text not in pane.sandbox.tmux("capture-pane", "-p", "-t", pane.id):
        assert time.perf_counter() - began < 30, f"top does not show {text}"
    return (time.perf_counter() - began) * 1000


def opened(scene: Scene) -> tuple[Pane, float]:
    work, began = team(scene), time.perf_counter()
    pane = scene.sandbox.pane("foxroom", "top", "-C", work.path)
    return pane, ms_until(pane, "+1 -0", began)


def starting(scene: Scene) -> tuple[float, str]:
    team(scene)
    times = []
    for _ in range(TURNS):
        pane, ms = opened(scene)
        scene.sandbox.tmux("kill-pane", "-t", pane.id)
        times.append(ms)
    return median(times), f"at worst {max(times):.0f} ms"


@cache
def running(scene: Scene) -> Pane:
    return opened(scene)[0]


def showing_an_entry(scene: Scene) -> tuple[float, str]:
    pane, room, times = running(scene), team(scene).room(), []
    for _ in range(TURNS):
        text, began = fresh_text(), time.perf_counter()
        room.send(text)
        times.append(ms_until(pane, text, began))
    return median(times), f"at worst {max(times):.0f} ms"


def idling(scene: Scene) -> tuple[float, str]:
    return share_of_process(int(scene.sandbox.tmux("display-message", "-p", "-t", running(scene).id, "#{pane_pid}")))


ROWS = [
    Row(f"`top` starts, with {AGENTS} agents", 1000, "{:.0f} ms", starting),
    Row("`top` shows a new entry", 200, "{:.0f} ms", showing_an_entry),
    Row("`top` idles", 2, "{:.2f}%", idling),
]
