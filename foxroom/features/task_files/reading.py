"""Reading a task's or a plan's file: what each line says, and whether the event in its tag explains that."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from foxroom.core import ids
from foxroom.core.event import Event
from foxroom.core.spelling import Value
from foxroom.features.fields.forms import TEXTS, Form, combined
from foxroom.features.task_files.kinds import form_of
from foxroom.features.task_files.values import NOTHING, meant
from foxroom.store.redactions import REDACTED, REDACTION
from foxroom.sync.views import Tagged, respelled, spelled, tag_of

if TYPE_CHECKING:
    from foxroom.core.document import Document

_OWN_LINE = re.compile(r"(?m)^(\w+):.* # ([\w-]+)$")


Words = tuple[str, Value, str | None]


class Said(NamedTuple):
    """One field of a file."""

    name: str
    value: Value
    tag: str | None
    line: int

    @property
    def words(self) -> Words:
        """Return a value that is the same in every version of the file that says this."""
        return self.name, self.value, self.tag


def keys_at_a_glance(content: bytes, events: Mapping[str, Event]) -> list[str]:
    """Return the keys of a file that is just as Foxroom wrote it, without loading the YAML parser; else none."""
    form, fields = form_of(events.values()), {}
    for name, tag in _OWN_LINE.findall(content.decode(errors="replace")):
        if form is None or tag not in events or name not in (sets := form.effects(events[tag])):
            return []
        fields[name] = Tagged(sets[name], tag)
    return list(fields) if spelled(fields) == respelled(content) else []


def is_plain(content: bytes, events: Sequence[Event]) -> bool:
    """Say whether a file can hold no hand edit: it is just as Foxroom wrote it, and there is no earlier
    edit to undo.
    """
    if any(event.flag("by_hand") for event in events):
        return False
    return bool(keys_at_a_glance(content, {event.id: event for event in events}))


def said_in(form: Form, document: "Document", known_ids: Mapping[str, object]) -> list[Said]:
    """List a file's fields in the order in which edits apply."""
    return [
        Said(name, meant(form, field), tag_of(field, known_ids), field.line)
        for name in form.slots
        if (field := document.get(name))
    ]


def value_by(form: Form, event: Event, said: Said) -> tuple[bool, Value]:
    """Say whether the event accounts for the field, and the value that it gave."""
    if event.type == REDACTION:
        return not isinstance(said.value, tuple), REDACTED
    sets = form.effects(event)
    return said.name in sets, sets.get(said.name)


def is_hidden(value: Value) -> bool:
    return REDACTED in value if isinstance(value, tuple) else value == REDACTED


def differs(said: Said, value: Value) -> bool:
    """Say whether two values differ. An editor's trimming of white space is no edit, and nor is the case of a name."""
    if said.value is None and str(value).lower() in NOTHING:  # a member may be called that
        return False

    def plain(one: Value) -> object:
        if isinstance(one, tuple):
            return list(map(plain, one))
        lines = [line.rstrip() for line in str(one or "").strip().splitlines()]
        return [line.casefold() for line in lines] if said.name in ("owner", "assignee") else lines

    return plain(said.value) != plain(value)


def edit_id(form: Form, id: str, said: Said, earlier: int = 0) -> str:
    """Return the id of a hand edit, after so many `earlier` ones that said the same."""
    again = [str(earlier)] if earlier else []
    return ids.derived_id("hand edit", form.kind, id, said.name, said.tag or "", json.dumps(said.value), *again)


def creation_id(form: Form, id: str) -> str:
    """Return the id of the event for a file that was made by hand. An entity of another kind may have the same name."""
    return ids.derived_id("made by hand", form.kind, id)


def record_after(form: Form, origin: Event, events: Mapping[str, Event]) -> Any:
    """Return the entity as it was just after an event, with what other clones had done by then."""
    earlier = form.own(sorted(event for event in events.values() if event <= origin))
    return form.replay(earlier).record if earlier else None


def as_written(form: Form, origin: Event, said: Said, events: Mapping[str, Event]) -> Value:
    """Return what Foxroom wrote on a line before it was edited.

    That is the value of the event in its tag. A list or a text may also have had other clones' changes merged in.
    """
    own = value_by(form, origin, said)[1]
    may_be_merged = isinstance(own, tuple) or said.name in TEXTS
    if not may_be_merged or (record := record_after(form, origin, events)) is None:
        return own
    merged = getattr(record, said.name)
    if not (isinstance(own, tuple) and isinstance(said.value, tuple)):
        return merged if adds_nothing(said._replace(value=merged), own, said.value) else own
    in_own, in_now, in_merged = set(own), set(said.value), set(merged)
    return (
        *(item for item in own if item in in_merged or item in in_now),
        *(item for item in merged if item in in_now and item not in in_own),
    )


def adds_nothing(said: Said, was: Value, present: Value) -> bool:
    """Say whether the `present` value already has the change from `was` to what a line says."""
    if isinstance(said.value, tuple) and isinstance(was, tuple) and isinstance(present, tuple):
        is_reordering = said.value != was and set(said.value) == set(was)
        result = combined(present, was, said.value)
        return result == present if is_reordering else isinstance(result, tuple) and set(result) == set(present)
    if said.name in TEXTS and differs(said, present):
        from foxroom.core.line_merge import merge_lines

        merged = merge_lines(str(was or ""), str(present), str(said.value))
        return merged is not None and not differs(said._replace(value=merged), present)
    return not differs(said, present)


def agrees(form: Form, origin: Event, said: Said, events: Mapping[str, Event]) -> bool:
    """Say whether Foxroom may have written this line for that event."""
    sets_it, value = value_by(form, origin, said)
    if not sets_it:
        return False
    if not differs(said, value) or (is_hidden(value) and origin.type != REDACTION):
        return True
    if isinstance(value, tuple) and isinstance(said.value, tuple):
        written = as_written(form, origin, said, events)
        return set(value) != set(said.value) and isinstance(written, tuple) and set(said.value) == set(written)
    record = record_after(form, origin, events) if said.name in TEXTS else None
    return record is not None and adds_nothing(said, value, getattr(record, said.name))


def is_accounted_for(form: Form, entity_id: str, said: Said, events: Mapping[str, Event]) -> bool:
    """Say whether the value is that of the event in its tag, or an edit that is recorded."""
    # A file that was made by hand stays untagged until a command rewrites it.
    origin = events.get(said.tag or creation_id(form, entity_id))
    return bool(origin and agrees(form, origin, said, events)) or edit_id(form, entity_id, said) in events
