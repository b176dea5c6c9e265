"""Two branches change one task's file."""

import os
import shutil
import sys

import pytest
from ruamel.yaml import YAML


def fields(checkout, task):
    """Fails on conflict markers and on duplicate keys."""
    return YAML(typ="safe").load(checkout.task_file(task))


def driver(checkout):
    return checkout.git("config", "merge.foxroom.driver", expect=None).strip()


def claim_in_both(task, winner, loser):
    winner.room("ann").tasks.claim(task)
    loser.room("bob").tasks.claim(task)
    winner.commit_all()
    loser.commit_all()


def test_init_registers_the_driver(sandbox):
    work = sandbox.repository()
    work.project().init()
    assert "merge-driver" in driver(work)
    assert work.git("check-attr", "merge", ".foxroom/rooms/a/b/tasks/x.yaml").endswith(": foxroom\n")


def test_in_a_new_clone_the_first_write_registers_it_and_a_read_does_not(other):
    other.room("ann").read()
    assert driver(other) == ""
    other.room("ann").send("hello")
    assert "merge-driver" in driver(other)


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
@pytest.mark.parametrize("puller", ["winner", "loser"])
def test_a_double_claim_leaves_the_winner_in_the_file(task, work, other, how, puller):
    claim_in_both(task, *((other, work) if puller == "winner" else (work, other)))
    winning_file = (other if puller == "winner" else work).task_file(task).read_text()
    work.git("push")
    other.git("pull", how)
    assert other.task_file(task).read_text() == winning_file
    assert fields(other, task)["owner"] == other.task(task).owner == "ann"
    assert other.git("status", "--porcelain") == ""


def test_the_losers_completion_survives_the_merge(task, work, other):
    claim_in_both(task, work, other)
    other.room("bob").tasks.complete(task)
    other.commit_all()
    other.git("push")
    work.git("pull")
    assert fields(work, task)["status"] == work.task(task).status == "completed"


def test_different_fields_and_both_users_additions_are_all_kept(task, work, other):
    work.room("ann").tasks.claim(task)
    other.room("lead").tasks.edit(task, title="Audit retries", description="Two\nlines")
    for checkout, comment, keys in ((work, "# Ours", "size: 3\narea: net\n"), (other, "# Theirs", "area: net\nx: y\n")):
        file = checkout.task_file(task)
        file.write_text(f"{comment}\n{file.read_text()}{keys}")
        checkout.commit_all()
    other.git("push")
    work.git("pull")
    assert work.task_file(task).read_text().startswith("# Ours\n# Theirs\n")
    assert fields(work, task) == {
        "title": "Audit retries",
        "status": "in_progress",
        "assignee": None,
        "owner": "ann",
        "description": "Two\nlines",
        "size": 3,
        "area": "net",
        "x": "y",
    }


def test_files_that_were_committed_without_their_segments_still_merge(task, work, other):
    for checkout, name in ((work, "ann"), (other, "bob")):
        checkout.room(name).tasks.claim(task)
        checkout.git("commit", "--all", "--message", "Claim")
    work.git("push")
    other.git("pull")
    assert (fields(other, task)["status"], fields(other, task)["owner"]) == ("in_progress", "bob")


def test_a_broken_side_is_left_as_a_conflict_with_advice(task, work, other):
    claim_in_both(task, work, other)
    work.task_file(task).write_text("title: [oops\n")
    work.commit_all()
    work.git("push")
    assert "Mend it, or take one side" in other.run("git", "pull", expect=1).stderr
    assert other.tracked_changes()[0] == f"UU .foxroom/rooms/dev/tasks/{task}.yaml"


def move_python_away(checkout):
    checkout.git("config", "merge.foxroom.driver", driver(checkout).replace(sys.executable, "/gone/python"))


def test_when_its_python_has_moved_the_foxroom_on_the_path_merges(task, work, other):
    claim_in_both(task, work, other)
    work.git("push")
    move_python_away(other)
    other.git("pull")
    assert fields(other, task)["owner"] == "ann"


@pytest.fixture
def without_foxroom(sandbox):
    (folder := sandbox.root / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    return {"PATH": os.fspath(folder)}


def test_when_foxroom_is_gone_git_merges_different_fields_as_text(task, work, other, without_foxroom):
    work.room("ann").tasks.claim(task)
    other.room("lead").tasks.edit(task, title="Audit retries")
    work.commit_all()
    other.commit_all()
    work.git("push")
    move_python_away(other)
    other.git("pull", env=without_foxroom)
    assert (fields(other, task)["title"], fields(other, task)["owner"]) == ("Audit retries", "ann")


@pytest.mark.parametrize("side", ["--ours", "--theirs"])
def test_when_foxroom_is_gone_either_side_of_a_conflict_is_safe(task, work, other, without_foxroom, side):
    claim_in_both(task, work, other)
    work.git("push")
    move_python_away(other)
    other.git("pull", env=without_foxroom, expect=1)
    assert "<<<<<<< ours" in other.task_file(task).read_text()
    other.git("checkout", side, other.task_file(task))
    other.commit_all()
    assert other.task(task).owner == "ann"
