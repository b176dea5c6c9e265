"""A YAML file as a list of top-level fields, each with its own text.

ruamel.yaml reads the values. Changing one field replaces that field's lines alone, so the user's
comments, order, quoting and keys survive byte for byte.
"""

import re
from typing import Any, NamedTuple

from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from foxroom.core import files
from foxroom.core.bounded_yaml import YAML_FAILURES, PastLimit, bounded_yaml
from foxroom.core.spelling import Value, spell_field, spell_text
from foxroom.core.text import decoded, first_line

_NULL = "tag:yaml.org,2002:null"
_LONGEST_QUOTE = 200
PROSE = ("title", "description", "goal", "brief", "review")
_HASH_IN_TEXT = re.compile(r" #(?![0-9a-z]{12}\b)[^\s#].*?(?=\s#\s|\s#[0-9a-z]{12}\b|$)")


class BrokenDocument(ValueError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"{line}: {problem}")


class Item(NamedTuple):
    value: str
    text: str = ""  # its own lines and the comments above them, in a list with dashes


class Field(NamedTuple):
    key: str
    value: str | None  # as it was typed, so `no` and `1.10` stay text; None for null, a list or a mapping
    comment: str = ""  # at the end of its line, without the #
    text: str = ""  # its own lines
    above: str = ""  # the blank lines and comments before it
    line: int = 0
    scalar: bool = True
    items: tuple[Item, ...] | None = None  # of a list of texts

    @property
    def content(self) -> str | tuple[str, ...] | None:
        return self.value if self.items is None else tuple(item.value for item in self.items)

    @property
    def name(self) -> str:
        return self.key.strip().lower().replace("-", "_").replace(" ", "_")


class Document(NamedTuple):
    fields: tuple[Field, ...] = ()
    below: str = ""
    newline: str = "\n"

    @classmethod
    def parse(cls, content: bytes, most: int = files.LARGEST_DOCUMENT) -> "Document":
        if len(content) > most or content == files.TOO_LARGE:
            raise BrokenDocument(1, files.too_large(most))
        raw = _decode(content)
        text = raw.replace("\r\n", "\n").replace("\r", "\n")
        text += "\n" if text and not text.endswith("\n") else ""
        text = re.sub(r"(?m)^([\w-]+:)\xa0", r"\1 ", text)  # as pasted from a web page
        fields: dict[str, Field] = {}
        done, line = 0, 1
        for key, value in _pairs(text):
            field, end = _field(text, done, line, key, value)
            if fields.setdefault(field.name, field) is not field:
                raise BrokenDocument(field.line, f"{first_line(field.key, _LONGEST_QUOTE)} is given twice")
            done, line = end, line + text.count("\n", done, end)
        return cls(tuple(fields.values()), text[done:], "\r\n" if "\r\n" in raw else "\n")

    def get(self, name: str) -> Field | None:
        return next((field for field in self.fields if field.name == name), None)

    def with_value(self, name: str, value: Value, comment: str) -> "Document":
        def changed(field: Field, after: str) -> Field:
            text = _spell(field, value, comment, after)
            if isinstance(value, tuple):
                return field._replace(value=None, items=tuple(map(Item, value)), comment=comment, text=text)
            return field._replace(value=None if value is None else str(value), items=None, comment=comment, text=text)

        if (old := self.get(name)) is None:
            new = changed(Field(name, None, above="\n" if self.fields else ""), self.below)
            return self._replace(fields=(*self.fields, new))
        new = changed(old, [*(field.above for field in self.fields), self.below][self.fields.index(old) + 1])
        return self._replace(fields=tuple(new if field is old else field for field in self.fields))

    def with_comment(self, old: Field, comment: str) -> "Document":
        """Return the document with another comment on a field's first line. The field keeps its spelling."""
        first, _, rest = old.text.partition("\n")
        bare = first.rstrip().removesuffix(old.comment).rstrip().removesuffix("#").rstrip()
        new = old._replace(comment=comment, text=f"{bare} # {comment}\n{rest}")
        return self._replace(fields=tuple(new if field is old else field for field in self.fields))

    def to_bytes(self) -> bytes:
        text = "".join(field.above + field.text for field in self.fields) + self.below
        return text.replace("\n", self.newline).encode()


def _decode(content: bytes) -> str:
    try:
        return decoded(content)
    except UnicodeDecodeError as error:
        raise BrokenDocument(content.count(b"\n", 0, error.start) + 1, "it is not UTF-8") from None


