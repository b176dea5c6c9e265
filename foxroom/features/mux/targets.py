"""Listing panes, and finding the one that a name means."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from foxroom.agent_clis import agent_running
from foxroom.agent_clis.adapter import Adapter, adapter_for
from foxroom.core.errors import FoxroomError, NotFound, did_you_mean
from foxroom.core.names import same_name
from foxroom.features.members.agent_records import launch_of
from foxroom.features.members.identity import in_this_clone
from foxroom.features.panes.bindings import TMUX, ZELLIJ, Binding, all_bindings
from foxroom.features.panes.probing import (
    DEAD,
    backend_of,
    look_at,
    look_unless_hidden,
    named_pane,
    of_tmux_pane,
    of_zellij_pane,
    through_its_wrapper,
)
from foxroom.features.rooms.model import Room
from foxroom.store.local import LocalState
from foxroom.terminals import zellij
from foxroom.terminals.processes import Process, is_running
from foxroom.terminals.terminal import Terminal
from foxroom.terminals.tmux import Tmux


class PaneInfo(NamedTuple):
    id: str  # such as tmux:work:%7
    backend: str | None
    mux_session: str | None
    pane_id: str | None
    label: str | None
    program: str | None
    participant: str | None
    provider: str | None  # its agent CLI
    rooms: list[str]
    parent: str | None
    wrapped: bool


class Target(NamedTuple):
    binding: Binding
    terminal: Terminal
    program: Process | None
    label: str | None = None

    @property
    def was_bound_for_typing(self) -> bool:
        return self.program is not None and self.program.identity in self.binding.typing_chain

    @property
    def id(self) -> str:
        return canonical_id(self.binding)

    @property
    def adapter(self) -> Adapter | None:
        return adapter_for(cli.name) if self.program and (cli := agent_running(self.program.argv)) else None


def canonical_id(binding: Binding) -> str:
    return f"{binding.backend}:{binding.session}:{binding.pane_id}" if binding.pane_id else f"wrapper:{binding.member}"


def list_panes(local: LocalState, backend: str | None, session: str | None) -> list[PaneInfo]:
    found: dict[object, tuple[Binding, str | None]]
    found = {one.pane: (one, None) for one in all_bindings(local) if one.pane_id or one.endpoint}
    for pane, label in _unbound_panes(backend, session):
        found[pane.pane] = through_its_wrapper(local, pane), label
    wanted = (
        pair for pair in found.values() if backend in (None, pair[0].backend) and session in (None, pair[0].session)
    )
    with ThreadPoolExecutor() as pool:  # so that a stuck one delays no other
        return list(filter(None, pool.map(lambda pair: _info(local, *pair), wanted)))


def find_target(local: LocalState, name: str, backend: str | None, session: str | None) -> Target:
    """Find a pane by a member, a pane's label, or a pane's id."""
    known = [one for one in reversed(all_bindings(local)) if one.pane_id or one.endpoint]
    names = (name.removeprefix("@"), in_this_clone(local, name), name.removeprefix("wrapper:"))
    theirs = ([one for one in known if same_name(one.member, wanted)] for wanted in names)
    members = next(filter(None, theirs), [])
    # What `list` shows may be on another tmux server than this command would ask.
    sightings = [
        (one, look_unless_hidden(local, one)) for one in members or known if members or canonical_id(one) == name
    ]
    label = None
    if not members and not any(sighting.terminal for _, sighting in sightings):
        pane, label = _by_label(local, name, backend, session)
        sightings = [(pane, look_at(pane))]
    for binding, sighting in sightings:
        if sighting.terminal:
            return Target(binding, sighting.terminal, sighting.program, label)
    raise NotFound("unknown_pane", f"{name} cannot be reached: {sightings[0][1].reason}.", "See: foxroom mux list")


def _unbound_panes(backend: str | None, session: str | None) -> Iterator[tuple[Binding, str | None]]:
    if backend != ZELLIJ:
        try:
            yield from ((of_tmux_pane(pane), pane.label or None) for pane in Tmux().panes())
        except FoxroomError:
            if backend == TMUX:
                raise
    # Unless zellij is asked for, only the session that is named, or that this runs in.
    session = session or (None if backend else os.environ.get("ZELLIJ_SESSION_NAME"))
    if backend == ZELLIJ or (session and not backend):
        panes, titles = zellij.panes(session), {}
        for name in {pane.session for pane in panes}:
            with suppress(FoxroomError):  # they can be reached by their ids all the same
                titles[name] = zellij.titles(name)
        yield from ((of_zellij_pane(pane), titles.get(pane.session, {}).get(pane.id)) for pane in panes)


def _by_label(local: LocalState, name: str, backend: str | None, session: str | None) -> tuple[Binding, str | None]:
    """Find a pane by its label, or by its id."""
    panes = list(_unbound_panes(backend, session))
    labelled = [pane for pane, label in panes if same_name(label, name) and session in (None, pane.session)]
    if len(labelled) > 1:
        raise NotFound("unknown_pane", f"Several panes are labelled {name}.", "Use an id: foxroom mux list")
    # tmux would take any other word for the start of a window's name, and so for some pane.
    if not labelled and not (backend_of(name) or ":" in name or (backend == ZELLIJ and name.isdecimal())):
        known = [*(label for _, label in panes if label), *(one.member for one in all_bindings(local))]
        raise NotFound(
            "unknown_pane", f"There is no pane {name!r}.", f"{did_you_mean(name, known)}See: foxroom mux list"
        )
    found = labelled[0] if labelled else named_pane(name, backend, session)
    # The latest binding knows the pane's member, and its wrapper if it has one.
    bound = next((one for one in reversed(all_bindings(local)) if one.pane == found.pane), found)
    return through_its_wrapper(local, bound), next((label for pane, label in panes if pane.pane == found.pane), None)


def _info(local: LocalState, pane: Binding, label: str | None) -> PaneInfo | None:
    if (sighting := look_unless_hidden(local, pane)).health == DEAD:
        return None
    bound = [one for one in all_bindings(local) if one.pane == pane.pane]
    member, program = bound[-1].member if bound else None, sighting.program
    launch, cli = member and launch_of(local, member), program and agent_running(program.argv)
    return PaneInfo(
        id=canonical_id(pane),
        backend=pane.backend or None,
        mux_session=pane.session or None,
        pane_id=pane.pane_id or None,
        label=label,
        program=program.program if program else None,
        participant=member,
        provider=cli.name if cli else None,
        rooms=[one.room for one in bound if Room(one.room).is_for_a_team],
        parent=launch.parent if launch else None,
        wrapped=is_running(pane.wrapper),
    )
