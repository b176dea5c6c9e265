"""`foxroom land`: what lands, in what order, and what goes back."""

import json

import pytest
from landings import commit, files_on, finish, land, reason_for_return, start, tip, with_check
from sandboxes import wait_for


def test_a_landing_merges_the_recorded_commit_and_carries_its_own_record(work):
    before, runs = tip(work), with_check(work)
    id, ann = finish(work, "ann")
    commit(ann, {"later.txt": "not finished\n"})
    assert work.json("land") == [
        {"task": id, "title": "Work of ann", "outcome": "landed", "reason": "on main; 1 file, +1 -0; its check passed"}
    ]
    assert (files_on(work), runs(), work.tracked_changes()) == (["ann.txt"], 1, [])
    file, timeline, _ = work.git("diff", "--name-only", before, "main").split()
    assert (file, timeline.endswith(".jsonl")) == (f".foxroom/rooms/dev/tasks/{id}.yaml", True)
    assert [line.partition(":")[0] for line in (work.path / file).read_text().split("\n") if line] == [
        "title",
        "status",
        "owner",
    ]
    assert "linguist-generated: set" in work.git("check-attr", "linguist-generated", timeline)
    assert f"Closes-Task: {id}" in work.git("log", f"{before}..main")
    work.sandbox.publish(work)
    assert work.sandbox.clone().task(id).outcome == "landed; 1 file, +1 -0; its check passed; nobody reviewed it"
    assert (land(work), land(work, id), runs()) == ({}, {id: "landed"}, 1)


@pytest.mark.parametrize(("broken", "most_runs"), [((), 1), ((0,), 6), ((5,), 5), ((7,), 4), ((2, 3), 10)])
def test_all_is_checked_at_once_and_culprits_are_found_by_halving(work, broken, most_runs):
    runs = with_check(work)
    ids = [finish(work, f"a{n}", {f"{n}.txt": "broken\n" if n in broken else "fine\n"})[0] for n in range(8)]
    assert land(work) == {id: "failed" if n in broken else "landed" for n, id in enumerate(ids)}
    assert files_on(work) == [f"{n}.txt" for n in range(8) if n not in broken]
    assert runs() <= most_runs


def test_work_that_keeps_failing_goes_back_each_time_and_then_the_coordinator_hears(work):
    with_check(work, "! grep -l broken *.txt || { echo the-check-said-no; exit 4; }")
    id, ann = finish(work, "ann", {"a.txt": "broken\n"})
    for attempt in range(3):
        assert not work.room("lead").inbox().entries
        assert land(work) == {id: "failed"}
        assert (work.task(id).status, work.task(id).owner) == ("in_progress", "ann")
        assert all(
            part in reason_for_return(work, id) for part in ("exited with 4", "the-check-said-no", "git merge main")
        )
        commit(ann, {"a.txt": f"broken {attempt}\n"})
        if attempt == 2:
            assert "come back 3 times" in work.fox("inbox", "dev", "--as", "lead").stdout
            commit(ann, {"a.txt": "mended\n"})
        ann.room("ann").tasks.complete(id)
    assert land(work) == {id: "landed"}


def test_a_conflict_goes_back_and_lands_once_it_is_settled_as_told(work):
    first, _ = finish(work, "ann", {"app.py": "ann\n"})
    second, bob = finish(work, "bob", {"app.py": "bob\n"})
    assert land(work) == {first: "landed", second: "conflict"}
    assert "app.py" in work.fox("inbox", "dev", "--as", "bob").stdout
    assert "CONFLICT (content): Merge conflict in app.py" in bob.git("merge", "main", expect=1)
    assert "middle of a merge" in bob.fox("task", "complete", "dev", second, "--as", "bob", expect=3).stderr
    bob.write("app.py", "both\n")
    bob.git("commit", "--quiet", "--no-edit", "--all")
    bob.room("bob").tasks.complete(second)
    assert (land(work), (work.path / "app.py").read_text()) == ({second: "landed"}, "both\n")


def test_work_that_is_built_on_failing_work_waits_for_it(work):
    with_check(work)
    first, ann = finish(work, "ann", {"a.txt": "broken\n"})
    second, _ = finish(work, "bob", {"a.txt": "fine\n", "b.txt": "fine\n"}, on="ann")
    third, _ = finish(work, "cy", {"c.txt": "broken\n"})
    work.room("lead").tasks.review(first, "block")
    assert (land(work), files_on(work)) == ({second: "waiting", third: "failed"}, [])
    commit(ann, {"mend.txt": "fine\n"})
    ann.room("ann").tasks.complete(first)
    assert land(work) == {first: "landed", second: "landed"}


def test_dependencies_land_first_whatever_finished_first(work):
    first, ann = start(work, "ann")
    second, _ = finish(work, "bob", depends_on=[first])
    commit(ann, {"ann.txt": "fine\n"})
    ann.room("ann").tasks.complete(first)
    assert list(land(work)) == [first, second]


def test_what_lands_is_the_commit_as_amended_or_rebased(work):
    id, ann = finish(work, "ann", {"a.txt": "a password\n"})
    amended_away = tip(ann)
    commit(ann, {"a.txt": "fine\n"}, "Work", "--amend")
    commit(work, {"other.txt": "a colleague's\n"})
    ann.git("rebase", "--quiet", "main")
    assert land(work) == {id: "landed"}
    assert ((work.path / "a.txt").read_text(), work.task(id).commit) == ("fine\n", tip(ann))
    assert amended_away not in work.git("rev-list", "main")
    assert [entry.type for entry in work.room().tasks.show(id).history].count("task.completed") == 1


