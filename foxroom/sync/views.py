"""YAML views: one entity as a file that a reviewer can read.

Each field is tagged with the id of the event that set it. A file is never the truth, so a stale one is harmless.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Container, Iterable
from typing import TYPE_CHECKING, NamedTuple

from foxroom.core import files, ids
from foxroom.core.event import Event
from foxroom.core.spelling import Value, spell_field
from foxroom.store import layout, scan
from foxroom.store.session import Session

if TYPE_CHECKING:
    from foxroom.core.document import Document, Field


class Tagged(NamedTuple):
    value: Value
    tag: str
    optional: bool = False  # a file that lacks it does not get it
    synonyms: Collection[str] = ()  # words for the value, which stay if the user has written them


class View(NamedTuple):
    path: str
    fields: dict[str, Tagged]
    origin: str  # the id of the event that made the entity
    set_by: set[str]  # the ids of all the events that set a field, or tried to
    own_keys: Callable[[bytes], list[str]]  # those of a file that is just as Foxroom wrote it; else none


class ViewRules(NamedTuple):
    """What the features know about views."""

    view_of: Callable[[Session, str, str], View | None]  # given a room and an entity
    entity_at: Callable[[str], str]  # given a view's path
    # What these events would put in a file, but for fields in which it holds an edit that they do not record.
    fields_for: Callable[[str, Document, list[Event]], dict[str, Tagged]]
    edits_in: Callable[[str, Document, list[Event]], set[str]]  # the names of those fields
    # If two new files of one name were made by hand for different work, the one that keeps the name.
    first_namesake: Callable[[Document, Document, list[Event]], Document | None]


def tag_of(field: Field, known: Container[str] = ()) -> str | None:
    """Find the tag in a comment.

    The tag leads or ends the comment. Beside it, or in its place, the user may write what they like.
    """
    words = field.comment.split()
    ours = [word for word in words[:1] + words[-1:] if re.fullmatch(f"[{ids.ALPHABET}]{{{ids.LENGTH}}}", word)]
    # Another program's id. A remark such as `follow-up` or `v2` must not pass for one.
    foreign = [word for word in words if word == field.comment and re.fullmatch(r"(?=.*\d)\w{12,64}", word, re.ASCII)]
    return next(iter([word for word in words if word in known] or ours or foreign), None)


def updated(document: Document, fields: dict[str, Tagged], known: Collection[str]) -> Document:
    for name, (value, tag, optional, synonyms) in fields.items():
        if (old := document.get(name)) is None:
            document = document if optional else document.with_value(name, value, tag)
            continue
        is_same = (old.content or None) == _as_content(value) or (old.value or "").lower() in synonyms
        if (old_tag := tag_of(old, {tag, *known})) != tag or not is_same:
            remark = old.comment.replace(old_tag, "", 1).strip().removesuffix("#").strip() if old_tag else old.comment
            comment, is_one_line = f"{tag} {remark}".strip(), old.text.count("\n") == 1
            is_kept = is_same and is_one_line
            document = document.with_comment(old, comment) if is_kept else document.with_value(name, value, comment)
    return document


def spelled(fields: dict[str, Tagged]) -> bytes:
    """Spell a new file."""
    return "\n".join(spell_field(name, *field[:2]) for name, field in fields.items() if not field.optional).encode()


def respelled(content: bytes) -> bytes:
    """Return the file with one space before each tag, as we and prettier write it. Older files have two."""
    return re.sub(rb"(?m)^(\w+:.*\S)  (# [\w-]+)$", rb"\1 \2", content)


def write_views(session: Session, views: Iterable[View], *, create: bool) -> None:
    """Write the files of some entities.

    Only the checkout that made an entity may `create`: git refuses a pull that brings an untracked path.
    """
    checkout, held, damage = session.checkout, set(session.held()), dict(session.damage())
    unrecorded = held.union(source.path for source in session.stand_ins.drafts(checkout.name))  # their words must stay
    for view in views:
        if view.path in unrecorded or not (create or os.path.lexists(os.path.join(checkout.root, view.path))):
            continue
        absolute = layout.writable_path(checkout, view.path)
        if problem := damage.get(view.path):
            session.warn(layout.problem_with(view.path, problem))
        elif content := _new_content(session, view, files.read(absolute, files.LARGEST_DOCUMENT)):
            folder_before = files.stamp(os.path.dirname(absolute))
            files.replace(absolute, content, scratch=layout.state_folder(checkout))
            scan.record_own_change(session.ledger.index, checkout, view.path, folder_before)


def _new_content(session: Session, view: View, old: bytes | None) -> bytes | None:
    if not old:
        return spelled(view.fields)
    if (keys := view.own_keys(old)) and view.fields.keys() >= set(keys):  # it needs no parser
        kept = {key: view.fields[key]._replace(optional=False) for key in keys}
        new_file = spelled(kept | {key: field for key, field in view.fields.items() if key not in kept})
        # An unchanged line keeps its spelling, or it could conflict with another branch's change to that field.
        as_written = dict(zip(respelled(old).split(b"\n"), old.split(b"\n"), strict=True))
        content = b"\n".join(as_written.get(line, line) for line in new_file.split(b"\n"))
        return None if content == old else content
    from foxroom.core.document import BrokenDocument, Document

    try:
        document = Document.parse(old)
        if (new := updated(document, view.fields, view.set_by)) == document:
            return None
        Document.parse(new.to_bytes())  # a value that was replaced may have had an anchor that the user refers to
    except BrokenDocument as error:
        session.warn(layout.problem_with(view.path, str(error)))
        return None
    return new.to_bytes()


def _as_content(value: Value) -> Value:
    return str(value) if isinstance(value, int) else value or None
