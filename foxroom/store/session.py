"""What an operation is given: an up-to-date view of the rooms, and the way to add events to them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from foxroom.core import clock as wall
from foxroom.core import ids
from foxroom.core.clock import next_clock, to_iso
from foxroom.core.errors import Refused
from foxroom.core.event import CLOCK_LIMIT, DamagedLine, Event, parse, spell
from foxroom.core.names import SYSTEM
from foxroom.git.checkout import Checkout
from foxroom.store import layout, scan
from foxroom.store.config import Config
from foxroom.store.layout import WITH_CODE
from foxroom.store.ledger import Ledger
from foxroom.store.local import LocalState
from foxroom.store.segment_map import NOTICED_BY
from foxroom.store.stand_ins import Source, StandIns
from foxroom.store.states import States
from foxroom.store.timeline import Timeline

if TYPE_CHECKING:
    from foxroom.store.outgoing import Outgoing


class Observer:
    """What the features do around each operation, with the files that have changed."""

    def __init__(
        self,
        look: Callable[["Session", Sequence[scan.Changes]], None] = lambda *_: None,
        erase: Callable[["Session", Sequence[scan.Changes]], None] = lambda *_: None,
    ) -> None:
        # Derives events from what the store cannot read itself: views and commits.
        self.look = look
        # Erases what is redacted. It runs before the operation, and may save.
        self.erase = erase


_NOBODY = Observer()


class Session:
    def __init__(
        self,
        checkout: Checkout,
        config: Config,
        ledger: Ledger,
        local: LocalState,
        warn: Callable[[str], None],
        observer: Observer = _NOBODY,
        *,
        provisional: bool = False,
        leaves_out_rooms: bool = False,
    ) -> None:
        self.checkout, self.config, self.ledger, self.local, self.warn = checkout, config, ledger, local, warn
        self.timeline, self.states = Timeline(ledger.index), States(ledger.index)
        self.stand_ins = StandIns(ledger.index, ledger.rules)
        self._observer = observer
        # A user's own command sets this. It records this checkout's drafts of what the command acts on.
        self.recorder: Callable[[Session, list[Source]], object] | None = None
        self.recorded: list[Source] = []  # the files whose drafts it has recorded
        self.provisional = provisional  # the git folder is read-only: events reach a segment, and not the journal
        self.leaves_out_rooms = leaves_out_rooms  # a sparse checkout without `.foxroom`
        self.added: list[Event] = []
        self.withdrawn = False
        self.allows_secrets = False  # the user has said that what looks like a secret in this request is none

    @property
    def outgoing(self) -> "Outgoing":
        from foxroom.store.outgoing import Outgoing

        return Outgoing(self.ledger.index)

    @property
    def writes_files(self) -> bool:
        """Say whether this checkout's segments and views are kept up, beside the journal."""
        return self.config.history == WITH_CODE and not self.leaves_out_rooms

    def add(
        self,
        room: str,
        sender: str,
        type: str,
        fields: Mapping[str, object],
        *,
        id: str | None = None,
        at_ms: int | None = None,
        mask: bool = False,
    ) -> Event:
        """Add an event.

        Queries see the event at once. It is stored, with all the others, only if the operation returns.

        An event that holds a secret is refused. Where nobody could reword it, which `mask` says and which is so for
        Foxroom's own events, the secret is masked instead.
        """
        return self.add_event(self.make(room, sender, type, fields, id or ids.random_id(), at_ms, None), mask=mask)

    def add_event(self, event: Event, *, mask: bool = False) -> Event:
        """Do as `add`, for an event from `make`."""
        if not self.allows_secrets:
            event = self.screened(event, mask=mask or event.sender == SYSTEM)
        return self.adopt([event])[-1]

    def adopt(self, events: Sequence[Event]) -> list[Event]:
        """Add events that this checkout has made already. Return them after the pending events that they rely on.

        Those are added too: what someone has acted on stays, whatever becomes of the commit that brought it.
        """
        events = [*self._pending_under(events), *events]
        positions = self.ledger.accept(events, self.checkout.name, unplaced=True)
        adopted = [event._replace(seq=positions[event.room, event.id]) for event in events]
        self.added += adopted
        return adopted

    def withdraw(self) -> list[Event]:
        """Store nothing of this operation, and return what it would have added."""
        self.withdrawn = True
        return self.added

    def derive(
        self,
        room: str,
        sender: str,
        type: str,
        fields: Mapping[str, object],
        *,
        id: str,
        at_ms: int | None,
        clock: int | None,
        seen_in: Checkout,
    ) -> None:
        """Record a fact that a file or a commit states, with any secret masked.

        A read may do this, so the event reaches a segment only at the next write.
        """
        if self.timeline.get(room, id) is None:
            event = self.screened(self.make(room, sender, type, fields, id, at_ms, clock), mask=True)
            self.ledger.accept([event], NOTICED_BY + seen_in.name, unplaced=True)
            self.ledger.placements.set_may_have_unwritten(seen_in.name, True)

    def take_back(self, events: Sequence[Event]) -> None:
        """Retract those of these derived events that are in no file and have not been synced."""
        only_here = self.ledger.placements.only_noticed(event.seq for event in events)
        self.ledger.retract([event for event in events if event.seq in only_here])

    def observe(self, changes: Sequence[scan.Changes] = ()) -> None:
        with self.only_looking():
            self._observer.look(self, changes)

    @contextmanager
    def only_looking(self) -> Iterator[None]:
        """Within this, looking something up records no draft of it."""
        recorder, self.recorder = self.recorder, None
        yield
        self.recorder = recorder

    @contextmanager
    def seen_from(self, checkout: Checkout) -> Iterator[None]:
        """Within this, queries answer as in another checkout of the clone."""
        own, self.checkout = self.checkout, checkout
        try:
            yield
        finally:
            self.checkout = own

    def look_at(self, views: Collection[str]) -> bool:
        """Read those of these files that have been edited in place, and return whether any had."""
        changes = scan.changes_among(self.ledger.index, self.checkout, views)
        if changes.changed:
            with self.stand_ins.drafts_set_aside():
                self.observe([changes])
        return bool(changes.changed)

    def damage(self) -> list[tuple[str, str]]:
        """Return the files of this checkout that cannot be read whole, with where and why."""
        return scan.damage_in(self.ledger.index, self.checkout)

    def altered(self) -> dict[str, str]:
        """Return the segments of this checkout that hold an altered line, each with where."""
        return {path: problem for path, problem in self.damage() if problem.endswith(layout.ALTERED)}

    def held(self) -> list[str]:
        """Return the files of this checkout whose news waits for a merge, or for `foxroom trust`."""
        return scan.held_in(self.ledger.index, self.checkout)

    def bookmark(self, *key: str) -> dict[str, Any]:
        """Return local state that holds positions. Those of a journal that has since been lost mean nothing."""
        saved = self.local.get(*key)
        journal_id, end = saved.pop("journal", (None, 0))
        return saved if journal_id == self.ledger.journal.id and end <= self.ledger.journal.end else {}

    def set_bookmark(self, *key: str, value: Mapping[str, object]) -> None:
        self.local.put(*key, value={**value, "journal": (self.ledger.journal.id, self.ledger.journal.size)})

    def _pending_under(self, events: Sequence[Event]) -> list[Event]:
        """Return the pending events of the entities that these events are about or name, and of those that
        they name.
        """
        found: dict[tuple[str, str], list[Event]] = {}
        waiting = list(events) if self.timeline.has_pending() else []
        while waiting:
            event = waiting.pop()
            for entity in self.ledger.rules.references(event):
                if (event.room, entity) not in found:
                    found[event.room, entity] = self.timeline.pending(event.room, entity)
                    waiting += found[event.room, entity]
        given = {(event.room, event.id) for event in events}
        return sorted(one for pending in found.values() for one in pending if (one.room, one.id) not in given)

    def screened(self, event: Event, *, mask: bool) -> Event:
        """Apply the secret screen: refuse an event that brings a secret or, with `mask`, return it without
        the secret.
        """
        from foxroom.core import secrets

        suspects = {
            text: name for name, value in event.fields.items() for text in secrets.texts_in(value) if secrets.find(text)
        }
        # Events repeat texts such as their task's title. One that is stored already must not stop all further work.
        if suspects and (entity := self.ledger.rules.entity_of(event)):
            for earlier in self.timeline.of_entity(event.room, entity):
                for text in secrets.texts_in(earlier.fields):
                    suspects.pop(text, None)
        if not suspects:
            return event
        if not mask:
            text, name = next(iter(suspects.items()))
            secrets.refuse_secrets(text, "text" if name == "body" else name)
        masked = secrets.replace_texts(event.fields, {text: secrets.mask(text) for text in suspects})
        return self.make(event.room, masked["sender"], event.type, masked, event.id, event.ms, event.clock)

    def make(
        self,
        room: str,
        sender: str,
        type: str,
        fields: Mapping[str, object],
        id: str,
        at_ms: int | None,
        clock: int | None,
    ) -> Event:
        """Return an event that is not stored. By default its time is now, and it follows all that the clone has."""
        now = wall.now_ms()
        clock = next_clock(now, self.timeline.highest_clock()) if clock is None else min(clock, CLOCK_LIMIT - 1)
        try:
            return parse(
                spell(
                    at=to_iso(now if at_ms is None else at_ms),
                    sender=sender,
                    type=type,
                    fields=fields,
                    id=id,
                    clock=clock,
                ),
                room,
            )
        except DamagedLine as why:
            raise Refused("bad_event", f"This cannot be stored: {why}.", "Shorten or mend the text.") from None
