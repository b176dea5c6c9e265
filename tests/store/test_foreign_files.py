"""Files under .foxroom that another program, a newer Foxroom or an accident wrote."""

import json
import shutil

import pytest
from sandboxes import message

import foxroom

TIMELINE = ".foxroom/rooms/dev/timeline"


def line(id, body, **more):
    return json.dumps(message(id, body, **more), ensure_ascii=False).encode()


def segment(work, data):
    file = work.path / TIMELINE / "foreign.jsonl"
    file.write_bytes(data)
    return file


DAMAGED = {
    "not JSON": b"<<<<<<< HEAD",
    "not an object": b"[1, 2]",
    "not UTF-8": line("x1", "caf_").replace(b"caf_", b"caf\xe9"),
    "half a surrogate pair": line("x1", "half").replace(b"half", b"\\ud83d"),
    "no body": line("x1", None),
    "an id that is a path": line("../x", "hello"),
    "an empty id": line("", "hello"),
    "a clock that is text": line("x1", "hello", clock="1"),
    "a clock too large": line("x1", "hello", clock=2**63),
    "not a number": line("x1", "hello", score=float("nan")),
    "nested too deep": b"[" * 100_000,
    "too long": line("x1", "x" * 2**20),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_line_is_named_and_the_rest_is_read(work, damage):
    segment(work, b"\n".join([line("m1", "above"), DAMAGED[damage], line("m2", "below"), b""]))
    assert [entry.body for entry in work.room("ann").read() if entry.type == "message"] == ["above", "below"]
    (warning,) = work.warnings
    assert warning.startswith(f"{TIMELINE}/foreign.jsonl:2: ")


def test_the_warning_goes_to_standard_error_until_the_line_is_mended(work):
    segment(work, line("m1", "mended")[:-1] + b"\n")
    assert f"{TIMELINE}/foreign.jsonl:1: it is not valid JSON" in work.fox("read", "dev", "--json").stderr
    segment(work, line("m1", "mended") + b"\n")
    done = work.fox("read", "dev", "--json")
    assert (json.loads(done.stdout)[0]["body"], done.stderr) == ("mended", "")


@pytest.mark.parametrize(
    "layout",
    [b"%s\r\n%s\r\n", b"\xef\xbb\xbf%s\n%s\n", b"%s\n%s", b"\n%s\n\n  %s \n\n"],
    ids=["CRLF", "BOM", "no final newline", "blank lines"],
)
def test_another_programs_segment_is_read_and_never_changed(work, layout):
    data = layout % (line("m1", "one"), line("m2", "two"))
    file = segment(work, data)
    work.room("ann").send("three")
    work.project().commit()
    assert (work.messages(), work.warnings) == (["one", "two", "three"], [])
    assert file.read_bytes() == data


def test_a_segment_that_grows_is_read_again(work):
    first, second = line("m1", "one") + b"\n", line("m2", "two") + b"\n"
    with segment(work, first).open("ab", buffering=0) as file:
        file.write(second[:20])
        assert work.messages() == ["one"]
        file.write(second[20:])
        assert work.messages() == ["one", "two"]


def test_only_a_newline_ends_a_line(work):
    text = "a\u2028b\u2029c\x85d\x0ce\rf"
    segment(work, line("m1", text) + b"\n")
    work.room("ann").send(text)
    assert work.messages() == [text, text]
    (work.state_folder / "index.sqlite").unlink()
    assert work.messages() == [text, text]


def test_unknown_types_and_fields_are_kept_and_passed_on(work):
    lines = [line("m1", "hello", mood={"calm": [1, 2.5]}), line("p1", "Tabs?", type="poll.opened")]
    file = segment(work, b"\n".join(lines))
    greeting, poll = work.room("ann").read()[:2]
    assert (greeting.fields["mood"], poll.type) == ({"calm": [1, 2.5]}, "poll.opened")
    file.unlink()
    (path,) = work.project().commit(everything=True).files
    assert (work.path / path).read_bytes().splitlines() == lines


@pytest.mark.parametrize("command", ["read dev", "send dev hello", "init", "commit"])
def test_a_newer_format_asks_for_an_upgrade(work, command):
    work.write(".foxroom/config.yaml", "format: 2\ntask_files: [something, new]\n")
    failure = work.json(*command.split(), expect=1)
    assert (failure["error"], "upgrade" in failure["hint"]) == ("newer_format", True)
    assert work.git("status", "--porcelain") == " M .foxroom/config.yaml\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("format: 1\ntask_files: [oops\n", 2),
        ("format: one\n", 1),
        ("format: 1\n\ntask_files: sometimes\n", 3),
        ("format: 1\nformat: 1\n", 2),
        ("- format\n", 1),
    ],
)
def test_a_bad_config_is_named_by_line_and_nothing_is_stored(work, text, line):
    work.write(".foxroom/config.yaml", text)
    with pytest.raises(foxroom.FoxroomError, match=f"config.yaml:{line}: "):
        work.room("ann").send("hello")
    work.git("restore", ".")
    assert work.messages() == []


@pytest.mark.parametrize("text", ["", "format: 1\r\nteam: blue\r\n", "format: 1\ntask_files:\n"])
def test_a_sparse_or_extended_config_will_do(work, text):
    work.write(".foxroom/config.yaml", text)
    work.room("ann").send("hello")
    assert work.messages() == ["hello"]


def test_links_in_a_timeline_are_not_followed(sandbox, work):
    outside = sandbox.outside.write("elsewhere/secret.jsonl", line("m1", "secret").decode())
    (work.path / TIMELINE / "file.jsonl").symlink_to(outside)
    (work.path / TIMELINE / "folder").symlink_to(outside.parent)
    (work.path / TIMELINE / "circle").symlink_to(".")
    assert work.messages() == []


def test_nothing_is_written_through_a_linked_folder(sandbox, work):
    outside, timeline = sandbox.root / "elsewhere", work.path / TIMELINE
    outside.mkdir()
    shutil.rmtree(timeline)
    timeline.symlink_to(outside)
    work.room("ann").send("hello")
    assert list(outside.iterdir()) == []
    assert "symbolic link" in work.warnings[0]

    timeline.unlink()
    work.room("ann").send("again")
    assert work.messages() == ["hello", "again"]
    assert "hello" in "".join(file.read_text() for file in work.segments())


def test_nothing_is_written_through_a_linked_task_file(sandbox, work):
    task, outside = work.room("lead").tasks.add("Audit"), sandbox.outside.write("mine.yaml", "mine: true\n")
    work.task_file(task.id).unlink()
    work.task_file(task.id).symlink_to(outside)
    assert work.room("ann").tasks.claim(task.id).owner == "ann"
    assert outside.read_text() == "mine: true\n"
    assert "symbolic link" in work.warnings[0]
