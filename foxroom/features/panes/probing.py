"""Bindings against the live terminals: making one, and seeing what has become of it."""

import os
import re
from functools import cache
from typing import NamedTuple

from foxroom.core.errors import BadInput, FoxroomError, NotFound, Refused, use_one_of
from foxroom.features.members.liveness import is_hidden, is_running_here
from foxroom.features.panes.bindings import BACKENDS, TMUX, ZELLIJ, Binding, all_bindings
from foxroom.store.local import LocalState
from foxroom.terminals import zellij
from foxroom.terminals.here import ENDPOINT_VARIABLE, current_pane
from foxroom.terminals.processes import (
    Process,
    ancestors,
    foreground,
    is_running,
    process_called,
    terminal_of,
)
from foxroom.terminals.terminal import Terminal
from foxroom.terminals.tmux import Pane, Tmux, TmuxTerminal
from foxroom.terminals.wrapped import WrappedTerminal

OK, DEAD, UNKNOWN = "ok", "dead", "unknown"


class Sighting(NamedTuple):
    health: str
    reason: str | None = None  # why it is not ok
    terminal: Terminal | None = None
    program: Process | None = None
    failed_transport: str | None = None  # why the wrapper's socket was passed over


def binding_to(
    local: LocalState, room: str, target: str | None, type_into: bool, backend: str | None, session: str | None
) -> Binding:
    """Return a binding to a pane, or to this one, that does not yet name its member."""
    check_backend(backend)
    if target is not None:
        found = through_its_wrapper(local, named_pane(target, backend, session))
    elif (here := binding_here(local)) is None:
        hint = "Run it in one, or name one with --pane-id (see: foxroom mux list)."
        raise BadInput("no_pane", "This is not running in a tmux or zellij pane.", hint)
    else:
        found = here
    typed_into = process_to_type_into(look_at(found).program, found.pane_id) if type_into else None
    return found._replace(room=room, member="", type_into=typed_into)


def check_backend(backend: str | None) -> None:
    if backend not in (None, *BACKENDS):
        raise BadInput("bad_backend", f"There is no backend {backend!r}.", use_one_of(BACKENDS, backend))


def binding_here(local: LocalState) -> Binding | None:
    """Return a binding to the wrapper or the pane that this process runs in."""
    endpoint = os.environ.get(ENDPOINT_VARIABLE)
    wrapped = (binding for binding in all_bindings(local) if endpoint and binding.endpoint == endpoint)
    if (found := next(wrapped, None)) is None:
        return this_pane()
    # A multiplexer that was started under the wrapper has its variable too.
    return found if any(one.identity == found.wrapper for one in ancestors()) else this_pane() or found


def this_pane() -> Binding | None:
    if (here := current_pane()) is None:
        return None
    return named_pane(here.id, TMUX) if here.socket else named_pane(here.id, ZELLIJ, here.server)


def named_pane(target: str, backend: str | None = None, session: str | None = None) -> Binding:
    """Return a binding to the pane that a user names, also by a canonical id such as zellij:work:terminal_3."""
    first, _, rest = target.partition(":")
    if first in BACKENDS and ":" in rest:
        backend, (session, _, target) = first, rest.rpartition(":")
    if (backend or backend_of(target)) != ZELLIJ:
        pane = Tmux().find(target)
        if session and all((other.session, other.id) != (session, pane.id) for other in Tmux().panes()):
            hint = "List the panes: foxroom mux list"
            raise NotFound("unknown_pane", f"The tmux session {session!r} has no pane {target!r}.", hint)
        return of_tmux_pane(pane)
    if not (session := session or os.environ.get("ZELLIJ_SESSION_NAME")):
        raise BadInput("no_session", "A zellij pane's id means nothing without its session.", "Add --session NAME.")
    return of_zellij_pane(zellij.find(session, target))


def backend_of(pane_id: str) -> str | None:
    """Name a pane's multiplexer, where the spelling of its id tells."""
    return TMUX if re.fullmatch(r"%\d+", pane_id) else ZELLIJ if re.fullmatch(r"terminal_\d+", pane_id) else None


def of_zellij_pane(pane: zellij.ZellijPane) -> Binding:
    return _unnamed(ZELLIJ, pane, server=f"{pane.session}@{pane.process}")


