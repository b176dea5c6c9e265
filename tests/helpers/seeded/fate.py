"""Time and ids that follow from a simulation's seed. The environment says where the simulation stands."""

import os
import sys
import time
from collections import Counter
from hashlib import sha256
from types import SimpleNamespace
from unittest import mock

from foxroom.core import clock, ids

MOMENT, NOW_MS = "SIMULATED_MOMENT", "SIMULATED_NOW_MS"


class Fate:
    def __init__(self, program):
        self._program, self._drawn = program, Counter()

    def patches(self):
        times = SimpleNamespace(time_ns=self._time_ns, strftime=time.strftime, gmtime=time.gmtime)
        return mock.patch.object(clock, "time", times), mock.patch.object(
            ids, "os", SimpleNamespace(urandom=self._draw)
        )

    def _time_ns(self):
        return int(os.environ[NOW_MS]) * 10**6

    def _draw(self, size):
        """Each module has a sequence of its own, so that the names of temporary files use up no event's id."""
        key = self._program, os.environ[MOMENT], sys._getframe(2).f_globals["__name__"]
        self._drawn[key] += 1
        return sha256(repr((key, self._drawn[key])).encode()).digest()[:size]
