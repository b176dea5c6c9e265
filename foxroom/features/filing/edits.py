"""Turning hand edits of task files into events, each once."""

from collections.abc import Mapping

from foxroom.core import clock
from foxroom.core.document import BrokenDocument, Document
from foxroom.core.errors import did_you_mean
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.filing.authors import Author, Authors
from foxroom.features.filing.reading import (
    Said,
    Unreadable,
    creation_id,
    differs,
    edit_id,
    is_accounted_for,
    said_in,
    value_by,
)
from foxroom.features.rooms.model import Room
from foxroom.features.rooms.queries import find_member, members
from foxroom.features.tasks.links import ADDED, task_entity
from foxroom.features.tasks.model import (
    ACTIONS,
    CANCELED,
    COMPLETED,
    IN_PROGRESS,
    OPEN,
    PENDING,
    STAND_IN,
    Task,
    after_stand_ins,
    effects,
    task_id_in,
)
from foxroom.features.tasks.replay import Replay
from foxroom.git.checkout import Checkout
from foxroom.store import layout
from foxroom.store.session import Session

_REST_OF_THE_SECOND = 999  # git keeps whole seconds


class TaskFile:
    """One version of a task's file, against the events that this clone has. Raises `Unreadable`."""

    def __init__(self, session: Session, path: str, content: bytes) -> None:
        self._session, self._path = session, path
        self._room, self._id = layout.locate(path)[0], task_id_in(path)
        self._load()
        self.said = self._read(content)
        if not self._events and not self._says("title"):
            raise Unreadable("1: a new task needs a `title:` line")

    def said_by(self, version: bytes) -> list[Said]:
        """What another version of the file says, if it can be read."""
        try:
            return self._read(version)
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
        values = {said: self._with_members_name(said, authors) for said in self.said if self._is_edit(said)}
        if not self._events:
            self._add(authors.of(self.said[0]), checkout)
        # All are chosen first. One that another makes needless now could undo later work, if it went unrecorded.
        for said in [said for said in values if self._is_edit(said) and not self._was_so(said, authors.of(said))]:
            self._edit(said, values[said], authors.of(said), checkout)

    def _load(self) -> None:
        events = self._session.timeline.fold_input(self._room, task_entity(self._id))
        self._by_id = {event.id: event for event in events if event.type != STAND_IN}
        self._events = [event for event in events if event.type.startswith("task.")]

    def _read(self, content: bytes) -> list[Said]:
        try:
            return [self._own(said) for said in said_in(Document.parse(content), self._by_id)]
        except BrokenDocument as error:
            raise Unreadable(str(error)) from None

    def _own(self, said: Said) -> Said:
        """A file that was copied from another task's brings that task's tags."""
        timeline = self._session.timeline
        foreign = said.tag and said.tag not in self._by_id and any(timeline.get(r, said.tag) for r in timeline.rooms())
        return said._replace(tag=None) if foreign else said

    def _says(self, name: str) -> str | None:
        return next((said.value for said in self.said if said.name == name), None)

    def _awaited(self, said: Said) -> bool:
        if not said.tag or said.tag in self._by_id:
            return False
        standing_in = next((effects(event) for event in self._events if event.id == said.tag), {})
        return said.name not in standing_in or differs(said, standing_in[said.name])

    def _is_edit(self, said: Said) -> bool:
        if (said.tag and said.tag not in self._by_id) or is_accounted_for(self._id, said, self._by_id):
            return False
        if not self._events or (said.tag and value_by(self._by_id[said.tag], said)[0]):
            return True
        return differs(said, getattr(Replay(self._events).task, said.name))

    def _was_so(self, said: Said, author: Author) -> bool:
        """An untagged value that was true when it was committed is stale now, and no edit."""
        then = None if said.tag else self._as_committed(author)
        return then is not None and not differs(said, getattr(then, said.name))

    def _as_committed(self, author: Author) -> Task | None:
        earlier = [] if author.at_ms is None else self._seen_by_commit(author.at_ms)
        return Replay(earlier).task if earlier else None

    def _with_members_name(self, said: Said, authors: Authors) -> str | None:
        if said.name not in ("owner", "assignee") or said.value is None:
            return said.value
        if member := find_member(self._session, Room(self._room), said.value):
            return member.id
        if same_name(said.value, editor := authors.of(said).name):
            return editor
        near = did_you_mean(said.value, (member.id for member in members(self._session, Room(self._room))))
        raise Unreadable(f"{said.line}: {self._room} has no member {said.value!r}. {near}".rstrip(". "))

    def _stand_in(self, tag: str, follows: list[str]) -> None:
        values = {said.name: said.value for said in self.said if said.tag == tag}
        fields: dict[str, object] = {"title": self._says("title"), **values, **self._own_name()}
        fields |= {"changed": list(values), "follows": follows, "task": self._id}
        self._session.stand_in(
            self._room, task_entity(self._id), self._path, STAND_IN, fields, id=tag, clock=len(self._events)
        )
        self._load()

    def _own_name(self) -> dict[str, str]:
        name = self._path.rpartition("/")[2]
        return {} if name == f"{self._id}.yaml" else {"file": name}

    def _add(self, author: Author, checkout: Checkout) -> None:
        texts = {name: text for name in ("title", "description") if (text := self._says(name))}
        self._derive(ADDED, texts | self._own_name(), creation_id(self._id), author, checkout)

    def _edit(self, said: Said, value: str | None, author: Author, checkout: Checkout) -> None:
        replay = Replay(self._events)
        task, origin = replay.task, self._by_id.get(said.tag or "")
        # The status that the editor saw, which need not be the present one.
        seen = (origin and value_by(origin, said)[1]) if said.name == "status" else self._says("status")
        was = seen or task.status
        action, fields = _meaning(said.name, value, was, self._says("owner"), author.name)
        if said.name == "status" and was == COMPLETED and action != "complete":
            is_present = said.tag in (None, replay.tags.get("status"))
            fields["undoes"] = (task.completion or replay.tags["status"]) if is_present else said.tag
        title = (self._as_committed(author) or task).title
        self._derive(ACTIONS[action].type, {"title": title, **fields}, edit_id(self._id, said), author, checkout)

    def _derive(self, type: str, fields: Mapping[str, object], id: str, author: Author, checkout: Checkout) -> None:
        self._session.derive(
            self._room,
            author.name,
            type,
            {**fields, "by_hand": True, "task": self._id, **after_stand_ins(self._events)},
            id=id,
            at_ms=author.at_ms,
            clock=None if author.at_ms is None else self._clock_of_commit(author.at_ms),
            seen_in=checkout,
            made_there=author.at_ms is None,
        )
        self._load()

    def _seen_by_commit(self, at_ms: int) -> list[Event]:
        end, tags = at_ms + _REST_OF_THE_SECOND, {said.tag for said in self.said}
        return [event for event in self._events if event.id in tags or (clock.from_iso(event.at) or 0) <= end]

    def _clock_of_commit(self, at_ms: int) -> int:
        """After what its author can have seen, and before the rest: the same in a clone made a year later."""
        return max([at_ms + _REST_OF_THE_SECOND, *(event.clock + 1 for event in self._seen_by_commit(at_ms))])


def _meaning(name: str, value: str | None, was: str, owner: str | None, editor: str) -> tuple[str, dict[str, object]]:
    """The action that an edit amounts to. It records a fact, so it needs no claim and no authority."""
    if name == "status" and value == COMPLETED:
        return "complete", {}
    if name == "status" and value == PENDING:
        return "reclaim" if was in OPEN else "reopen", {}
    if name == "status" and value == CANCELED and was in OPEN:
        return "cancel", {}
    sets = {name: value}
    if name == "status" and value in OPEN and owner is None:
        sets["owner"] = editor  # work under way has an owner
    elif name == "owner" and was in OPEN and (value is None) != (was == PENDING):
        sets["status"] = IN_PROGRESS if value else PENDING
    return "edit", {**sets, "changed": list(sets), **({"was": was} if "status" in sets else {})}
