"""Turning hand edits of files into events, each once."""

from collections.abc import Mapping
from typing import Any

from foxroom.core import clock
from foxroom.core.document import BrokenDocument, Document
from foxroom.core.errors import Refused
from foxroom.core.event import Event
from foxroom.core.spelling import Value
from foxroom.features import forms
from foxroom.features.filing.authors import Author, Authors
from foxroom.features.filing.kinds import entity_at, epic_at, form_of
from foxroom.features.filing.reading import (
    Said,
    creation_id,
    differs,
    edit_id,
    is_accounted_for,
    list_as_written,
    said_in,
    value_by,
)
from foxroom.features.filing.references import resolved
from foxroom.features.filing.values import Unreadable
from foxroom.features.forms import STAND_IN, Edit, Form, builds_on, id_in, is_stand_in, list_change
from foxroom.features.plans.form import PLAN_FORMS
from foxroom.features.plans.model import EPIC, MILESTONE, STORY
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.form import TASK_FORM
from foxroom.git.checkout import Checkout
from foxroom.store import layout
from foxroom.store.session import Session

_REST_OF_THE_SECOND = 999  # git keeps whole seconds


class EditedFile:
    """One version of a file, against the events that this clone has. Raises `Unreadable`."""

    def __init__(self, session: Session, path: str, content: bytes) -> None:
        self._session, self._path = session, path
        self._room, self._id, self._entity = layout.locate(path)[0], id_in(path), entity_at(path)
        document = _parse(content)
        self._form = form_of(session.timeline.fold_input(self._room, self._entity)) or _form_of_new(path, document)
        self._load()
        self.said = self._read(document)
        for needed in () if self._events else ("title", *([MILESTONE] if self._form.kind == STORY else [])):
            if not self._says(needed):
                raise Unreadable(f"1: a new {self._form.kind} needs a `{needed}:` line")

    def said_by(self, version: bytes) -> list[Said]:
        """What another version of the file says, if it can be read."""
        try:
            return self._read(_parse(version))
        except Unreadable:
            return []

    def news(self) -> list[Said]:
        """The fields that hold an edit that is not recorded, or speak for an event that has not arrived."""
        return [said for said in self.said if self._awaited(said) or self._is_edit(said)]

    def record(self, checkout: Checkout, revisions: list[str]) -> None:
        """`revisions` are those whose history may say who made the edits."""
        self._load()
        if not self._events and not self._says("title"):
            return
        authors = Authors(checkout, revisions, self._path, self.said_by)
        for tag in dict.fromkeys(said.tag for said in self.said if said.tag and self._awaited(said)):
            self._stand_in(tag, authors.tags_before(tag))
        values = {said: self._resolved(said, authors) for said in self.said if self._is_edit(said)}
        if not self._events:
            self._add(values, authors.of(self.said[0]), checkout)
        # All are chosen first. One that another makes needless now could undo later work, if it went unrecorded.
        for said in [said for said in values if self._is_edit(said) and not self._was_so(said, authors.of(said))]:
            self._edit(said, values[said], authors.of(said), checkout)

    def _load(self) -> None:
        events = self._session.timeline.fold_input(self._room, self._entity)
        self._by_id = {event.id: event for event in events if not is_stand_in(event)}
        self._events = self._form.own(events)

    def _read(self, document: Document) -> list[Said]:
        return [self._own(said) for said in said_in(self._form, document, self._by_id)]

    def _own(self, said: Said) -> Said:
        """A file that was copied from another brings that one's tags."""
        timeline = self._session.timeline
        foreign = said.tag and said.tag not in self._by_id and any(timeline.get(r, said.tag) for r in timeline.rooms())
        return said._replace(tag=None) if foreign else said

    def _says(self, name: str) -> Value:
        return next((said.value for said in self.said if said.name == name), None)

    def _awaited(self, said: Said) -> bool:
        if not said.tag or said.tag in self._by_id:
            return False
        standing_in = next((self._form.effects(event) for event in self._events if event.id == said.tag), {})
        return said.name not in standing_in or differs(said, standing_in[said.name])

    def _is_edit(self, said: Said) -> bool:
        if (said.tag and said.tag not in self._by_id) or is_accounted_for(self._form, self._id, said, self._by_id):
            return False
        if not self._events or self._origin(said):
            return True
        return differs(said, getattr(self._form.replay(self._events).record, said.name))

    def _origin(self, said: Said) -> Event | None:
        """The event in its tag, if that set the field."""
        origin = self._by_id.get(said.tag or "")
        return origin if origin and value_by(self._form, origin, said)[0] else None

    def _was_so(self, said: Said, author: Author) -> bool:
        """An untagged value that was true when it was committed is stale now, and no edit."""
        then = None if said.tag else self._as_committed(author)
        return then is not None and not differs(said, getattr(then, said.name))

    def _as_committed(self, author: Author) -> Any:
        earlier = [] if author.at_ms is None else self._seen_by_commit(author.at_ms)
        return self._form.replay(earlier).record if earlier else None

    def _list_before(self, said: Said, author: Author) -> tuple[str, ...]:
        if origin := self._origin(said):
            return list_as_written(self._form, origin, said, self._by_id)
        record = self._as_committed(author) or (self._events and self._form.replay(self._events).record)
        return getattr(record, said.name) if record else ()

    def _resolved(self, said: Said, authors: Authors) -> Value:
        had = self._list_before(said, authors.of(said)) if isinstance(said.value, tuple) else ()
        holds = self._form.slots[said.name].holds
        return resolved(self._session, Room(self._room), holds, said, had, lambda: authors.of(said).name)

    def _stand_in(self, tag: str, follows: list[str]) -> None:
        values = {said.name: said.value for said in self.said if said.tag == tag}
        fields: dict[str, object] = {"title": self._says("title"), **values, **self._place()}
        fields |= {"changed": list(values), "follows": follows, self._form.kind: self._id}
        type = f"{self._form.kind}.{STAND_IN}"
        self._session.stand_in(self._room, self._entity, self._path, type, fields, id=tag, clock=len(self._events))
        self._load()

    def _place(self) -> dict[str, str]:
        name, epic = self._path.rpartition("/")[2], epic_at(self._path)
        return ({} if name == f"{self._id}.yaml" else {"file": name}) | ({EPIC: epic} if epic else {})

    def _add(self, values: Mapping[Said, Value], author: Author, checkout: Checkout) -> None:
        """Who has it, and how far it is, are edits that follow."""
        later = (forms.STATUS, forms.MEMBER, forms.KIND)
        fields = {
            said.name: one for said, one in values.items() if one and self._form.slots[said.name].holds not in later
        }
        self._derive(self._form.created, fields | self._place(), creation_id(self._form, self._id), author, checkout)
        if not self._events:
            raise Unreadable("1: another entry has the id that its name leads to; rename it")

    def _edit(self, said: Said, value: Value, author: Author, checkout: Checkout) -> None:
        replay, origin = self._form.replay(self._events), self._origin(said)
        # The status that the editor saw, which need not be the present one.
        seen = (origin and value_by(self._form, origin, said)[1]) if said.name == "status" else self._says("status")
        edit = Edit(said.name, value, said.tag, str(seen or replay.record.status), self._says("owner"), author.name)
        type, fields = self._form.meaning(replay, edit)
        if isinstance(value, tuple):
            fields |= list_change(said.name, self._list_before(said, author), value)
        title = (self._as_committed(author) or replay.record).title
        self._derive(type, {"title": title, **fields}, edit_id(self._form, self._id, said), author, checkout)

    def _derive(self, type: str, fields: Mapping[str, object], id: str, author: Author, checkout: Checkout) -> None:
        try:
            self._session.derive(
                self._room,
                author.name,
                type,
                {**fields, "by_hand": True, self._form.kind: self._id, **builds_on(self._events)},
                id=id,
                at_ms=author.at_ms,
                clock=None if author.at_ms is None else self._clock_of_commit(author.at_ms),
                seen_in=checkout,
                made_there=author.at_ms is None,
            )
        except Refused:
            raise Unreadable("1: it says more than an entry can hold") from None
        self._load()

    def _seen_by_commit(self, at_ms: int) -> list[Event]:
        end, tags = at_ms + _REST_OF_THE_SECOND, {said.tag for said in self.said}
        return [event for event in self._events if event.id in tags or (clock.from_iso(event.at) or 0) <= end]

    def _clock_of_commit(self, at_ms: int) -> int:
        """After what its author can have seen, and before the rest: the same in a clone made a year later."""
        return max([at_ms + _REST_OF_THE_SECOND, *(event.clock + 1 for event in self._seen_by_commit(at_ms))])


def _parse(content: bytes) -> Document:
    try:
        return Document.parse(content)
    except BrokenDocument as error:
        raise Unreadable(str(error)) from None


def _form_of_new(path: str, document: Document) -> Form:
    if layout.locate(path)[1] == "tasks":
        return TASK_FORM
    if not epic_at(path):
        return PLAN_FORMS[EPIC]
    said = document.get("kind")
    kind = (said.value or "").strip().lower() if said else STORY if document.get(MILESTONE) else None
    if kind not in (MILESTONE, STORY):
        raise Unreadable(f"{said.line if said else 1}: a new file here needs `kind: milestone` or `kind: story`")
    return PLAN_FORMS[kind]
