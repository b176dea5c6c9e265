"""Looking makes no history: a hand edit is a draft until git or the user says otherwise."""

import pytest
from editing import by_hand, commit, commit_and_push, edit, entries, lose_index, state
from refusals import refused
from remotes import pushed_messages

KEY = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF2hJ4"
TASKS = ".foxroom/rooms/dev/tasks"


def view(checkout):
    tasks = checkout.room().tasks
    return entries(checkout), tasks.list(statuses=tasks.STATUSES)


@pytest.fixture
def waiting(work, task):
    """The id of a committed task that depends on `task`, and is assigned to bob."""
    id = work.room("lead").tasks.add("Deploy", depends_on=[task]).id
    work.room("lead").tasks.assign(id, "bob")
    work.commit_all()
    return id


def test_a_draft_is_marked_in_every_worktree_frees_nothing_and_goes_with_its_file(work, task, waiting):
    side, before = work.worktree("side"), view(work)
    edit(work, task, status="done")
    work.write(f"{TASKS}/new.yaml", "title: New\n")
    for checkout in (work, side):
        assert f"{task} completed [draft]" in checkout.fox("task", "list", "dev", "--all").stdout
        assert (checkout.task(waiting).waiting_for, entries(checkout)) == ((task,), before[0])
    assert len(side.room().status().drafts) == 2
    with refused("draft"):
        side.room("ann").tasks.claim("new")
    work.git("stash", "--quiet", "--include-untracked")
    assert view(side) == view(work) == before


@pytest.mark.parametrize("way", ["claim", "confirmed claim", "commit", "trailer"])
def test_acting_on_it_in_its_checkout_records_it_and_says_so(work, task, other, way):
    work.project().install_hooks()
    work.git("switch", "--quiet", "--create", "side")
    edit(work, task, title="Review")
    command = {
        "claim": ("foxroom", "task", "claim", "dev", task),
        "confirmed claim": ("foxroom", "task", "claim", "dev", task, "--sync"),
        "commit": ("foxroom", "commit"),
        "trailer": ("git", "commit", "--allow-empty", "-m", f"Work\n\nCloses-Task: {task}"),
    }
    assert "Recorded the hand edit" in work.run(*command[way]).stderr
    work.git("switch", "--quiet", "--force", "main")
    assert (work.task(task).title, work.task(task).draft, len(by_hand(work))) == ("Review", False, 1)


def test_a_secret_in_a_draft_is_neither_recorded_nor_staged(work, task):
    work.project().install_hooks(pre_commit=True)
    edit(work, task, description=KEY)
    assert KEY not in work.task(task).description
    for act in (work.project().commit, lambda: work.room("ann").tasks.claim(task)):
        with refused("secret"):
            act()
    work.git("commit", "--allow-empty", "-m", "Work")
    assert KEY not in work.git("log", "--patch") + (work.state_folder / "journal").read_text()


def test_edits_and_reverts_on_the_default_branch_are_the_same_in_old_and_fresh_clones(
    sandbox, work, task, waiting, other
):
    steps = [("status", "done"), None, ("title", "One"), ("title", "Two"), None, None, ("status", "done"), None]
    for second, step in enumerate(steps, 1):
        if step:
            edit(other, task, **dict([step]))
        else:
            other.git("revert", "--no-commit", "HEAD")
        commit_and_push(other, seconds_from_now=second)
        work.git("pull", "--quiet")
        assert view(work) == view(sandbox.clone())
        assert f"title: {work.task(task).title} " in work.task_file(task).read_text()
    assert (state(work, task)[:2], work.git("status", "--porcelain")) == (("Two", "pending"), "")


@pytest.mark.parametrize("change", ["edit", "trailer"])
def test_what_the_default_branch_drops_is_gone(work, task, waiting, change):
    before = view(work)
    if change == "edit":
        edit(work, task, status="done")
    commit(work, f"Work\n\nCloses-Task: {task}" if change == "trailer" else "Edit")
    assert (work.task(waiting).waiting_for, entries(work)[-1].type) == ((), "task.ready")
    work.git("reset", "--quiet", "--hard", "HEAD~1")
    assert view(work) == before
    lose_index(work)
    assert view(work) == before


def test_an_edit_that_someone_has_acted_on_outlasts_its_commit(work, task):
    edit(work, task, title="Review")
    commit(work)
    work.room("ann").tasks.claim(task)
    work.git("reset", "--quiet", "--hard", "HEAD~1")
    assert state(work, task) == ("Review", "in_progress", None, "ann")


def test_bisecting_leaves_nothing_behind(work, task):
    for status in ("canceled", "pending"):
        edit(work, task, status=status)
        commit(work)
    before = view(work)
    for revision in ("HEAD~1", "HEAD~1", "main"):
        work.git("checkout", "--quiet", revision)
        assert view(work) == before


