"""An agent's sandbox may make the git folder read-only."""

import shutil

from confinement import fox_in_a_sandbox


def bodies(entries):
    return [entry["body"] for entry in entries if entry["type"] == "message"]


def test_send_read_and_claim_work_and_say_that_they_are_provisional(work):
    task = work.room("lead").tasks.add("Audit")
    journal = (work.state_folder / "journal").read_bytes()

    sent, warning = fox_in_a_sandbox(work, "send", "dev", "from inside", "--as", "ann")
    assert (sent["provisional"], "provisional" in warning) == (True, True)
    claimed, _ = fox_in_a_sandbox(work, "task", "claim", "dev", task.id, "--as", "ann")
    assert (claimed["owner"], claimed["provisional"]) == ("ann", True)
    assert bodies(fox_in_a_sandbox(work, "read", "dev", "--as", "bob")[0]) == ["from inside"]
    assert fox_in_a_sandbox(work, "status", "dev")[0]["tasks"]["in_progress"] == 1

    assert (work.state_folder / "journal").read_bytes() == journal
    assert "owner: ann" in work.task_file(task.id).read_text()
    assert work.task(task.id).owner == "ann"


def test_a_provisional_write_is_safe_once_a_command_has_run_outside(work):
    side = work.worktree("side")
    fox_in_a_sandbox(side, "send", "dev", "from inside", "--as", "ann")
    assert [entry.provisional for entry in work.room("bob").read() if entry.type == "message"] == [False]
    side.git("clean", "-fdx")
    assert side.messages() == ["from inside"]
    assert len(side.project().commit(everything=True).files) == 1


def test_a_clone_where_foxroom_never_ran_outside(other):
    fox_in_a_sandbox(other, "send", "dev", "first", "--as", "ann")
    assert bodies(fox_in_a_sandbox(other, "read", "dev")[0]) == ["first"]
    assert not other.state_folder.exists()
    assert other.messages() == ["first"]


def test_a_damaged_index_that_cannot_be_replaced(work):
    work.room("ann").send("only in the journal")
    work.git("clean", "-fdx")
    shutil.copy(work.path / "app.py", work.state_folder / "index.sqlite")
    assert bodies(fox_in_a_sandbox(work, "read", "dev")[0]) == ["only in the journal"]
