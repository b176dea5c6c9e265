"""Long runs of the simulation that the tests run briefly."""

import os
import sys
from contextlib import closing
from functools import partial
from unittest import mock

from measuring import Row
from sandboxes import Sandbox
from scene import Scene
from simulation import simulate

SEEDS, STEPS = (11, 12, 13), 1000


def faults_of(seed: int, scene: Scene) -> tuple[float, str]:
    (root := scene.sandbox.root / f"simulation-{seed}").mkdir()
    with closing(Sandbox(root)) as sandbox, mock.patch.dict(os.environ, sandbox.environment, clear=True):
        simulation, faults = simulate(sandbox, seed, STEPS)
    sys.stderr.writelines(f"{fault}\n" for fault in faults)
    done = simulation.done
    return len(faults), (
        f"{len(simulation.acknowledged)} writes, {done['sync']} syncs, {done['rebase']} rebases, "
        f"{done['squash']} squashes, {done['task file conflict']} conflicts in task files"
    )


ROWS = [Row(f"seed {seed}, {STEPS:,} steps", 0, "{:.0f} faults", partial(faults_of, seed)) for seed in SEEDS]