def replace_everywhere(checkout):
    for file in checkout.segments():
        file.write_text(file.read_text().replace("redis", "kafka"))


def test_a_committed_search_and_replace_changes_no_event_in_any_clone(sandbox, work, other):
    work.room("ann").send("[DECISION] use redis")
    work.write(f"{TASKS}/cache.yaml", "title: Set redis up\n")
    work.project().commit()
    commit_and_push(work)
    other.git("pull", "--quiet")
    replace_everywhere(other)
    commit_and_push(other)
    work.git("pull", "--quiet")
    for clone in (work, other, sandbox.clone()):
        assert (clone.messages(), clone.task("cache").title) == (["[DECISION] use redis"], "Set redis up")
        assert "was altered" in clone.fox("read", "dev").stderr
    assert work.room().read(at="HEAD") == work.room().read()
    work.project().reconcile()
    assert not any("kafka" in file.read_text() for file in work.segments())
    commit_and_push(work)
    work.fox("review", "HEAD~1..HEAD", "--check")
    fresh = sandbox.clone()
    assert ("redis" in fresh.fox("read", "dev").stdout, fresh.fox("read", "dev").stderr) == (True, "")


@pytest.mark.parametrize("git_got_it_altered", [False, True])
def test_a_line_that_was_altered_before_its_first_commit_is_restored_by_its_writer(
    sandbox, work, other, git_got_it_altered
):
    work.room("ann").send("use redis")
    replace_everywhere(work)
    with refused("timeline_altered"):
        work.project().commit()
    if git_got_it_altered:
        work.commit_all()
    work.project().reconcile()
    commit_and_push(work)
    assert work.messages() == sandbox.clone().messages() == ["use redis"]


def test_an_old_trailer_completes_no_later_task(work):
    commit(work, "Typo\n\nCloses-Task: none", seconds_from_now=-60)
    work.write(f"{TASKS}/nonempty.yaml", "title: Check for empty input\n")
    work.project().commit()
    shown = work.room().tasks.show("nonempty")
    assert (shown.task.status, shown.commits) == ("pending", [])
    commit(work, "Check\n\nCloses-Task: none", seconds_from_now=1)
    assert work.task("nonempty").status == "completed"


def test_a_trailer_stays_with_the_task_that_it_first_named(work):
    work.write(f"{TASKS}/auth-api.yaml", "title: First\n")
    commit(work, "Work\n\nCloses-Task: auth", seconds_from_now=-60)
    work.write(f"{TASKS}/auth.yaml", "title: Later\n")
    commit(work)
    assert [work.task(id).status for id in ("auth-api", "auth")] == ["completed", "pending"]


@pytest.mark.parametrize("field", ["status", "labels"])
def test_a_revert_undoes_an_edit_whose_line_foxroom_has_rewritten_since(sandbox, work, other, field):
    task = work.room("lead").tasks.add("Audit", labels=["old"]).id
    work.commit_all()
    old, new = {"status": ("status: pending", "status: done"), "labels": ("- old", "- old\n  - typed")}[field]
    work.task_file(task).write_text(work.task_file(task).read_text().replace(old, new))
    commit(work)
    work.room("lead").tasks.edit(task, labels=["later"])
    work.project().commit()
    work.git("revert", "--no-edit", "HEAD~1")
    work.git("push", "--quiet")
    for clone in (work, sandbox.clone()):
        assert (clone.task(task).status, sorted(clone.task(task).labels)) == ("pending", ["later", "old"])


def test_a_line_that_was_scrubbed_by_hand_is_not_synced(sandbox, work, other):
    work.room("ann").send("use redis")
    work.room("ann").send("Unrelated")
    replace_everywhere(work)
    work.project().sync()
    assert (pushed_messages(sandbox), "Not synced" in work.warnings[-1]) == (["Unrelated"], True)


def test_a_shallow_clone_finds_the_first_version_once_it_has_the_history(sandbox, work, other):
    work.room("ann").send("use redis")
    commit(work)
    replace_everywhere(work)
    commit_and_push(work)
    shallow = sandbox.clone("shallow", "--depth=1")
    shallow.messages()
    shallow.git("fetch", "--quiet", "--unshallow")
    assert shallow.messages() == ["use redis"]


def test_a_default_branch_of_another_name_counts_or_doctor_says_how(sandbox, work, task, other):
    work.git("branch", "--move", "trunk")
    work.git("push", "--quiet", "origin", "trunk:live")
    work.git("update-ref", "-d", "refs/remotes/origin/main")
    edit(work, task, title="Review")
    commit(work)
    assert (work.task(task).title, work.task(task).draft) == ("Review", False)
    work.git("branch", "--move", "live")
    assert "git remote set-head origin --auto" in work.fox("doctor", expect=1).stdout
