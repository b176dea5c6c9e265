"""`foxroom redact`: hiding an entry's text everywhere, and saying whether git has it."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from foxroom.core.errors import Refused, suggest
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.core.text import in_brief, to_json
from foxroom.features.entities import plan_entity, task_entity
from foxroom.features.fields.forms import CREATING, TEXTS
from foxroom.features.messages.model import forward_link
from foxroom.features.redaction.copies import Copies, items_among, renewed_by
from foxroom.features.redaction.erasing import erase_uncommitted
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import get_event, require_coordinator
from foxroom.features.task_files.kinds import effects_of, form_of
from foxroom.features.task_files.writing import Filed, record_of, update_files
from foxroom.features.tasks.actions import is_creation
from foxroom.features.timeline.text_fields import EDITED_LISTS, LISTS, PROSE, PROSE_LISTS, text_fields
from foxroom.store.redactions import REDACTED, REDACTION, hidden_fields
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.store.timeline import END
from foxroom.sync.erase import git_has

# Fields whose value an entity keeps, so that its later events may carry the value on.
_KEPT = ("title", "description", "goal", "brief", "review", "topic", "role", "name", "branch")
_SHORTEST_QUOTE, _MOST_QUOTING = 8, 20  # a shorter text is in other entries by chance


class Redacted(NamedTuple):
    id: str  # of the entry whose text is hidden
    erased: bool  # False if git has the text


class Redaction(NamedTuple):
    """A redaction that is stored, and not yet erased."""

    id: str  # of its target
    in_git: bool
    filed: list[Filed]  # the tasks and plans whose files showed the text


def redact(session: Session, room: Room, member: Member, id: str) -> Redaction:
    # The id of a task or plan that was imported or made by hand is not that of its first entry.
    named = (session.timeline.of_entity(room.id, entity) for entity in (task_entity(id), plan_entity(id)))
    firsts = (event for events in named for event in events if is_creation(event) or event.type.endswith(CREATING))
    target = next(firsts, None) or get_event(session, room, id)
    if not same_name(target.sender, member.id) and member.kind != PERSON:
        require_coordinator(room, member, "redact what somebody else wrote")
    related = _related(session, target)
    hidden = _to_hide(session, target, related)
    earlier = hidden_fields(session.ledger.index, [target.id]).get((room.id, target.id), set())
    giver = _giver_of_title(target, related)
    title_hint = giver and f"Its title comes from another entry: foxroom redact {room.id} {giver.id}"
    if not hidden and not earlier:
        hint = title_hint or "Find the one that does: " + suggest("read", room.id)
        raise Refused("nothing_to_redact", f"Entry {target.id} holds no text of its own.", hint)
    if title_hint:
        session.warn(title_hint)

    names = {target.id: sorted(earlier)} | hidden
    by_entity: dict[str | None, list[Event]] = {}
    for event in filter(None, (session.timeline.get(room.id, id) for id in names)):
        by_entity.setdefault(session.timeline.entity_of(event), []).append(event)
    filed = _filed(session, by_entity, names)
    in_git = git_has(session, list(chain(*by_entity.values())), [record.file for record in filed])
    # One redaction for each entity, since a commit takes along all the events of the entities that it touches.
    for entity, events in by_entity.items():
        if hides := {event.id: hidden[event.id] for event in events if event.id in hidden}:
            fields: dict[str, object] = {"target": events[0].id, "hides": hides, "about": entity}
            if any(name in TEXTS for names in hides.values() for name in names):
                fields["saw"] = [event.id for event in related if any(f"{name}_base" in event.fields for name in TEXTS)]
            session.add(room.id, member.id, REDACTION, fields)
    for copy in _forwarded_copies(session, target) if hidden else ():
        in_git = in_git or git_has(session, [copy], [])
        about = {"target": copy.id, "about": session.timeline.entity_of(copy)}
        session.add(copy.room, member.id, REDACTION, {**about, "hides": {copy.id: ["body", "subject"]}})
    _warn_of_other_entries(session, target, related, hidden.get(target.id, []))
    return Redaction(target.id, in_git, filed)


def finish(store: Store, redaction: Redaction) -> Redacted:
    """Erase what was just redacted, as any operation first does, and report whether that worked."""

    def is_all_erased(session: Session) -> bool:
        if session.provisional:
            erase_uncommitted(session, session.checkout)
            session.warn("Outside this checkout's files, it is erased once a command has run outside this sandbox.")
            return False
        return not any(erase_uncommitted(session, checkout) for checkout in store.checkouts())

    erased = store.run(is_all_erased, thorough=True)
    if redaction.in_git:  # erasing leaves committed files alone
        update_files(store, redaction.filed)
    return Redacted(redaction.id, erased and not redaction.in_git)


def _forwarded_copies(session: Session, original: Event) -> Iterator[Event]:
    for room in session.timeline.rooms():
        for copy in session.timeline.linked_to(room, forward_link(original.id)):
            yield copy
            yield from _forwarded_copies(session, copy) if copy.clock > original.clock else ()


def _related(session: Session, target: Event) -> list[Event]:
    """Return the events of its entity and, for a reservation, those that it renews."""
    entity = session.timeline.entity_of(target)
    events = session.timeline.of_entity(target.room, entity) if entity else [target]
    return [*events, *(first for event in events for first in renewed_by(session, event).values())]


def _giver_of_title(target: Event, related: list[Event]) -> Event | None:
    """Return the event that gave the title, if the target only repeats it."""
    if (title := target.text("title")) in (None, REDACTED) or "title" in effects_of(target):
        return None
    return next((event for event in related if effects_of(event).get("title") == title), None)


def _to_hide(session: Session, target: Event, related: list[Event]) -> dict[str, list[str]]:
    """Return the names of the fields and items that hold the target's text or a copy, by event id."""
    copies = Copies(session, target.room)
    for name in text_fields(target, is_of_known_type=session.timeline.entity_of(target) is not None):
        if name in LISTS and target.texts(name):
            for event, names in _same_items(target, name, related):
                copies.add(event, names)
        elif name != "title" or not _giver_of_title(target, related):
            copies.add(target, [name])
            if name in _KEPT and target.type != "message" and (lines := _lines(target, name)):
                for event in related:
                    if lines <= _lines(event, name):
                        copies.add(event, [name])
    for entity in dict.fromkeys(map(session.timeline.entity_of, related)):
        copies.follow(entity or "")
    return copies.hidden