def _pairs(text: str) -> list[tuple[Any, Any]]:
    if marker := re.search(r"(?m)^(<{7}|={7}|>{7})( |$)", text):
        raise BrokenDocument(_line_at(text, marker.start()), "it has conflict markers")
    try:
        # Composed, never constructed: no tag runs, and no alias is expanded.
        root = bounded_yaml("safe", aliases=True).compose(text)
    except PastLimit as error:
        raise BrokenDocument(error.line, str(error)) from None
    except MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        advice = "; put a text that holds `: ` in quotes" if "mapping values" in str(error.problem) else ""
        raise BrokenDocument(mark.line + 1 if mark else 1, f"it is not valid YAML ({error.problem}{advice})") from None
    except ReaderError as error:
        raise BrokenDocument(_line_at(text, error.position), "it holds a control character") from None
    except YAML_FAILURES:
        raise BrokenDocument(1, "it is not valid YAML") from None
    if root is None:
        return []
    if not isinstance(root, MappingNode) or root.flow_style or any(key.start_mark.column for key, _ in root.value):
        raise BrokenDocument(
            root.start_mark.line + 1, "it must be `key: value` lines, each key at the start of its line"
        )
    return list(root.value)


def _field(text: str, done: int, line: int, key: Any, value: Any) -> tuple[Field, int]:
    """Return the field after the place `done`, which is on `line`; and where its lines end."""
    start = key.start_mark.index
    if not isinstance(key, ScalarNode) or start < done:
        raise BrokenDocument(key.start_mark.line + 1, "a key must be a plain word")
    scalar = isinstance(value, ScalarNode)
    last = value if value.value or (scalar and value.style) else key  # an absent value has no place of its own
    stop = max(last.end_mark.index, key.end_mark.index) if scalar else _end_of_block(text, start)
    end = text.index("\n", start + len(text[start:stop].rstrip())) + 1
    own = text[start:end]
    on_first_line = not scalar or not value.value or value.style in ("|", ">")
    comment = (own.partition("\n")[0] if on_first_line else text[stop:end]).partition("#")[2].strip()
    if not scalar and value.flow_style and start < value.end_mark.index <= text.index("\n", start):
        comment = text[value.end_mark.index : end].partition("#")[2].strip()  # an item may hold a # too
    typed = value.value if scalar and value.tag != _NULL else None
    # `Fix bug #12` is a comment to YAML, and text to whoever typed it.
    if typed and key.value.lower() in PROSE and not value.style and (more := _HASH_IN_TEXT.match(text, stop, end - 1)):
        typed, comment = typed + more[0].rstrip(), text[more.end() : end].partition("#")[2].strip()
    items = _items(text, text.index("\n", start) + 1, value)
    above = text[done:start]
    return Field(key.value, typed, comment, own, above, line + above.count("\n"), scalar, items), end


def _end_of_block(text: str, start: int) -> int:
    """Return the place after the last line that continues a list or a mapping. The parser's marks reach past that."""
    block = re.compile(r".*\n((?:(?:#.*|[ \t]*)\n)*(?:[ \t]+\S|-(?=\s)|[\]}]).*\n)*").match(text, start)
    return block.end() if block else len(text)


def _line_at(text: str, index: int) -> int:
    return text.count("\n", 0, index) + 1


def _items(text: str, start: int, value: Any) -> tuple[Item, ...] | None:
    """Return a list's items with their lines. `start` is the start of the line after the key's."""
    if not isinstance(value, SequenceNode) or not all(isinstance(node, ScalarNode) for node in value.value):
        return None
    items = []
    for node in value.value:
        is_in_place = not value.flow_style and node.start_mark.index >= start  # an alias is marked at its anchor
        end = text.index("\n", start + len(text[start : node.end_mark.index].rstrip())) + 1 if is_in_place else start
        more = _HASH_IN_TEXT.match(text, node.end_mark.index, end - 1) if is_in_place and not node.style else None
        items.append(Item(node.value + (more[0].rstrip() if more else ""), text[start:end]))
        start = end
    return tuple(items)


def _spell(old: Field, value: Value, comment: str, after: str) -> str:
    """Spell a field.

    `after` has the comments and blank lines that follow, which a block would take in if they are indented.
    """
    kept = {item.value: item.text for item in old.items or () if item.text}
    if isinstance(value, tuple) and kept.keys() & value and (dash := re.search(r"(?m)^ *-(?=\s)", old.text)):
        head = spell_field(old.key, value, comment).partition("\n")[0]
        return f"{head}\n" + "".join(kept.get(item) or f"{dash[0]} {spell_text(item)}\n" for item in value)
    return spell_field(old.key, value, comment, in_a_block=not re.match(r"\n*[ \t]", after))
