"""The loop's live sync: polling the remote, and batching pushes."""

import os
import random
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from foxroom.core.errors import FoxroomError
from foxroom.git.remote import Rejected
from foxroom.store import layout
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.exchange import Synced, sync

POLL = 10.0  # seconds; also the least time between pushes, since hosts ask for no more than six a minute
LAST_PUSH_PATIENCE = 10.0  # seconds
_LONGEST_BACKOFF, _LONGEST_BATCH = 30, 6  # polls


_MAY_BE_CLAIMS = ("task.claimed", "story.moved")  # they are pushed at once, so that few races are lost


class Waiting(NamedTuple):
    events: bool
    claims: bool


class Schedule:
    """When to ask the remote and when to push. Time is passed in."""

    def __init__(self, poll: float, jitter: Callable[[], float]) -> None:
        self._poll, self._jitter = poll, jitter
        self._next_poll = self._last_push = self._branch_moved = float("-inf")
        self._failures = 0

    def may_push(self, waiting: Waiting, now: float) -> bool:
        return self._push_due(waiting) <= now

    def due(self, waiting: Waiting) -> float:
        return self._next_poll if self._failures else min(self._next_poll, self._push_due(waiting))

    def worked(self, now: float, result: Synced) -> None:
        self._failures, self._next_poll = 0, now + self._poll * self._jitter()
        self._last_push = now if result.sent else self._last_push
        self._branch_moved = now if result.sent or result.received else self._branch_moved

    def failed(self, now: float) -> None:
        self._failures = min(self._failures + 1, 10)
        self._next_poll = now + self._poll * min(2 ** (self._failures - 1), _LONGEST_BACKOFF) * self._jitter()

    def _push_due(self, waiting: Waiting) -> float:
        """Return when to push next.

        A host's limit is for the whole repository, so other machines' pushes count too, up to a point.
        """
        if waiting.claims:
            return float("-inf")
        quiet = min(self._branch_moved + self._poll / 2, self._last_push + self._poll * _LONGEST_BATCH)
        return max(quiet, self._last_push + self._poll) if waiting.events else float("inf")


class Syncer(threading.Thread):
    def __init__(self, store: Store, poll: float, on_sync: Callable[[Synced], None]) -> None:
        super().__init__()
        self._store, self._on_sync = store, on_sync
        self._schedule = Schedule(poll, lambda: random.uniform(0.8, 1.2))
        self._stopping, self._nudged = threading.Event(), threading.Event()
        self._rejected, self._problem = False, ""

    def nudge(self) -> None:
        self._nudged.set()

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self.nudge()
        self.join()
        self._push_the_rest()

    def _push_the_rest(self) -> None:
        """Give the remote what is waiting, unless that takes so long that the loop would seem not to end."""
        given_up = threading.Event()
        timer = threading.Timer(LAST_PUSH_PATIENCE, given_up.set)
        timer.start()
        try:
            if os.path.isdir(self._store.folder) and self._store.run(self._waiting).events:
                self._on_sync(sync(self._store, stopping=given_up))
        except (FoxroomError, OSError) as error:
            self._store.warn(f"What was waiting is not pushed. {error}")
        finally:
            timer.cancel()

    def run(self) -> None:
        while not self._stopping.is_set():
            self._nudged.clear()
            waiting = Waiting(False, False)
            if not os.path.isdir(self._store.folder):  # the repository is being deleted
                self._stopping.wait(1)
                continue
            try:
                waiting = self._store.run(self._waiting)
                if self._schedule.due(waiting) <= time.monotonic():
                    self._sync(self._schedule.may_push(waiting, time.monotonic()))
                    continue
            except (FoxroomError, OSError) as error:
                self._failed(error)
            self._nudged.wait(max(0, self._schedule.due(waiting) - time.monotonic()))

    def _waiting(self, session: Session) -> Waiting:
        # After a host's refusal nothing is pushed, until a `foxroom sync` by hand has got through.
        self._rejected = self._rejected and bool(session.local.get(layout.SYNC_STATE).get("rejected"))
        events = not self._rejected and bool(session.outgoing.unsynced(1))
        return Waiting(events, events and any(map(session.outgoing.has_unsynced, _MAY_BE_CLAIMS)))

    def _sync(self, push: bool) -> None:
        result = sync(self._store, push=push, stopping=self._stopping)
        self._schedule.worked(time.monotonic(), result)
        self._problem = ""
        if result.sent or result.received:
            self._on_sync(result)

    def _failed(self, error: Exception) -> None:
        self._schedule.failed(time.monotonic())
        self._rejected |= isinstance(error, Rejected)
        kind = getattr(error, "code", "system_error")  # not the text, in which git may put a time
        if kind != self._problem and not self._stopping.is_set():
            self._problem = kind
            self._store.warn(str(error))
