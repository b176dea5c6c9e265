"""Looking for conflicts among eight large worktrees."""

import time
from functools import cache
from itertools import count
from statistics import median

from hook_runner import Agent
from idle import share_of_loop
from landings import start
from measuring import Row, ratio, wall_ms
from sandboxes import Background, Checkout, wait_for
from scene import MANY_FILES, Scene

WORKTREES, TURNS = 8, 7
_numbers = count()


@cache
def worktrees(scene: Scene) -> list[Checkout]:
    """Each has changed a file of its own, and two of them the same line."""
    trees = [start(scene.many_files, f"w{number}")[1] for number in range(WORKTREES)]
    for number, tree in enumerate(trees):
        tree.git("status")  # as in daily use, its index knows the files' times
        tree.write(f"src/0/{number}/{50 * number}.py", "VALUE = None\n")
    for tree in trees[:2]:
        tree.write("app.py", f"print({tree.path.name!r})\n")
    return trees


def against_status(scene: Scene) -> tuple[float, str]:
    trees = worktrees(scene)
    assert len(scene.many_files.json("conflicts")) == 1
    statuses = [["git", "-C", str(tree.path), "status", "--porcelain"] for tree in trees]
    return ratio(lambda: wall_ms(trees[0], ["foxroom", "conflicts"]), lambda: wall_ms(trees[0], *statuses), TURNS)


@cache
def team(scene: Scene) -> tuple[list[Agent], Background]:
    agents = [Agent(tree, name=tree.path.name, session=tree.path.name).at_work() for tree in worktrees(scene)]
    return agents, scene.many_files.loop()


def until_it_hears(scene: Scene) -> tuple[float, str]:
    """From the second edit of a file to the step at which its agent is told."""
    first, second = team(scene)[0][2:4]
    seconds = []
    for _ in range(TURNS):
        name = f"new-{next(_numbers)}.py"
        first.checkout.write(name, "first\n")
        first.hears()
        began = time.perf_counter()
        second.checkout.write(name, "second\n")
        wait_for(lambda name=name: name in second.hears(), "the warning")
        seconds.append(time.perf_counter() - began)
    return median(seconds), f"at worst {max(seconds):.1f} s"


ROWS = [
    Row(
        f"`conflicts`, {WORKTREES} worktrees of {MANY_FILES:,} files, against `git status` in each",
        1.5,
        "{:.2f}x",
        against_status,
    ),
    Row("an agent among them hears of a conflict", 2, "{:.1f} s", until_it_hears),
    Row("idle loop, with those agents", 1, "{:.2f}%", lambda scene: share_of_loop(team(scene)[1])),
]
