"""What the HTTP server and `top` need of a project beyond the public API."""

from collections.abc import Callable
from copy import copy
from typing import Any

from foxroom.api.idempotency import run_once
from foxroom.api.project import Project
from foxroom.core.ids import derived_id
from foxroom.features.members.identity import Actor, identify
from foxroom.features.messages.browsing_api import Browser, Unread, unread_in
from foxroom.features.mux.remote_api import RemotePanes
from foxroom.features.rooms.queries import get_room
from foxroom.features.timeline.entries import Entry
from foxroom.features.waiting.following import Lookout
from foxroom.store.store import Store


class Serving:
    """It keeps to the rooms of this repository, where `Project.room` also finds those that the actor has visited."""

    def __init__(self, project: Project) -> None:
        self._project, self._store = project, project._store

    def clone_id(self) -> str:
        """Return an id for this clone, within which an idempotency key holds. It does not give its path away."""
        return derived_id("clone", self._store.folder)

    def require_room(self, name: str) -> None:
        self._store.run(lambda session: get_room(session, name))

    def browse(self, room: str) -> Browser:
        return Browser(self._store, room, self._project._actor, self._project._home)

    def panes(self, room: str) -> RemotePanes:
        return RemotePanes(self._store, room, self._project._actor, self._project._home)

    def unread(self) -> list[Unread]:
        """Count for each room how much you have not read, and how much needs you."""
        actor = self._actor()
        return self._store.run(
            lambda session: [unread_in(session, get_room(session, name), actor) for name in session.timeline.rooms()]
        )

    def lookout(self) -> Lookout:
        """Tell which rooms have news, with one set of watches for all of them. It starts when you `run` it."""
        return Lookout(self._store)

    def signs_of_change(self) -> object:
        """Return a value that changes when an agent takes a step, ends or asks. It is cheap enough to poll."""
        from foxroom.features.needs.team_report import signs_of_change

        return signs_of_change(self._store.local)

    def also_warning(self, on_warning: Callable[[str], None]) -> Project:
        """Return the project, with each of its warnings also going to `on_warning`."""

        def warn(text: str) -> None:
            self._store.warn(text)
            on_warning(text)

        store = self._store.through(self._store.checkout)
        store.warn = warn
        return self._on(store)

    def once(
        self, key: str, request: str, do: Callable[[Project], object], again: Callable[[list[Entry]], object]
    ) -> Any:
        """Do a write at most once for your `key`, also across crashes, and return its result as data.

        `request` spells out what is asked for, so that a key is refused for anything else. A repeat gets the first
        result or, if that is no longer at hand, what `again` makes of the entries that were written.
        """
        return run_once(self._store, self._actor().id, key, request, lambda store: do(self._on(store)), again)

    def _on(self, store: Store) -> Project:
        project = copy(self._project)
        project._store = store
        return project

    def _actor(self) -> Actor:
        return identify(self._store, self._project._actor, None, self._project._home)
