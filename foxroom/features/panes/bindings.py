"""Which pane stands for which member. It means nothing on another machine, so it is local state."""

import os
import shlex
from typing import NamedTuple

from foxroom.features.rooms.model import MAIL
from foxroom.store.local import LocalState

BINDINGS = "bindings"
TMUX, ZELLIJ = BACKENDS = ("tmux", "zellij")


class Binding(NamedTuple):
    """How a member is reached here. With neither a pane nor a wrapper, that is through its agent's hooks alone."""

    room: str
    member: str
    person: bool = False
    socket: str = ""
    server: str = ""  # tmux's process, or zellij's session and then the identity of the pane's process
    session: str = ""
    pane_id: str = ""
    pane_pid: int = 0
    type_into: str | None = None  # the identity of the process that may be typed into, after those that started it
    backend: str = ""  # tmux or zellij
    # Where `foxroom pane serve` wraps the program: its socket and identity, and the program's id and terminal.
    endpoint: str = ""
    wrapper: str = ""
    inner_pid: int = 0
    inner_tty: str = ""

    @property
    def pane(self) -> tuple[str, str, str]:
        if self.pane_id:
            return self.socket, self.server, self.pane_id
        return self.endpoint, "" if self.endpoint else self.member.casefold(), ""

    @property
    def typing_chain(self) -> list[str]:
        return (self.type_into or "").split(",")

    def described(self, health: str) -> "DeliveryBinding":
        kind = "socket" if self.endpoint else "pane" if self.pane_id else "hooks"
        submit_mode = "type" if self.type_into else "display" if self.person else "auto"
        return DeliveryBinding(
            self.backend or None,
            self.session or None,
            self.pane_id or None,
            self.socket or None,
            kind,
            self.endpoint or self.socket or None,
            submit_mode,
            health,
        )


class DeliveryBinding(NamedTuple):
    """A binding as reports show it."""

    mux_backend: str | None
    mux_session: str | None
    mux_pane_id: str | None
    mux_socket: str | None  # of a tmux server
    transport_kind: str  # socket, pane or hooks
    transport_endpoint: str | None
    submit_mode: str  # `type` whatever it is doing, `auto` only into an idle agent, `display` for a person
    health: str  # ok, dead or unknown


def all_bindings(local: LocalState) -> list[Binding]:
    try:
        return [Binding(**saved) for saved in local.get(BINDINGS).values()]
    except TypeError:
        return []


def routes(local: LocalState) -> list[Binding]:
    """Return the bindings, and one to the mail for each member who has a pane in any room."""
    bindings = all_bindings(local)
    for_mail = [binding._replace(room=MAIL) for binding in bindings]
    return list({_key(binding.room, binding.member): binding for binding in for_mail + bindings}.values())


def binding_of(local: LocalState, room: str, member: str) -> Binding | None:
    return next(
        (binding for binding in all_bindings(local) if _key(binding.room, binding.member) == _key(room, member)), None
    )


def routes_to(local: LocalState, member: str) -> list[Binding]:
    return [route for route in routes(local) if route.member.casefold() == member.casefold()]


def bind(local: LocalState, binding: Binding) -> None:
    """Store a binding. The latest binding comes last."""
    others = [other for other in all_bindings(local) if _key(*other[:2]) != _key(*binding[:2])]
    _save(local, [*others, binding])


def unbind(local: LocalState, room: str, member: str) -> None:
    if binding := binding_of(local, room, member):
        _save(local, [other for other in all_bindings(local) if other != binding])


def _key(room: str, member: str) -> str:
    return f"{room} {member.casefold()}"


def _save(local: LocalState, bindings: list[Binding]) -> None:
    local.put(BINDINGS, value={_key(binding.room, binding.member): binding._asdict() for binding in bindings})


def command_to_show(member: str, pane: DeliveryBinding) -> str:
    """Return the command that shows a pane. tmux refuses to attach from within itself."""
    if pane.mux_socket is None:
        return f"foxroom agent watch {shlex.quote(member)}"
    action = "switch-client" if os.environ.get("TMUX", "").rsplit(",", 2)[0] == pane.mux_socket else "attach"
    return f"tmux -S {shlex.quote(pane.mux_socket)} {action} -t {pane.mux_pane_id}"
