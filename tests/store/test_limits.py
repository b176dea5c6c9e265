"""Past a limit comes a quick refusal that names the file and the limit, and the rest of the room works."""

import json
import subprocess
from unittest import mock

import pytest
from hook_runner import Agent, payload
from resource_caps import MB, capped, sparse
from sandboxes import SOURCE, message
from trackers import backlog_task, bead, import_backlog, import_beads, outside

from foxroom import agent_hook
from foxroom.core import files
from foxroom.core.document import BrokenDocument, Document
from foxroom.core.event import DamagedLine, parse
from foxroom.store import layout

GB = 1 << 30
TIMELINE, TASKS = ".foxroom/rooms/dev/timeline", ".foxroom/rooms/dev/tasks"
LAUGHS = "l0: &l0 [ha]\n" + "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(30))


def line(id, **more):
    return json.dumps(message(id, id, **more)).encode() + b"\n"


def nested(depth):
    return "[" * depth + "]" * depth


def test_the_manual_states_every_limit():
    manual = (SOURCE / "docs/reference/format.md").read_text()
    kinds = ("MOST", "DEEPEST", "LARGEST", "LONGEST")
    limits = {name: value for name, value in vars(files).items() if name.startswith(kinds)}

    def spelled(name, value):
        if name.startswith(("MOST", "DEEPEST")):
            return f"| {value:,} "
        return f"| {value >> 20} MiB " if value >= MB else f"| {value >> 10} KiB "

    assert [name for name, value in limits.items() if spelled(name, value) not in manual] == []
    assert agent_hook._LARGEST_INPUT == files.LARGEST_HOOK_INPUT


def test_what_is_just_within_a_limit_is_read_and_shown(work):
    deep = line("deep", more=json.loads(nested(files.DEEPEST - 1)))
    long = line("long", more="x" * (files.LONGEST_LINE + 1 - len(line("long", more=""))))
    (work.path / TIMELINE / "full.jsonl").write_bytes(deep + long)
    aliases = ", ".join(["*a"] * files.MOST_YAML_ALIASES)
    work.write(f"{TASKS}/full.yaml", f"title: &a Full\nours: [{aliases}]\ndeep: {nested(files.DEEPEST - 1)}\n")
    done = work.fox("read", "dev", "--json")
    assert ({"deep", "long"} <= {entry["id"] for entry in json.loads(done.stdout)}, done.stderr) == (True, "")
    assert work.task("full").title == "Full"


def test_one_level_more_is_too_deep():
    with pytest.raises(DamagedLine, match="deeper than 64 levels"):
        parse(line("deep", more=json.loads(nested(files.DEEPEST))), "dev")
    with pytest.raises(BrokenDocument, match="deeper than 64 levels"):
        Document.parse(f"deep: {nested(files.DEEPEST + 1)}".encode())


# What stands between two good lines, the words of the warning, and the lines that are kept.
SEGMENTS = {
    "a huge line": (lambda: b"x" * (60 * MB), ":2: it is longer than 1,048,576 bytes", ["above", "below"]),
    "a deep line": (lambda: line("x").replace(b"null", nested(900).encode()), "deeper than 64", ["above", "below"]),
    "millions of damaged lines": (lambda: b"x\n" * (20 * MB), "after 10,000 damaged lines", ["above"]),
    "millions of blank lines": (lambda: b"\n" * (60 * MB) + b"x", ":62914562: it is not valid", ["above", "below"]),
}


@pytest.mark.parametrize("case", SEGMENTS)
def test_a_segment_past_a_limit_keeps_its_good_lines_here_and_in_review(work, case):
    middle, words, kept = SEGMENTS[case]
    (work.path / TIMELINE / "big.jsonl").write_bytes(line("above") + middle() + b"\n" + line("below"))
    done = capped(work, "foxroom", "read", "dev", "--json", memory=400 * MB)
    assert [entry["body"] for entry in json.loads(done.stdout) if entry["type"] == "message"] == kept
    assert f"{TIMELINE}/big.jsonl:" in done.stderr
    assert words in done.stderr

    work.commit_all()
    review = capped(work, "foxroom", "review", "HEAD~1..HEAD", "--check", memory=400 * MB, seconds=20, expect=None)
    assert review.returncode > 0
    assert words in review.stdout + review.stderr


