"""Finding the copies that Foxroom has made of a hidden text, in other events.

A clone that has not heard of a redaction goes on making copies, and by the time they arrive the text may be erased.
So a copy is known by what it is, and not by its words: it repeats something that no visible event gave.
"""

from collections.abc import Iterable, Iterator

from foxroom.core.event import Event
from foxroom.features.entities import plan_entity
from foxroom.features.fields.forms import TEXTS, fingerprint, is_stand_in
from foxroom.features.plans import model as plans
from foxroom.features.plans.epics import proposable_texts
from foxroom.features.reservations.model import MADE
from foxroom.features.task_files.kinds import effects_of, form_of
from foxroom.features.timeline.text_fields import COPYING, EDITED_LISTS, has_text
from foxroom.store.redactions import REDACTED, REDACTION, scrubbed
from foxroom.store.session import Session

Found = Iterator[tuple[Event, list[str]]]  # events, each with the names of its fields and items that are copies

_MILESTONE_STARTED = plans.CREATED[plans.MILESTONE]


def renewed_by(session: Session, renewal: Event) -> dict[str, Event]:
    """Return, for each pattern that a reservation renews, the reservation that first held it."""
    if not (clocks := _held_since(renewal)):
        return {}
    after = max(0, min(renewal.clock, *clocks.values())) - 1
    made = session.timeline.of_type(renewal.room, MADE, after_clock=after, sender=renewal.sender)
    by_clock = {event.clock: event for event in made}
    return {glob: by_clock[clock] for glob, clock in clocks.items() if clock in by_clock}


def _held_since(event: Event) -> dict[str, int]:
    since = event.fields.get("held_since")
    if event.type != MADE or not isinstance(since, dict):
        return {}
    return {glob: clock for glob, clock in since.items() if type(clock) is int}


def items_among(event: Event, name: str, texts: Iterable[str]) -> list[str]:
    """Return the names, such as `labels.2`, of the items of a list that are among these texts."""
    wanted = set(texts) - {REDACTED}
    return [f"{name}.{place}" for place, item in enumerate(event.texts(name)) if item in wanted]


class Copies:
    """Collects what is to be hidden in one room. Each step sees the events as the earlier steps leave them."""

    def __init__(self, session: Session, room: str) -> None:
        self._session, self._room = session, room
        self.hidden: dict[str, list[str]] = {}  # the names of fields and items, by event id

    def add(self, event: Event, names: Iterable[str]) -> None:
        for name in names:
            if has_text(event, name) and name not in self.hidden.get(event.id, ()):
                self.hidden.setdefault(event.id, []).append(name)

    def follow(self, entity: str) -> None:
        """Add the copies in an entity's events, and in the milestones and renewals that were made from them."""
        if entity.startswith(COPYING):
            for derived in list(self._made_from(self._look_through(entity))):
                self._look_through(derived)

    def _look_through(self, entity: str) -> list[Event]:
        """Add the copies in an entity's events, and return the events without them."""
        stored = self._session.timeline.fold_input(self._room, entity)
        shown = [self._shown(event) for event in stored]
        for rule in (
            self._from_proposal,
            self._in_renewal,
            _titles,
            _edited_texts,
            _list_items,
            _in_proposals,
            _in_releases,
        ):
            if found := [(event, names) for event, names in rule(shown) if names and not is_stand_in(event)]:
                for event, names in found:
                    self.add(event, names)
                shown = [self._shown(event) for event in stored]
        return shown

    def _shown(self, event: Event) -> Event:
        return scrubbed(event, self.hidden[event.id]) if event.id in self.hidden else event

    def _made_from(self, events: list[Event]) -> Iterator[str]:
        """Yield the milestones that were started from these proposals, and what may have renewed this reservation."""
        timeline = self._session.timeline
        if proposals := {event.id for event in events if event.type == plans.SHAPED}:
            for started in timeline.of_type(self._room, _MILESTONE_STARTED):
                if started.ref("proposal") in proposals:
                    yield plan_entity(plans.plan_id_of(started))
        for made in events:
            if made.type == MADE and REDACTED in made.texts("globs"):
                for later in timeline.of_type(self._room, MADE, after_clock=made.clock, sender=made.sender):
                    if made.clock in _held_since(later).values():
                        yield f"reservation:{later.id}"

    def _from_proposal(self, events: list[Event]) -> Found:
        """Find the copies in a milestone's title, goal and criteria.

        One whose id is not derived from its proposal may have its own.
        """
        for started in (event for event in events if event.type == _MILESTONE_STARTED):
            if (stored := self._session.timeline.get(self._room, started.ref("proposal") or "")) is None:
                continue
            proposal = self._shown(stored)
            for name, source in (("title", "subject"), ("goal", "goal")):
                is_copy = plans.plan_id_of(started) != started.id or started.text(name) == stored.text(source)
                if is_copy and proposal.text(source) == REDACTED:
                    yield started, [name]
            if REDACTED in (criteria := proposal.texts("criteria")):
                yield started, items_among(started, "criteria", set(started.texts("criteria")) - set(criteria))

    def _in_renewal(self, events: list[Event]) -> Found:
        for renewal in events:
            for glob, first in renewed_by(self._session, renewal).items():
                globs = self._shown(first).texts("globs")
                if REDACTED in globs and glob not in globs:
                    yield renewal, [*items_among(renewal, "globs", [glob]), "body", "held_since"]
                    if self._shown(first).text("reason") == REDACTED:
                        yield renewal, ["reason"]


