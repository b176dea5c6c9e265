"""`foxroom commit`, and the count of what no commit holds."""

import json

import pytest

import foxroom


def say_in_a_new_segment(checkout, text):
    checkout.write("app.py", f"# {text}\n")
    checkout.git("add", "app.py")
    return checkout.room("ann").send(text)


def in_head(checkout):
    """The events that the last commit adds, a list for each segment: a message's text, or else the type."""
    paths = checkout.git("show", "--name-only", "--format=", "--", "*.jsonl").split()
    segments = [map(json.loads, checkout.git("show", f"HEAD:{path}").splitlines()) for path in paths]
    return sorted([event.get("body", event["type"]) for event in events] for events in segments)


def uncommitted(checkout):
    return checkout.room().status().uncommitted_events


def test_it_commits_the_room_alone_and_staged_work_stays_staged(work):
    work.write("app.py", "staged\n")
    work.write("new.py", "staged\n")
    work.git("add", "app.py", "new.py")
    work.write("app.py", "edited since\n")
    work.write("docs/notes.txt", "untracked\n")
    work.room("ann").send("hello")

    made = work.json("-C", "docs", "commit", "-m", "Talk it over")
    assert work.git("log", "-1", "--format=%H %s") == f"{made['id']} Talk it over\n"
    assert work.git("show", "--name-only", "--format=").split() == made["files"]
    assert in_head(work) == [["hello"]]
    assert work.git("status", "--porcelain") == "MM app.py\nA  new.py\n?? docs/\n"
    assert work.git("show", ":app.py") == "staged\n"


def test_with_nothing_new_it_makes_no_commit(work):
    work.write("app.py", "staged\n")
    work.git("add", "app.py")
    assert work.fox("commit", "--all").stdout == "Nothing to commit.\n"
    assert work.git("log", "--format=%s") == "Start\n"


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_it_joins_the_segments_that_git_has_never_seen_and_no_others(sandbox, object_format):
    work = sandbox.team("work", f"--object-format={object_format}")
    work.room("ann").send("seen")
    work.commit_all()
    work.git("reset", "HEAD~1")
    for text in ("one", "two", "three"):
        say_in_a_new_segment(work, text)
    assert uncommitted(work) == 4

    work.project().commit()
    assert in_head(work) == [["one", "two", "three"], ["seen"]]
    assert work.git("log", "-1", "--format=%s") == "chore: update Foxroom (dev)\n"
    assert (work.git("status", "--porcelain"), uncommitted(work)) == ("M  app.py\n", 0)


def test_the_joined_segments_do_not_come_back_with_a_new_index(work):
    for text in ("one", "two"):
        say_in_a_new_segment(work, text)
    work.project().commit()
    (work.state_folder / "index.sqlite").unlink()
    work.room("ann").send("three")
    work.project().commit()
    assert in_head(work) == [["three"]]


def test_each_room_gets_its_own_file(work):
    work.project("lead").create_room("ops/night").send("quiet")
    work.room("ann").send("busy")
    made = work.project().commit()
    assert [path.partition("/timeline/")[0] for path in made.files] == [
        ".foxroom/rooms/dev",
        ".foxroom/rooms/ops/night",
    ]
    assert work.git("log", "-1", "--format=%s") == "chore: update Foxroom (dev, ops/night)\n"


def test_a_segment_with_a_damaged_line_is_not_joined_away(work):
    committed = set(work.segments())
    work.room("ann").send("one")
    (damaged,) = set(work.segments()) - committed
    damaged.write_text(damaged.read_text() + "something worth mending\n")
    for text in ("two", "three"):
        say_in_a_new_segment(work, text)
    assert len(work.project().commit().files) == 2
    assert damaged.read_text().endswith("something worth mending\n")


def test_a_pull_request_gets_the_rest_of_its_threads_and_tasks(work):
    question = work.room("lead").send("question")
    task = work.room("lead").tasks.add("Audit")
    work.room("lead").send("unrelated")
    side = work.worktree("side")
    side.room("ann").send("answer", reply_to=question.id)
    side.room("ann").tasks.claim(task.id)

    assert len(side.project().commit().files) == 1
    assert in_head(side) == [["question", "task.added", "answer", "task.claimed"]]
    work.git("merge", "side")
    assert work.messages() == ["question", "unrelated", "answer"]


def test_it_writes_again_what_git_clean_took(work):
    task = work.room("lead").tasks.add("Audit")
    work.git("clean", "-fdx")
    assert f".foxroom/rooms/dev/tasks/{task.id}.yaml" in work.project().commit().files
    assert in_head(work) == [["task.added"]]