def test_files_of_gigabytes_are_named_and_never_read(work, task):
    sparse(work.path / TIMELINE / "huge.jsonl", 8 * GB, line("lost"))
    sparse(work.task_file(task), 8 * GB)
    errors = capped(work, "foxroom", "read", "dev").stderr
    assert f"{TIMELINE}/huge.jsonl:1: it is larger than 134,217,728 bytes, and is not read. Split it" in errors
    assert f"{TASKS}/{task}.yaml:1: it is larger than 1,048,576 bytes" in errors
    for command in (["send", "dev", "Still here"], ["task", "claim", task], ["status"], ["search", "here"]):
        capped(work, "foxroom", *command)
    assert (work.messages(), work.task_file(task).stat().st_size) == (["Still here"], 8 * GB)


def test_a_file_past_a_limit_is_not_read_again_until_it_changes(work, task):
    work.task_file(task).write_text(LAUGHS)
    work.write(f"{TIMELINE}/big.jsonl", "x\n" * 20_000)
    work.room().info()
    with mock.patch.object(layout, "read_file", wraps=layout.read_file) as read:
        work.room().join("cy")
        work.room("lead").tasks.add("Another")
        work.room("ann").send("hello")
        work.room("ann").status()
    assert {call.args[1] for call in read.call_args_list} == {layout.CONFIG}


def test_a_config_of_gigabytes_is_named_and_never_read(work):
    sparse(work.path / layout.CONFIG, 8 * GB, b"format: 1\n")
    errors = capped(work, "foxroom", "read", "dev", expect=1).stderr
    assert "config.yaml:1: it is larger than 65,536 bytes" in errors
    work.git("restore", layout.CONFIG)
    work.fox("read", "dev")


def test_sync_splits_what_it_sends_into_files_that_others_will_read(work, other):
    work.add_segment("long", *(message(f"m{n}", "x" * 1_000_000) for n in range(20)))
    work.fox("sync")
    listed = work.sandbox.outside.git("--git-dir", work.sandbox.remote, "ls-tree", "-r", "-l", "foxroom-sync")
    sizes = [int(row.split()[3]) for row in listed.splitlines()]
    assert max(sizes) <= files.LARGEST_SEGMENT // 8 + files.LONGEST_LINE < sum(sizes)
    other.fox("sync")
    assert len(other.messages()) == 20


YAML = {
    "a billion laughs": (LAUGHS, "more than 100 aliases"),
    "open brackets": ("a: " + "[" * 1_000_000, "deeper than 64 levels"),
    "lists in lists": ("a:\n" + "- " * 400_000, "deeper than 64 levels"),
    "tiny items": ("labels:\n" + "- a\n" * 250_000, "more than 10,000 keys and values"),
    "tiny keys": ("".join(f"k{n}: a\n" for n in range(90_000)), "more than 10,000 keys and values"),
    "conflicts that never end": ("<<<<<<< a\n=======\n" * 50_000, "conflict markers"),
}


@pytest.mark.parametrize("case", YAML)
def test_a_task_file_past_a_limit_is_named_and_its_task_goes_on(work, task, case):
    text, words = YAML[case]
    work.task_file(task).write_text(f"title: Edited\n{text}")
    done = capped(work, "foxroom", "task", "claim", task, "--as", "ann")
    assert f"{TASKS}/{task}.yaml:" in done.stderr
    assert words in done.stderr
    assert (work.task(task).title, work.task(task).owner) == ("Audit", "ann")
    capped(work, "foxroom", "reconcile", expect=None)


@pytest.mark.parametrize(("text", "words"), [(LAUGHS, "100 aliases"), ("#" * (3 * MB), "1,048,576 bytes")], ids=[0, 1])
def test_the_merge_driver_leaves_such_a_file_to_the_user(work, task, text, words):
    work.git("switch", "--quiet", "--create", "topic")
    work.task_file(task).write_text(f"title: Theirs\n{text}")
    work.commit_all()
    work.git("switch", "--quiet", "main")
    work.room("ann").tasks.claim(task)
    work.commit_all()
    done = work.run("git", "merge", "topic", expect=1)
    assert words in done.stderr
    assert work.task(task).owner == "ann"


def add_blobs(checkout, parent, blobs):
    """A commit with files of zeros, which take a thousandth of their size in git and are never in a working tree."""
    with subprocess.Popen(
        ["git", "-c", "pack.compression=1", "fast-import", "--quiet"], cwd=checkout.path, stdin=subprocess.PIPE
    ) as git:
        git.stdin.write(b"commit refs/heads/huge\ncommitter A <a@example.com> 0 +0000\ndata 0\n")
        git.stdin.write(f"from {parent}\n".encode())
        for path, content in blobs.items():
            git.stdin.write(f"M 100644 inline {path}\ndata {len(content)}\n".encode())
            git.stdin.write(content)
    assert git.returncode == 0


