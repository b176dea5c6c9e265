"""What a shift costs the loop in a room with many tasks."""

import os
import time
from functools import partial
from statistics import median
from unittest import mock

from idle import share_of_loop
from measuring import TURNS, Row
from sandboxes import Checkout
from scene import Scene, lines_of
from shifts import epic_with_a_milestone

from foxroom.core import clock

_AGENTS = ("ann", "bob", "cy", "dee")
_MANY, _FEW = 10_000, 10


def pass_with_many_tasks(scene: Scene, *, in_the_epic: bool) -> tuple[float, str]:
    many, few = (_in_a_shift(scene, count, in_the_epic) for count in (_MANY, _FEW))
    pairs = [(_pass_ms(many), _pass_ms(few)) for _ in range(TURNS)]
    many_ms, few_ms = map(median, zip(*pairs, strict=True))
    return many_ms, f"of CPU, against {few_ms:.1f} ms with {_FEW} tasks"


def idle_share(scene: Scene) -> tuple[float, str]:
    loop = _in_a_shift(scene, _MANY, False).loop()
    share = share_of_loop(loop)
    loop.terminate()
    loop.wait()
    return share


def _in_a_shift(scene: Scene, count: int, in_the_epic: bool) -> Checkout:
    """Four agents are idle, since all the epic's work waits for a blocked task. Other tasks are ready."""
    checkout = scene.sandbox.team(f"shift-{len(list(scene.sandbox.root.iterdir()))}")
    with mock.patch.dict(os.environ, scene.sandbox.environment, clear=True):
        epic, milestone = epic_with_a_milestone(checkout)
        tasks, now = checkout.room("lead").tasks, clock.now_ms()
        first = tasks.claim(tasks.add("First", milestone=milestone).id).id
        tasks.block(first, "No data")
        place = {"milestone": milestone, "depends_on": [first]} if in_the_epic else {}
        added = {"at": clock.to_iso(now), "sender": "lead", "type": "task.added", "clock": now, **place}
        events = [{**added, "title": f"Task {number}", "id": f"task{number}"} for number in range(count)]
        checkout.write(".foxroom/rooms/dev/timeline/tasks.jsonl", lines_of(events))
        for name in _AGENTS:
            checkout.room().join(name, pane=scene.sandbox.keylogger().id, type_into=True)
        checkout.room().shifts.start(until="8h", epic=epic)
    return checkout


def _pass_ms(checkout: Checkout) -> float:
    loop, start = checkout.project().loop(), time.process_time()
    assert loop.tick() == []
    return (time.process_time() - start) * 1000


ROWS = [
    Row("pass, 10,000 tasks waiting in the epic", 50, "{:.1f} ms", partial(pass_with_many_tasks, in_the_epic=True)),
    Row("pass, 10,000 tasks ready outside it", 50, "{:.1f} ms", partial(pass_with_many_tasks, in_the_epic=False)),
    Row("idle loop, four agents and 10,000 tasks", 1, "{:.2f}%", idle_share),
]