def _same_items(target: Event, field: str, related: list[Event]) -> Iterator[tuple[Event, list[str]]]:
    """Yield the items of a list, wherever the entity has them. Of an edit, take only those that it adds or removes."""
    name = field.removesuffix("_was")
    spellings, items = [name], set(target.texts(name))
    if name in EDITED_LISTS:
        spellings.append(f"{name}_was")
        items ^= set(target.texts(f"{name}_was"))
    for event in related:
        for spelling in spellings:
            yield event, items_among(event, spelling, items)


def _lines(event: Event, name: str) -> set[str]:
    return {line.strip() for line in (event.text(name) or "").splitlines()} - {"", REDACTED}


def _filed(
    session: Session, by_entity: Mapping[str | None, list[Event]], names: Mapping[str, list[str]]
) -> list[Filed]:
    """Return the tasks and plans whose files have shown one of the hidden fields."""
    records = []
    for entity, events in by_entity.items():
        if entity and any(name.partition(".")[0] in effects_of(event) for event in events for name in names[event.id]):
            records.append(record_of(session, events[0].room, entity))
    return [record for record in records if record]


def _warn_of_other_entries(session: Session, target: Event, related: list[Event], names: list[str]) -> None:
    """Warn of other entries that hold the text.

    What somebody quoted or rewrote is an entry of its own, and hiding that is for the user to decide.
    """
    fields = {name.partition(".")[0] for name in names}
    texts = {line for name in fields.intersection(PROSE) for line in _lines(target, name)}
    texts.update(item for name in fields.intersection(PROSE_LISTS) for item in target.texts(name))
    longest = sorted((text for text in texts - {REDACTED} if len(text) >= _SHORTEST_QUOTE), key=len)[-_MOST_QUOTING:]
    quoting = {
        (event.room, event.id)
        for text in longest
        for event in session.timeline.containing(None, to_json(text)[1:-1].encode(), END, _MOST_QUOTING)
        if event.type != REDACTION
    }
    if quoting:
        ids = [id if room == target.room else f"{id} (in {room})" for room, id in sorted(quoting)]
        session.warn(f"Some of its text is also in these entries, which you can redact too: {in_brief(ids)}.")
    if form_of([target]) and target.id == related[0].id:  # a task's id is that of the entry that added it
        texts_of_their_own = ("description", "notes", "reason")
        if later := [event.id for event in related[1:] if any(map(event.text, texts_of_their_own))]:
            session.warn(f"This hides the first text. Later ones are entries of their own: {in_brief(later)}.")
