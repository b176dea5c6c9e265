"""Nothing acknowledged is lost: not to git, a crash, or the loss of a cache."""

import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from interrupted_commands import in_segments
from sandboxes import PATIENCE

_KILLED_AT = """\
import os, pkgutil, signal, sys
import foxroom
room = foxroom.Project(actor="ann").room("dev")
owner, name = sys.argv[1].rsplit(".", 1)
setattr(pkgutil.resolve_name(owner), name, lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL))
eval(sys.argv[2])
"""
_CHATTERBOX = """\
import itertools, sys
import foxroom
room = foxroom.Project(actor="ann").room("dev")
for number in itertools.count():
    print(room.send(f"{sys.argv[1]} {number}").body, flush=True)
"""


def die_at(checkout, function, statement):
    checkout.run(sys.executable, "-c", _KILLED_AT, function, statement, expect=-signal.SIGKILL)


@pytest.mark.parametrize("forget_index", [False, True], ids=["", "and the index is deleted"])
@pytest.mark.parametrize(
    "commands",
    [
        ["add --all", "reset --hard"],
        ["add --all", "commit --message Oops", "reset --hard HEAD~1"],
        ["clean -fdx"],
        ["stash --include-untracked"],
    ],
    ids=lambda commands: commands[-1],
)
def test_what_git_discards_is_still_read_and_a_commit_puts_it_back(work, commands, forget_index):
    work.room("ann").send("precious")
    task = work.room("lead").tasks.add("Audit")
    for command in commands:
        work.git(*command.split())
    if forget_index:
        (work.state_folder / "index.sqlite").unlink()

    assert (work.messages(), work.room().tasks.list()) == (["precious"], [task])
    work.room("bob").read()
    work.room("bob").inbox()
    work.room().status()
    assert work.git("status", "--porcelain") == ""

    work.room("ann").send("next")
    work.room("ann").send("one more")
    assert in_segments(work) == ["next", "one more"]
    work.project().commit(everything="HEAD~1" in commands[-1])
    assert in_segments(work) == ["next", "one more", "precious"]


def test_a_stash_pops_after_its_segment_was_written_again(work):
    work.room("ann").send("stashed")
    task = work.room("lead").tasks.add("Audit")
    work.git("stash", "--include-untracked")
    work.room("ann").send("meanwhile")
    work.project().commit()
    work.git("stash", "pop")
    assert work.messages() == ["stashed", "meanwhile"]
    assert work.task_file(task.id).exists()


def test_a_segment_that_another_branch_holds_is_not_written_again(work):
    work.git("switch", "-c", "side")
    work.room("ann").send("on the side")
    work.commit_all()
    work.git("switch", "main")
    work.room("ann").send("on main")
    assert work.messages() == ["on the side", "on main"]
    assert in_segments(work) == ["on main"]


def test_a_removed_worktree_takes_nothing_with_it(work):
    side = work.worktree("side")
    side.room("ann").send("last words")
    task = side.room("lead").tasks.add("Audit")
    work.git("worktree", "remove", "--force", side.path)
    assert (work.messages(), work.room().tasks.list()) == (["last words"], [task])


def test_git_clean_before_the_first_commit(sandbox):
    work = sandbox.repository()
    work.project().init()
    work.project("lead").create_room("dev").send("early")
    work.git("clean", "-fdx")
    assert work.messages() == ["early"]
    assert ".foxroom/config.yaml" in work.project().commit().files
    assert in_segments(work) == ["early"]


@pytest.mark.parametrize("step", ["write", "_record"], ids=["before the segment", "before the index"])
def test_the_next_write_finishes_one_that_was_killed(work, step):
    work.room("ann").send("before")
    die_at(work, f"foxroom.store.segments.SegmentWriter.{step}", "room.send('interrupted')")
    assert work.messages() == ["before", "interrupted"]
    work.room("ann").send("later")
    assert in_segments(work) == ["before", "interrupted", "later"]


def test_a_commit_that_is_killed_while_it_joins_segments_can_be_run_again(work):
    for text in ("one", "two"):
        work.room("ann").send(text)
        work.write("app.py", text)
        work.git("add", "app.py")
    die_at(work, "foxroom.store.ledger.Ledger.give_up_segment", "foxroom.Project().commit()")
    assert len(work.project().commit().files) == 1
    assert in_segments(work) == ["one", "two"]


