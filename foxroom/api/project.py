"""A checkout, and what concerns all of its rooms."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

from foxroom.api.repository import Repository
from foxroom.core import clock
from foxroom.features.folds import RULES
from foxroom.features.members.identity import VISITED, git_user_of, identify, try_to_identify
from foxroom.features.messages.api import DEFAULT_LIMIT
from foxroom.features.refresh import OBSERVER
from foxroom.features.rooms.api import Room
from foxroom.features.rooms.model import MAIL
from foxroom.features.rooms.queries import get_room, implied_room
from foxroom.git.checkout import find_checkout
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync import upkeep

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from foxroom.api.tokens import Tokens
    from foxroom.core.durations import Duration
    from foxroom.features.agents.api import Agents
    from foxroom.features.approvals.api import Approvals
    from foxroom.features.doctor.findings import Finding
    from foxroom.features.loop.report import LoopStatus
    from foxroom.features.loop.running import Loop
    from foxroom.features.mail.api import Mailbox
    from foxroom.features.members.peers_report import Peer
    from foxroom.features.mux.api import Mux
    from foxroom.features.needs.api import Needs
    from foxroom.features.rooms.report import Identity, RoomInfo
    from foxroom.features.setup.agents import FileChange
    from foxroom.features.status.catchup_report import Catchup
    from foxroom.features.status.overview_report import Overview
    from foxroom.features.status.prime_report import Prime
    from foxroom.features.timeline.entries import Entry
    from foxroom.features.workers.api import Workers


class Project(Repository):
    """The rooms of the git checkout that holds `path`.

    `actor` is who acts; by default that is worked out as the command line does. `visiting` names another
    repository, whose rooms are then used under the name that you have here. `on_warning` hears of what is amiss
    but stops nothing, such as a damaged line. `on_progress` hears how many bytes of a long history have been indexed,
    and of how many. Failures raise `FoxroomError`. Threads may share a project.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] = ".",
        *,
        actor: str | None = None,
        visiting: str | os.PathLike[str] | None = None,
        on_warning: Callable[[str], None] = warnings.warn,
        on_progress: Callable[[int, int], None] = lambda *_: None,
    ) -> None:
        if visiting is None:
            checkout, home = find_checkout(os.fspath(path)), None
        else:
            from foxroom.api.other_projects import checkouts_for

            checkout, home = checkouts_for(os.fspath(path), os.fspath(visiting))
        self._store, self._actor = Store(checkout, RULES, OBSERVER, on_warning, on_progress), actor
        self._home = self._store.through(home) if home else None
        self._folder = os.path.abspath(path) if visiting is None else checkout.root

    @property
    def root(self) -> str:
        return self._store.checkout.root

    def acting_as(self, actor: str) -> Project:
        """Return the same project, with another member acting."""
        project = Project(self._folder, actor=actor, on_warning=self._store.warn, on_progress=self._store.on_progress)
        project._home = self._home
        return project

    def staying(self) -> AbstractContextManager[None]:
        """Keep the index open, for a program that runs long.

        Its operations on the clone are then quicker, and as safe.
        """
        return self._store.staying()

    @property
    def mailbox(self) -> Mailbox:
        from foxroom.features.mail.api import Mailbox

        return Mailbox(self._store, MAIL, self._actor, self._home)

    @property
    def agents(self) -> Agents:
        from foxroom.features.agents.api import Agents

        return Agents(self._store, self._actor)

    @property
    def mux(self) -> Mux:
        from foxroom.features.mux.api import Mux

        return Mux(self, self._store, self._actor)

    @property
    def workers(self) -> Workers:
        from foxroom.features.workers.api import Workers

        return Workers(self._store, MAIL, self._actor, self._home)

    @property
    def tokens(self) -> Tokens:
        from foxroom.api.tokens import Tokens

        return Tokens(self._store, self._actor)

    @property
    def approvals(self) -> Approvals:
        """Return the requests for permission of this clone's agents."""
        from foxroom.features.approvals.api import Approvals

        return Approvals(self._store, self._actor)

    @property
    def needs(self) -> Needs:
        """Return what needs you, with the ways to settle it."""
        from foxroom.features.needs.api import Needs

        return Needs(self)

    def setup(
        self, agent: str, *, mcp: bool = False, allow: bool = False, remove: bool = False, dry_run: bool = False
    ) -> list[FileChange]:
        """Add hooks, rules and skills to the project's files for claude, codex or gemini; with `mcp`, the server.

        `allow` also lets it run the commands for talk and work without asking. `remove` takes everything out; with
        `mcp` or `allow`, only that.
        """
        from foxroom.features.setup import agents

        is_only_allow = allow and remove and not mcp
        changes = [] if is_only_allow else agents.set_up(self._store, agent, mcp=mcp, remove=remove, dry_run=dry_run)
        return changes + (agents.allow(self._store, agent, remove=remove, dry_run=dry_run) if allow else [])

    def prime(self) -> Prime:
        """Say who you are, your rooms and tasks, what you owe and the commands that you need, in under 2 KB."""
        from foxroom.features.status.prime_report import prime

        actor = try_to_identify(self._store, self._actor, None, self._home)
        return self._store.run(lambda session: prime(session, actor.id if actor else None))

    def room(self, name: str | None = None, *, holding: str | None = None) -> Room:
        """Return a room. With no name, it is the room `holding` an id, else FOXROOM_ROOM, else the only room."""
        if name is None:
            name = self._store.run(lambda session: implied_room(session, holding))
        elif self._home is None and name in self._store.local.get(VISITED):
            from foxroom.api.other_projects import store_with

            if elsewhere := store_with(self._store, name, self._actor):
                return Room(elsewhere, name, self._actor, self._store)
        return Room(self._store, name, self._actor, self._home)

    def room_names(self) -> list[str]:
        """List the names of the rooms."""
        return self._store.run(lambda session: session.timeline.rooms())

    def create_room(
        self, name: str, *, title: str | None = None, topic: str | None = None, allow_secret: bool = False
    ) -> Room:
        """Create a room, which you then coordinate."""
        from foxroom.features.rooms.operations import create

        actor = identify(self._store, self._actor, name, self._home)

        def run(session: Session) -> None:
            session.allows_secrets = allow_secret
            create(session, name, actor, {"title": title, "topic": topic})

        upkeep.look_for_room(self._store, name)
        upkeep.write(self._store, run)
        room = Room(self._store, name, self._actor, self._home)
        room._note_visit()
        return room

    def rooms(self, *, mine: bool = False) -> list[RoomInfo]:
        """List all rooms, or those of which you are a member."""
        from foxroom.features.rooms.report import room_info

        names = self.whoami().rooms if mine else None
        return self._store.run(
            lambda session: [
                room_info(session, name) for name in (session.timeline.rooms() if names is None else names)
            ]
        )

    def peers(self) -> list[Peer]:
        """Return everyone whom a mention can reach, with what they are doing."""
        from foxroom.features.members.peers_report import peers

        user = git_user_of(self._store)
        return self._store.run(lambda session: peers(session, user, clock.now_ms()))

    def people(self, query: str = "") -> list[Peer]:
        """Return the peers who are people, and whose id or name holds the query."""
        from foxroom.features.members.peers_report import people

        return people(self.peers(), query)

    def set_activity(self, state: str) -> Peer:
        """Say that you are busy, idle or waiting for approval. Becoming idle ends your turn."""
        from foxroom.features.waiting.idle_watches import report_activity

        actor = identify(self._store, self._actor, None, self._home)
        name = upkeep.write(self._store, lambda session: report_activity(session, actor, state))
        return next(peer for peer in self.peers() if peer.id == name)

    def overview(self) -> Overview:
        """Say where you are, the rooms, what needs you, and what runs. It marks nothing read."""
        from foxroom.features.status.overview_report import overview

        self._store.require_init()
        return overview(self._store, try_to_identify(self._store, self._actor, None, self._home))

    def catchup(self, *, since: Duration | None = None, room: str | None = None) -> Catchup:
        """Return what needs you, what was decided and completed, and what has stalled, across rooms.

        It looks back twelve hours, or to the start of a shift that it tells of.
        """
        from foxroom.core.durations import to_ms
        from foxroom.features.status.catchup_report import catchup

        actor = try_to_identify(self._store, self._actor, room, self._home)
        return catchup(self._store, actor, None if since is None else clock.now_ms() - to_ms(since, "--since"), room)

    def search(self, query: str, *, limit: int | None = DEFAULT_LIMIT) -> list[Entry]:
        """Return the entries of any room that have all the words, newest first."""
        from foxroom.features.search.report import search

        return search(self._store, query, None, limit)

    def whoami(self, room: str | None = None) -> Identity:
        """Say who is acting, and where that name came from."""
        from foxroom.features.rooms.report import identity_of

        actor = identify(self._store, self._actor, room, self._home)
        return self._store.run(lambda session: identity_of(session, actor, room))

    def doctor(self) -> list[Finding]:
        """Return what is amiss with the store, hooks, merge driver, bindings and loop, each with its fix."""
        from foxroom.features.doctor.diagnosis import examine

        return examine(self._store)

    def loop(
        self,
        room: str | None = None,
        *,
        sync: bool | None = None,
        sync_interval: float | None = None,
        duties: bool = True,
    ) -> Loop:
        """Return the clone's loop, for one room or all. It starts when you `run` it.

        `sync` defaults to the config's. Without `duties` it is a relay, which only delivers.
        """
        from foxroom.features.loop.running import Loop

        return Loop(self._store, room, sync, sync_interval, duties)

    def start_loop(
        self, room: str | None = None, *, sync: bool | None = None, sync_interval: float | None = None
    ) -> LoopStatus:
        """Run the loop in the background, with a log, unless it runs already."""
        from foxroom.features.loop import background

        self._store.run(lambda session: room and get_room(session, room))
        return background.start(self._store, room, sync, sync_interval)

    def stop_loop(self) -> LoopStatus:
        """End the clone's loop, however it was started, and return how it stood."""
        from foxroom.features.loop import background

        return background.stop(self._store)

    def loop_status(self) -> LoopStatus:
        """Say whether this clone's loop runs."""
        from foxroom.features.loop.report import loop_status

        self._store.require_init()
        return loop_status(self._store)
