"""How many runs of the check a queue takes, and what a landing costs beside a plain merge."""

import time
from itertools import count

from landings import commit, finish, land, with_check
from measuring import Row, ratio, wall_ms
from scene import MANY_FILES, Scene

CHANGES, CHECK_SECONDS, TURNS = 16, 1, 5
_numbers = count()


def runs_of_the_check(scene: Scene, broken: int | None) -> tuple[float, str]:
    """All at once, beside the same changes landed one by one."""
    figures = []
    for one_by_one in (False, True):
        work = scene.sandbox.team(f"queue-{next(_numbers)}")
        runs = with_check(work, f"sleep {CHECK_SECONDS}; ! grep -l broken *.txt")
        texts = ["broken\n" if number == broken else "fine\n" for number in range(CHANGES)]
        ids = [finish(work, f"a{next(_numbers)}", {f"{number}.txt": text})[0] for number, text in enumerate(texts)]
        began = time.perf_counter()
        outcomes = [land(work, id)[id] for id in ids] if one_by_one else list(land(work).values())
        assert outcomes.count("landed") == CHANGES - (broken is not None)
        figures.append((runs(), time.perf_counter() - began))
    (batched, seconds), (single, single_seconds) = figures
    return (
        batched,
        f"{seconds:.1f} s with a check of {CHECK_SECONDS} s; one by one, {single} runs and {single_seconds:.1f} s",
    )


def against_a_merge(scene: Scene) -> tuple[float, str]:
    work = scene.many_files
    _, tree = finish(work, "ann")
    land(work)

    def change() -> None:
        tree.git("merge", "--quiet", "--ff-only", "main")
        commit(tree, {f"change-{next(_numbers)}.txt": "fine\n"})
        commit(work, {f"change-{next(_numbers)}.txt": "a colleague's\n"})

    def landing() -> float:
        id = work.room("lead").tasks.add("More").id
        tree.room("ann").tasks.claim(id)
        change()
        tree.room("ann").tasks.complete(id)
        return wall_ms(work, ["foxroom", "land"])

    def allowed() -> float:
        change()
        return 2 * wall_ms(work, ["git", "merge", "--no-edit", "ann"]) + wall_ms(work, ["foxroom", "info", "dev"])

    return ratio(landing, allowed, TURNS)


ROWS = [
    Row(f"{CHANGES} good changes", 1, "{:.0f} runs", lambda scene: runs_of_the_check(scene, None)),
    Row(f"one bad among {CHANGES}", 10, "{:.0f} runs", lambda scene: runs_of_the_check(scene, 11)),
    Row(f"one change, {MANY_FILES:,} files, against two merges and a start", 1, "{:.2f}x", against_a_merge),
]
