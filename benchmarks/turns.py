"""What a day of four agents costs in turns, here and in the last release, and how soon an ACP agent has a message."""

import sys
import time
from functools import cache
from statistics import median
from typing import NamedTuple

import acp_agent
from hook_runner import context_in, payload
from landings import commit
from measuring import Row
from sandboxes import SOURCE, Checkout, wait_for
from scene import Scene
from stand_in_agent import logged

RELEASE, TASKS, TEAM = "874e1f3", 8, ("lead", "ann", "bob", "cy")  # cy has no part in the work


class Wake(NamedTuple):
    member: str
    text: str

    @property
    def is_for_them(self) -> bool:
        is_a_result = self.member == "lead" and ("has landed" in self.text or "completed task" in self.text)
        return " to you" in self.text or is_a_result


@cache
def day(scene: Scene, *, released: bool) -> list[Wake]:
    """After each command, every agent comes to the end of a turn. A hook that keeps it going is a wake."""
    work, wakes = scene.sandbox.repository(f"day-{released}"), []
    old = scene.sandbox.root / "release"
    if released:
        old.mkdir()
        work.run("sh", "-c", f"git -C {SOURCE} archive {RELEASE} | tar -xC {old}")

    def fox(checkout: Checkout, member: str, *words: str, stdin: str = "") -> str:
        environment = {"FOXROOM_ACTOR": member, "PYTHONPATH": str(old if released else SOURCE)}
        return checkout.run(sys.executable, "-P", "-m", "foxroom", *words, stdin=stdin, env=environment).stdout

    def hook(member: str, event: str) -> str:
        return context_in(fox(work, member, "agent-hook", "claude", stdin=payload(work, event, f"session-{member}")))

    def act(checkout: Checkout, member: str, *words: str) -> str:
        said = fox(checkout, member, *words)
        for name in TEAM:
            if text := hook(name, "Stop"):
                wakes.append(Wake(name, text))
                fox(work, name, "presence", "idle")
        return said

    for member, *words in (
        ("lead", "init"),
        ("lead", "create", "dev"),
        *((name, "join", "dev", name) for name in TEAM),
    ):
        fox(work, member, *words)
    fox(work, "lead", "patch", "dev", "--digest-delay", "0", "--loop-guard", "0")
    work.git("config", "foxroom.land", "true")
    work.commit_all()
    for name in TEAM:
        fox(work, name, "read", "dev")
        hook(name, "SessionStart")
    for number in range(TASKS):
        owner, other = ("ann", "bob") if number % 2 else ("bob", "ann")
        tree = work.worktree(f"task-{released}-{number}")
        id = act(work, "lead", "task", "add", "dev", "--title", f"Change {number}").split()[0]
        act(work, "lead", "task", "assign", "dev", id, "--to", owner)
        act(tree, owner, "task", "claim", "dev", id)
        if number % 2:
            asked = act(tree, owner, "send", "dev", f"@{other} does change {number} touch yours?").split()[1]
            act(work, other, "send", "dev", f"Change {number} does not.", "--reply-to", asked)
        commit(tree, {f"{number}.txt": "fine\n"})
        act(tree, owner, "task", "complete", "dev", id)
        if released:
            work.git("merge", "--quiet", "--no-edit", tree.path.name)
        else:
            act(work, "ada@example.com", "land", "dev")
    return wakes


def beside_the_release(measure):
    def row(scene: Scene) -> tuple[float, str]:
        return measure(day(scene, released=False)), f"{measure(day(scene, released=True)):.1f} in the last release"

    return row


def to_an_acp_agent(scene: Scene) -> tuple[float, str]:
    work, delays = scene.sandbox.team("hosted"), []
    work.allow_floods()
    work.fox("agent", "spawn", "--acp", "--name", "zed", "--room", "dev", "--", *acp_agent.COMMAND)
    log = scene.sandbox.root / "turns-zed"
    for number in range(31):
        wait_for(lambda: work.project().agents.get("zed").activity == "idle", "it to rest")
        time.sleep(0.2)  # for its host to go back to waiting
        work.room("ann").send(f"Message {number}", to="zed")
        stored = time.time()
        time.sleep(0.2)
        wait_for(lambda number=number: len(logged(scene.sandbox, "zed", "turn")) > number, "the turn")
        delays.append(1000 * (log.stat().st_mtime - stored))
    work.fox("agent", "stop", "zed")
    return median(delays), f"at worst {max(delays):.0f} ms"


ROWS = [
    Row("wakes for each landed task", None, "{:.1f}", beside_the_release(lambda wakes: len(wakes) / TASKS)),
    Row(
        "bytes delivered for each",
        None,
        "{:.0f}",
        beside_the_release(lambda wakes: sum(len(one.text.encode()) for one in wakes) / TASKS),
    ),
    Row(
        "wakes that carry something for their recipient",
        95,
        "{:.0f}%",
        beside_the_release(lambda wakes: 100 * sum(one.is_for_them for one in wakes) / len(wakes)),
        at_least=True,
    ),
    Row(
        "wakes of a bystander", 0, "{:.0f}", beside_the_release(lambda wakes: sum(one.member == "cy" for one in wakes))
    ),
    Row("a stored message reaches an idle ACP agent", 30, "{:.0f} ms", to_an_acp_agent),
]
