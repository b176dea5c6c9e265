"""What a file says that its entity's events do not.

A value that differs from that of the event in its tag is a hand edit. So is an untagged value that differs from
the entity as it is. A value that agrees with its tag is at worst stale.
"""

import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from foxroom.core import ids
from foxroom.core.event import Event
from foxroom.core.spelling import Value
from foxroom.exchange.views import Tagged, respelled, spelled, tag_of
from foxroom.features.filing.kinds import form_of
from foxroom.features.filing.values import NOTHING, meant
from foxroom.features.forms import Form
from foxroom.store.redactions import REDACTED, REDACTION

if TYPE_CHECKING:
    from foxroom.core.document import Document

_OWN_LINE = re.compile(r"(?m)^(\w+):.* # ([\w-]+)$")


class Said(NamedTuple):
    name: str
    value: Value
    tag: str | None
    line: int

    @property
    def words(self) -> tuple[str, Value, str | None]:
        """The same in every version of the file that says this."""
        return self.name, self.value, self.tag


def keys_at_a_glance(content: bytes, events: Mapping[str, Event]) -> list[str]:
    """Of a file that is just as Foxroom wrote it, so that the YAML parser need not be loaded. Else none."""
    form, fields = form_of(events.values()), {}
    for name, tag in _OWN_LINE.findall(content.decode(errors="replace")):
        if form is None or tag not in events or name not in (sets := form.effects(events[tag])):
            return []
        fields[name] = Tagged(sets[name], tag)
    return list(fields) if spelled(fields) == respelled(content) else []


def said_in(form: Form, document: "Document", known_ids: Mapping[str, object]) -> list[Said]:
    """In the order in which edits apply."""
    return [
        Said(name, meant(form, field), tag_of(field, known_ids), field.line)
        for name in form.slots
        if (field := document.get(name))
    ]


def value_by(form: Form, event: Event, said: Said) -> tuple[bool, Value]:
    """Whether the event accounts for the field, and the value that it gave."""
    if event.type == REDACTION:
        return not isinstance(said.value, tuple), REDACTED
    sets = form.effects(event)
    return said.name in sets, sets.get(said.name)


def is_hidden(value: Value) -> bool:
    return REDACTED in value if isinstance(value, tuple) else value == REDACTED


def differs(said: Said, value: Value) -> bool:
    """An editor's trimming of white space is no edit, and nor is the case of a name."""
    if said.value is None and str(value).lower() in NOTHING:  # a member may be called that
        return False

    def plain(one: Value) -> object:
        if isinstance(one, tuple):
            return list(map(plain, one))
        lines = [line.rstrip() for line in str(one or "").strip().splitlines()]
        return [line.casefold() for line in lines] if said.name in ("owner", "assignee") else lines

    return plain(said.value) != plain(value)


def edit_id(form: Form, id: str, said: Said) -> str:
    return ids.derived_id("hand edit", form.kind, id, said.name, said.tag or "", json.dumps(said.value))


def creation_id(form: Form, id: str) -> str:
    """Of an entity whose file was made by hand. One of another kind may have the same name."""
    return ids.derived_id("made by hand", form.kind, id)


def list_as_written(form: Form, origin: Event, said: Said, events: Mapping[str, Event]) -> tuple[str, ...]:
    """What a list had before it was edited: its tag's, or that as the changes of other clones have made it."""
    tagged = value_by(form, origin, said)[1]
    earlier = form.own(sorted(event for event in events.values() if event <= origin))
    own, now = (one if isinstance(one, tuple) else () for one in (tagged, said.value))
    merged = getattr(form.replay(earlier).record, said.name) if earlier else own
    in_own, in_now, in_merged = set(own), set(now), set(merged)
    return (
        *(item for item in own if item in in_merged or item in in_now),
        *(item for item in merged if item in in_now and item not in in_own),
    )


def is_accounted_for(form: Form, entity_id: str, said: Said, events: Mapping[str, Event]) -> bool:
    """Whether the value is that of the event in its tag, or an edit that is recorded."""
    # A file that was made by hand stays untagged until a command rewrites it.
    if origin := events.get(said.tag or creation_id(form, entity_id)):
        sets_it, value = value_by(form, origin, said)
        if sets_it and (not differs(said, value) or (is_hidden(value) and origin.type != REDACTION)):
            return True
        if isinstance(value, tuple) and isinstance(said.value, tuple) and set(value) != set(said.value):
            is_merged = set(said.value) == set(list_as_written(form, origin, said, events))
            return is_merged or edit_id(form, entity_id, said) in events
    return edit_id(form, entity_id, said) in events
