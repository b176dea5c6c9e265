"""No command, option, field, route, tool or Python name goes away, and each new one is added to the snapshot."""

import pytest
from snapshot import breaks, joined, read
from surface import AREAS, look_at


@pytest.mark.parametrize("area", AREAS)
def test_all_that_was_promised_is_there_and_all_that_is_there_is_promised(sandbox, area):
    promised, present = read(area), look_at(area, sandbox)
    assert list(breaks(promised, present)) == [], "Programs rely on these. Bring them back."
    assert joined(promised, present) == promised, "Run: make surface"


@pytest.mark.parametrize(
    ("present", "complaints"),
    [
        ({"send": {"--to", "ROOM (required)", "--new"}, "new": set()}, []),
        ({"send": {"--to", "ROOM"}}, []),
        ({}, ["send: is gone"]),
        ({"send": {"ROOM (required)"}}, ["send: `--to` no longer holds"]),
        ({"send": {"--to (required)", "ROOM (required)"}}, ["send: `--to` has become required"]),
        ({"send": {"--to", "ROOM", "--new (required)"}}, ["send: `--new` has become required"]),
    ],
)
def test_adding_and_relaxing_are_no_break_and_the_rest_is(present, complaints):
    assert list(breaks({"send": {"--to", "ROOM (required)"}}, present)) == complaints
