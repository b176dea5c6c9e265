"""`QuickTuple` is checked as a `NamedTuple`, so it must behave as one."""

import copy
from typing import NamedTuple

import pytest

from foxroom.core.records import QuickTuple


@pytest.mark.parametrize("base", [NamedTuple, QuickTuple])
def test_it_behaves_as_a_named_tuple(base):
    class Pane(base):
        id: str
        lines: int = 50

    pane = Pane("%7")
    assert pane == Pane(lines=50, id="%7") == copy.deepcopy(pane) == ("%7", 50)
    assert (pane.id, pane._replace(lines=9), pane._asdict()) == ("%7", ("%7", 9), {"id": "%7", "lines": 50})
    assert (Pane._fields, Pane._field_defaults, hash(pane)) == (("id", "lines"), {"lines": 50}, hash(("%7", 50)))
    for values, named in (((), {}), ((1, 2, 3), {}), ((1,), {"id": 2}), ((1,), {"width": 2})):
        with pytest.raises(TypeError):
            Pane(*values, **named)
    with pytest.raises(AttributeError):
        pane.id = "%8"
