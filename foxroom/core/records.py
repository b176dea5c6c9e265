"""A named tuple that is quick to define, for the private types that every command loads.

`NamedTuple` compiles a constructor for each class, and a dozen of those are a tenth of what Foxroom adds to a command's
start. This one is slower to call, so it is not for a value that is made for each event.
"""

from operator import itemgetter
from typing import TYPE_CHECKING

__all__ = ["QuickTuple"]

if TYPE_CHECKING:
    from typing import NamedTuple as QuickTuple
else:

    class QuickTuple(tuple):
        def __init_subclass__(cls) -> None:
            cls._fields = tuple(cls.__annotations__)
            cls._field_defaults = {name: vars(cls)[name] for name in cls._fields if name in vars(cls)}
            for place, name in enumerate(cls._fields):
                setattr(cls, name, property(itemgetter(place)))

        def __new__(cls, *values: object, **named: object) -> "QuickTuple":
            rest, known = cls._fields[len(values) :], cls._field_defaults | named
            if len(values) > len(cls._fields) or named.keys() - rest or rest - known.keys():
                raise TypeError(f"{cls.__name__} takes {', '.join(cls._fields)}")
            return tuple.__new__(cls, (*values, *map(known.get, rest)))

        def __getnewargs__(self) -> tuple[object, ...]:
            return tuple(self)

        def _asdict(self) -> dict[str, object]:
            return dict(zip(self._fields, self, strict=True))

        def _replace(self, **changes: object) -> "QuickTuple":
            return type(self)(**self._asdict() | changes)