def test_a_commit_that_was_reset_away_goes_back(work):
    id, ann = finish(work, "ann")
    ann.git("reset", "--quiet", "--hard", "HEAD~1")
    assert (land(work), files_on(work)) == ({id: "failed"}, [])
    assert "is not on ann" in reason_for_return(work, id)


def test_work_whose_branch_was_deleted_waits_and_says_how_to_land_it(work):
    id, ann = finish(work, "ann")
    work.git("worktree", "remove", "--force", ann.path)
    work.git("branch", "--quiet", "-D", "ann")
    [landing] = work.room().tasks.land()
    assert (landing.outcome, files_on(work)) == ("waiting", [])
    work.run("sh", "-c", landing.reason.rpartition(": ")[2])
    assert land(work) == {id: "landed"}


def test_work_with_an_unrelated_history_goes_back(work):
    id, ann = start(work, "ann")
    ann.git("checkout", "--quiet", "--orphan", "fresh")
    ann.git("commit", "--quiet", "-m", "Start again")
    ann.room("ann").tasks.complete(id)
    assert land(work) == {id: "conflict"}
    assert "unrelated" in reason_for_return(work, id)


def test_commits_that_hold_redacted_text_go_back_with_the_command_that_removes_it(work):
    id, ann = start(work, "ann")
    mistake = ann.room("ann").send("The door's code is hunter2")
    ann.write("a.txt", "fine\n")
    ann.commit_all()
    ann.room("ann").tasks.complete(id)
    ann.room("ann").redact(mistake.id)
    assert land(work) == {id: "failed"}
    [mend] = [
        line.partition("without that: ")[2] for line in reason_for_return(work, id).split("\n") if "git reset" in line
    ]
    ann.run("sh", "-c", f"{mend} -qm Work")
    ann.room("ann").tasks.complete(id)
    assert land(work) == {id: "landed"}
    assert "hunter2" not in work.git("log", "-p", "main")


@pytest.mark.parametrize("name", ["app.py", "ann.txt"], ids=["tracked", "untracked"])
def test_nobodys_files_are_overwritten(work, name):
    id, _ = finish(work, "ann", {name: "as ann wants\n"})
    work.write(name, "my draft\n")
    [landing] = work.room().tasks.land()
    assert (landing.outcome, name in landing.reason, (work.path / name).read_text()) == ("waiting", True, "my draft\n")
    assert work.task_file(id).exists()
    work.git("stash", "--quiet", "--include-untracked", "--", name)
    work.write("unrelated.txt", "my draft\n")
    assert (land(work), (work.path / "unrelated.txt").read_text()) == ({id: "landed"}, "my draft\n")


def test_a_broken_base_blames_nobody_tells_the_coordinator_once_and_takes_its_cure(work):
    with_check(work)
    commit(work, {"base.txt": "broken\n"})
    innocent, _ = finish(work, "ann")
    assert land(work) == land(work) == {innocent: "waiting"}
    assert [entry.body[:33] for entry in work.room("lead").inbox().entries] == ["Nothing can land: on main alone, "]
    bad, _ = finish(work, "cy", {"cy.txt": "broken\n"})
    cure, _ = finish(work, "bob", {"base.txt": "fine\n"})
    assert land(work) == {innocent: "landed", bad: "failed", cure: "landed"}


def test_a_base_that_moves_during_the_check_is_checked_again(work):
    move = f"cd {work.path} && echo new >moved.txt && git add moved.txt && git commit -qm Meanwhile moved.txt"
    runs = with_check(work, f"[ -e moved.txt ] || ({move})")
    id, _ = finish(work, "ann")
    assert (land(work), files_on(work), runs()) == ({id: "landed"}, ["ann.txt", "moved.txt"], 2)


def test_work_that_is_blocked_during_the_check_does_not_land(work):
    id, _ = finish(work, "ann")
    with_check(work, f"foxroom task review dev {id} block --as bob")
    assert ("landed" not in land(work).values(), files_on(work)) == (True, [])


def test_two_at_once_land_each_piece_once(work):
    runs = with_check(work)
    ids = [finish(work, who)[0] for who in ("ann", "bob")]
    both = [work.start("land", "--json") for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    landed = [one["task"] for process in both for one in json.loads(process.output.splitlines()[-1])]
    assert (landed, runs(), work.git("log", "main").count("Closes-Task")) == (ids, 1, 2)


def test_merges_have_gits_own_identity_and_signature(sandbox, work):
    work.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", sandbox.root / "key")
    id, _ = finish(work, "ann")
    for name, value in (("gpg.format", "ssh"), ("user.signingKey", sandbox.root / "key"), ("commit.gpgSign", "true")):
        work.git("config", name, value)
    assert land(work) == {id: "landed"}
    for ref in ("main", "main~1"):
        assert all(part in work.git("cat-file", "commit", ref) for part in ("committer Ada Dev", "SSH SIGNATURE"))


def test_the_loop_lands_only_when_asked_to_and_delivers_during_a_check(sandbox, work):
    gate = sandbox.root / "gate"
    work.run("mkfifo", gate)
    runs, pane = with_check(work, f"cat {gate}"), sandbox.keylogger()
    work.room().join("bob", pane=pane.id, type_into=True)
    id, _ = finish(work, "ann")
    work.loop()
    work.room("ann").send("before", to="bob")
    wait_for(lambda: "before" in pane.typed, "a delivery")
    assert runs() == 0
    work.git("config", "foxroom.land", "true")
    wait_for(runs, "the check to begin")
    work.room("ann").send("meanwhile", to="bob")
    wait_for(lambda: "meanwhile" in pane.typed, "a delivery during the check")
    gate.write_text("go")
    wait_for(lambda: work.task(id).checked, "the landing")
