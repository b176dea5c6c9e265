"""ruamel.yaml within limits. It is slow on many values, and a few aliases can stand for gigabytes."""

from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.scanner import Scanner

from foxroom.core.files import DEEPEST, MOST_YAML_ALIASES, MOST_YAML_VALUES, TOO_DEEP

# Not all that it raises on a bad text is its own: `%YAML 1.3` gives a KeyError, and "\U99999999" an OverflowError.
YAML_FAILURES = (YAMLError, AssertionError, LookupError, OverflowError, RecursionError, TypeError, ValueError)


class PastLimit(ValueError):
    def __init__(self, mark: Any, problem: str) -> None:
        super().__init__(problem)
        self.line: int = mark.line + 1


def bounded_yaml(typ: str, *, aliases: bool) -> Any:
    """Return a YAML parser with limits, for one text. A caller that walks what it loads must allow no `aliases`."""
    yaml: Any = YAML(typ=typ, pure=True)
    yaml.Scanner, yaml.Composer = _Scanner, _Composer
    yaml.composer.most_aliases = MOST_YAML_ALIASES if aliases else 0
    yaml.composer.warn_double_anchors = False  # they are valid, and the warning would print the file's text as it is
    return yaml


class _Scanner(Scanner):
    """A scanner with a limit on open brackets.

    It looks ahead of the composer, at a cost that grows with their square.
    """

    def fetch_flow_collection_start(self, *arguments: Any, **options: Any) -> None:
        if self.flow_level >= DEEPEST:
            raise PastLimit(self.reader.get_mark(), TOO_DEEP)
        super().fetch_flow_collection_start(*arguments, **options)


class _Composer(Composer):
    most_aliases = _levels = _values = _aliases = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        self._values += 1
        self._aliases += isinstance(event, AliasEvent)
        if self._levels > DEEPEST:
            raise PastLimit(event.start_mark, TOO_DEEP)
        if self._values > MOST_YAML_VALUES:
            raise PastLimit(event.start_mark, f"it has more than {MOST_YAML_VALUES:,} keys and values")
        if self._aliases > self.most_aliases:
            raise PastLimit(event.start_mark, f"it has more than {self.most_aliases} aliases")
        self._levels += 1
        node = super().compose_node(parent, index)
        self._levels -= 1
        return node
