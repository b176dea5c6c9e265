"""The loop's thread that looks for conflicts. It looks only after an agent's step, and so rests when they do."""

import threading
import time
from collections.abc import Callable
from functools import partial

from foxroom.core.errors import FoxroomError
from foxroom.features.conflicts import notices
from foxroom.features.conflicts.finding import Finder
from foxroom.features.members.admission import ALIVE
from foxroom.features.members.agent_records import AGENT
from foxroom.store.store import Store

_LOOK_EVERY, _WITH_NO_AGENT = 0.3, 2.0  # seconds


class ConflictWatch(threading.Thread):
    def __init__(self, store: Store, on_problem: Callable[[FoxroomError], None]) -> None:
        super().__init__()
        self._store, self._on_problem, self._stopping = store, on_problem, threading.Event()

    def __enter__(self) -> "ConflictWatch":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self.join()

    def run(self) -> None:
        finder, local = Finder(self._store, lambda _: None), self._store.local
        seen: dict[str, int | None] = {}
        pause = 0.0
        while not self._stopping.wait(pause):
            began = time.monotonic()
            try:
                before, seen = seen, {name: local.touched_ms(ALIVE, name) for name in local.keys_under(AGENT)}
                if active := [name for name in seen if seen[name] != before.get(name)]:
                    self._store.run(partial(notices.note, found=finder.look(active)))
            except FoxroomError as error:
                self._on_problem(error)
            except OSError:  # a worktree, or the repository, is being deleted
                pass
            pause = max(_LOOK_EVERY if seen else _WITH_NO_AGENT, time.monotonic() - began)
