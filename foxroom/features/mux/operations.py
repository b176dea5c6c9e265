"""Reading and typing into panes by hand. Each action needs a read before it."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from foxroom.agent_clis import looking
from foxroom.core.errors import FoxroomError, Refused, without_hint
from foxroom.core.ids import derived_id
from foxroom.core.names import same_name
from foxroom.core.text import checked_text, one_line
from foxroom.features.delivery import keyboard
from foxroom.features.delivery.parcels import DELIVERING
from foxroom.features.mux.targets import Target
from foxroom.features.panes.bindings import Binding, all_bindings
from foxroom.features.panes.probing import look_at
from foxroom.store.local import LocalState
from foxroom.terminals import tty
from foxroom.terminals.here import current_pane
from foxroom.terminals.terminal import ENTER, ESCAPE, INTERRUPT

_READ = "has read"  # local state, by reader and pane: the program that they saw
_LONGEST = 16_000
_BETWEEN_KEYS = 0.15  # seconds; any sooner, and Escape would be taken for Alt, or Enter for part of a paste


class Pressed(NamedTuple):
    id: str  # the member
    pressed: bool
    reason: str | None  # why not


def read(local: LocalState, reader: str, target: Target, lines: int) -> list[str]:
    shown = target.terminal.scrollback(lines)
    local.put(_READ, _mark(reader, target), value={"program": target.program and target.program.identity})
    return shown


def type_text(local: LocalState, reader: str, target: Target, text: str) -> None:
    """Type a text with no Enter, and so on one line."""
    line = one_line(checked_text(text, "text", _LONGEST, may_be_empty=True))
    _act(local, reader, target, lambda: target.terminal.press(line))


def press_keys(local: LocalState, reader: str, target: Target, keys: Sequence[str]) -> None:
    def press() -> None:
        for place, key in enumerate(keys):
            if place:
                time.sleep(_BETWEEN_KEYS)
            target.terminal.press(key)

    _act(local, reader, target, press)


def send(local: LocalState, reader: str, target: Target, text: str) -> None:
    """Submit a message to a pane. A message is never typed into a shell, a REPL, a draft or a dialog."""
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
    """Press a key in several panes: enter only on a draft, where it cannot answer a dialog; Escape only where there is
    something to stop.
    """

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
    """Return a fact about a pane that holds none of its text."""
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
    """Keep the loop from delivering to a pane, so that nothing comes between the loop's paste and its Enter, nor
    between ours.
    """
    member = pane.member or next((one.member for one in all_bindings(local) if one.pane == pane.pane), None)
    return local.lock(DELIVERING, member, wait=True) if member else nullcontext()


def _mark(reader: str, target: Target) -> str:
    return derived_id(reader.casefold(), *target.binding.pane)
