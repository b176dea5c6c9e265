"""A `Closes-Task:` trailer completes a task, through the post-commit hook."""

import shutil

import pytest
from sandboxes import message
from trackers import bead, import_beads

from foxroom.git.trailers import trailer_ids


@pytest.fixture
def task(work):
    """The id of a committed task that ann owns, in a repository with the hook."""
    id = work.room("lead").tasks.add("Audit").id
    work.room("ann").tasks.claim(id)
    work.commit_all()
    work.project().install_hooks()
    work.git("switch", "--quiet", "--create", "fix")  # on the default branch, a trailer counts without the hook
    return id


def commit(checkout, text, *options, file="fix.py", **how):
    """Returns what the hook said."""
    checkout.write(file, text)
    checkout.git("add", file)
    return checkout.run("git", "commit", "--quiet", "--message", text, *options, **how).stderr


def completions(checkout):
    return [entry for entry in checkout.room().subscribe(limit=None, follow=False) if entry.type == "task.completed"]


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_the_completion_names_the_commit_and_changes_no_tracked_file(sandbox, object_format):
    work = sandbox.team("work", f"--object-format={object_format}")
    task = work.room("lead").tasks.add("Audit").id
    work.commit_all()
    work.project().install_hooks()
    assert task in commit(work, f"Fix the café\n\nCloses-Task: {task}")
    (done,) = completions(work)
    assert (done.task, done.sender, done.fields["subject"]) == (task, "ada@example.com", "Fix the café")
    assert work.task(task).commit == work.git("rev-parse", "HEAD").strip()
    assert work.tracked_changes() == []


def test_the_owner_is_told_when_someone_else_closes_their_task(work, task):
    commit(work, f"Fix\n\nCloses-Task: {task}", env={"FOXROOM_ACTOR": "bob"})
    assert [(entry.type, entry.sender) for entry in work.room("ann").inbox().entries] == [("task.completed", "bob")]


def test_an_amend_posts_nothing_twice_but_can_add_the_trailer(work, task):
    commit(work, "Fix")
    commit(work, f"Fix\n\nCloses-Task: {task}", "--amend")
    commit(work, f"Fix it better\n\nCloses-Task: {task}", "--amend")
    assert [entry.fields["subject"] for entry in completions(work)] == ["Fix"]


def test_a_rebase_of_ten_commits_finishes_and_posts_nothing(work, task):
    side = work.worktree("side")
    commit(side, f"Step 0\n\nCloses-Task: {task}")
    for number in range(1, 10):
        commit(side, f"Step {number}" + (f"\n\nCloses-Task: {task}" if number == 9 else ""))
    work.room("lead").tasks.reopen(task)
    commit(work, "Move on", file="other.py")
    side.git("rebase", "fix")
    assert side.git("rev-list", "--count", "fix..side") == "10\n"
    assert (len(completions(work)), work.task(task).status) == (1, "pending")


def test_a_cherry_pick_posts_nothing(work, task):
    side = work.worktree("side")
    side.git("-c", "core.hooksPath=/dev/null", "commit", "--allow-empty", "-m", f"Fix\n\nCloses-Task: {task}")
    work.git("cherry-pick", "--allow-empty", "side")
    assert completions(work) == []


def test_a_reopened_task_stays_open_until_a_new_commit_closes_it(sandbox, work, task):
    work.git("switch", "--quiet", "main")
    commit(work, f"Fix\n\nCloses-Task: {task}")
    work.room("lead").tasks.reopen(task)
    work.git("commit", "--amend", "--no-edit")
    work.project().commit()
    sandbox.publish(work)
    assert work.task(task).status == sandbox.clone().task(task).status == "pending"

    commit(work, f"Fix it properly\n\nCloses-Task: {task}")
    assert work.task(task).status == "completed"
    assert [entry.fields["subject"] for entry in completions(work)] == ["Fix", "Fix it properly"]


