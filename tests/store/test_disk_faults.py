"""A full disk, folders that cannot be written, and local files that are damaged or gone."""

import random
import resource
import shutil
import subprocess
from itertools import islice

import pytest
from confinement import held_to_permissions
from fault_injection import NO_SPACE, launcher
from interrupted_commands import ORDEALS, Delivery, HookDelivery, Send, in_segments
from panes import delivering, listener, texts_until
from sandboxes import message

READS = [["read", "dev"], ["inbox", "dev"], ["task", "list", "dev"], ["status", "dev"], ["catchup"]]
# The checkout is copied to a small file system, which only this shell can see, and copied back at the end.
_ON_A_FULL_DISK = """\
set -e
mkdir ../small && mount -t tmpfs -o size=4m none ../small && cp -a . ../small/work && cd ../small/work
foxroom send dev before --to bob --as ann
foxroom task add dev --title Audit --as lead
cat /dev/zero >../filler || true
for number in 1 2 3 4 5 6; do
    if foxroom send dev "$number$(printf %01500d 0)" --as ann; then echo "stored $number"; fi
done
foxroom doctor || echo "doctor says no"
foxroom commit || echo "commit says no"
foxroom inbox dev --as bob --json
foxroom task list dev
foxroom read dev --as bob
rm ../filler
foxroom send dev after --as ann
foxroom commit
foxroom doctor
cp -a . ../../afterwards
"""


@pytest.fixture
def launch(sandbox):
    with launcher(sandbox) as launch:
        yield launch


def test_a_disk_that_fills_at_each_step_of_a_send(work, launch):
    outcomes = list(Send(work, launch).at_every_step(NO_SPACE))
    assert {outcome.code for outcome in outcomes} == {0, 1}
    assert all("space" in outcome.output for outcome in outcomes if outcome.code)


@pytest.mark.parametrize(
    "kind", [kind for kind in ORDEALS if kind not in (Send, Delivery, HookDelivery)], ids=lambda kind: kind.__name__
)
def test_a_disk_that_fills_at_a_sample_of_steps(work, launch, kind):
    outcomes = islice(kind(work, launch).at_random_steps(NO_SPACE, random.Random(9)), 4)
    assert {outcome.code for outcome in outcomes} <= {0, 1}


@pytest.mark.parametrize("command", READS, ids=" ".join)
def test_with_no_space_the_room_can_still_be_read(task, work, launch, command):
    work.room("ann").send("x marks it", to="bob")
    work.add_segment("pulled", message("pulled", "Not in the journal yet"))
    outcome = launch(work, [*command, "--as", "bob"], NO_SPACE, 1)
    assert outcome.code == 0, outcome.output
    assert "x marks it" in outcome.output or "Audit" in outcome.output or "bob (agent)" in outcome.output


def test_a_warning_that_cannot_be_written_does_not_fail_a_write_that_is_stored(work):
    work.run("chmod", "-R", "a-w", ".foxroom")
    held_to_permissions(work, "sh", "-c", "foxroom send dev once --as ann 2>/dev/full")
    work.run("chmod", "-R", "u+w", ".foxroom")
    assert work.messages() == ["once"]


def test_a_loop_outlasts_a_full_disk_and_then_delivers_once(sandbox, work):
    pane = listener(work)
    loop = subprocess.Popen(["foxroom", "loop"], cwd=work.path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    sandbox.adopt(loop)
    with loop.stdout as log:
        assert b"watching" in log.readline()
        resource.prlimit(loop.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        work.room("ann").send("during", to="bob")
        assert any(b"free space" in line for line in log)
        resource.prlimit(loop.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        work.room("ann").send("after", to="bob")
        assert texts_until(pane, "after") == ["during", "after"]


def test_a_file_system_that_is_really_full(sandbox, work):
    if work.run("unshare", "-rm", "mount", "-t", "tmpfs", "none", ".", expect=None).returncode:
        pytest.skip("this user may not mount a file system, even in a namespace")
    said = work.run("unshare", "-rm", "sh", "-c", _ON_A_FULL_DISK).stdout
    stored = [f"{number}{'0' * 1500}" for number in range(1, 7) if f"stored {number}" in said]
    assert len(stored) < 6
    assert "the disk is full" in said
    afterwards = type(work)(sandbox, sandbox.root / "afterwards")
    assert afterwards.messages() == ["before", *stored, "after"]
    assert in_segments(afterwards) == sorted(afterwards.messages())


@pytest.mark.parametrize(
    ("path", "is_stored"),
    [
        (".", False),
        (".foxroom", True),
        (".git/foxroom", True),
        (".git/foxroom/journal", False),
        (".git/foxroom/index.sqlite", True),
        (".git/foxroom/local", True),
    ],
)
def test_with_something_read_only_reads_work_and_a_write_says_truly_whether_it_is_stored(work, path, is_stored):
    work.room("ann").send("before", to="bob")
    work.run("chmod", "-R", "a-w", path)
    try:
        sent = held_to_permissions(
            work, "foxroom", "send", "dev", "during", "--as", "ann", expect=0 if is_stored else 1
        )
        assert "before" in held_to_permissions(work, "foxroom", "read", "dev", "--as", "bob").stdout
    finally:
        work.run("chmod", "-R", "u+w", path)
    assert is_stored or "permissions" in sent.stderr
    work.room("ann").send("after")
    assert work.messages() == ["before", *["during"] * is_stored, "after"]
    assert in_segments(work) == sorted(work.messages())


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeros": lambda data: bytes(len(data)),
    "garbage": lambda data: random.Random(1).randbytes(len(data)),
}


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [*(("journal", damage) for damage in DAMAGE), ("local/*", "cut short"), ("local/*", "garbage"), ("**/*", "zeros")],
)
def test_damaged_local_files_cost_no_message_that_a_segment_holds(task, work, other, pattern, damage):
    pane = listener(work)
    work.room("ann").send("read", to="bob")
    work.room("bob").read()
    work.room("ann").send("unread", to="bob")
    work.project().sync()
    for file in filter(lambda path: path.is_file(), work.state_folder.glob(pattern)):
        file.write_bytes(DAMAGE[damage](file.read_bytes()))

    assert "unread" in [entry.body for entry in work.room("bob").inbox().entries]
    work.room().status()
    work.project().sync()
    work.room().join("bob", pane=pane.id, type_into=True)
    with delivering(work):
        work.room("ann").send("after", to="bob")
        assert texts_until(pane, "after").count("after") == 1
    assert work.messages() == ["read", "unread", "after"]
    assert work.task(task).title == "Audit"


def test_a_sync_brings_back_what_went_with_the_state_folder(work, other):
    work.room("ann").send("precious")
    work.project().sync()
    work.git("clean", "-fdx")
    shutil.rmtree(work.state_folder)
    assert work.project().sync().sent == 0
    assert work.messages() == ["precious"]
