"""Two clones change one task or plan at once."""

import pytest
from editing import commit, commit_and_push, exchange

TASKS = ".foxroom/rooms/dev/tasks"
LINES = "one\ntwo\nthree\nfour"


@pytest.fixture
def spec(work):
    id = work.room("lead").tasks.add("Spec", description=LINES, labels=["old", "kept"]).id
    work.commit_all()
    return id


def change(checkout, task, way, old, new):
    if way == "command":
        checkout.room("lead").tasks.edit(task, description=LINES.replace(old, new))
    else:
        checkout.task_file(task).write_text(checkout.task_file(task).read_text().replace(f"  {old}", f"  {new}"))
    if way == "recorded":
        checkout.project().commit()


WAYS = [("hand", "hand"), ("hand", "command"), ("command", "hand"), ("command", "command"), ("recorded", "recorded")]


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
@pytest.mark.parametrize(("ours", "theirs"), WAYS)
def test_edits_of_different_lines_are_both_kept(sandbox, spec, work, other, ours, theirs, how):
    change(other, spec, theirs, "one", "ONE")
    commit_and_push(other)
    change(work, spec, ours, "four", "FOUR")
    commit(work)
    work.git("pull", "--quiet", how)
    work.git("push", "--quiet")
    other.git("pull", "--quiet")
    assert {clone.task(spec).description for clone in (work, other, sandbox.clone())} == {"ONE\ntwo\nthree\nFOUR"}


@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_hand_edits_of_one_line_conflict_and_the_choice_stands(sandbox, spec, work, other, side):
    change(other, spec, "hand", "two", "theirs")
    commit_and_push(other)
    change(work, spec, "hand", "two", "ours")
    commit(work, seconds_from_now=1)
    assert "Both sides changed the description" in work.run("git", "pull", expect=1).stderr
    assert "in an editor" in work.fox("reconcile", expect=1).stderr
    work.git("checkout", f"--{side}", work.task_file(spec))
    commit_and_push(work, seconds_from_now=2)
    assert work.task(spec).description == sandbox.clone().task(spec).description == LINES.replace("two", side)


def test_of_two_commands_on_one_line_the_loser_is_told(spec, work, other):
    other.room("ann").tasks.edit(spec, description=LINES.replace("two", "first"))
    work.room("bob").tasks.edit(spec, description=LINES.replace("two", "second"))
    exchange(work, other)
    assert [lost.sender for lost in work.room().status().lost_races] == ["ann"]


def test_a_merged_list_has_both_sides_items(sandbox, spec, work, other):
    for clone, old, new in ((other, "- old", "- theirs"), (work, "- kept", "- kept\n  - ours")):
        clone.task_file(spec).write_text(clone.task_file(spec).read_text().replace(old, new))
        commit(clone)
    other.git("push", "--quiet")
    work.git("pull", "--quiet")
    work.git("push", "--quiet")
    assert all(f"- {item}" in work.task_file(spec).read_text() for item in ("ours", "theirs"))
    assert sorted(work.task(spec).labels) == sorted(sandbox.clone().task(spec).labels) == ["kept", "ours", "theirs"]


@pytest.mark.parametrize("recorded", [(), ("work",), ("other",), ("work", "other")], ids=str)
def test_two_new_files_of_one_name_stay_two_tasks(sandbox, work, other, recorded):
    for clone, title in ((other, "Safari"), (work, "Rate limit")):
        clone.write(f"{TASKS}/login.yaml", f"title: {title}\n")
        if clone.path.name in recorded:
            clone.project().commit()
        commit(clone, by=clone.path.name)
    other.git("push", "--quiet")
    work.git("pull", expect=1)
    work.project().reconcile()
    commit_and_push(work)
    other.git("pull", "--quiet")
    shown = [{one.id: one.title for one in clone.room().tasks.list()} for clone in (work, other, sandbox.clone())]
    assert shown[0] == shown[1] == shown[2] and sorted(shown[0].values()) == ["Rate limit", "Safari"]


def test_one_proposal_started_in_two_clones_is_one_milestone(work, other):
    epics = work.room("lead").epics
    epic = epics.start("Launch", scopes=["db"])
    epics.finalize(epic.id, "Brief")
    (proposal,) = epics.shape(epic.id)
    exchange(work, other)
    work.room("lead").milestones.start(epic.id, proposal=proposal.id)
    other.room("lead").milestones.start(epic.id, proposal=proposal.id, goal="Their own goal")
    exchange(work, other)
    for clone in (work, other):
        started = [(one.title, one.goal) for one in clone.room().milestones.list() if not one.chores]
        assert (started, clone.warnings) == ([("Deliver db", "Their own goal")], [])


@pytest.mark.parametrize("where", ["a worktree", "a clone that syncs"])
def test_a_second_file_of_one_name_is_left_alone_until_the_merge_keeps_both(sandbox, work, other, where):
    second = work.worktree("side") if where == "a worktree" else other
    work.write(f"{TASKS}/login.yaml", "title: Safari\n")
    work.project().commit()
    work.project().sync()
    second.write(f"{TASKS}/login.yaml", "title: Rate limit\n")
    second.room("ann").tasks.comment("login", "Mine")
    second.project().sync()
    second.project().commit()
    second.git("pull", work.path, "main", expect=1)
    second.project().reconcile()
    assert sorted(one.title for one in second.room().tasks.list()) == ["Rate limit", "Safari"]


def test_the_name_of_a_removed_file_is_not_given_to_other_work(sandbox, work, other):
    work.write(f"{TASKS}/fix.yaml", "title: Old job\nstatus: done\n")
    work.project().commit()
    work.git("rm", "--quiet", work.task_file("fix"))
    commit(work)
    work.write(f"{TASKS}/fix.yaml", "title: New job\n")
    assert (work.task("fix").title, "rename it" in work.warnings[-1]) == ("Old job", True)
    commit_and_push(work)
    fresh = sandbox.clone()
    assert (fresh.task("fix").title, "rename it" in fresh.warnings[-1]) == ("Old job", True)
