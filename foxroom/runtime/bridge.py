"""Reading and typing into panes by hand. Each action needs a read before it."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import NamedTuple

from foxroom.agents import agent_running, looking
from foxroom.agents.adapter import Adapter, adapter_for
from foxroom.core.errors import FoxroomError, NotFound, Refused, did_you_mean, without_hint
from foxroom.core.ids import derived_id
from foxroom.core.names import same_name
from foxroom.core.text import checked_text, one_line
from foxroom.features.rooms.agent_records import launch_of
from foxroom.features.rooms.bindings import TMUX, ZELLIJ, Binding, all_bindings
from foxroom.features.rooms.identity import in_this_clone
from foxroom.features.rooms.model import MAIL
from foxroom.features.rooms.panes import (
    DEAD,
    backend_of,
    look_at,
    named_pane,
    of_tmux_pane,
    of_zellij_pane,
    through_its_wrapper,
)
from foxroom.runtime.delivery import keyboard
from foxroom.runtime.delivery.parcels import DELIVERING
from foxroom.store.local import LocalState
from foxroom.terminals import tty, zellij
from foxroom.terminals.here import current_pane
from foxroom.terminals.processes import Process, is_running
from foxroom.terminals.terminal import ENTER, ESCAPE, INTERRUPT, Terminal
from foxroom.terminals.tmux import Tmux

_READ = "has read"  # local state, by reader and pane: the program that they saw
_LONGEST = 16_000
_BETWEEN_KEYS = 0.15  # seconds; any sooner, and Escape would be taken for Alt, or Enter for part of a paste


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


class Pressed(NamedTuple):
    id: str  # the member
    pressed: bool
    reason: str | None  # why not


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
    """A member, a pane's label, or a pane's id."""
    known = [one for one in reversed(all_bindings(local)) if one.pane_id or one.endpoint]
    names = (name.removeprefix("@"), in_this_clone(local, name), name.removeprefix("wrapper:"))
    theirs = ([one for one in known if same_name(one.member, wanted)] for wanted in names)
    members = next(filter(None, theirs), [])
    # What `list` shows may be on another tmux server than this command would ask.
    sightings = [(one, look_at(one)) for one in members or known if members or canonical_id(one) == name]
    label = None
    if not members and not any(sighting.terminal for _, sighting in sightings):
        pane, label = _by_label(local, name, backend, session)
        sightings = [(pane, look_at(pane))]
    for binding, sighting in sightings:
        if sighting.terminal:
            return Target(binding, sighting.terminal, sighting.program, label)
    raise NotFound("unknown_pane", f"{name} cannot be reached: {sightings[0][1].reason}.", "See: foxroom mux list")


def read(local: LocalState, reader: str, target: Target, lines: int) -> list[str]:
    shown = target.terminal.scrollback(lines)
    local.put(_READ, _mark(reader, target), value={"program": target.program and target.program.identity})
    return shown


def type_text(local: LocalState, reader: str, target: Target, text: str) -> None:
    """With no Enter, and so on one line."""
    line = one_line(checked_text(text, "text", _LONGEST, may_be_empty=True))
    _act(local, reader, target, lambda: target.terminal.press(line))


def press_keys(local: LocalState, reader: str, target: Target, keys: Sequence[str]) -> None:
    def press() -> None:
        for place, key in enumerate(keys):
            time.sleep(_BETWEEN_KEYS * bool(place))
            target.terminal.press(key)

    _act(local, reader, target, press)


def send(local: LocalState, reader: str, target: Target, text: str) -> None:
    """A message is never typed into a shell, a REPL, a draft or a dialog."""
    here, adapter, program = current_pane(), target.adapter, target.program
    body = one_line(checked_text(text, "message", _LONGEST))
    line = f"[tmux-bridge from={reader} pane={here.id if here else 'none'} reply_to={reader}] {body}"
    line = line.replace("@", adapter.at_sign if adapter else "@")

    def type_it() -> None:
        if program is None or program.is_shell:
            raise Refused("not_typable", f"{target.id} runs a shell, which would run the text.", "Use: foxroom send")
        if not adapter and program.takes_commands and not target.was_bound_for_typing:
            why_not = f"{target.id} runs {program.program}, which would take the text for commands."
            raise Refused("not_typable", why_not, "Use foxroom send or, to drive it, foxroom mux type.")
        longest = tty.input_state(target.terminal.tty).longest_line
        why = f"its terminal takes {longest} bytes a line" if longest and len(line.encode()) >= longest else None
        why = why or keyboard.why_not_type(target.terminal, program)
        if why := why or (keyboard.why_not_submit(target.terminal, program, adapter) if adapter else None):
            raise Refused("not_ready", f"Nothing was typed: {why}.", "`foxroom send` stores it until it can be.")
        local.drop(_READ, _mark(reader, target))  # whatever comes of it, the pane has changed
        if adapter:
            why = keyboard.submit(target.terminal, program, adapter, line)
        else:
            why = keyboard.type_line(target.terminal, program, line)
        if why:
            raise FoxroomError("not_submitted", f"It was not sent: {why}.", f"Look: foxroom mux read {target.id}")

    _act(local, reader, target, type_it)


def press_for_all(local: LocalState, room: str, besides: str | None, *, interrupt: bool) -> list[Pressed]:
    """Enter only on a draft, where it cannot answer a dialog; Escape only where there is something to stop."""

    def press(binding: Binding) -> Pressed:
        try:
            with nullcontext() if interrupt else _not_delivering(local, binding):
                why = _press(binding, interrupt)
        except (FoxroomError, OSError) as error:
            why = without_hint(error)
        return Pressed(binding.member, why is None, why)

    agents = [one for one in all_bindings(local) if one.room == room and not one.person]
    with ThreadPoolExecutor() as pool:
        return list(pool.map(press, (one for one in agents if not same_name(one.member, besides))))


def state_of(target: Target) -> str:
    """A fact about a pane that holds none of its text."""
    if (adapter := target.adapter) is None:
        return f"runs {target.program.program if target.program else 'an unknown program'}"
    return f"runs {adapter.name}, whose state is {looking.look(adapter, target.terminal.screen()).state}"


def _press(binding: Binding, interrupt: bool) -> str | None:
    _, reason, terminal, program, _ = look_at(binding)
    if terminal is None or terminal.obstacle:
        return terminal.obstacle if terminal else reason
    if adapter := (target := Target(binding, terminal, program)).adapter:
        state = looking.look(adapter, terminal.screen()).state
        if state not in ((looking.BUSY, looking.DIALOG) if interrupt else (looking.DRAFT,)):
            return f"{adapter.name} is not working" if interrupt else f"{adapter.name} is not idle with a draft"
    elif program is None or program.is_shell or not target.was_bound_for_typing:
        return "its program is no agent, and was not bound with --type-into"
    terminal.press((ESCAPE if adapter else INTERRUPT) if interrupt else ENTER)
    return None


def _act(local: LocalState, reader: str, target: Target, action: Callable[[], None]) -> None:
    mark = _mark(reader, target)
    with local.lock(_READ, mark, wait=True), _not_delivering(local, target.binding):
        if local.get(_READ, mark) != {"program": target.program and target.program.identity}:
            hint = f"Run: foxroom mux read {target.id} 20"
            raise Refused("read_first", f"Read {target.id} before each action, to see what it would do.", hint)
        if why := target.terminal.obstacle:
            raise Refused("not_ready", f"Nothing was typed: {why}.", "Try again when that has changed.")
        action()
        local.drop(_READ, mark)


def _not_delivering(local: LocalState, pane: Binding) -> AbstractContextManager[object]:
    """So that nothing comes between the loop's paste and its Enter, nor between ours."""
    member = pane.member or next((one.member for one in all_bindings(local) if one.pane == pane.pane), None)
    return local.lock(DELIVERING, member, wait=True) if member else nullcontext()


def _mark(reader: str, target: Target) -> str:
    return derived_id(reader.casefold(), *target.binding.pane)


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
    """Or by its id."""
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
    if (sighting := look_at(pane)).health == DEAD:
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
        rooms=[one.room for one in bound if one.room != MAIL],
        parent=launch.parent if launch else None,
        wrapped=is_running(pane.wrapper),
    )