def _titles(events: list[Event]) -> Found:
    """Find the copies of a title. Every event of a task or plan repeats its title."""
    given = {effects_of(event).get("title") for event in events}
    if REDACTED in given:
        yield from ((event, ["title"]) for event in events if event.text("title") and event.text("title") not in given)


def _edited_texts(events: list[Event]) -> Found:
    """Find the copies in edits.

    An edit of a long text repeats its other lines. Whoever redacted it has judged the edits that they `saw`.
    """
    judging = [event for event in events if event.type == REDACTION and "saw" in event.fields]
    if not judging or (form := form_of(events)) is None:
        return
    judged = {id for redaction in judging for id in redaction.texts("saw")}
    for name in TEXTS:
        if not any(event.text(name) == REDACTED for event in events):
            continue
        kept: list[Event] = []
        visible = {fingerprint(""), fingerprint(REDACTED)}
        for event in form.own(events):
            if event.id not in judged and event.text(f"{name}_base") not in (None, *visible):
                yield event, [name]
            else:
                kept.append(event)
                visible |= {fingerprint(event.text(name) or ""), fingerprint(getattr(form.replay(kept).record, name))}


def _list_items(events: list[Event]) -> Found:
    """Find the copies of a list's items. An edit of a list repeats the items that the list had."""
    for name in EDITED_LISTS:
        was = f"{name}_was"
        givers = [event for event in events if event.type != plans.SHAPED]
        given = {item for event in givers for item in set(event.texts(name)) - set(event.texts(was))}
        if any(REDACTED in event.texts(name) for event in givers):
            for event in givers:
                copied = set(event.texts(was)) - given
                yield event, [*items_among(event, name, copied), *items_among(event, was, copied)]


def _in_proposals(events: list[Event]) -> Found:
    """Find the copies in proposals. A proposal is put together from its epic's goal or title, scopes and answers."""
    if not (proposals := [event for event in events if event.type == plans.SHAPED]):
        return
    sets = [effects_of(event) for event in events]
    goals = {str(values[name]) for values in sets for name in ("goal", "title") if values.get(name)}
    scopes = {scope for event in events for scope in event.texts("scopes")}
    answers = {event.text("body") or "" for event in events if event.type == plans.ANSWERED}
    if REDACTED in goals | scopes | answers:
        possible = proposable_texts(goals, scopes, answers)
        for proposal in proposals:
            yield proposal, [name for name in ("subject", "goal") if proposal.text(name) not in possible]
            yield proposal, items_among(proposal, "criteria", set(proposal.texts("criteria")) - possible)


def _in_releases(events: list[Event]) -> Found:
    """Find the copies of a reservation's patterns: in its releases and overlaps, and in the line that
    describes each.
    """
    held = {glob for event in events if event.type == MADE for glob in event.texts("globs")}
    if REDACTED in held:
        for event in events:
            if globs := set(event.texts("globs")):
                copies = items_among(event, "globs", globs - held)
                if copies or REDACTED in globs:
                    yield event, [*copies, "body", "held_since"]
