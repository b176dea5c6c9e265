"""However git brings two changes to one task together, every clone ends with the same room."""

import pytest
from editing import by_hand, commit, edit, entries, lose_index, state

WON = ("Review", "in_progress", None, "ann")


@pytest.fixture
def raced(task, work, other):
    """Ann's claim is on the remote. Bob's later one, and a new title, are in `other` and not committed."""
    work.room("ann").tasks.claim(task)
    work.commit_all()
    work.git("push", "--quiet")
    other.room("bob").tasks.claim(task)
    other.room("bob").tasks.edit(task, title="Review")
    other.git("fetch", "--quiet")
    return other


@pytest.fixture
def conflicted(raced):
    raced.commit_all()
    drop_driver(raced)
    return raced


def drop_driver(checkout):
    checkout.git("config", "--unset", "merge.foxroom.driver")


def assert_same_room_everywhere(sandbox, pusher, puller, task, expected):
    pusher.git("push", "--quiet")
    puller.git("pull", "--quiet")
    fresh = sandbox.clone()
    assert state(pusher, task) == state(puller, task) == state(fresh, task) == expected
    assert entries(pusher) == entries(puller) == entries(fresh)
    assert fresh.warnings == []


WAYS = {
    "merge": (["merge origin/main"], "commit --no-edit"),
    "rebase": (["rebase origin/main"], "rebase --continue"),
    "squash": (["branch mine", "reset --hard origin/main", "merge --squash mine"], None),
    "cherry-pick": (["branch mine", "reset --hard origin/main", "cherry-pick mine"], "cherry-pick --continue"),
    "stash": (["reset HEAD~1", "stash -u", "merge origin/main", "stash pop"], None),
}


@pytest.mark.parametrize("driver", [True, False], ids=["driver", "no driver"])
@pytest.mark.parametrize("way", WAYS)
def test_both_sides_change_one_task(sandbox, task, work, raced, way, driver):
    (*before, last), finish = WAYS[way]
    raced.commit_all()
    if not driver:
        drop_driver(raced)
    for command in before:
        raced.git(*command.split())
    raced.git(*last.split(), expect=0 if driver else 1)
    if not driver:
        assert (state(raced, task), by_hand(raced)) == (WON, [])
        assert "conflict markers" in raced.warnings[0]
        assert "foxroom reconcile" in raced.warnings[0]
        assert [file.staged for file in raced.project().reconcile()] == [True]
        if finish:
            raced.git(*finish.split())
    raced.commit_all()
    assert_same_room_everywhere(sandbox, raced, work, task, WON)
    assert by_hand(work) == []
    assert "owner: ann" in work.task_file(task).read_text()
    assert [entry.sender for entry in work.room().status().lost_races] == ["bob"]


@pytest.mark.parametrize("driver", [True, False], ids=["driver", "no driver"])
def test_reverting_a_claim_under_later_work_undoes_nothing(sandbox, task, work, other, driver):
    work.room("ann").tasks.claim(task)
    work.commit_all()
    work.room("ann").tasks.complete(task)
    work.commit_all()
    if not driver:
        drop_driver(work)
    work.git("revert", "--no-edit", "HEAD~1", expect=0 if driver else 1)
    if not driver:
        work.project().reconcile()
        work.git("revert", "--continue")
    work.project().commit(everything=True)
    assert_same_room_everywhere(sandbox, work, other, task, ("Audit", "completed", None, "ann"))


@pytest.mark.parametrize("reverted", ["HEAD", "HEAD~1"], ids=["the adding of a task", "a claim"])
def test_two_branches_revert_one_commit_and_commit_all_again(sandbox, task, work, other, reverted):
    work.room("ann").tasks.claim(task)
    work.commit_all()
    second = work.room("lead").tasks.add("Review").id
    work.commit_all()
    work.git("push", "--quiet")
    other.git("pull", "--quiet")
    for clone in (work, other):
        clone.room().read()
        clone.git("switch", "--quiet", "--create", clone.path.name)
        clone.git("commit", "--allow-empty", "--message", clone.path.name)
        clone.git("revert", "--no-edit", f"{reverted}~1")
        clone.project().commit(everything=True)
        clone.git("push", "--quiet", "origin", "HEAD")
    sandbox.merge_on_host("work")
    sandbox.merge_on_host("other")
    fresh = sandbox.clone()
    assert (entries(fresh), fresh.task(task).owner, fresh.task(second).title) == (entries(work), "ann", "Review")