def test_review_names_a_blob_past_the_limit_without_reading_it(work):
    add_blobs(work, "main", {f"{TIMELINE}/huge.jsonl": bytes(129 * MB), f"{TIMELINE}/good.jsonl": line("kept")})
    page = capped(work, "foxroom", "review", "main..huge", memory=120 * MB).stdout
    assert "huge.jsonl:1: it is larger than 134,217,728 bytes" in page
    assert "kept" in page


def test_sync_names_files_past_a_limit_once_and_takes_in_the_rest(work, other):
    work.room("ann").send("first")
    work.fox("sync")
    blobs = {"huge": bytes(129 * MB), "tiny": line("above") + b"x\n" * (5 * MB), "good": line("kept")}
    tip = work.git("ls-remote", "origin", "foxroom-sync").split()[0]
    add_blobs(work, tip, {f"2026-01-01/{name}@dev.jsonl": content for name, content in blobs.items()})
    work.git("push", "--quiet", "origin", "huge:foxroom-sync")
    other.git("fetch", "--quiet")  # git's own memory is not the matter here
    errors = capped(other, "foxroom", "sync").stderr
    assert "huge@dev.jsonl:1: it is larger than 134,217,728 bytes" in errors
    assert "tiny@dev.jsonl:2: it is not valid JSON (after 10,000 damaged lines" in errors
    assert (sorted(other.messages()), other.fox("sync").stderr) == (["above", "first", "kept"], "")


@pytest.mark.parametrize("kind", ["beads", "github"])
def test_an_import_that_never_ends_is_refused(work, kind):
    done = capped(work, "foxroom", "import", kind, "dev", "/dev/zero", memory=500 * MB, expect=3)
    assert "/dev/zero: it is larger than 268,435,456 bytes" in done.stderr


RECORDS = {
    "a huge record": (lambda: '{"id": [' + "[]," * (10 * MB) + "[]]}", "larger than 8,388,608 bytes", 2),
    "a deep record": (lambda: json.dumps(bead("bd-3", more=None)).replace("null", nested(900)), "deeper than 64", 2),
    "millions of broken lines": (lambda: " {x\n" * (5 * MB), "after 10,000 records", 1),
    "millions of empty records": (lambda: "{}" * (10 * MB), "after 10,000 records", 1),
}


@pytest.mark.parametrize("case", RECORDS)
def test_an_import_skips_a_record_past_a_limit(work, case):
    middle, words, count = RECORDS[case]
    file = outside(work, "issues.jsonl", f"{json.dumps(bead('bd-1'))}\n{middle()}\n{json.dumps(bead('bd-2'))}\n")
    done = capped(work, "foxroom", "import", "beads", "dev", file, "--json", memory=500 * MB, expect=None)
    assert words in done.stdout
    assert len(work.room().tasks.list()) == count


def test_a_record_that_is_larger_than_most_is_read_whole(work):
    notes = {size: 'say "\U0001f98a" ' * size for size in (500, 20_000)}
    import_beads(work, *(bead(f"bd-{size}", description=text, pinned=False) for size, text in notes.items()))
    assert [work.task(f"bd-{size}").description.strip() for size in notes] == [one.strip() for one in notes.values()]


def test_files_of_backlog_past_a_limit_spoil_no_other(work):
    folder = backlog_task(work, "task-1", head=f"labels: &a [ui]\nreferences: [{'*a, ' * 9}]").parent
    backlog_task(work, "task-2", head="".join(f"k{n}: [a]\n" for n in range(20_000)))
    sparse(folder / "task-3.md", 8 * GB, b"---\n")
    (folder / "task-4.md").symlink_to("/dev/zero")
    capped(work, "foxroom", "import", "backlog", "dev", folder.parent, "--dry-run", expect=None)
    said = [problem.message.partition(";")[0] for problem in import_backlog(work).problems]
    assert said == [
        "front matter must be YAML, with each key once",
        "its YAML is longer than 65,536 characters",
        "it is larger than 1,048,576 bytes",
        "it is not a regular file",
    ]
    assert [task.old_id for task in work.room().tasks.list()] == ["task-1"]


def test_a_hook_drops_input_past_the_limit_and_the_next_step_hears_the_news(work):
    agent = Agent(work).at_work()
    work.room("ann").send("Still there?", to="bob")
    huge = sparse(work.sandbox.root / "input", 100 * MB, payload(work, "PostToolUse").encode())
    pipe = f"set -o pipefail; cat {huge} | foxroom agent-hook claude"
    done = capped(work, "bash", "-c", pipe, memory=100 * MB, env={"FOXROOM_ACTOR": "bob"})
    assert (done.stdout, done.stderr) == ("", "")
    assert "Still there?" in agent.hears(tool_response="x" * (7 * MB))
