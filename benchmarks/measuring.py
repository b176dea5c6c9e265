"""Rows, and what a command costs."""

import compileall
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

import click
from sandboxes import Checkout
from scene import Scene

import foxroom

TURNS = 31
FRESH_TEXT = "<text>"  # in a command: other words on each run, since an agent's repeat is refused
EVERYDAY = {
    "send": ["foxroom", "send", "dev", FRESH_TEXT, "--to", "ann", "--as", "bob"],
    "read": ["foxroom", "read", "dev", "--as", "bob"],
    "inbox": ["foxroom", "inbox", "dev", "--as", "bob"],
    "task list": ["foxroom", "task", "list", "dev", "--as", "bob"],
}

# A child's peak memory starts at its parent's size. This parent is smaller than anything that it measures.
_LAUNCHER = """\
import os, sys
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""

_numbers = count()

T = TypeVar("T")
Run = tuple[Checkout, list[str]]


class Row(NamedTuple):
    name: str
    goal: float | None  # at most this, unless `at_least`
    unit: str  # a format for the figure
    measure: Callable[[Scene], tuple[float, str]]  # the figure, and a detail
    at_least: bool = False

    def verdict(self, value: float) -> tuple[str, str]:
        """The goal, and whether it is met."""
        if self.goal is None:
            return "", ""
        is_met = value >= self.goal if self.at_least else value <= self.goal
        return "at least " * self.at_least + self.unit.format(self.goal), "yes" if is_met else "**no**"


class Cost(NamedTuple):
    cpu_ms: float
    peak_mb: float


def fresh_text() -> str:
    return f"Retry path {next(_numbers)} looks safe to me."


def cost_of(checkout: Checkout, command: list[str], stdin: str = "") -> Cost:
    command = [fresh_text() if word == FRESH_TEXT else word for word in command]
    seconds, peak = checkout.run(sys.executable, "-I", "-S", "-c", _LAUNCHER, *command, stdin=stdin).stdout.split()
    return Cost(float(seconds) * 1000, int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6)


def cpu_ratio(subject: Run, baseline: Run) -> tuple[float, str]:
    return ratio(lambda: cost_of(*subject).cpu_ms, lambda: cost_of(*baseline).cpu_ms, TURNS)


def wall_ms(checkout: Checkout, *commands: list[str]) -> float:
    start = time.perf_counter()
    for command in commands:
        checkout.run(*command)
    return (time.perf_counter() - start) * 1000


def ratio(subject: Callable[[], float], baseline: Callable[[], float], turns: int) -> tuple[float, str]:
    return ratio_of(*in_turns([subject, baseline], turns))


def in_turns(sides: Sequence[Callable[[], T]], turns: int) -> list[tuple[T, ...]]:
    """Each side's figures. In turns, a change in the machine's load reaches all. Two more turns first warm up."""
    return list(zip(*[[side() for side in sides] for _ in range(2 + turns)][2:], strict=True))


def ratio_of(subject: Sequence[float], baseline: Sequence[float]) -> tuple[float, str]:
    ratios = (ours / theirs for ours, theirs in zip(subject, baseline, strict=True))
    return median(ratios), f"{median(subject):.1f} ms against {median(baseline):.1f} ms"


def compile_bytecode() -> None:
    for package in (foxroom, click):
        compileall.compile_dir(Path(package.__file__).parent, quiet=1)


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    git = subprocess.run(["git", "--version"], capture_output=True, text=True, check=True).stdout.split()[2]
    return (
        f"Machine: {model[1] if model else platform.machine()}, {os.cpu_count()} cores, {platform.system()}, "
        f"Python {platform.python_version()}, git {git}. Load average at the end: {os.getloadavg()[0]:.1f}."
    )
