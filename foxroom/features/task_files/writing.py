"""Writing the YAML file of a task, or of a part of a plan."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Protocol

from foxroom.core import files
from foxroom.core.event import Event
from foxroom.features.fields.forms import PRIORITY, Form, Played, id_in, in_force
from foxroom.features.messages.model import PRIORITY_WORDS
from foxroom.features.task_files.kinds import entity_at, form_of
from foxroom.features.task_files.reading import Said, is_accounted_for, is_hidden, keys_at_a_glance, said_in
from foxroom.features.task_files.values import Unreadable
from foxroom.features.tasks.actions import is_creation
from foxroom.git.checkout import Checkout
from foxroom.store.redactions import REDACTION
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.upkeep import after_storing
from foxroom.sync.views import Tagged, View, ViewRules, tag_of, write_views

if TYPE_CHECKING:
    from foxroom.core.document import Document


class Filed(Protocol):
    @property
    def room(self) -> str: ...

    @property
    def file(self) -> str: ...


def update_files(store: Store, records: Sequence[Filed], *, create: bool = False, always: bool = False) -> None:
    """Rewrite the files of some work after the user's own command, whose events are stored by now."""
    paths = [record.file for record in records]

    def update(session: Session, left_alone: set[str]) -> None:
        if always or (session.writes_files and (create or session.config.task_files == "immediate")):
            views = (
                view_of(session, record.room, entity_at(record.file))
                for record in records
                if record.file not in left_alone
            )
            write_views(session, filter(None, views), create=create)

    def write() -> None:
        left_alone = set() if always else left_to_the_hook(store.checkout, paths)
        store.run(lambda session: update(session, left_alone))

    if records:
        after_storing(store, f"write {paths[0]}", write)


def left_to_the_hook(checkout: Checkout, paths: Sequence[str]) -> set[str]:
    """Return the tracked files, if our pre-commit hook or a landing will refresh them.

    Changed now, they could stop a pull or a switch.
    """
    config = (files.read(f"{checkout.common_dir}/config") or b"").lower()
    if not paths or not (b"precommit" in config or b"land" in config):
        return set()  # most clones have neither, and need not start git to learn that
    from foxroom.git import hooks, staging
    from foxroom.git.settings import loop_lands

    are_refreshed = hooks.adds_rooms_to_commits(checkout) or loop_lands(checkout)
    return staging.tracked_among(checkout, paths) if are_refreshed else set()


def record_of(session: Session, room: str, entity: str) -> Filed | None:
    events = session.timeline.fold_input(room, entity)
    return form.replay(events).record if (form := form_of(events)) else None


def view_of(session: Session, room: str, entity: str) -> View | None:
    events = session.timeline.fold_input(room, entity)
    if (form := form_of(events)) is None or not (played := form.replay(events)).tags:
        return None
    origin = next((event.id for event in events if event.type == form.created or is_creation(event)), "")
    set_by = {event.id for event in events if form.effects(event) or event.type == REDACTION}
    own_keys = partial(keys_at_a_glance, events={event.id: event for event in events})
    return View(played.record.file, _fields(form, played, events), origin, set_by, own_keys)


def _fields(form: Form, played: Played, events: list[Event]) -> dict[str, Tagged]:
    # Under its old tag, a copy of the file that still has the text could not be told from an edit.
    redaction = next((event.id for event in events if event.type == REDACTION), None)
    values = ((name, slot, getattr(played.record, name)) for name, slot in form.slots.items() if name in played.tags)
    return {
        name: Tagged(
            value,
            redaction if redaction and is_hidden(value) else played.tags[name],
            slot.optional and value == slot.default,
            PRIORITY_WORDS[value] if slot.holds == PRIORITY else (),
        )
        for name, slot, value in values
    }


def _unaccounted(form: Form, path: str, document: "Document", events: list[Event]) -> list[Said]:
    """Return what a file says that is in none of these events: edits, and the word of events that have not arrived."""
    by_id = {event.id: event for event in events}
    return [said for said in said_in(form, document, by_id) if not is_accounted_for(form, id_in(path), said, by_id)]


def _fields_for(path: str, document: "Document", events: list[Event]) -> dict[str, Tagged]:
    with suppress(Unreadable):
        if form := form_of(events):
            kept = {said.name for said in _unaccounted(form, path, document, events)}
            return {name: one for name, one in _fields(form, form.replay(events), events).items() if name not in kept}
    return {}


def _edits_in(path: str, document: "Document", events: list[Event]) -> set[str]:
    tags = {None, *(event.id for event in events)}
    with suppress(Unreadable):
        if form := form_of(events):
            return {said.name for said in _unaccounted(form, path, document, events) if said.tag in tags}
    return set()


def _first_namesake(ours: "Document", theirs: "Document", events: list[Event]) -> "Document | None":
    form = form_of(events)
    if form and not any(event.flag("by_hand") and event.type == form.created for event in events):
        return None
    lost = {event.id for event, _ in in_force(form.own(events), form.created)[1]} if form else set()
    titles = {title and title.value for title in (ours.get("title"), theirs.get("title"))}
    our_tags, their_tags = ({tag_of(field) for field in side.fields} - {None} for side in (ours, theirs))
    if lost & (our_tags | their_tags):
        return ours if lost & their_tags else theirs
    if len(titles) == 1 or (our_tags and their_tags and form):  # they are versions of one file
        return None
    return ours if our_tags and not their_tags else theirs


VIEW_RULES = ViewRules(view_of, entity_at, _fields_for, _edits_in, _first_namesake)
