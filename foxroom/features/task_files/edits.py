"""Working out the events that the versions of a file stand for.

Each version is compared, line by line, with those that it was made from. A line is no edit if one of them has it, or
if Foxroom wrote it under a new tag. A line that returns to an earlier value undoes the edits since. Any other change
is an edit. The outcome depends on the versions and the entity's events alone, so that all clones agree on it.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from foxroom.core.event import Event
from foxroom.core.ids import derived_id
from foxroom.core.spelling import Value
from foxroom.features.fields import forms
from foxroom.features.fields.forms import TEXTS, Edit, builds_on, fingerprint, is_stand_in, list_change
from foxroom.features.plans.model import EPIC, MILESTONE
from foxroom.features.task_files import reading
from foxroom.features.task_files.authors import Author
from foxroom.features.task_files.entity_file import EntityFile, Lines
from foxroom.features.task_files.reading import Said, Words, adds_nothing, creation_id, differs, edit_id, is_hidden
from foxroom.features.task_files.references import Names
from foxroom.features.task_files.values import Unreadable
from foxroom.features.tasks.model import STORY

NAMESAKE = "1: someone else made a file of this name first; rename it"
_SET_AFTERWARDS = (forms.STATUS, forms.MEMBER, forms.KIND)  # in a new file, these are edits that follow its creation


class Version(NamedTuple):
    lines: Lines
    parents: Sequence[Lines]  # the versions that it was made from
    author_of: Callable[[Said | None], Author]  # of a line, or of the removal of one
    checkout: str = ""  # the name of the one whose draft it is

    @property
    def is_draft(self) -> bool:
        return bool(self.checkout)


class _Step(NamedTuple):
    """A hand edit of a line."""

    id: str  # of its event
    before: Value  # what the line said until then


_Steps = tuple[_Step, ...]


class Edits:
    """Give it each version after those that it was made from."""

    def __init__(self, file: EntityFile, names: Names) -> None:
        self._file, self._names = file, names
        self.problems: dict[Words, str] = {}  # the lines that name something unknown, or are too long
        self._steps: dict[Words, _Steps] = {}  # the edits that led to a line since Foxroom wrote it
        self._same_words: dict[Words, list[tuple[_Steps, str]]] = defaultdict(list)  # edits, and the steps before each
        self._made: set[str] = set()  # the ids of the events that the versions so far stand for
        self._undone: set[str] = set()
        self._overwritten: set[str] = set()  # edits whose line Foxroom has written anew
        self._creation = next(iter(self._creations()), None)

    def read(self, version: Version) -> list[Event]:
        """Return the events that the version stands for and that the file did not have. Raise `Unreadable`."""
        file, had = self._file, len(self._file.events)
        if not (version.parents and file.own_events):
            self._begin(version := version._replace(parents=()))
        self._version, self._earlier = version, file.own_events
        for name in file.form.slots if self._earlier else ():
            before = [parent[name] for parent in version.parents if name in parent]
            if name in version.lines:
                self._read_line(version.lines[name], before)
            elif len(version.parents) == 1 and before and before[0].tag is None:  # a typed line is taken out again
                self._undo(self._ids_behind(before), None)
        return file.events[had:]

    def _creations(self) -> list[Event]:
        return list(filter(forms.is_made_by_hand, self._file.events))

    def _begin(self, version: Version) -> None:
        """Read a file that has no earlier version. If it was made by hand, it makes its entity."""
        file, title = self._file, version.lines.get("title")
        if file.own_events and (not self._creation or not title or title.tag or self._find_creation(version, title)):
            return
        if file.own_events and version.is_draft:
            raise Unreadable(NAMESAKE)
        if any(map(file.awaits, version.lines.values())):
            return
        for needed in ("title", MILESTONE) if file.form.kind == STORY else ("title",):
            if needed not in version.lines or not version.lines[needed].value:
                raise Unreadable(f"1: a new {file.form.kind} needs a `{needed}:` line")
        author, fields = version.author_of(title), {}
        for said in version.lines.values():
            if file.form.slots[said.name].holds not in _SET_AFTERWARDS and (value := self._resolve(said, (), author)):
                fields[said.name] = value
            elif said.name == "title" or (said.name, file.form.kind) == (MILESTONE, STORY):
                raise Unreadable(self.problems[said.words])
        id = creation_id(file.form, file.id)
        if version.is_draft:  # another clone may be recording a different file of this name
            id = derived_id(id, json.dumps(fields))
        elif file.session.timeline.get(file.room, id) and not file.session.timeline.of_entity(file.room, file.entity):
            raise Unreadable("1: another entry has the id that its name leads to; rename it")
        fields |= {**file.place(), "by_hand": True, file.form.kind: file.id}
        self._creation = file.add(file.form.created, fields, id, author, ())
        self._made.add(id)

    def _find_creation(self, version: Version, title: Said) -> bool:
        """Say whether one of the entity's creations is of this file, and not of someone else's of the same name."""
        file = self._file
        for event in self._creations():
            if version.is_draft:
                is_ours = bool(file.session.ledger.placements.written_by(version.checkout, [event.seq]))
            else:
                is_ours = event.id == creation_id(file.form, file.id) or event.sender == version.author_of(title).name
            if is_ours or not differs(title, event.text("title")) or is_hidden(event.text("title")):
                self._creation = event
                return True
        return not differs(title, file.record_of(file.own_events).title)

    def _read_line(self, said: Said, before: list[Said]) -> None:
        if same := next((old for old in before if self._is_unchanged(said, old)), None):
            kept = self._steps[said.words] = self._steps.get(same.words, ())
            # Whoever settled a conflict for this side has turned the other side's edits down.
            others = self._ids_behind(before) - {step.id for step in kept} - self._overwritten
            self._undo(others, said, only_if_it_matters=True)
        elif under_its_tag := [old for old in before if old.tag == said.tag]:
            self._read_changed_line(said, under_its_tag)
        else:
            self._read_retagged_line(said, before)

    def _is_unchanged(self, said: Said, old: Said) -> bool:
        return not differs(said, old.value) and (said.tag in (old.tag, None) or self._may_be_ours(said))

    def _may_be_ours(self, said: Said) -> bool:
        """Say whether Foxroom may have written the line, or a file that was made by hand began with it."""
        file, origin = self._file, self._origin(said)
        return file.awaits(said) or bool(origin and reading.agrees(file.form, origin, said, file.by_id))

    def _origin(self, said: Said) -> Event | None:
        return self._file.by_id.get(said.tag) if said.tag else self._creation

    def _read_changed_line(self, said: Said, before: list[Said]) -> None:
        steps = self._steps_behind(before)
        returned_to = [place for place, step in enumerate(steps) if not differs(said, step.before)]
        if returned_to and len(before) == 1:
            self._steps[said.words] = steps[: returned_to[0]]
            self._undo({step.id for step in steps[returned_to[0] :]}, said)
        elif not is_hidden(said.value):
            self._edit(said, [old.value for old in before], steps)

    def _read_retagged_line(self, said: Said, before: list[Said]) -> None:
        file, origin = self._file, self._origin(said)
        if said.tag:
            self._overwritten |= self._ids_behind(before)
        if not self._may_be_ours(said):
            written = origin and reading.value_by(file.form, origin, said)[0]
            was = [reading.as_written(file.form, origin, said, file.by_id)] if origin and written else []
            if said.tag:
                self._edit(said, was, ())
            else:
                self._edit(said, [old.value for old in before] or was, self._steps_behind(before))
        elif origin:  # an older line has come back, as when a commit is reverted
            behind = self._ids_behind(before).union(old.tag for old in before if old.tag)
            edits = (file.by_id[id] for id in behind if id in file.by_id and file.by_id[id].flag("by_hand"))
            later = {event.id for event in edits if event > origin and event.type != file.form.created}
            self._undo(later, said, only_if_it_matters=True)

    def _steps_behind(self, lines: Iterable[Said]) -> _Steps:
        return tuple(dict.fromkeys(step for said in lines for step in self._steps.get(said.words, ())))

    def _ids_behind(self, lines: Iterable[Said]) -> set[str]:
        return {step.id for step in self._steps_behind(lines)}

    def _edit(self, said: Said, were: list[Value], steps: _Steps) -> None:
        """Record the edit of one line. `were` has what the line said in each earlier version."""
        id = self._id_of(said, steps)
        if id not in self._file.by_id:
            self._add_edit(said, were, steps, id)
        if id in self._file.by_id:
            self._made.add(id)
            steps = (*steps, _Step(id, were[0] if were else None))
        self._steps[said.words] = steps

    def _id_of(self, said: Said, steps: _Steps) -> str:
        """Derive an edit's id. The same edit on two branches is one event. One that is made again later is another."""
        same_words = self._same_words[said.words]
        for its_steps, id in same_words:
            if its_steps == steps and id not in self._undone:
                return id
        same_words.append((steps, edit_id(self._file.form, self._file.id, said, len(same_words))))
        return same_words[-1][1]

    def _add_edit(self, said: Said, were: list[Value], steps: _Steps, id: str) -> None:
        file, lines, author = self._file, self._version.lines, self._version.author_of(said)
        present = getattr(file.record_of(self._seen_by(author, self._earlier)), said.name)
        was = _common_value(were, present)
        value = self._resolve(said, was, author)
        if said.words in self.problems or self._is_no_news(said._replace(value=value), were, present, steps):
            return
        seen = self._seen_by(author, file.own_events)
        replay = file.form.replay(sorted(seen))
        status = was if said.name == "status" else _value_of(lines, "status")
        tag = steps[-1].id if steps else said.tag
        edit = Edit(said.name, value, tag, str(status or replay.record.status), _value_of(lines, "owner"), author.name)
        type, fields = file.form.meaning(replay, edit)
        if isinstance(value, tuple) and isinstance(was, tuple):
            fields |= list_change(said.name, was, value)
        elif said.name in TEXTS:
            fields[f"{said.name}_base"] = fingerprint(str(was))
        self._add(type, {"title": replay.record.title, **fields}, id, author, seen)

    def _is_no_news(self, said: Said, were: list[Value], present: Value, steps: _Steps) -> bool:
        """Say whether the line only catches up with the entity, as after a merge."""
        if not (isinstance(said.value, tuple) or said.name in TEXTS):
            if said.tag and not steps and not self._file.awaits(said) and self._may_be_ours(said):
                return True
            return said.tag is None and not differs(said, present)
        presents = [present]
        if not steps and said.tag and (origin := self._origin(said)):
            record = reading.record_after(self._file.form, origin, self._file.by_id)
            presents += [getattr(record, said.name)] if record else []
        return any(adds_nothing(said, was, one) for was in were or [present] for one in presents)

    def _resolve(self, said: Said, was: Value, author: Author) -> Value:
        try:
            return self._names.resolve(self._file.form.slots[said.name].holds, said, was, author)
        except Unreadable as why:
            self.problems[said.words] = str(why)
            return None

    def _undo(self, ids: set[str], said: Said | None, *, only_if_it_matters: bool = False) -> None:
        if not (ids := ids - self._undone):
            return
        file, author, id = self._file, self._version.author_of(said), derived_id("undone by hand", *sorted(ids))
        seen = self._seen_by(author, file.own_events, also=ids)
        record = file.record_of([event for event in seen if event.id not in ids])
        if id not in file.by_id:
            if only_if_it_matters and said and getattr(record, said.name) == getattr(file.record_of(seen), said.name):
                return
            epic = {EPIC: record.epic} if record.epic else {}
            fields = {"title": record.title, "reverts": sorted(ids), **epic}
            self._add(f"{file.form.kind}.edited", fields, id, author, seen)
        self._made.add(id)
        self._undone |= ids

    def _add(self, type: str, fields: dict[str, object], id: str, author: Author, seen: list[Event]) -> None:
        file = self._file
        fields |= {"by_hand": True, file.form.kind: file.id, **builds_on(seen)}
        if awaited := sorted({said.tag for said in self._version.lines.values() if said.tag and file.awaits(said)}):
            fields["after"] = awaited
        if self._creation:
            fields["made"] = self._creation.id
        file.add(type, fields, id, author, seen)

    def _seen_by(self, author: Author, events: list[Event], also: Iterable[str] = ()) -> list[Event]:
        """Return the events that a line's author can have known of.

        Hand edits of the same second may be of later versions.
        """
        named = {*self._made, *also, *(said.tag for said in self._version.lines.values()), min(events).id}
        return [
            event
            for event in events
            if event.id in named
            or is_stand_in(event)
            or (event.ms < author.at_ms if event.flag("by_hand") else event.ms <= author.latest_ms)
        ]


def _common_value(were: list[Value], present: Value) -> Value:
    """Return what an edit starts from. After a merge, that has what both sides had."""
    if len(were) == 1:
        return were[0]
    if were and isinstance(present, tuple):
        return tuple(dict.fromkeys(item for was in were if isinstance(was, tuple) for item in was))
    return present


def _value_of(lines: Lines, name: str) -> Value:
    return lines[name].value if name in lines else None
