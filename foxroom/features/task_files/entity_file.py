"""One entity's file: reading its versions, and spelling the events that hand edits of it stand for."""

from collections.abc import Mapping, Sequence
from typing import Any

from foxroom.core.document import BrokenDocument, Document
from foxroom.core.errors import Refused
from foxroom.core.event import Event
from foxroom.features.fields.forms import STAND_IN, Form, id_in, is_stand_in
from foxroom.features.plans.model import EPIC, MILESTONE
from foxroom.features.plans.replay import PLAN_FORMS
from foxroom.features.task_files.authors import Author
from foxroom.features.task_files.kinds import entity_at, epic_at, form_of
from foxroom.features.task_files.reading import Said, differs, is_hidden, said_in
from foxroom.features.task_files.values import Unreadable
from foxroom.features.tasks.model import STORY, TASK
from foxroom.features.tasks.replay import WORK_FORMS
from foxroom.store import layout
from foxroom.store.session import Session

Lines = dict[str, Said]  # one version of a file, by field, in the order in which edits apply


class EntityFile:
    """A file, with the events against which it is read. Those that are derived from it join them."""

    def __init__(self, session: Session, path: str, events: Sequence[Event]) -> None:
        self.session, self.path = session, path
        self.room, self.id, self.entity = layout.locate(path)[0], id_in(path), entity_at(path)
        self.events = list(events)
        self.by_id = {event.id: event for event in events if not is_stand_in(event)}
        self._form = form_of(events)

    @property
    def form(self) -> Form:
        """Return the file's form, which is known once a version has been read."""
        assert self._form
        return self._form

    @property
    def own_events(self) -> list[Event]:
        return self.form.own(self.events)

    def read(self, content: bytes) -> Lines:
        """Raise `Unreadable`."""
        try:
            document = Document.parse(content)
        except BrokenDocument as error:
            raise Unreadable(str(error)) from None
        self._form = self._form or _form_of_new(self.path, document)
        return {said.name: self._without_foreign_tag(said) for said in said_in(self._form, document, self.by_id)}

    def read_if_sound(self, content: bytes) -> Lines | None:
        try:
            return self.read(content) if content else None
        except Unreadable:
            return None

    def awaits(self, said: Said) -> bool:
        """Say whether the line's tag names an event that has not arrived."""
        return said.tag is not None and said.tag not in self.by_id

    def is_of_other_work(self, lines: Lines) -> bool:
        """Say whether a version has no tag, and a title that the entity's recorded events never had."""
        recorded = [event for event in self.events if event.seq > 0]
        if not recorded or "title" not in lines or any(said.tag for said in lines.values()):
            return False
        titles = [event.text("title") for event in recorded]
        return all(differs(lines["title"], title) and not is_hidden(title) for title in titles)

    def record_of(self, events: Sequence[Event]) -> Any:
        return self.form.replay(sorted(events)).record

    def add(self, type: str, fields: Mapping[str, object], id: str, author: Author, seen: Sequence[Event]) -> Event:
        """Place it after what its author had `seen` and before the rest, also in a clone that is made a year later."""
        clock = max([author.latest_ms, *(event.clock + 1 for event in seen)])
        event = self._make(author.name, type, fields, id, author.at_ms, clock)
        self.events.append(event)
        self.by_id[id] = event
        return event

    def add_stand_in(self, tag: str, lines: Lines, follows: list[str]) -> Event:
        """Add a stand-in for an event that has not arrived.

        `follows` has the ids of the events that its writer is known to have seen.
        """
        values = {name: said.value for name, said in lines.items() if said.tag == tag}
        title = lines["title"].value if "title" in lines else None
        fields = {"title": title, **values, **self.place(), "changed": list(values), "follows": follows}
        kind = self.form.kind
        event = self._make("someone", f"{kind}.{STAND_IN}", {**fields, kind: self.id}, tag, 0, len(self.events))
        self.events.append(event)
        return event

    def place(self) -> dict[str, str]:
        """Return the fields by which an entity's first event says where its file is."""
        name, epic = self.path.rpartition("/")[2], epic_at(self.path)
        return ({} if name == f"{self.id}.yaml" else {"file": name}) | ({EPIC: epic} if epic else {})

    def _make(self, sender: str, type: str, fields: Mapping[str, object], id: str, at_ms: int, clock: int) -> Event:
        try:
            return self.session.make(self.room, sender, type, fields, id, at_ms, clock)
        except Refused:
            raise Unreadable("1: it says more than an entry can hold") from None

    def _without_foreign_tag(self, said: Said) -> Said:
        """Drop a tag that is another entity's. A file that was copied from another brings that one's tags."""
        if not (said.tag and self.awaits(said)):
            return said
        timeline = self.session.timeline
        named = filter(None, (timeline.get(room, said.tag) for room in timeline.rooms()))
        is_foreign = any((event.room, timeline.entity_of(event)) != (self.room, self.entity) for event in named)
        return said._replace(tag=None) if is_foreign else said


def _form_of_new(path: str, document: Document) -> Form:
    if layout.locate(path)[1] == "tasks":
        return WORK_FORMS[TASK]
    if not epic_at(path):
        return PLAN_FORMS[EPIC]
    said = document.get("kind")
    kind = (said.value or "").strip().lower() if said else STORY if document.get(MILESTONE) else None
    if kind not in (MILESTONE, STORY):
        raise Unreadable(f"{said.line if said else 1}: a new file here needs `kind: milestone` or `kind: story`")
    return WORK_FORMS[STORY] if kind == STORY else PLAN_FORMS[MILESTONE]