def test_writers_that_are_killed_lose_nothing_that_they_reported(work):
    work.allow_floods()
    reported = []
    for round in range(3):
        writers = [
            subprocess.Popen(
                [sys.executable, "-c", _CHATTERBOX, f"{name}{round}"], cwd=work.path, stdout=subprocess.PIPE, text=True
            )
            for name in "ab"
        ]
        try:
            reported += [writer.stdout.readline() for writer in writers for _ in range(2 + round)]
        finally:
            for writer in writers:
                writer.kill()
        for writer in writers:
            with writer:
                reported += writer.stdout.readlines()
                assert writer.wait(PATIENCE) == -signal.SIGKILL
    work.room("ann").send("after")
    stored = work.messages()
    assert {line.strip() for line in reported} <= set(stored)
    assert in_segments(work) == sorted(set(stored))


def test_a_torn_journal_tail_is_not_joined_to_the_next_record(work):
    work.room("ann").send("before")
    with (work.state_folder / "journal").open("ab") as journal:
        journal.write(b'event\tdev\t.\t{"at":"2026-01-01T00:00:00.000Z","sender":"ann","type":"mess')
    work.room("ann").send("after")
    work.git("clean", "-fdx")
    (work.state_folder / "index.sqlite").unlink()
    assert work.messages() == ["before", "after"]


def test_a_torn_segment_tail_is_not_joined_to_the_next_line(sandbox, work):
    committed = set(work.segments())
    work.room("ann").send("whole")
    work.room("ann").send("torn")
    (segment,) = set(work.segments()) - committed
    torn = segment.read_bytes()[:-30]
    segment.write_bytes(torn)

    work.room("ann").send("after")
    assert segment.read_bytes() == torn
    work.commit_all()
    sandbox.publish(work)
    assert work.messages() == sandbox.clone().messages() == ["whole", "torn", "after"]


def overwrite_pages(index):
    data = index.read_bytes()
    index.write_bytes(data[:4096] + random.Random(1).randbytes(len(data) - 4096))


def run_sql(statement):
    def damage(index):
        with closing(sqlite3.connect(index)) as database:
            database.executescript(statement)

    return damage


INDEX_DAMAGE = {
    "deleted": lambda index: index.unlink(),
    "emptied": lambda index: index.write_bytes(b""),
    "garbage": lambda index: index.write_bytes(b"not a database" * 500),
    "truncated": lambda index: index.write_bytes(index.read_bytes()[:10_000]),
    "pages overwritten": overwrite_pages,
    "another version": run_sql("PRAGMA user_version = 999"),
    "a table missing": run_sql("DROP TABLE states"),
    "lines garbled": run_sql("UPDATE events SET line = x'00ff'"),
    "states garbled": run_sql("UPDATE states SET state = '{'"),
}


@pytest.mark.parametrize("damage", INDEX_DAMAGE)
def test_a_damaged_index_repairs_itself_and_keeps_read_marks(work, damage):
    work.room("ann").send("read", to="bob")
    work.room("bob").read()
    work.room("ann").send("unread", to="bob")
    work.git("clean", "-fdx")
    INDEX_DAMAGE[damage](work.state_folder / "index.sqlite")

    work.room("ann").send("once")
    assert work.messages() == ["read", "unread", "once"]
    assert [entry.body for entry in work.room("bob").inbox().entries] == ["unread"]
    assert work.warnings == []


def test_a_write_is_stored_once_whichever_page_of_the_index_is_damaged(work):
    work.allow_floods()
    index, said = work.state_folder / "index.sqlite", []
    for start in range(0, index.stat().st_size, 4096):
        with index.open("r+b") as file:
            file.seek(start)
            file.write(b"\xff" * 4096)
        said.append(work.room("ann").send(f"page at {start}", to="bob").body)
        assert work.messages() == said
    work.project().commit()
    assert in_segments(work) == sorted(said)


@pytest.mark.parametrize("loss", ["state folder", "journal", "half of the journal"])
def test_the_segments_bring_back_a_lost_journal(work, loss):
    work.room("ann").send("uncommitted", to="bob")
    journal = work.state_folder / "journal"
    if loss == "state folder":
        shutil.rmtree(work.state_folder)
    elif loss == "journal":
        journal.unlink()
    else:
        journal.write_bytes(journal.read_bytes()[: journal.stat().st_size // 2])
    work.room("ann").send("after")
    assert work.messages() == ["uncommitted", "after"]
    assert in_segments(work) == ["after", "uncommitted"]
    assert [entry.body for entry in work.room("bob").inbox().entries] == ["uncommitted"]
