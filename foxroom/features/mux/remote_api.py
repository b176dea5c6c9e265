"""Members' panes, for a caller who has a token and no shell. It must not gain one by way of them."""

import re

from foxroom.api.client import RoomClient
from foxroom.core.errors import BadInput, NotFound, Refused
from foxroom.core.names import same_name
from foxroom.features.joining.operations import Joined
from foxroom.features.members.admission import member_for
from foxroom.features.mux.api import PaneText
from foxroom.features.mux.targets import Target
from foxroom.features.panes.bindings import Binding, all_bindings, binding_of
from foxroom.features.panes.probing import backend_of, binding_to, look_at
from foxroom.features.rooms import model
from foxroom.features.rooms.api import Room
from foxroom.features.rooms.queries import find_member, get_member, get_room, require_coordinator
from foxroom.store.session import Session

_CHOSEN = "chosen remotely"  # local state: the panes that no command had bound


class RemotePanes(RoomClient):
    def bind(self, name: str, pane: str, *, backend: str | None, session: str | None, role: str | None) -> Joined:
        """Bind a member to a pane of this machine's usual server.

        Nothing is typed there unless it runs an agent CLI.
        """
        if backend_of(pane.rpartition(":")[2]) is None or not re.fullmatch(r"[\w%][\w %:@+.-]*", pane):
            raise BadInput("bad_pane", f"{pane!r} is not a pane's id.", "Give one such as %7 or terminal_3.")
        if session is not None and not session.isprintable():
            raise BadInput("bad_session", f"{session!r} cannot name a session.", "See: foxroom mux list")
        member = self._member(name)
        self._require_coordinator_unless_self(member, "bind someone else")
        wanted = binding_to(self._store.local, self._room, pane, False, backend, session)
        holders = [binding.member for binding in all_bindings(self._store.local) if binding.pane == wanted.pane]
        for holder in holders:
            self._require_coordinator_unless_self(holder, f"take the pane of {holder}")
        if not holders:
            self._store.run(lambda _: self._note_chosen(wanted))
        return self._as(Room).join(member, role=role, pane=pane, backend=backend, mux_session=session)

    def unbind(self, name: str, *, role: str | None = None) -> Joined:
        return self._as(Room).join(self._member(name), role=role, unbind=True)

    def screen(self, name: str, lines: int, *, to_an_onlooker: bool) -> PaneText:
        """Return what a member's pane shows. Unlike `Mux.read`, it is no licence to type there."""
        binding = binding_of(self._store.local, self._room, member := self._member(name))
        sighting = binding and look_at(binding)
        if binding is None or sighting is None or sighting.terminal is None:
            why = sighting.reason if sighting else "none is bound"
            hint = f"In their pane, run: foxroom join {self._room} {member} --current"
            raise NotFound("unknown_pane", f"{member} has no pane to show: {why}.", hint)
        target = Target(binding, sighting.terminal, sighting.program)
        # Without this check, a token could bind any of the user's terminals, and then read it.
        if _key(binding) in self._store.local.get(_CHOSEN) and not target.adapter:
            raise Refused(
                "private_pane",
                f"The pane of {member} was bound over HTTP and runs no agent CLI, so it is not shown.",
                f"Look at it on this machine: foxroom mux read {member}",
            )
        if to_an_onlooker and self._is_a_persons(target):
            raise Refused(
                "private_pane",
                f"The pane of {member} is a person's own, so a read-only token does not see it.",
                f"Look at it on this machine: foxroom mux read {member}",
            )
        return PaneText(target.id, target.terminal.scrollback(lines))

    def _is_a_persons(self, target: Target) -> bool:
        """Say whether a pane is a person's: one is bound to it in some room, or it shows a shell, an editor or the
        like.
        """
        if target.program is None or (target.program.takes_commands and not target.adapter):
            return True
        sharing = [one for one in all_bindings(self._store.local) if one.pane == target.binding.pane]

        def has_a_person(session: Session) -> bool:
            members = (find_member(session, get_room(session, one.room), one.member) for one in sharing)
            return any(member and member.kind == model.PERSON for member in members)

        return self._store.run(has_a_person)

    def _member(self, name: str) -> str:
        return self._read(lambda session, room: get_member(session, room, name)).id

    def _require_coordinator_unless_self(self, name: str, to_do: str) -> None:
        actor = self._actor()

        def check(session: Session, room: model.Room) -> None:
            me = member_for(session, room, actor) or model.Member(actor.id)
            if not same_name(me.id, name):
                require_coordinator(room, me, to_do)

        self._read(check)

    def _note_chosen(self, binding: Binding) -> None:
        local = self._store.local
        local.put(_CHOSEN, value={**local.get(_CHOSEN), _key(binding): True})


def _key(binding: Binding) -> str:
    return " ".join(binding.pane)
