"""What machines that sync cost their remote, and each other. docs/guide/sync.md reasons from these rows."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import count, cycle, pairwise
from statistics import median, quantiles
from unittest import mock

from measuring import Row, fresh_text
from network import Visit, distant_daemon
from remotes import SYNC_REF
from sandboxes import Checkout
from scene import Scene
from sync import ROUND_TRIP_MS, TURNS

from foxroom.features.loop.syncing import POLL

_SECONDS, _SETTLING = 90, 2 * POLL
_CHAT_EVERY = 4  # seconds, on each machine: it always has something to push
_numbers = count()


@contextmanager
def fleet(scene: Scene, machines: int) -> Iterator[tuple[list[Checkout], list[Visit], Checkout]]:
    """Clones that have synced, a list that gains their visits to the remote, and the remote."""
    sandbox, name, visits = scene.sandbox, f"fleet-{next(_numbers)}", []
    first, remote = sandbox.team(name), Checkout(sandbox, sandbox.root / f"{name}.git")
    first.allow_floods()
    first.git("clone", "--quiet", "--bare", ".", remote.path)
    first.git("remote", "add", "origin", remote.path)
    first.fox("sync")
    clones = [Checkout(sandbox, sandbox.root / f"{name}-{number}") for number in range(machines)]
    with (
        mock.patch.dict(os.environ, sandbox.environment, clear=True),
        distant_daemon(sandbox, ROUND_TRIP_MS, visits) as url,
    ):
        for clone in clones:
            first.git("clone", "--quiet", remote.path, clone.path)
            clone.project().sync()
            clone.git("remote", "set-url", "origin", f"{url}/{remote.path.name}")
        yield clones, visits, remote


def window(scene: Scene) -> tuple[float, str]:
    """From the end of a sync's fetch to the end of its push. Whoever else pushes within it wins."""
    polls = []
    with fleet(scene, 1) as ((clone,), visits, _):
        for _ in range(TURNS):
            clone.room("bob").send(fresh_text())
            clone.project().sync()
            start = time.monotonic()
            clone.project().sync()
            polls.append(time.monotonic() - start)
    windows = [visit.ended - before.ended for before, visit in pairwise(visits) if visit.is_push]
    return median(windows) * 1000, f"a poll that finds nothing takes {median(polls) * 1000:.0f} ms"


def busy(machines: int, scene: Scene) -> tuple[float, str]:
    """Each runs the loop with its usual settings. The first also listens."""
    with fleet(scene, machines) as (clones, visits, remote):
        loops = [clone.loop("--sync") for clone in clones]
        _chat(clones, _SETTLING)
        before, start = _commits(remote), len(visits)
        delays = _chat(clones, _SECONDS)
        landed, counted = _commits(remote) - before, visits[start:]
        for loop in loops:
            loop.terminate()
        assert [loop.wait() for loop in loops] == [0] * machines
    pushes = sum(visit.is_push for visit in counted)
    return 100 * max(0, 1 - landed / pushes), (
        f"{landed * 60 / _SECONDS:.0f} pushes land a minute, with {(len(counted) - pushes) / _SECONDS:.1f} fetches a "
        f"second; a message arrives in {median(delays):.0f} s, 19 in 20 within {quantiles(delays, n=20)[-1]:.0f} s"
    )


def _chat(clones: list[Checkout], seconds: float) -> list[float]:
    """Returns how old the others' messages were when they reached the first clone."""
    listener, delays, end = clones[0].room(), [], time.monotonic() + seconds
    last = listener.read(limit=1)[0].id
    for clone in cycle(clones):
        if time.monotonic() > end:
            break
        clone.room("ann" if clone is clones[0] else "bob").send(fresh_text())
        time.sleep(_CHAT_EVERY / len(clones))
        for entry in listener.read(after=last, limit=None):
            last = entry.id
            delays += [time.time() - datetime.fromisoformat(entry.at).timestamp()] * (entry.sender == "bob")
    return delays


def _commits(remote: Checkout) -> int:
    return int(remote.git("rev-list", "--count", SYNC_REF))


ROWS = [
    Row(f"the window of a push, {ROUND_TRIP_MS} ms round trip", None, "{:.0f} ms", window),
    *(
        Row(f"pushes that lose a race, {size} busy machines", None, "{:.0f}%", partial(busy, size))
        for size in (3, 10, 30)
    ),
]
