"""Trailers where no hook runs, and completions that wait for their merge."""

import pytest
from editing import commit, commit_and_push, edit, entries, exchange, lose_index


def close(checkout, task, **how):
    checkout.write("fix.py", str(how))
    commit(checkout, f"Fix\n\nCloses-Task: {task}", **how)


def completions(checkout):
    return [entry for entry in entries(checkout) if entry.type == "task.completed"]


def standing(checkout, task):
    found = checkout.task(task)
    return found.status, found.unmerged


def test_a_trailer_counts_once_in_every_clone_and_changes_no_file(sandbox, task, work, other):
    work.room("ann").tasks.claim(task)
    exchange(work, other)
    host = sandbox.clone()
    close(host, task)
    host.git("push")
    for clone, fetch in ((work, "pull"), (other, "fetch")):
        clone.git(fetch)
        assert (standing(clone, task), clone.git("status", "--porcelain")) == (("completed", False), "")
    assert [entry.sender for entry in work.room("ann").inbox().entries] == ["carol@example.com"]
    exchange(work, other)
    lose_index(work)
    assert completions(work) == completions(other) == completions(sandbox.clone())
    assert len(completions(work)) == 1


@pytest.mark.parametrize("where", ["squash", "merged commit", "merge commit"])
def test_only_the_default_branch_counts(sandbox, task, work, other, where):
    other.git("switch", "--create", "fix")
    close(other, "" if where == "merge commit" else task)
    other.git("push", "origin", "fix")
    work.git("pull")
    assert work.task(task).status == other.task(task).status == "pending"
    if where == "merge commit":
        work.git("merge", "--no-ff", "origin/fix", "--message", f"Merge\n\nCloses-Task: {task[:6]}")
    else:
        sandbox.merge_on_host("fix", squash=where == "squash")
        work.git("pull")
    assert standing(work, task) == ("completed", False)


def test_master_counts_where_there_is_no_main(task, work):
    work.git("branch", "--move", "master")
    close(work, task)
    assert standing(work, task) == ("completed", False)


def test_the_branch_that_the_remote_names_comes_before_main(sandbox, task, work, other):
    other.git("push", "origin", "main:trunk")
    other.git("remote", "set-head", "origin", "trunk")
    close(other, task)
    assert other.task(task).status == "pending"
    other.git("push", "origin", "main:trunk")
    assert standing(other, task) == ("completed", False)


@pytest.mark.parametrize("first_task", [True, False])
def test_a_task_that_arrives_after_its_commit(work, other, first_task):
    if not first_task:
        other.room("lead").tasks.add("Another")
    task = work.room("lead").tasks.add("Audit").id
    close(other, task)
    assert completions(other) == []
    work.project().commit()
    work.git("push")
    other.git("pull")
    assert standing(other, task) == ("completed", False)


def test_a_reopened_task_stays_open_in_a_fresh_clone_and_after_a_rebase(sandbox, task, work, other):
    close(work, task, seconds_from_now=-60)
    work.room("lead").tasks.reopen(task)
    work.project().commit()
    commit_and_push(other)
    work.git("pull", "--rebase")
    work.git("push")
    assert work.task(task).status == sandbox.clone().task(task).status == "pending"
    close(work, task, seconds_from_now=2)
    assert (standing(work, task), len(completions(work))) == (("completed", False), 2)


def test_a_clone_that_has_not_heard_of_a_reopen_does_not_undo_it(task, work, other):
    work.room("lead").tasks.cancel(task)
    work.room("lead").tasks.reopen(task)
    other.room("bob").tasks.comment(task, "Later than the reopen")
    close(other, task, seconds_from_now=-60)
    assert other.task(task).status == "completed"
    exchange(work, other)
    assert work.task(task).status == other.task(task).status == "pending"


def test_a_task_that_was_taken_up_again_by_hand_can_be_closed_again(task, work):
    work.room("ann").tasks.claim(task)
    close(work, task, seconds_from_now=-60)
    work.room("lead").tasks.edit(task, title="Review")
    edit(work, task, status="in progress")
    assert (work.task(task).status, work.task(task).commit) == ("in_progress", None)
    work.project().commit()
    close(work, task, seconds_from_now=2)
    assert standing(work, task) == ("completed", False)


@pytest.fixture
def fixed(task, work, other):
    """`work` is on the branch fix, where the hook has completed the task."""
    work.project().install_hooks()
    work.git("switch", "--quiet", "--create", "fix")
    close(work, task)
    work.project().commit()
    return work


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_completion_is_unmerged_until_it_lands(sandbox, task, fixed, other, how):
    fixed.git("push", "origin", "fix")
    other.git("fetch")
    other.git("switch", "fix")
    assert standing(fixed, task) == standing(other, task) == ("completed", True)
    assert "[unmerged on fix]" in other.fox("task", "list", "--all").stdout
    if how == "rebase":
        host = sandbox.clone()
        commit(host)
        host.git("cherry-pick", "main..origin/fix")
        host.git("push")
    else:
        sandbox.merge_on_host("fix", squash=how == "squash")
    for clone in (fixed, other, sandbox.clone()):
        clone.git("fetch")
        assert (standing(clone, task), clone.room().status().unmerged) == (("completed", False), [])
        assert completions(clone) == completions(fixed)


def test_a_branch_that_is_deleted_unmerged_shows_in_status(task, fixed):
    assert [found.branch_deleted for found in fixed.room().status().unmerged] == [False]
    fixed.git("switch", "main")
    fixed.git("branch", "-D", "fix")
    assert f"Unmerged: {task} Audit, completed on fix, which was deleted" in fixed.fox("status").stdout
    fixed.room("lead").tasks.reopen(task)
    assert fixed.room().status().unmerged == []


def test_a_task_trailer_links_a_commit_and_completes_nothing(task, work):
    commit(work, f"First step\n\nTask: {task}")
    commit(work, f"Mention {task}, and link to another\n\nTask: zzzz")
    shown = work.room().tasks.show(task)
    assert (shown.task.status, [line.subject for line in shown.commits]) == ("pending", ["First step"])
    assert "First step" in work.fox("task", "show", task).stdout


def test_a_fresh_clone_agrees_on_what_is_merged_when_a_reopen_crossed_the_commit(sandbox, task, work, other):
    other.room("lead").tasks.cancel(task)
    close(other, task, seconds_from_now=-60)
    other.room("lead").tasks.reopen(task)
    work.project().install_hooks()
    work.git("switch", "--create", "unaware")
    close(work, task, seconds_from_now=60)
    other.commit_all()
    other.git("push")
    fresh = sandbox.clone()
    for clone in (work, other, fresh):
        clone.project().sync()
    assert standing(other, task) == standing(fresh, task)
    assert other.task(task).status == "completed"
