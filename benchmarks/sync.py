"""The wall time of syncing one message, against git's own for one file; and a crowd that syncs at once."""

import time
from contextlib import nullcontext
from functools import cache, partial

from measuring import Row, fresh_text, ratio, wall_ms
from network import distant_daemon
from remotes import SYNC_REF
from sandboxes import Checkout
from scene import Scene, busy_year, lines_of

SHORT, LONG = 2, 10_000  # earlier syncs
EVENTS_A_SYNC = 5
ROUND_TRIP_MS = 50
TURNS = 11
CROWD = 20


def one_message(syncs: int, distant: bool, scene: Scene) -> tuple[float, str]:
    (ours, remote), (bare, bare_remote) = synced_clone(scene, syncs), _plain_clone(scene)

    def sync() -> float:
        ours.fox("send", "dev", fresh_text(), "--as", "bob")
        return wall_ms(ours, ["foxroom", "sync"])

    def fetch_and_push() -> float:
        bare.write(f"{time.time_ns()}.txt", "The retry path looks safe to me.\n")
        bare.commit_all()
        return wall_ms(bare, ["git", "fetch", "--quiet"], ["git", "push", "--quiet", "origin", "main"])

    with distant_daemon(scene.sandbox, ROUND_TRIP_MS) if distant else nullcontext(scene.sandbox.root.as_uri()) as url:
        ours.git("remote", "set-url", "origin", f"{url}/{remote}")
        bare.git("remote", "set-url", "origin", f"{url}/{bare_remote}")
        return ratio(sync, fetch_and_push, TURNS)


def crowd(scene: Scene) -> tuple[float, str]:
    first, remote = synced_clone(scene, SHORT)
    clones = [Checkout(scene.sandbox, scene.sandbox.root / f"crowd-{number}") for number in range(CROWD)]
    for clone in clones:
        scene.sandbox.outside.git("clone", "--quiet", (scene.sandbox.root / remote).as_uri(), clone.path)
        clone.fox("sync")
        clone.fox("send", "dev", clone.path.name, "--as", "bob")
    start = time.perf_counter()
    codes = [process.wait() for process in [clone.start("sync") for clone in clones]]
    seconds = time.perf_counter() - start
    first.git("remote", "set-url", "origin", (scene.sandbox.root / remote).as_uri())
    first.fox("sync")
    arrived = [entry["body"] for entry in first.json("read", "dev")]
    failed = sum(code != 0 or arrived.count(clone.path.name) != 1 for clone, code in zip(clones, codes, strict=True))
    return failed, f"the last ended after {seconds:.1f} s"


@cache
def synced_clone(scene: Scene, syncs: int) -> tuple[Checkout, str]:
    """With the name of its remote, whose sync branch has this many commits from the past year."""
    checkout, remote = _published(scene, f"synced-{syncs}")
    checkout.fox("init")
    history = busy_year(syncs * EVENTS_A_SYNC)
    checkout.add_segment("first", history[0])
    script = []
    for start in range(0, len(history), EVENTS_A_SYNC):
        part = history[start : start + EVENTS_A_SYNC]
        lines, path = lines_of(part), f"{part[0]['at'][:10]}/{part[0]['id']}@dev.jsonl"
        script.append(f"commit {SYNC_REF}\ncommitter A <a@example.com> {part[0]['clock'] // 1000} +0000\ndata 0\n")
        script += [] if start else [f"from {checkout.json('sync')['id']}\n"]
        script.append(f"M 100644 inline {path}\ndata {len(lines)}\n{lines}\n")
    checkout.git("--git-dir", scene.sandbox.root / remote, "fast-import", "--quiet", stdin="".join(script))
    checkout.fox("sync")
    return checkout, remote


@cache
def _plain_clone(scene: Scene) -> tuple[Checkout, str]:
    """The baseline always has a short history."""
    return _published(scene, "plain")


def _published(scene: Scene, name: str) -> tuple[Checkout, str]:
    checkout, remote = scene.sandbox.repository(name), scene.sandbox.root / f"{name}.git"
    checkout.commit_all()
    checkout.git("clone", "--quiet", "--bare", ".", remote)
    checkout.git("remote", "add", "origin", remote.as_uri())
    return checkout, remote.name


ROWS = [
    *(
        Row(f"one message after {syncs:,} syncs, {where}", 2, "{:.2f}x", partial(one_message, syncs, distant))
        for where, distant in ((f"{ROUND_TRIP_MS} ms round trip", True), ("file://", False))
        for syncs in (SHORT, LONG)
    ),
    Row(f"{CROWD} clones at once", 0, "{:.0f} failed", crowd),
]