def pane_showing_this() -> Binding | None:
    """Return the pane that shows this process.

    Inherited variables, as in an editor's terminal, and redirected output give none.
    """
    if (pane := this_pane()) is None or (terminal := _outer(pane).terminal) is None:
        return None
    return pane if all(os.isatty(stream) and os.ttyname(stream) == terminal.tty for stream in (0, 1)) else None


def of_tmux_pane(pane: Pane) -> Binding:
    return _unnamed(TMUX, pane, server=pane.server)._replace(socket=pane.socket)


def through_its_wrapper(local: LocalState, pane: Binding) -> Binding:
    wrapped = (one for one in all_bindings(local) if one.pane == pane.pane and is_running(one.wrapper))
    return next(wrapped, pane)


def look_unless_hidden(local: LocalState, binding: Binding) -> Sighting:
    """Do as `look_at`, for a command that an agent may run in its sandbox, where every process seems to have ended."""
    sighting, member = look_at(binding), binding.member
    if sighting.health == DEAD and is_hidden(local, member) and is_running_here(local, member) is not False:
        return Sighting(UNKNOWN, "this sandbox hides its processes")
    return sighting


def look_at(binding: Binding) -> Sighting:
    """Look at a bound program, by way of its wrapper's socket if it has one, and else of its pane."""
    failure, is_stuck = None, False
    if binding.endpoint and (wrapper := process_called(binding.wrapper)):
        viewer = cache(lambda: _outer(binding).terminal if binding.backend == TMUX else None)
        try:
            if wrapper.is_stopped:
                raise TimeoutError("the wrapper is suspended")
            wrapped = WrappedTerminal(binding.endpoint, viewer)
            return Sighting(OK, None, wrapped, foreground(wrapped.pid, wrapped.tty))
        except OSError as error:
            failure = f"its socket failed ({error.strerror or error})"
            is_stuck = isinstance(error, TimeoutError | BlockingIOError)
    elif binding.endpoint:
        failure = "its program has ended"
    if not binding.pane_id:
        health = DEAD if failure and not is_running(binding.wrapper) else UNKNOWN
        return Sighting(health, failure or "it has no pane, so only its hooks can reach it")
    outer = _outer(binding)
    if (terminal := outer.terminal) is None:
        return outer._replace(failed_transport=failure)
    program = foreground(terminal.pid, terminal.tty)
    if program and program.identity == binding.wrapper:  # it still passes the pane's keys on
        terminal.pid, terminal.tty = binding.inner_pid, binding.inner_tty
        program = foreground(terminal.pid, terminal.tty)
        if is_stuck:  # they would pile up, for it or for the shell that comes after it
            terminal.obstacle = "the wrapper is passing no keys on"
    return Sighting(OK, None, terminal, program, failure)


def process_to_type_into(program: Process | None, pane_id: str) -> str:
    # With --current, the program that has the terminal is this one.
    identities = [*program.started_by, *([] if program.pid == os.getpid() else [program.identity])] if program else []
    if program is None or program.is_shell or not identities:
        raise Refused(
            "not_typable",
            f"Pane {pane_id} runs a shell, or nothing that can be told from one, and a shell would run what is typed.",
            f"Start the program that should get the messages, then join from elsewhere with --pane-id {pane_id} "
            "--type-into. Without --type-into, a shell is shown its messages.",
        )
    return ",".join(identities)


def _unnamed(backend: str, pane: Pane | zellij.ZellijPane, server: str) -> Binding:
    return Binding("", "", server=server, session=pane.session, pane_id=pane.id, pane_pid=pane.pid, backend=backend)


def _outer(binding: Binding) -> Sighting:
    gone = Sighting(DEAD, f"pane {binding.pane_id} is gone")
    try:
        if binding.backend == ZELLIJ:
            process = binding.server.removeprefix(f"{binding.session}@")
            if not is_running(process) or (tty := terminal_of(binding.pane_pid)) is None:
                return gone
            found = zellij.ZellijPane(binding.pane_id, binding.session, binding.pane_pid, process, tty)
            return Sighting(OK, None, zellij.ZellijTerminal(found))
        pane = Tmux(binding.socket).pane(binding.pane_id)
    except FoxroomError as error:
        return Sighting(UNKNOWN, error.message)
    if pane is None or pane.dead:
        return gone
    if (pane.server, pane.pid) != (binding.server, binding.pane_pid):
        return Sighting(DEAD, f"pane {binding.pane_id} now belongs to another program")
    return Sighting(OK, None, TmuxTerminal(pane))
