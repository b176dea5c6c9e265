"""`foxroom why`, and what feeds it: markers and `send --task`."""

import landings
import pytest
from planning import planned
from refusals import refused
from sandboxes import Checkout


@pytest.fixture
def task(sandbox, work):
    """On the pushed main branch, beside another task and some talk. `work` is then on a new branch."""
    lead = work.room("lead")
    task, unrelated = lead.tasks.add("Cap the backoff"), lead.tasks.add("Unrelated")
    lead.send("[DECISION] About something else", task=unrelated.id)
    lead.send("Good morning")
    work.commit_all()
    sandbox.publish(work)
    work.git("switch", "--quiet", "--create", "feature")
    return task


def do_the_work(work, task, trailer=""):
    """Returns the commit of the code, which is not the one with the talk."""
    ann = work.room("ann")
    ann.tasks.claim(task.id)
    asked = ann.send("Is 30 s enough?", task=task.id)
    work.room("lead").send("[DECISION] Cap it at 30 s", reply_to=asked.id)
    work.write("src/retry.py", "import time\ncap = 30\n")
    work.git("add", "src")
    work.git("commit", "--quiet", "--message", f"Cap it\n\n{trailer and f'{trailer}: {task.id}'}")
    commit = work.git("rev-parse", "HEAD").strip()
    ann.tasks.complete(task.id, notes="verified: by test")
    work.project().commit()
    return commit


def assert_explained(found):
    assert [task.title for task in found.tasks] == ["Cap the backoff"]
    assert [entry.body for entry in found.decisions] == ["[DECISION] Cap it at 30 s"]
    assert [entry.fields.get("notes", entry.body) for entry in found.messages] == [
        "Is 30 s enough?",
        "[DECISION] Cap it at 30 s",
        "verified: by test",
    ]


@pytest.mark.parametrize("trailer", ["Task", "Closes-Task", ""])
def test_a_line_and_its_commit_on_an_open_branch(work, task, trailer):
    commit = do_the_work(work, task, trailer)
    found = work.project().why("src/retry.py:2")
    assert_explained(found)
    assert (found.id, found.subject, found.author) == (commit, "Cap it", "Ada Dev")
    assert work.project().why(commit[:8]) == found


def test_decisions_come_first_and_paths_start_from_the_current_folder(sandbox, work, task):
    commit = do_the_work(work, task, "Task")
    inside = Checkout(sandbox, work.path / "src")
    lines = inside.fox("why", "retry.py:2").stdout.splitlines()
    assert lines[0].startswith(f"commit {commit[:12]} ") and lines[0].endswith(" Ada Dev: Cap it")
    assert lines[1:3] == [f"task {task.id} completed (ann) [unmerged on feature]: Cap the backoff", "Decisions:"]
    assert "Cap it at 30 s" in lines[3] and lines[4] == "Messages:" and "Is 30 s enough?" in lines[5]
    assert work.json("why", "-C", "src", "retry.py:2")["id"] == commit
    for target in ("../src/retry.py:2", f"{inside.path}/retry.py:2"):
        assert inside.project().acting_as("ann").why(target).id == commit


@pytest.mark.parametrize("trailer", ["Task", ""])
@pytest.mark.parametrize("how", ["merge", "squash", "title-only squash"])
def test_a_fresh_clone_can_tell_once_the_branch_is_merged_and_deleted(sandbox, work, task, how, trailer):
    do_the_work(work, task, trailer)
    work.git("push", "--quiet", "origin", "feature")
    host = sandbox.clone()
    host.write("other.py", "")
    host.commit_all("Main moves on")
    host.git("merge", "--quiet", "--no-commit", "--no-ff" if how == "merge" else "--squash", "origin/feature")
    host.git("commit", "--quiet", "--message=Cap it (#7)" if how == "title-only squash" else "--no-edit")
    host.git("push", "--quiet", "origin", "main", ":feature")
    fresh = sandbox.clone().project()
    assert_explained(fresh.why("src/retry.py:2"))
    assert_explained(fresh.why("HEAD"))


def test_a_commits_own_trailer_picks_its_task_among_those_of_the_branch(work, task):
    second = work.room("bob").tasks.add("Second")
    work.room("bob").send("On the second", task=second.id)
    work.write("second.py", "pass\n")
    work.commit_all(f"Second\n\nTask: {second.id}")
    do_the_work(work, task, "Task")
    assert_explained(work.project().why("src/retry.py:2"))
    assert [entry.body for entry in work.project().why("second.py:1").messages] == ["On the second"]


def test_a_change_that_only_talks_about_a_task_is_tied_to_it(work, task):
    work.room("ann").send("[DECISION] No jitter", task=task.id)
    work.write("app.py", "jitter = 0\n")
    work.commit_all()
    found = work.project().why("app.py:1")
    assert ([one.id for one in found.tasks], len(found.decisions)) == ([task.id], 1)