def test_it_never_commits_a_deletion(work):
    work.segments()[0].unlink()
    work.room("ann").send("hello")
    work.project().commit()
    assert [line[0] for line in work.git("show", "--name-status", "--format=").splitlines()] == ["A"]


def test_all_rescues_the_work_of_a_removed_worktree(work):
    side = work.worktree("side")
    side.room("ann").send("last words")
    task = side.room("lead").tasks.add("Audit")
    work.git("worktree", "remove", "--force", side.path)
    assert (work.project().commit().id, uncommitted(work)) == (None, 2)

    work.fox("commit", "--all")
    assert in_head(work) == [["last words", "task.added"]]
    assert "title: Audit" in work.task_file(task.id).read_text()
    assert (work.project().commit(everything=True).id, uncommitted(work)) == (None, 0)


def test_all_brings_back_the_events_of_a_reverted_commit(work):
    work.room("ann").send("reverted")
    work.commit_all()
    work.git("revert", "--no-edit", "HEAD")
    assert work.project().commit().id is None
    work.project().commit(everything=True)
    assert in_head(work) == [["reverted"]]


@pytest.mark.parametrize("committed_there", [False, True])
def test_all_leaves_a_task_file_to_the_branch_that_has_it(work, committed_there):
    side = work.worktree("side")
    task = side.room("lead").tasks.add("Audit")
    if committed_there:
        side.commit_all()
        work.git("worktree", "remove", side.path)
    work.project().commit(everything=True)
    assert in_head(work) == [["task.added"]]
    assert not work.task_file(task.id).exists()


def test_a_failing_pre_commit_hook_is_reported_and_leaves_nothing_staged(work):
    hook = work.write(".git/hooks/pre-commit", "#!/bin/sh\necho 'lint says no' >&2\nexit 1\n")
    hook.chmod(0o755)
    say_in_a_new_segment(work, "hello")
    assert "lint says no" in work.fox("commit", expect=1).stderr
    assert work.tracked_changes() == ["M  app.py"]

    hook.unlink()
    work.project().commit()
    assert in_head(work) == [["hello"]]


def test_it_can_make_a_repositorys_first_commit(sandbox):
    work = sandbox.repository()
    work.write("app.py", "staged\n")
    work.git("add", "app.py")
    work.project().init()
    work.project("lead").create_room("dev")
    assert uncommitted(work) == len(work.room().read())
    assert ".foxroom/config.yaml" in work.project().commit().files
    assert (work.git("status", "--porcelain"), uncommitted(work)) == ("A  app.py\n", 0)


def test_during_a_merge_it_says_to_finish_that_first(work):
    work.worktree("side").commit_all()
    work.git("merge", "--no-ff", "--no-commit", "side")
    work.room("ann").send("hello")
    with pytest.raises(foxroom.Refused, match="git merge --continue"):
        work.project().commit()


def test_it_does_not_commit_conflict_markers(work):
    task = work.room("lead").tasks.add("Audit")
    work.commit_all()
    work.room("ann").tasks.edit(task.id, title="Stashed")
    work.git("stash")
    work.room("ann").tasks.edit(task.id, title="Committed")
    work.commit_all()
    work.git("config", "--remove-section", "merge.foxroom")
    work.git("stash", "pop", expect=1)
    with pytest.raises(foxroom.Refused, match=f"{task.id}.yaml"):
        work.project().commit()
    assert work.tracked_changes() == [f"UU .foxroom/rooms/dev/tasks/{task.id}.yaml"]


def test_a_projects_ignore_rules_do_not_keep_a_room_out(work):
    work.write(".gitignore", "*.jsonl\ntasks/\n")
    work.room("lead").tasks.add("Audit")
    assert [path.rpartition(".")[2] for path in work.project().commit().files] == ["yaml", "jsonl"]


def test_status_counts_what_no_commit_or_remote_holds(sandbox, work):
    sandbox.publish(work)
    assert uncommitted(work) == 0
    work.room("ann").send("one")
    work.room("ann").send("two")
    work.git("add", "--all")
    assert work.json("status", "dev")["uncommitted_events"] == 2
    work.commit_all()
    work.git("commit", "--amend", "--message", "Reworded")
    assert uncommitted(work) == 0
    work.git("push")
    work.git("reset", "--hard", "HEAD~1")
    assert uncommitted(work) == 0
    work.git("push", "--force")
    assert uncommitted(work) == 2


def test_status_counts_again_after_git_has_pruned_a_deleted_branch(work):
    work.git("switch", "-c", "side")
    work.room("ann").send("hello")
    work.commit_all()
    assert uncommitted(work) == 0
    work.git("switch", "main")
    work.git("branch", "-D", "side")
    work.git("reflog", "expire", "--expire=now", "--all")
    work.git("prune")
    assert uncommitted(work) == 1
