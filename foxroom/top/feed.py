"""Keeping the screen's data fresh, in threads. The timeline follows every write, and the rest what looking costs."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from foxroom.api.serving import Serving
from foxroom.core.errors import FoxroomError

if TYPE_CHECKING:
    from foxroom import Entry, Need, Project, Work

_ENTRIES = 100
_POLL = 1.0  # seconds
# A look at the worktrees is followed by a rest: so many times its own processor time, with news and with none.
_REST_WITH_NEWS, _REST_WITHOUT = 5, 200


class Viewer(Protocol):
    def show_timeline(self, entries: list[Entry]) -> None: ...
    def show_needs(self, needs: list[Need]) -> None: ...
    def show_work(self, work: Work) -> None: ...
    def show_problem(self, text: str) -> None: ...


class Feed:
    def __init__(self, project: Project, room: str, viewer: Viewer, hand_over: Callable[..., object]) -> None:
        """`hand_over` calls a method of the viewer in the viewer's own thread."""
        self._project, self._room, self._viewer, self._hand_over = project, room, viewer, hand_over
        self._serving = Serving(project)
        self._lookout = self._serving.lookout()
        self._news, self._stopping = threading.Event(), threading.Event()

    def start(self) -> None:
        for target in (lambda: self._lookout.run(self._on_look), self._follow_the_team):
            threading.Thread(target=target, daemon=True).start()

    def nudge(self) -> None:
        self._news.set()

    def stop(self) -> None:
        self._stopping.set()
        self._lookout.stop()

    def _on_look(self, rooms: set[str]) -> None:
        if self._room in rooms:
            self._show(
                self._viewer.show_timeline, lambda: self._serving.browse(self._room).page(limit=_ENTRIES).entries
            )
        if rooms:
            self.nudge()

    def _follow_the_team(self) -> None:
        seen, due = None, 0.0
        while not self._stopping.is_set():
            signs = self._serving.signs_of_change()
            if self._news.is_set() or signs != seen or time.monotonic() >= due:
                self._news.clear()
                seen, before = signs, _processor_time()
                self._show(self._viewer.show_needs, self._project.needs.list)
                self._show(self._viewer.show_work, lambda: self._project.needs.work(self._room))
                cost = _processor_time() - before
                due = time.monotonic() + cost * _REST_WITHOUT
                self._stopping.wait(min(cost * _REST_WITH_NEWS, 5 * _POLL))
            self._news.wait(_POLL)

    def _show(self, show: Callable[..., None], read: Callable[[], object]) -> None:
        try:
            self._hand_over(show, read())
        except (FoxroomError, OSError) as error:  # a full disk, say, which may pass
            self._hand_over(self._viewer.show_problem, str(error))


def _processor_time() -> float:
    """Return this thread's, with that of git and the other programs that have been run."""
    times = os.times()
    return time.thread_time() + times.children_user + times.children_system