def test_two_clones_that_close_one_task_post_one_completion(task, work, other):
    work.git("switch", "--quiet", "main")
    other.project().install_hooks()
    for checkout in (work, other):
        commit(checkout, f"Fix\n\nCloses-Task: {task}", file=f"{checkout.path.name}.py")
        checkout.commit_all()
    work.git("push")
    other.git("pull")
    other.git("push")
    work.git("pull")
    assert len(completions(work)) == 1
    assert completions(work) == completions(other)


def test_a_squash_counts_its_indented_trailers(work, task):
    side = work.worktree("side")
    side.write("fix.py", "")
    side.git("add", "fix.py")
    side.git("-c", "core.hooksPath=/dev/null", "commit", "-m", f"Fix\n\nCloses-Task: {task}")
    work.git("merge", "--squash", "side")
    work.git("commit", "--no-edit")
    assert f"    Closes-Task: {task}" in work.git("log", "-1", "--format=%B")
    assert work.task(task).status == "completed"


def test_several_ids_count_and_an_unknown_one_only_warns(work, task):
    second, third = (work.room("lead").tasks.add(title).id for title in ("Second", "Third"))
    said = commit(work, f"Fix\n\nCloses-Task: nosuchtask, {task[:8]}\ncloses-task: {second} {third} {second}")
    assert "No task has the id 'nosuchtask'" in said
    assert [entry.task for entry in completions(work)] == [task, second, third]


def test_an_ambiguous_prefix_closes_nothing(work, task):
    work.add_segment("two", *(message(id, "", type="task.added", title="Twin") for id in ("same1", "same2")))
    assert "same1, same2" in commit(work, "Fix\n\nCloses-Task: same")
    assert completions(work) == []


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("Closes-Task: 7k2q9xw4ab3c abcdefghjkmn", ["7k2q9xw4ab3c", "abcdefghjkmn"]),
        ("Closes-Task: 7k2q9xw4ab3c successfully, I hope", ["7k2q9xw4ab3c"]),
        ("* Closes-Task: #7k2q9xw4ab3c.\r\n", ["7k2q9xw4ab3c"]),
        ("Explain what Closes-Task: 7k2q9xw4ab3c does", []),
        ("Closes-Task: bd-a1.3.1., x-4, #12, 12, a-b", ["bd-a1.3.1", "x-4", "#12"]),
        ("Closes-Task: #123456789012", ["123456789012"]),
        ("Closes-Task:\n7k2q9xw4ab3c", []),
    ],
)
def test_which_words_of_a_message_are_ids(text, ids):
    assert trailer_ids(text, "Closes-Task") == ids


def test_an_old_id_closes_its_task_and_not_the_parent_that_it_starts_with(work):
    import_beads(work, bead("bd-a1"), bead("bd-a1.3"), bead("x-4"))
    commit(work, "Fix\n\nCloses-Task: bd-a1.3, x-4")
    assert [work.task(id).status for id in ("bd-a1", "bd-a1.3", "x-4")] == ["pending", "completed", "completed"]


def test_it_works_with_only_git_on_the_path(sandbox, work, task):
    (folder := sandbox.root / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    commit(work, f"Fix\n\nCloses-Task: {task}", env={"PATH": str(folder)})
    assert work.task(task).status == "completed"


def test_a_commit_of_one_file_holds_that_file_alone(work, task):
    work.write("staged.py", "")
    work.git("add", "staged.py")
    commit(work, f"Fix\n\nCloses-Task: {task}", "--", "fix.py")
    assert work.git("show", "--name-only", "--format=") == "fix.py\n"
    assert (work.tracked_changes(), work.task(task).status) == (["A  staged.py"], "completed")


def test_the_commit_stands_when_foxroom_cannot_work(work, task):
    work.write(".foxroom/config.yaml", "format: 2\n")
    assert "the commit is made, but its task is not completed" in commit(work, f"Fix\n\nCloses-Task: {task}")
    assert work.git("log", "-1", "--format=%s") == "Fix\n"
