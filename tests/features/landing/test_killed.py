"""`kill -9` at the steps of a landing: no commit is lost, none lands twice, and the base is always green."""

import os
import random
import shutil

import pytest
from fault_injection import KILL, launcher
from landings import files_on, finish, land, with_check

MOST_STEPS = None if os.environ.get("FOXROOM_KILL_EVERYWHERE") else 12


@pytest.mark.parametrize("base", ["", "night"])
def test_the_next_landing_finishes_what_a_killed_one_began(sandbox, work, base):
    work.room("lead").patch(base=base)
    with_check(work)
    good, _ = finish(work, "ann")
    bad, _ = finish(work, "bob", {"bob.txt": "broken\n"})
    folders = [work.path, sandbox.root / "work.worktrees"]
    shutil.copytree(work.path, saved := sandbox.root / "saved")
    with launcher(sandbox) as launch:
        steps = range(1, launch(work, ["land"]).steps)
        for step in sorted(random.Random(1).sample(steps, MOST_STEPS or len(steps))):
            for folder in folders:
                shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(saved, work.path)
            launch(work, ["land"], KILL, step)
            assert "bob.txt" not in work.git("ls-tree", base or "main", expect=None), step
            land(work)
            assert files_on(work, base or "main") == ["ann.txt"], step
            assert work.git("log", base or "main").count("Closes-Task") == 1, step
            assert (work.task(good).checked, work.task(bad).returns, work.tracked_changes()) == (True, 1, []), step
