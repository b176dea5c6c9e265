"""Whatever a parser is given, it reads it or refuses it clearly, in time that is in proportion to it."""

import random
import sys

import pytest
from every_event import history, without_rooms
from odd_rooms import ROUNDS
from parsers import PARSERS, fuzz
from resource_caps import MB, capped
from sandboxes import SOURCE, message

from foxroom.core.document import Document

SEEDS = {"events": 3, "files": 1, "config": 1, "journal": 2, "imports": 1, "hook input": 1}


@pytest.mark.parametrize("parser", PARSERS)
def test_a_parser_reads_or_refuses_changed_input(parser):
    for good in PARSERS[parser][1][:1]:
        PARSERS[parser][0](good)  # not refused, or its changes would test little
    fuzz(parser, 1, 400)


@pytest.mark.parametrize(("round", "seed"), [(name, seed) for name, count in SEEDS.items() for seed in range(count)])
def test_a_room_works_with_changed_input(sandbox, monkeypatch, round, seed):
    monkeypatch.setenv("FOXROOM_ACTOR", "bob")
    ROUNDS[round](without_rooms(sandbox), random.Random(seed))


def test_an_event_that_is_damaged_in_the_journal_comes_back_from_its_segment(work):
    work.add_segment("two", message("m1", "one"), message("m2", "two"))
    work.room().info()
    journal = work.state_folder / "journal"
    journal.write_bytes(journal.read_bytes().replace(b'"body": "one"', b'"body"; "one"'))
    (work.state_folder / "index.sqlite").unlink()
    assert work.messages() == ["one", "two"]


def test_the_history_has_every_type_of_event_in_the_manual():
    events = (
        (SOURCE / "docs/reference/format.md")
        .read_text()
        .partition("### Rooms and members")[2]
        .partition("### Derived")[0]
    )
    cells = (row.split("|")[1] for row in events.split("\n") if row.startswith("| `"))
    named = {word for cell in cells for word in cell.split("`")[1::2]}
    assert named - {event["type"] for event in history()} == set()


@pytest.mark.parametrize("text", ['a: "\\U99999999"', "a: b\n%YAML 1.3\n"])
def test_what_yaml_fails_on_in_its_own_way_is_a_broken_file(text):
    with pytest.raises(ValueError, match="it is not valid YAML"):
        Document.parse(text.encode())


@pytest.mark.filterwarnings("error")
def test_an_anchor_may_be_given_twice():
    assert Document.parse(b"a: &x 1\nb: &x 2\nc: *x\n").get("c").value == "2"


_FRONT = b"---\nid: task-1\ntitle: A\n"
# The parser, what comes first, what is repeated, what comes last, and the size. Squared, each would take minutes.
WORST = [
    ("conflict markers", b"", b"<<<<<<<\n|||||||\n=======\n", b"", MB),
    ("YAML files", b"a:\n- b\n", b"#\n", b"c: d", MB // 8),
    ("trailers", b"", b" \n", b"Closes-Task", MB),
    ("trailers", b"Closes-Task:", b" a,", b"", MB),
    ("mentions", b"", b"@a/", b"", MB),
    ("mentions", b"`", b"\n ", b"a", MB),
    ("mentions", b"", b"`", b"a`", MB),
    ("secrets", b"", b"token=a1", b"(", MB // 4),
    ("Markdown", b"", b"a-", b"*", MB),
    ("durations", b"", b"1s, ", b"!", MB),
    ("deadlines", b"", b"1 ag", b"", MB),
    ("beads", b'{"id": "a", "title": "A", "acceptance_criteria": "a', b"\\n b", b'"}', 4 * MB),
    ("GitHub", b"[" + b" " * 8 * MB, b"\n {]", b"", MB),
    ("Backlog.md", _FRONT + b"---\n", b"<!--A:BEGIN-->\n", b"", MB - 100),
    ("Backlog.md", _FRONT + b"---\n## Acceptance Criteria\n- a\n", b" b\n", b"", MB - 100),
    ("Backlog.md", _FRONT + b"a", b" ", b"b\n---\n", 65_000),
    ("Backlog.md", _FRONT + b"a: [", b"\n", b"b\n---\n", 65_000),
    ("Backlog.md", _FRONT + b"a: ", b"[@", b"'\n---\n", 65_000),
    ("Backlog.md", _FRONT, b"a: " + b"[" * 1000 + b"\n", b"---\n", 65_000),
]


def test_long_lists_in_every_field_take_time_in_proportion(work):
    def lengthened(event):
        lists = (name for name, value in event.items() if isinstance(value, list))
        return event | {name: [*event[name], *(f"{name[-2:]}{n}" for n in range(40_000))] for name in lists}

    edited = next(event for event in history() if event["type"] == "task.edited")
    asked = next(event for event in history() if event["id"] == "m3")
    work.add_segment("long", lengthened(asked), lengthened(edited) | {"changed": ["labels"]})
    assert "+ls39999" in capped(work, "foxroom", "read", "dev").stdout
    assert "ed39999: stored" in capped(work, "foxroom", "receipt", "m3", seconds=20).stdout


def test_the_worst_inputs_known_take_time_in_proportion(sandbox):
    script = "import mutating, parsers, test_fuzz\n"
    script += (
        "for name, *parts in test_fuzz.WORST: print(name, flush=True); parsers.parse(name, mutating.pumped(*parts))"
    )
    tests = {"PYTHONPATH": f"{SOURCE}/tests/helpers:{SOURCE}/tests/store"}
    done = capped(sandbox.outside, sys.executable, "-c", script, memory=500 * MB, seconds=30, env=tests)
    assert done.stdout.count("\n") == len(WORST)
