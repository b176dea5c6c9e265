"""A check that is missing, hangs, floods or leaks, and the worktree that it runs in."""

import pytest
from landings import commit, files_on, finish, land, reason_for_return, with_check
from sandboxes import processes_in, wait_for

from foxroom import FoxroomError

KEY = "ghp_" + "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"


def only_with_anns_work(work, script):
    with_check(work, f"[ -e ann.txt ] || exit 0; {script}")
    return finish(work, "ann")[0]


def test_a_check_that_is_missing_blames_nobody(work):
    work.git("config", "foxroom.check", "no-such-program")
    id, _ = finish(work, "ann")
    said = work.fox("land", expect=3).stdout
    assert "waiting" in said and "exited with 127" in said
    assert (work.task(id).status, files_on(work)) == ("completed", [])
    assert "no-such-program" in work.fox("inbox", "dev", "--as", "lead").stdout


def test_a_check_that_hangs_is_ended_with_all_that_it_started(sandbox, work):
    work.git("config", "foxroom.checkTimeout", "1s")
    id = only_with_anns_work(work, "sleep 600 & sleep 600")
    assert land(work) == {id: "failed"}
    assert "took longer than 1s" in reason_for_return(work, id)
    wait_for(lambda: not processes_in(sandbox.root / "work.worktrees"), "its processes to end")


def test_a_server_that_a_check_leaves_running_holds_nothing_up(sandbox, work):
    id = only_with_anns_work(work, "sleep 600 &")
    assert land(work) == {id: "landed"}
    wait_for(lambda: not processes_in(sandbox.root / "work.worktrees"), "its processes to end")


def test_of_a_flood_the_room_gets_the_end_and_the_log_a_bounded_part(work):
    id = only_with_anns_work(work, "yes | head -c 200000000; printf '\\377\\033[31mthe end'; exit 1")
    assert land(work) == {id: "failed"}
    assert "the end" in reason_for_return(work, id) and len(reason_for_return(work, id)) < 3000
    [log] = (work.state_folder / "checks").iterdir()
    assert log.stat().st_size < 20_000_000 and log.read_bytes().endswith(b"the end")


def test_a_secret_in_the_output_stays_in_this_clone(work):
    id = only_with_anns_work(
        work, f"cat {work.sandbox.outside.write('key', KEY)}; echo; echo using $DEPLOY_TOKEN; exit 1"
    )
    done = work.fox("land", expect=3, env={"DEPLOY_TOKEN": "plain-words-only"})
    stored = (work.state_folder / "journal").read_text() + done.stdout
    assert "using" in reason_for_return(work, id)
    assert KEY not in stored and "plain-words-only" not in stored


def test_the_worktree_is_set_up_once_and_keeps_only_its_ignored_files(sandbox, work):
    commit(work, {".gitignore": "build\n"})
    work.git("config", "foxroom.setup", "echo set-up >>build")
    with_check(work, "[ ! -e litter ] && touch litter && echo changed >app.py && echo check >>build")
    for who in ("ann", "bob"):
        id, _ = finish(work, who)
        assert land(work) == {id: "landed"}
    kept = sandbox.root / "work.worktrees/foxroom-check"
    assert (kept / "build").read_text().split() == ["set-up", "check", "check"]
    assert work.git("show", "main:app.py") == "print('hello')\n"
    work.fox("uninstall")
    assert not kept.exists()


def test_a_worktree_that_was_deleted_by_hand_is_made_again(sandbox, work):
    with_check(work)
    for who in ("ann", "bob"):
        id, _ = finish(work, who)
        assert land(work) == {id: "landed"}
        work.run("rm", "-rf", sandbox.root / "work.worktrees")


def test_a_set_up_that_fails_blames_nobody(work):
    with_check(work)
    work.git("config", "foxroom.setup", "echo no network; exit 1")
    id, _ = finish(work, "ann")
    with pytest.raises(FoxroomError, match="no network"):
        land(work)
    assert (work.task(id).status, files_on(work)) == ("completed", [])
