"""How an import's time grows with its records, and its peak memory."""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import median

from measuring import Cost, Row, cost_of
from sandboxes import Checkout
from scene import Scene
from trackers import backlog_task, bead, edges, issue, outside

FEW, MANY = 1_000, 10_000
_RUNS = 3
_TEXT = "The parser fails when a timeout is merged into the retry path → see the log.\n" * 12 + "Thanks 🦊"


def _beads(checkout: Checkout, count: int) -> Path:
    def record(n: int) -> dict:
        links = edges(blocks=f"bd-{n - 1}", parent_child=f"bd-{n - n % 10}") if n % 10 > 1 else []
        said = [{"author": "kim", "text": _TEXT[:200]}] * (n % 2)
        status = "closed" if n % 3 else "open"
        return bead(f"bd-{n}", description=_TEXT, status=status, labels=["core"], dependencies=links, comments=said)

    return outside(checkout, f"issues-{count}.jsonl", "".join(json.dumps(record(n)) + "\n" for n in range(count)))


def _github(checkout: Checkout, count: int) -> Path:
    def record(n: int) -> dict:
        said = [{"author": {"login": "kim"}, "body": _TEXT[:200]}] * (n % 2)
        return issue(n, body=_TEXT, state="CLOSED" if n % 3 else "OPEN", labels=[{"name": "core"}], comments=said)

    return outside(checkout, f"issues-{count}.json", json.dumps(list(map(record, range(count))), ensure_ascii=False))


def _backlog(checkout: Checkout, count: int) -> Path:
    body = f"## Description\n\n{_TEXT}\n\n## Acceptance Criteria\n- [ ] #1 It parses\n- [x] #2 It is quick\n"
    for n in range(count):
        head = "assignee:\n  - '@kim'\nlabels:\n  - core\n" + f"dependencies:\n  - task-{n - 1}" * (n % 10 > 0)
        file = backlog_task(checkout, f"task-{n}", head=head, body=body, status="Done" if n % 3 else "To Do")
    return file.parent.rename(file.parent.with_name(f"tasks-{count}"))


_EXPORTS: dict[str, Callable[[Checkout, int], Path]] = {"beads": _beads, "backlog": _backlog, "github": _github}


@cache
def _costs(scene: Scene, source: str) -> list[tuple[Cost, Cost]]:
    """Of many and of few, in turns so that a change in the machine's load reaches both. Each is into a new room."""
    export = cache(partial(_EXPORTS[source], scene.sandbox.outside))

    def cost(count: int, run: int) -> Cost:
        checkout = scene.sandbox.team(f"import-{source}-{count}-{run}")
        return cost_of(checkout, ["foxroom", "import", source, "dev", str(export(count))])

    return [(cost(MANY, run), cost(FEW, run)) for run in range(_RUNS)]


def growth(source: str, scene: Scene) -> tuple[float, str]:
    many, few = (median(cost.cpu_ms for cost in costs) / 1000 for costs in zip(*_costs(scene, source), strict=True))
    return many / few, f"{many:.1f} s against {few:.1f} s of CPU"


def peak(source: str, scene: Scene) -> tuple[float, str]:
    many, few = (max(cost.peak_mb for cost in costs) for costs in zip(*_costs(scene, source), strict=True))
    return many, f"{few:.0f} MB for {FEW:,}"


ROWS = [
    row
    for source in _EXPORTS
    for row in (
        Row(f"`import {source}`, {MANY:,} records against {FEW:,}", 12, "{:.1f}x", partial(growth, source)),
        Row(f"`import {source}`, memory for {MANY:,} records", 200, "{:.0f} MB", partial(peak, source)),
    )
]
