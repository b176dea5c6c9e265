"""Merging two versions of a YAML view, field by field.

What Foxroom wrote is in the events too, so either side will do for it. A hand edit is nowhere else: it is merged, or
it conflicts.
"""

from collections.abc import Collection
from typing import NamedTuple

from foxroom.core.document import PROSE, Document, Field
from foxroom.core.line_merge import merge_lines
from foxroom.sync.views import tag_of


class Side(NamedTuple):
    document: Document
    edited: Collection[str] = ()  # the fields that are known to hold a hand edit, whatever their tags


class Merged(NamedTuple):
    document: Document  # it has our side of each conflict
    conflicts: dict[str, Field]  # their side, by name
    by_hand: set[str]  # the fields that both sides changed, and in which a hand edit now stands

    def to_bytes(self) -> bytes:
        fields = (
            field._replace(text=marked(field.text, self.conflicts[field.name].text))
            if field.name in self.conflicts
            else field
            for field in self.document.fields
        )
        return self.document._replace(fields=tuple(fields)).to_bytes()


def marked(ours: str, theirs: str) -> str:
    """Spell a conflict as git does."""
    return f"<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n"


def merge_documents(base: Document, ours: Side, theirs: Side) -> Merged:
    old, mine, other = ({field.name: field for field in one.fields} for one in (base, ours.document, theirs.document))
    fields, conflicts, by_hand = [], {}, set()
    for name in mine | other:
        before = old.get(name)
        if name not in mine or name not in other:
            only = mine.get(name) or other[name]
            fields += [] if before and only.text == before.text else [only]  # the other side deleted it
            continue
        chosen = _merge_field(before, mine[name], other[name], name in ours.edited, name in theirs.edited)
        if chosen is None:
            chosen, conflicts[name] = mine[name], other[name]
        elif before and before.text not in (mine[name].text, other[name].text):
            by_hand |= {name} if any(_is_edited(one, before, False) for one in (mine[name], other[name])) else set()
        above = _merge_comments(before.above if before else "", mine[name].above, other[name].above)
        fields.append(chosen._replace(above=above))
    below = _merge_comments(base.below, ours.document.below, theirs.document.below)
    return Merged(ours.document._replace(fields=tuple(fields), below=below), conflicts, by_hand)


def _merge_field(base: Field | None, ours: Field, theirs: Field, we_edited: bool, they_edited: bool) -> Field | None:
    """Return None for a conflict."""
    if base and base.text in (ours.text, theirs.text):
        return theirs if ours.text == base.text else ours
    we_edited, they_edited = _is_edited(ours, base, we_edited), _is_edited(theirs, base, they_edited)
    if _said(ours) == _said(theirs) or not (we_edited or they_edited):
        return ours
    edited = ours if we_edited else theirs
    if base and _said(base) in (_said(ours), _said(theirs)):
        return edited
    was = base.content if base else None
    newest = theirs if we_edited and not they_edited else ours  # under its tag, the other's change reads as an edit
    if isinstance(ours.content, tuple) and isinstance(theirs.content, tuple) and not isinstance(was, str):
        kept = (item for item in ours.content if item in theirs.content or item not in (was or ()))
        added = (item for item in theirs.content if item not in (was or ()))
        return _with_value(newest, tuple(dict.fromkeys([*kept, *added])))
    texts = [one for one in (was, ours.content, theirs.content) if isinstance(one, str)]
    if any("\n" in text for text in texts) and ours.scalar and theirs.scalar:
        merged = merge_lines(str(was or ""), ours.value or "", theirs.value or "")
        return None if merged is None else _with_value(newest, merged)
    is_prose = edited.name in PROSE and edited.name != "title"
    # Between a command and a hand edit of a title, a status or the like, the events decide, and tell whoever lost.
    return None if is_prose or (we_edited and they_edited) else edited


def _is_edited(field: Field, base: Field | None, is_known_to_be: bool) -> bool:
    """Say whether a field was edited by hand. A hand edit keeps its old tag, or has none."""
    if base and _said(field) == _said(base):
        return False
    return is_known_to_be or tag_of(field) in (None, base and tag_of(base))


def _said(field: Field) -> object:
    """Return a field's value. A mapping, which only a user's own key can hold, is compared as text."""
    return field.content if field.scalar or field.items is not None else field.text


def _with_value(field: Field, value: str | tuple[str, ...]) -> Field:
    return Document((field,)).with_value(field.name, value, field.comment).fields[0]


def _merge_comments(base: str, ours: str, theirs: str) -> str:
    if ours == base:
        return theirs
    known = {*base.split("\n"), *ours.split("\n")}
    return ours + "".join(f"{line}\n" for line in theirs.split("\n") if line not in known)