def test_a_commit_that_nothing_is_tied_to_says_how_to_tie_one(work, task):
    work.write("app.py", "pass\n")
    work.commit_all()
    assert "A `Task: ID` line" in work.fox("why", "app.py:1").stdout


def test_a_shallow_clone_does_not_blame_its_oldest_commit(sandbox, task):
    with refused("shallow", 1) as caught:
        sandbox.clone("shallow", "--depth=1").project().why("app.py:1")
    assert "git fetch --unshallow" in caught.value.hint


def test_bad_targets(work):
    work.write("app.py", "print('hello')\nprint('new')\n")
    work.write("untracked.py", "pass\n")
    codes = {
        "no_line": ["app.py:"],
        "not_committed": ["app.py:2", "untracked.py"],
        "unknown_line": ["app.py:0", "app.py:99", "missing.py:1", "untracked.py:1", "../.gitconfig:1", "--help:1"],
        "unknown_revision": ["nowhere", "", "app.py:x", "--all", "main..HEAD"],
    }
    for code, targets in codes.items():
        for target in targets:
            with refused(code, 2):
                work.project().why(target)


def test_markers_count_outside_code(work):
    expected = {
        "[DECISION] Yes. [todo] Later": ("DECISION", "TODO"),
        "First\n[RESULT] and [STATUS]": ("STATUS", "RESULT"),
        "Write `[DECISION]` in front": (),
        "```\n[DECISION]\n```": (),
        "A decision": (),
    }
    assert {text: work.room("ann").send(text).markers for text in expected} == expected


def test_a_message_can_name_its_task(work):
    task = work.room("ann").tasks.add("Cap the backoff")
    assert work.json("send", "dev", "Started", "--task", task.id[:5])["task"] == task.id
    assert work.room().tasks.show(task.id).history[-1].body == "Started"
    with refused("unknown_id", 2):
        work.room("ann").send("Lost", task="zzzzzzzzzzzz")
    assert work.messages() == ["Started"]


@pytest.mark.parametrize("trailer", ["Task", ""])
def test_a_story_explains_a_commit_as_a_task_does(work, task, trailer):
    story = work.room("lead").stories.add(planned(work).milestone, "Add jitter").id
    work.commit_all()
    work.git("push", "--quiet", "origin", "HEAD:main")
    work.room("ann").tasks.claim(story)
    work.room("ann").tasks.complete(story, notes="verified: by test")
    work.commit_all(f"Jitter\n\n{trailer and f'{trailer}: {story}'}")
    found = work.project().why("HEAD")
    assert [one.id for one in found.tasks] == [story]
    assert [entry.fields["notes"] for entry in found.messages] == ["verified: by test"]


def test_a_file_or_a_folder_gives_its_tasks_and_decisions_newest_first(work):
    ids = []
    for who, name in (("ann", "src/old.txt"), ("bob", "src/other.txt"), ("cy", "src/retry.txt")):
        id, tree = landings.start(work, who)
        tree.room(who).send(f"[DECISION] As {who} wants", task=id)
        if who == "cy":
            tree.git("mv", "src/old.txt", name)
            tree.git("commit", "--quiet", "-m", "Rename it")
        else:
            landings.commit(tree, {name: f"{who}\n"})
        tree.room(who).tasks.complete(id)
        if who == "bob":  # by hand, so with no trailer
            work.git("merge", "--quiet", who)
        landings.land(work)
        ids.insert(0, id)
    for target, wanted in (("src", ids), (".", ids), ("src/retry.txt", ids[::2])):
        found = work.project().why(target)
        assert [task.id for task in found.tasks] == [entry.task for entry in found.decisions] == wanted
    assert "As ann wants" in work.fox("why", "src/old.txt").stdout
    work.write("new.txt", "")
    assert "No commit" in work.fox("why", "new.txt", expect=2).stderr


def test_of_a_nights_work_only_what_changed_the_file_explains_it(work):
    work.room("lead").patch(base="night")
    work.commit_all()
    ids = {}
    for who in ("ann", "bob"):
        ids[who], tree = landings.start(work, who)
        for name in ("first", "second"):
            tree.write(f"{who}-{name}.txt", "fine\n")
            tree.commit_all()
        tree.room(who).tasks.complete(ids[who])
    landings.land(work)
    assert [task.id for task in work.project().why("bob-first.txt").tasks] == [ids["bob"]]
    work.git("merge", "--quiet", "--squash", "night")
    work.git("commit", "--quiet", "--no-edit")
    for target in ("ann-first.txt", "ann-first.txt:1"):
        assert [task.id for task in work.project().why(target).tasks] == [ids["ann"]]
