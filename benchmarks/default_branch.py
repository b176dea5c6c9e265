"""What reading the default branch costs: one walk of its history for a clone, and then only what is new."""

from functools import cache, partial

from measuring import EVERYDAY, Row, cost_of, cpu_ratio, ratio
from sandboxes import Checkout
from scene import Scene

LONG, SHORT, TASKS = 10_000, 10, 100


@cache
def history_of(scene: Scene, commits: int) -> Checkout:
    checkout = scene.sandbox.team(f"commits-{commits}")
    checkout.allow_floods()
    ids = [checkout.room("lead").tasks.add(f"Task {number}").id for number in range(TASKS)]
    checkout.commit_all()
    start, script = int(checkout.git("log", "-1", "--format=%ct")), []
    for number in range(commits):
        path, text = f"src/{number % 500}.py", f"{number}\n"
        if number % 10 == 0:
            file = checkout.task_file(ids[number // 10 % TASKS])
            path, text = file.relative_to(checkout.path), file.read_text().replace("Task", f"Edit {number} of task")
        script.append(f"commit refs/heads/main\ncommitter Ada <ada@example.com> {start + number} +0000\ndata 4\nWork\n")
        script.append(
            "from refs/heads/main^0\n" * (number == 0) + f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"
        )
    checkout.git("fast-import", "--quiet", stdin="".join(script))
    checkout.git("reset", "--quiet", "--hard")
    assert checkout.task(ids[0]).title.startswith("Edit")
    return checkout


def everyday(command: list[str], scene: Scene) -> tuple[float, str]:
    return cpu_ratio((history_of(scene, LONG), command), (history_of(scene, SHORT), command))


def after_a_commit(scene: Scene) -> tuple[float, str]:
    def cost(commits: int) -> float:
        checkout = history_of(scene, commits)
        file = min(checkout.path.glob(".foxroom/rooms/dev/tasks/*"))
        file.write_text(file.read_text().replace("title: ", "title: X"))
        checkout.commit_all()
        return cost_of(checkout, EVERYDAY["task list"]).cpu_ms

    return ratio(partial(cost, LONG), partial(cost, SHORT), 11)


def first_look(scene: Scene) -> tuple[float, str]:
    checkout = history_of(scene, LONG)

    def cost() -> float:
        (checkout.state_folder / "index.sqlite").unlink()
        return cost_of(checkout, EVERYDAY["task list"]).cpu_ms

    return ratio(cost, lambda: cost_of(checkout, ["git", "log", "--raw"]).cpu_ms, 3)


ROWS = [
    *(
        Row(f"`{name}`, {LONG:,} commits against {SHORT}", 1.2, "{:.2f}x", partial(everyday, command))
        for name, command in EVERYDAY.items()
    ),
    Row(f"`task list` after a new hand edit, {LONG:,} commits against {SHORT}", 1.2, "{:.2f}x", after_a_commit),
    Row(f"the first command after {LONG:,} commits, against `git log --raw`", None, "{:.1f}x", first_look),
]
