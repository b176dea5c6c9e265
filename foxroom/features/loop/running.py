"""The loop: one for each clone. It delivers to the members who are on this machine, and keeps the timers."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import NamedTuple

from filelock import FileLock, Timeout

from foxroom.core import clock, files
from foxroom.core.errors import FoxroomError
from foxroom.core.ids import random_id
from foxroom.features.conflicts.watch import ConflictWatch
from foxroom.features.delivery import outbox, wake_policy
from foxroom.features.delivery.courier import Trace, is_present, trace_if_no_target, urgent_first
from foxroom.features.delivery.dispatch import Dispatcher
from foxroom.features.landing.lander import Lander
from foxroom.features.loop import background
from foxroom.features.loop.duties import do_duties, served_rooms
from foxroom.features.loop.report import LOOP, loop_status
from foxroom.features.loop.shift_duty import signs_of_idleness
from foxroom.features.loop.syncing import POLL, Syncer
from foxroom.features.loop.timekeeper import Timekeeper
from foxroom.features.panes.bindings import Binding, routes
from foxroom.features.rooms.queries import get_room
from foxroom.features.timeline.entries import Entry
from foxroom.features.watching.home import Home, from_main_checkout
from foxroom.features.watching.watcher import SLOW_POLL, Watcher
from foxroom.git.settings import Settings
from foxroom.store import layout
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.exchange import Synced, remote_for

_THOROUGH_EVERY = 120.0  # seconds


class _Survey(NamedTuple):
    due: dict[Binding, object]
    pause: float  # until a digest is
    traces: list[Trace]
    has_news: bool
    idleness_changed: bool  # of an agent in a shift


class Loop:
    def __init__(
        self, store: Store, room: str | None, sync: bool | None, sync_interval: float | None, duties: bool
    ) -> None:
        self._store = from_main_checkout(store)
        self._room, self._duties = room, duties
        self._sync, self._sync_interval = sync, sync_interval or POLL
        self._syncs = False
        self._last_seen: object = None
        self._idleness: object = None
        self._watcher, self._repository = Watcher(self._store), Home(self._store)
        self._lock = FileLock(f"{store.folder}/{layout.LOOP_LOCK}")
        self._id, self._stopping = random_id(), False
        self._traced: dict[str, int] = {}
        self._last_problem = ""

    def run(
        self,
        on_ready: Callable[[], None] = lambda: None,
        on_trace: Callable[[Trace], None] = lambda _: None,
        on_sync: Callable[[Synced], None] = lambda _: None,
        on_entry: Callable[[Entry], None] = lambda _: None,
    ) -> None:
        """Run the loop until it is stopped, or the repository is deleted.

        `on_entry` hears of its reminders and nudges.
        """
        self._store.run(lambda session: self._room and get_room(session, self._room), thorough=True)
        self._syncs = self._should_sync()
        syncer = Syncer(self._store, self._sync_interval, on_sync) if self._syncs else None
        timekeeper = Timekeeper(
            self._store, self._room, self._duties, on_entry, self._report, self._watcher.wait_for_quiet
        )
        dispatcher = Dispatcher(self._store, on_trace, self._report, self._watcher.wake)
        lander = Lander(self._store, self._room, self._report) if self._duties else None
        self._take_lock()
        try:
            with self._repository, self._watcher, dispatcher, syncer or nullcontext():
                on_ready()
                with timekeeper, lander or nullcontext(), ConflictWatch(self._store, self._report):
                    self._serve(dispatcher, timekeeper, [one for one in (syncer, lander) if one], on_trace)
        finally:
            self._lock.release()

    def stop(self) -> None:
        """Let the deliveries under way finish. Safe in a signal handler."""
        self._stopping = True
        self._watcher.wake()

    def tick(self) -> list[Entry]:
        """Post the reminders, nudges and pulses that are due now, with no loop running. It delivers nothing."""
        return self._store.run(lambda session: do_duties(session, self._room, clock.now_ms())).entries

    def _should_sync(self) -> bool:
        if self._sync:
            remote_for(self._store)  # so that what can never work is said at once
        elif self._sync is None and self._store.run(lambda session: session.config.syncs_live):
            return Settings(self._store.checkout).remote is not None
        return bool(self._sync)

    def _take_lock(self) -> None:
        try:
            self._lock.acquire(timeout=0.5)  # `status` holds it for an instant to see whether a loop runs
            files.share(self._lock.lock_file)
        except Timeout:
            raise background.already_running(loop_status(self._store)) from None
        except OSError as error:
            raise FoxroomError("read_only", f"The loop cannot write: {error}.", "Run it outside the sandbox.") from None
        about = {"pid": os.getpid(), "room": self._room, "duties": self._duties, "log": background.own_log(self._store)}
        about |= {"syncs": self._syncs, "id": self._id, "started_at": clock.to_iso(clock.now_ms())}
        self._store.local.put(LOOP, value=about)

    def _serve(
        self,
        dispatcher: Dispatcher,
        timekeeper: Timekeeper,
        followers: list[Syncer | Lander],
        on_trace: Callable[[Trace], None],
    ) -> None:
        changed: set[str] = set()
        next_thorough = time.monotonic() + _THOROUGH_EVERY
        while (
            not self._stopping and self._repository.exists() and not background.is_asked_to_stop(self._store, self._id)
        ):
            if not timekeeper.alive:
                raise FoxroomError("loop_failed", "The loop's timers have failed.", "Start it again.")
            if thorough := time.monotonic() >= next_thorough:
                next_thorough = time.monotonic() + _THOROUGH_EVERY
                background.trim_log(self._store)
            pause = SLOW_POLL
            if survey := self._look(changed, thorough):
                pause = min(survey.pause, dispatcher.dispatch(survey.due))
                for trace in survey.traces:
                    on_trace(trace)
                if survey.has_news or survey.idleness_changed:
                    timekeeper.nudge()
                for follower in followers if survey.has_news else ():
                    follower.nudge()
            changed = self._watcher.wait(pause)

    def _look(self, changed: set[str], thorough: bool) -> _Survey | None:
        if not os.path.isdir(self._store.folder):  # the bindings went with it, and the repository may be next
            return None
        try:
            survey = self._store.run(self._survey, suspects=changed, thorough=thorough)
        except FoxroomError as error:  # a half-pulled config or a full disk passes
            self._report(error)
            return None
        if os.path.isdir(self._store.folder) and not os.path.exists(self._lock.lock_file):  # it was made anew
            self._lock.release()
            self._take_lock()
        return survey

    def _survey(self, session: Session) -> _Survey:
        seen = session.ledger.journal.end, routes(session.local)
        has_news, self._last_seen = self._last_seen != seen, seen
        rooms, now = served_rooms(session, self._room), clock.now_ms()
        bound = [binding for binding in routes(session.local) if binding.room in rooms and is_present(session, binding)]
        waiting: dict[Binding, wake_policy.Due] = {}
        pause = SLOW_POLL
        for binding in bound:
            queue = outbox.collect(session, binding.room, binding.member)
            due = wake_policy.due(session, binding.room, binding.member, queue, now)
            if due.positions or due.unread:
                waiting[binding] = due
            pause = min(pause, (due.later - now) / 1000) if due.later else pause
        traces = [trace for room in rooms if (trace := self._trace_news(session, room, bound))]
        idleness = [signs_of_idleness(session, room, now) for room in rooms]
        idleness_changed, self._idleness = self._idleness != idleness, idleness
        return _Survey(urgent_first(session, waiting), pause, traces, has_news, idleness_changed)

    def _trace_news(self, session: Session, room: str, bound: Iterable[Binding]) -> Trace | None:
        last = session.timeline.last_arrival(room)
        seen, self._traced[room] = self._traced.get(room, last), last
        members = [binding.member for binding in bound if binding.room == room]
        return None if seen == last else trace_if_no_target(session, session.timeline.at_positions([last])[0], members)

    def _report(self, error: FoxroomError) -> None:
        if str(error) != self._last_problem:
            self._last_problem = str(error)
            self._store.warn(self._last_problem)
