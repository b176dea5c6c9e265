"""A long run of the fuzzing that the tests run briefly, and a search for input whose cost outgrows its size."""

import os
import random
import shutil
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from unittest import mock

from every_event import without_rooms
from measuring import Row
from mutating import pump, pumped
from odd_rooms import ROUNDS
from parsers import PARSERS, fuzz, parse
from sandboxes import Sandbox
from scene import Scene

FIRST_SEED = 100  # the tests have those below
SECONDS_A_PARSER, SECONDS_A_ROUND, AT_ONCE = 2, 8, 100
SMALL, GROWTH = 4000, 8  # bytes, and how many times larger the second input is
TOO_QUICK_TO_TELL = 0.002  # seconds


def seeds_for(seconds: float) -> Iterator[int]:
    """Of this process's CPU time, so that a busy machine does as much."""
    end = time.process_time() + seconds
    for seed in count(FIRST_SEED):
        if time.process_time() >= end:
            return
        yield seed


def faults_in_parsers(_: Scene) -> tuple[float, str]:
    faults = inputs = 0
    for name in PARSERS:
        for seed in seeds_for(SECONDS_A_PARSER):
            inputs += AT_ONCE
            try:
                fuzz(name, seed, AT_ONCE)
            except Exception:
                faults += 1
                traceback.print_exc()
    return faults, f"{inputs:,} inputs to {len(PARSERS)} parsers"


def faults_in_rooms(scene: Scene) -> tuple[float, str]:
    faults, rounds = 0, dict.fromkeys(ROUNDS, 0)
    for name, play in ROUNDS.items():
        for seed in seeds_for(SECONDS_A_ROUND):
            rounds[name] += 1
            (root := scene.sandbox.root / "fuzzing").mkdir()
            with closing(Sandbox(root)) as sandbox:
                environment = {**sandbox.environment, "FOXROOM_ACTOR": "bob"}
                try:
                    with mock.patch.dict(os.environ, environment, clear=True):
                        play(without_rooms(sandbox), random.Random(seed))
                except Exception:
                    faults += 1
                    print(f"{name}, seed {seed}:\n{traceback.format_exc()}", file=sys.stderr)
            shutil.rmtree(root)
    return faults, "rooms with odd " + ", ".join(f"{name}: {done}" for name, done in rounds.items())


def inputs_that_outgrow(_: Scene) -> tuple[float, str]:
    found = tried = 0
    for name, (_parser, good) in PARSERS.items():
        for seed in seeds_for(SECONDS_A_PARSER):
            chance = random.Random(seed)
            parts = pump(chance, chance.choice(good))
            tried += 1
            if all(outgrows(name, parts) for _ in range(3)):  # once may be noise
                found += 1
                print(f"{name}: {parts}", file=sys.stderr)
    return found, f"of {tried:,} with a piece repeated; {GROWTH} times the size may take {3 * GROWTH} times as long"


def outgrows(name: str, parts: tuple[bytes, bytes, bytes]) -> bool:
    def cost(size: int) -> float:
        data, start = pumped(*parts, size), time.process_time()
        parse(name, data)
        return time.process_time() - start

    small = cost(SMALL)
    return small > TOO_QUICK_TO_TELL and cost(GROWTH * SMALL) > 3 * GROWTH * small


ROWS = [
    Row("parsers", 0, "{:.0f} faults", faults_in_parsers),
    Row("rooms", 0, "{:.0f} faults", faults_in_rooms),
    Row("time that outgrows input", 0, "{:.0f} inputs", inputs_that_outgrow),
]
