"""The long run of kills. For each command: every step in turn, and then random moments."""

import os
import sys
import traceback
from contextlib import closing
from functools import partial
from itertools import islice
from random import Random
from unittest import mock

from fault_injection import KILL, KILL_GROUP, launcher
from interrupted_commands import (
    Commit,
    ConfirmedClaim,
    Delivery,
    FirstCommand,
    HookDelivery,
    Ordeal,
    Rebuild,
    Send,
    SendToANewSegment,
    Sync,
    TaskEdit,
)
from measuring import Row
from sandboxes import Sandbox
from scene import Scene

KILLS = {
    Send: 60,
    SendToANewSegment: 60,
    TaskEdit: 60,
    Commit: 150,
    Sync: 130,
    ConfirmedClaim: 120,
    Rebuild: 120,
    FirstCommand: 150,
    Delivery: 150,
    HookDelivery: 120,
}


def faults_of(kind: type[Ordeal], scene: Scene) -> tuple[float, str]:
    (root := scene.sandbox.root / kind.__name__).mkdir()
    with (
        closing(Sandbox(root)) as sandbox,
        mock.patch.dict(os.environ, sandbox.environment, clear=True),
        launcher(sandbox) as launch,
    ):
        ordeal = kind(sandbox.team(), launch)
        try:
            in_turn = [outcome for outcome in ordeal.at_every_step(KILL) if outcome.was_killed]
            at_random = list(islice(ordeal.at_random_steps(KILL_GROUP, Random(9)), max(KILLS[kind] - len(in_turn), 20)))
            ordeal.work.git("fsck", "--no-dangling")
        except Exception:
            traceback.print_exc(file=sys.stderr)
            return 1, "stopped at the first"
    kills = len(in_turn) + len(at_random)
    return 0, f"{kills} kills: {len(in_turn)} steps in turn, {len(at_random)} of the whole process group"


ROWS = [Row(kind.__name__, 0, "{:.0f} faults", partial(faults_of, kind)) for kind in KILLS]
