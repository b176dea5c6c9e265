"""The loop's thread that lands work where `foxroom.land` is set. A long check delays no delivery."""

import os
import threading
import time
from collections.abc import Callable

from foxroom.core.errors import FoxroomError
from foxroom.features.landing.base import bases_of
from foxroom.features.landing.checking import Checker
from foxroom.features.landing.operations import Queue, Wishes
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.queries import unmerged_tasks
from foxroom.features.worktrees.commands import Runner
from foxroom.git.program import unattended
from foxroom.git.settings import Settings, loop_lands
from foxroom.git.stamps import refs_stamp
from foxroom.store.session import Session
from foxroom.store.store import Store

_LOOK_EVERY, _RETRY_AFTER, _FETCH_EVERY = 2.0, 10.0, 300.0  # seconds


class Lander(threading.Thread):
    def __init__(self, store: Store, only: str | None, on_problem: Callable[[FoxroomError], None]) -> None:
        super().__init__()
        self._store, self._only, self._on_problem = store, only, on_problem
        self._stopping, self._news = threading.Event(), threading.Event()
        self._checker = Checker(store, Runner(lambda _: None, self._stopping))
        self._watched: list[str] = []
        self._stamp: object = None
        self._queues: object = None
        self._again_at, self._is_on = float("inf"), False

    def nudge(self) -> None:
        self._news.set()

    def __enter__(self) -> "Lander":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._news.set()
        self.join()

    def run(self) -> None:
        has_news = True
        while not self._stopping.is_set():
            try:
                with unattended(self._stopping):
                    self._land_if_due(has_news)
            except (FoxroomError, OSError) as error:
                self._again_at = time.monotonic() + 6 * _RETRY_AFTER
                if not self._stopping.is_set() and os.path.isdir(self._store.folder):
                    self._on_problem(
                        error
                        if isinstance(error, FoxroomError)
                        else FoxroomError("system_error", f"Could not land: {error}.", "")
                    )
            if has_news := self._news.wait(_LOOK_EVERY):
                self._news.clear()

    def _land_if_due(self, has_news: bool) -> None:
        """Land when the queue, a base or git's config has changed. With none of that, it only looks at a few files."""
        checkout = self._store.checkout
        stamp = refs_stamp(checkout, self._watched)
        is_due = stamp != self._stamp or time.monotonic() >= self._again_at
        if is_due:
            self._stamp, self._again_at = stamp, float("inf")
            self._is_on = loop_lands(checkout)
        if not (self._is_on and (is_due or has_news)):
            return
        queues = self._store.run(self._read_queues)
        if not is_due and queues == self._queues:
            return
        self._queues, push = queues, Settings(checkout).is_on("foxroom.landpush")
        for room in queues:
            queue = Queue(self._store, room, Wishes(push=push), self._checker)
            queue.run(self._stopping)
            if queue.is_stuck or push:
                pause = _RETRY_AFTER if queue.is_stuck else _FETCH_EVERY
                self._again_at = min(self._again_at, time.monotonic() + pause)

    def _read_queues(self, session: Session) -> dict[str, object]:
        """Return what waits in each room that has work to land, or a base of its own to keep up."""
        rooms = [get_room(session, name) for name in session.timeline.rooms() if self._only in (None, name)]
        waiting = {room: unmerged_tasks(session, room) for room in rooms if not room.closed}
        busy = {room: tasks for room, tasks in waiting.items() if tasks or room.base}
        self._watched = sorted({ref for room in busy for ref in bases_of(session.checkout, room).watched})
        return {
            room.id: (room, [(one.completion, one.commit, one.reviewer) for one in tasks])
            for room, tasks in busy.items()
        }
