"""Panes by hand: the bridge."""

from __future__ import annotations

import builtins
import os
from typing import TYPE_CHECKING, NamedTuple

from foxroom.core.errors import BadInput
from foxroom.core.names import checked_member_name
from foxroom.features.members.identity import identify, try_to_identify
from foxroom.features.mux import operations as bridge
from foxroom.features.mux import targets
from foxroom.features.mux.operations import Pressed
from foxroom.features.mux.targets import PaneInfo
from foxroom.features.rooms.model import MAIL
from foxroom.features.timeline.entries import Entry
from foxroom.store.store import Store
from foxroom.terminals.terminal import key_named

if TYPE_CHECKING:
    from foxroom.api.project import Project

_MOST_LINES = 100_000


class PaneText(NamedTuple):
    id: str
    lines: list[str]


class Mux:
    """Get it from `Project.mux`. A `target` is a member, a pane's label, or a pane's id.

    `send`, `type` and `keys` each need a `read` of that pane before them, and return its id.
    """

    def __init__(self, project: Project, store: Store, actor: str | None) -> None:
        self._project, self._store, self._actor = project, store, actor
        self._backend: str | None = None
        self._session: str | None = None

    def within(self, backend: str | None = None, mux_session: str | None = None) -> Mux:
        """Return a client for the panes of zellij, or of one session."""
        mux = Mux(self._project, self._store, self._actor)
        mux._backend, mux._session = backend, mux_session
        return mux

    def list(self) -> builtins.list[PaneInfo]:
        """List the panes."""
        return targets.list_panes(self._store.local, self._backend, self._session)

    def read(self, target: str, lines: int = 50) -> PaneText:
        """Return a pane's last lines. Typing into it needs this first."""
        if not 0 < lines <= _MOST_LINES:
            raise BadInput("bad_limit", f"It cannot read {lines} lines.", f"Choose from 1 to {_MOST_LINES}.")
        found = self._find(target)
        return PaneText(found.id, bridge.read(self._store.local, self._me(), found, lines))

    def send(self, target: str, text: str) -> str:
        """Type a header that names you, the text, and Enter. It is stored nowhere."""
        bridge.send(self._store.local, self._me(), found := self._find(target), text)
        return found.id

    def type(self, target: str, text: str) -> str:
        """Type a text into a pane, with no Enter."""
        bridge.type_text(self._store.local, self._me(), found := self._find(target), text)
        return found.id

    def keys(self, target: str, *keys: str) -> str:
        """Press keys, named as in tmux: Enter, Escape, C-c."""
        pressed = [key_named(key) for key in keys]
        bridge.press_keys(self._store.local, self._me(), found := self._find(target), pressed)
        return found.id

    def observe(self, target: str, statement: str | None = None, *, room: str | None = None) -> Entry:
        """Record a fact about a pane in the room: the `statement`, or else what it runs. Never its text."""
        found = self._find(target)
        its_own = found.binding.room if found.binding.room not in ("", MAIL) else None
        try:
            where = self._project.room(room or os.environ.get("FOXROOM_ROOM") or its_own)
        except BadInput as error:
            error.hint = "Add --room NAME." if error.code == "which_room" else error.hint
            raise
        who = found.binding.member or found.label or "A pane"  # its id means nothing on another machine
        return where.send(statement or f"{who} {bridge.state_of(found)}.", kind="status", stream="observations")

    def submit_all(self, room: str) -> builtins.list[Pressed]:
        """Press Enter for each of a room's agents that has a draft, but for you."""
        return self._press(room, interrupt=False)

    def interrupt_all(self, room: str) -> builtins.list[Pressed]:
        """Stop the turn of each of a room's agents that is in one, but for you."""
        return self._press(room, interrupt=True)

    def _press(self, room: str, *, interrupt: bool) -> builtins.list[Pressed]:
        me = try_to_identify(self._store, self._actor, room)
        return bridge.press_for_all(
            self._store.local, self._project.room(room).info().id, me and me.id, interrupt=interrupt
        )

    def _find(self, target: str) -> targets.Target:
        self._store.run(lambda _: None)  # the read marks need the clone's folder
        return targets.find_target(self._store.local, target, self._backend, self._session)

    def _me(self) -> str:
        return checked_member_name(identify(self._store, self._actor, None).id)