@pytest.mark.parametrize("side", ["--ours", "--theirs"])
def test_either_side_of_a_conflict_is_safe(sandbox, task, work, conflicted, side):
    conflicted.git("merge", "origin/main", expect=1)
    conflicted.git("checkout", side, conflicted.task_file(task))
    conflicted.commit_all()
    assert_same_room_everywhere(sandbox, conflicted, work, task, WON)


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_markers_that_were_committed_are_reported_and_then_settled(sandbox, task, work, conflicted, style):
    conflicted.git("-c", f"merge.conflictStyle={style}", "merge", "origin/main", expect=1)
    conflicted.commit_all()
    conflicted.git("push", "--quiet")
    work.git("pull", "--quiet")
    assert f"{task}.yaml:" in work.fox("task", "list").stderr
    assert work.fox("reconcile").stdout == f"Settled .foxroom/rooms/dev/tasks/{task}.yaml\n"
    assert work.tracked_changes() == [f" M .foxroom/rooms/dev/tasks/{task}.yaml"]
    assert work.project().reconcile() == []
    work.project().commit()
    assert_same_room_everywhere(sandbox, work, conflicted, task, WON)
    assert by_hand(work) == []


def test_markers_that_are_half_removed_are_not_staged(task, conflicted):
    conflicted.git("merge", "origin/main", expect=1)
    file = conflicted.task_file(task)
    file.write_text(file.read_text().replace("=======\n", ""))
    assert "conflict markers" in conflicted.fox("reconcile", expect=1).stderr
    assert f"UU .foxroom/rooms/dev/tasks/{task}.yaml" in conflicted.tracked_changes()


def test_reconcile_keeps_a_hand_edit_and_leaves_other_conflicts_alone(task, work, other):
    edit(other, task, status="done")
    work.room("ann").tasks.claim(task)
    for clone in (work, other):
        clone.write("app.py", clone.path.name)
        commit(clone)
    other.git("push", "--quiet")
    drop_driver(work)
    work.git("pull", expect=1)
    work.project().reconcile()
    assert work.task(task).status == "completed"
    assert work.git("diff", "--name-only", "--diff-filter=U") == "app.py\n"


@pytest.mark.parametrize("deleter", ["ours", "theirs"])
def test_one_side_deletes_the_file_that_the_other_changes(sandbox, task, work, other, deleter):
    deleting, claiming = (work, other) if deleter == "ours" else (other, work)
    deleting.task_file(task).unlink()
    claiming.room("ann").tasks.claim(task)
    work.commit_all()
    other.commit_all()
    other.git("push", "--quiet")
    work.git("pull", expect=1)
    work.project().reconcile()
    work.git("commit", "--no-edit")
    assert_same_room_everywhere(sandbox, work, other, task, ("Audit", "in_progress", None, "ann"))


@pytest.mark.parametrize("driver", [True, False], ids=["driver", "no driver"])
def test_both_sides_add_a_file_of_one_name(sandbox, work, other, driver):
    for clone, text in ((other, "title: Login\nowner: bob\n"), (work, "title: Login\ndescription: Soon\n")):
        clone.write(".foxroom/rooms/dev/tasks/login.yml", text)
        clone.project().commit()
    other.git("push", "--quiet")
    if not driver:
        drop_driver(work)
    work.git("pull", expect=1)
    work.project().reconcile()
    work.commit_all()
    lose_index(work)
    assert_same_room_everywhere(sandbox, work, other, "login", ("Login", "in_progress", None, "bob"))
    assert [(one.id, one.description) for one in sandbox.clone().room().tasks.list()] == [
        ("login", ""),
        ("login-2", "Soon"),
    ]
