"""The loop's second thread, for what goes by the clock. No duty or slow desktop delays a delivery."""

import os
import threading
import time
from collections.abc import Callable

from foxroom.core import clock
from foxroom.core.errors import FoxroomError
from foxroom.features.agents import restoring, reviving, supervision
from foxroom.features.delivery import notifications
from foxroom.features.loop.duties import Done, do_duties, served_rooms
from foxroom.features.members.identity import git_user_of
from foxroom.features.panes.bindings import all_bindings
from foxroom.features.timeline.entries import Entry
from foxroom.store.session import Session
from foxroom.store.store import Store

_LONGEST_SLEEP = 30.0  # seconds; a timer does not count the time for which a laptop slept
_SHORTEST_REST = 0.1
_HEAD_START = 0.04  # for the delivery of the same news, which would else share the lock and the interpreter
_QUIET_AFTER, _SUPERVISED_WHEN_QUIET = 15_000, 10_000  # milliseconds with no news; and then between looks at the panes
_REST_FACTOR = 10  # it holds the lock for at most a tenth of the time


class Timekeeper:
    def __init__(
        self,
        store: Store,
        room: str | None,
        duties: bool,
        on_entry: Callable[[Entry], None],
        on_problem: Callable[[FoxroomError], None],
        wait_for_quiet: Callable[[], None],
    ) -> None:
        self._store, self._room, self._duties = store, room, duties
        self._on_entry, self._on_problem, self._wait_for_quiet = on_entry, on_problem, wait_for_quiet
        self._news, self._stopping = threading.Event(), threading.Event()
        self._supervised_at = self._news_at = self._duties_due = 0
        self._has_news = True
        self._thread = threading.Thread(target=self._run)

    def __enter__(self) -> "Timekeeper":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._news.set()
        self._thread.join()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def nudge(self) -> None:
        self._news_at, self._has_news = clock.now_ms(), True
        self._news.set()

    def _run(self) -> None:
        self._news.wait(_LONGEST_SLEEP)  # all is news at the loop's first look
        while not self._stopping.wait(_HEAD_START):
            self._news.clear()
            if self._stopping.is_set():  # its wake-up has just been cleared
                return
            self._wait_for_quiet()
            started = time.thread_time()
            due = self._pass() if os.path.isdir(self._store.folder) else None
            self._stopping.wait(max(_SHORTEST_REST, (time.thread_time() - started) * _REST_FACTOR))
            self._news.wait(_LONGEST_SLEEP if due is None else min(_LONGEST_SLEEP, (due - clock.now_ms()) / 1000))

    def _pass(self) -> int | None:
        """Do what is due, and return when more will be.

        A look at the panes, which comes often, is no reason to go through the duties.
        """
        now = clock.now_ms()
        if self._has_news or not 0 < self._duties_due - now <= _LONGEST_SLEEP * 1000:
            self._has_news, longest = False, now + int(_LONGEST_SLEEP * 1000)
            self._duties_due = min(self._do_duties() or longest, longest)
        return min(filter(None, (self._duties_due, self._supervise())))

    def _do_duties(self) -> int | None:
        """Return when more is due."""
        try:
            user = git_user_of(self._store)
            done, to_show = self._store.run(lambda session: self._work(session, user.id if user else None))
        except FoxroomError as error:
            self._on_problem(error)
            return None
        for entry in done.entries:
            self._on_entry(entry)
        for notification in to_show:
            notifications.show(notification)
        return done.next_due

    def _supervise(self) -> int | None:
        """Return when to do so again. It asks each pane, so news does not bring that forward."""
        if 0 <= clock.now_ms() - self._supervised_at < supervision.EVERY:
            return self._supervised_at + supervision.EVERY
        self._supervised_at, anyone = clock.now_ms(), True
        try:
            anyone = bool(all_bindings(self._store.local)) and self._look_after_agents()
        except FoxroomError as error:
            self._on_problem(error)
        except OSError as error:
            self._on_problem(FoxroomError("system_error", f"Could not look after the agents: {error}.", ""))
        is_quiet = self._supervised_at - self._news_at > _QUIET_AFTER
        return self._supervised_at + (_SUPERVISED_WHEN_QUIET if is_quiet else supervision.EVERY) if anyone else None

    def _look_after_agents(self) -> bool:
        anyone = supervision.supervise(self._store, self._room, self._on_entry if self._duties else None)
        restorers = (reviving.restore_the_lost, restoring.restore_the_mentioned) if self._duties else ()
        restored = [restore(self._store, self._room) for restore in restorers]
        return anyone or any(restored)

    def _work(self, session: Session, git_user: str | None) -> tuple[Done, list[notifications.Notification]]:
        done = do_duties(session, self._room, clock.now_ms(), delivery_only=not self._duties)
        return done, list(notifications.take_notifications(session, served_rooms(session, self._room), git_user))
