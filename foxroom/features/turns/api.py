"""Who may speak in a room."""

from foxroom.api.client import RoomClient
from foxroom.core import clock
from foxroom.features.rooms.model import Member
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.features.turns import operations as floor
from foxroom.features.turns.operations import Turn


class Turns(RoomClient):
    """Get it from `Room.turns`."""

    def current(self) -> Turn:
        """Return the mode, who has the floor, and whether you may speak."""
        return self._read_as_member(lambda session, room, member: floor.turn_for(session, room, member, clock.now_ms()))

    def set_mode(self, mode: str, *, lead: str | None = None) -> Turn:
        """Set the mode, as the coordinator: open, sequential or moderator. `lead` also names the moderator."""
        self._write(lambda session, room, member: floor.set_mode(session, room, member, mode, lead))
        return self.current()

    def mute(self, name: str) -> Member:
        """Keep a member from speaking, as the coordinator."""
        return self._write(lambda session, room, member: floor.set_muted(session, room, member, name, True))

    def unmute(self, name: str) -> Member:
        """Let a muted member speak again."""
        return self._write(lambda session, room, member: floor.set_muted(session, room, member, name, False))

    def invoke(self, name: str, text: str | None = None, *, allow_secret: bool = False) -> Entry:
        """Let a member send one message out of turn. For the coordinator, the moderator and people."""
        client = self._allowing(allow_secret)
        return client._write(lambda session, room, by: entry_of(session, floor.invoke(session, room, by, name, text)))

    def skip(self) -> Entry:
        """Pass over whoever has the floor. For the coordinator, the moderator and people."""
        return self._write(lambda session, room, by: entry_of(session, floor.skip(session, room, by, clock.now_ms())))
