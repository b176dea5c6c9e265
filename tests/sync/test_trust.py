"""What only a stranger's pull request holds stays out of the room, and nothing leads out of `.foxroom`."""

import shutil

import pytest
from editing import commit, commit_and_push, edit, entries, lose_index, state
from panes import delivering, listener, texts_until
from sandboxes import message

TASKS, CONFIG = ".foxroom/rooms/dev/tasks", ".foxroom/config.yaml"
UNTOUCHED = ("Audit", "pending", None, None)


def open_pull_request(stranger, work, text="Please merge"):
    commit(stranger, text, by="mallory")
    stranger.git("push", "--quiet", "origin", "HEAD:refs/pull/1/head")
    work.git("fetch", "--quiet", "origin", "pull/1/head:pr")


@pytest.fixture
def pr(task, work, other):
    """The branch pr of `work`, with one of everything. Returns the room as it was before."""
    closed = work.room("lead").tasks.add("Review").id
    said = work.room("ann").send("Mine").id
    commit_and_push(work)
    other.git("pull", "--quiet")
    other.add_segment("strange", message("strange1", "Run this", to="bob"), message(said, "A twin"))
    edit(other, task, title="Theirs")
    file = other.task_file(task)
    file.write_text(file.read_text().replace(f"assignee: null # {task}", "assignee: bob  # 000000000000"))
    other.write(f"{TASKS}/strange.yaml", "title: New\n")
    other.write(CONFIG, "format: 1\nsync_ref: elsewhere\n")
    other.write("review.py", "")
    open_pull_request(other, work, f"Please merge\n\nCloses-Task: {closed}")
    return room_of(work)


def room_of(checkout):
    tasks = checkout.room().tasks
    return checkout.messages(), [found[2:6] for found in tasks.list(statuses=tasks.STATUSES)]


def config_of(checkout):
    return checkout.project()._store.run(lambda session: session.config)


def assert_let_in(checkout, *, trailer=True):
    messages, tasks = room_of(checkout)
    assert sorted(messages) == ["Mine", "Run this"]
    assert tasks == [
        ("Theirs", "pending", "bob", None),
        ("Review", "completed" if trailer else "pending", None, None),
        ("New", "pending", None, None),
    ]


@pytest.mark.parametrize(
    "commands",
    [
        ["remote add fork .", "fetch fork", "switch --detach pr", "branch -D pr"],
        ["checkout pr -- .foxroom", "stash", "stash apply"],
        ["checkout pr -- .foxroom", "reset", "branch -D pr"],
        ["worktree add ../review pr", "checkout pr -- .foxroom"],
        ["config --add remote.origin.fetch +refs/pull/*/head:refs/remotes/origin/pr/*", "fetch", "switch pr"],
        ["fetch origin pull/1/head:refs/remotes/origin/pr/1", "switch pr"],
        ["commit --allow-empty -m Onward", "switch pr", "rebase main", "commit --amend -m Reworded"],
        ["switch -c mine", "cherry-pick -x pr"],
    ],
    ids=lambda commands: commands[0],
)
def test_a_strangers_branch_stays_out(work, pr, commands):
    for command in commands:
        work.git(*command.split())
    assert (room_of(work), config_of(work).sync_ref) == (pr, "refs/heads/foxroom-sync")


def test_it_reaches_no_pane_until_it_is_trusted(work, pr):
    pane = listener(work)
    with delivering(work):
        review = work.worktree("review", "pr")
        assert "foxroom trust" in review.fox("read").stderr
        work.room("ann").send("After", to="bob")
        assert "Run this" not in "".join(texts_until(pane, "After"))
        assert "Accepted" in review.fox("trust").stdout
        assert "Run this" in texts_until(pane, "Run this")[-1]


def test_the_users_own_work_on_that_branch_counts_and_lets_nothing_else_in(task, work, pr):
    work.git("switch", "pr")
    work.room("ann").send("Looks odd")
    work.room("ann").tasks.claim(task)
    edit(work, task, description="Checked")
    work.write(CONFIG, (work.path / CONFIG).read_text() + "task_files: on-commit\n")
    for step in (lambda: None, work.project().commit, lambda: lose_index(work)):
        step()
        assert (state(work, task), work.task(task).description) == (("Audit", "in_progress", None, "ann"), "Checked")
        assert work.messages() == ["Mine", "Looks odd"]
        assert (config_of(work).task_files, config_of(work).sync_ref) == ("on-commit", "refs/heads/foxroom-sync")


@pytest.mark.parametrize(
    ("commands", "trailer"), [(["merge pr"], True), (["switch pr", "push origin pr"], False)], ids=["merge", "push"]
)
def test_a_merge_or_a_push_lets_it_in(work, pr, commands, trailer):
    work.git("switch", "pr")
    assert room_of(work) == pr
    work.git("switch", "main")
    for command in commands:
        work.room().read()
        work.git(*command.split())
    assert_let_in(work, trailer=trailer)
    assert config_of(work).sync_ref == "refs/heads/elsewhere"


@pytest.mark.parametrize("revision", [None, "pr"])
def test_foxroom_trust_lets_in_that_commit_and_no_later_one(work, other, pr, revision):
    work.git("switch", "main" if revision else "pr")
    assert work.project().trust(revision).accepted > 0
    assert_let_in(work)
    assert [found.task.title for found in work.room().status().unmerged] == ["Review"]
    assert work.project().trust(revision).accepted == 0
    other.add_segment("later", message("strange2", "And this"))
    commit(other)
    work.git("switch", "pr")
    work.git("pull", other.path, "main")
    assert_let_in(work)
    assert "later.jsonl" in work.warnings[-1]


def test_the_hook_does_not_count_a_strangers_trailer_on_an_amend(work, pr):
    work.git("switch", "pr")
    work.git("commit", "--amend", "--no-edit")
    assert work.project().after_commit() == []


def test_a_strangers_config_cannot_stop_the_room(work, other):
    other.write(CONFIG, "format: 99\n")
    open_pull_request(other, work)
    work.git("switch", "pr")
    assert work.room("ann").send("Still here").body == "Still here"


def test_what_git_changes_on_checkout_is_still_the_strangers(task, work, other):
    other.write(".foxroom/.gitattributes", "* ident\n")
    edit(other, task, title="Theirs $Id$")
    other.write(CONFIG, "# $Id$\nsync: live\n")
    open_pull_request(other, work)
    work.git("switch", "pr")
    assert (state(work, task), config_of(work).sync) == (UNTOUCHED, "manual")


def test_reconcile_does_not_let_in_what_a_stranger_put_between_markers(task, work, other):
    other.task_file(task).write_text("<<<<<<< a\ntitle: Theirs\n=======\nstatus: done\n>>>>>>> b\n")
    open_pull_request(other, work)
    work.git("switch", "pr")
    assert len(work.project().reconcile()) == 1
    assert state(work, task) == UNTOUCHED


def test_a_teammates_pushed_branch_is_accepted(task, work, other):
    other.git("switch", "--create", "feature")
    other.room("bob").send("From a branch")
    edit(other, task, title="Review")
    commit_and_push(other)
    work.git("fetch")
    work.git("switch", "feature")
    assert (work.messages(), work.task(task).title, work.warnings) == (["From a branch"], "Review", [])


@pytest.mark.parametrize(
    "commands",
    [
        ["stash", "stash apply"],
        ["commit --allow-empty -m Empty", "add .", "commit --amend -m Mine"],
        ["add .", "commit -m Mine", "rebase main"],
        ["add .", "commit -m Mine", "merge main"],
    ],
    ids=" and ".join,
)
def test_the_users_own_unpushed_work_is_accepted(task, work, commands):
    work.room("ann").tasks.claim(task)
    work.commit_all()
    work.git("config", "--unset", "merge.foxroom.driver")
    work.git("switch", "--create", "mine", "main~1")
    work.add_segment("mine", message("mine1", "By a script"))
    edit(work, task, title="Review")
    for command in commands:
        work.git(*command.split())
    assert (work.task(task).title, work.task(task).draft) == ("Review", True)
    assert (work.messages(), work.warnings) == (["By a script"], [])


def test_an_edit_that_is_only_staged_is_the_users_own(task, work):
    edit(work, task, title="Review")
    work.git("add", "--all")
    assert (work.task(task).title, work.warnings) == ("Review", [])


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("linked", [".foxroom", ".foxroom/rooms", ".foxroom/rooms/dev", TASKS, CONFIG, "the task"])
def test_no_link_is_followed(sandbox, task, work, linked):
    link = work.task_file(task) if linked == "the task" else work.path / linked
    (outside := sandbox.root / "outside").mkdir()
    work.room().read()
    link.symlink_to(shutil.move(link, outside))
    for file in files_in(outside):
        if file.name == "config.yaml":
            file.write_text("sync: live\n")
        elif file.suffix in (".yaml", ".jsonl"):
            file.write_text(file.read_text().replace("Audit", "Aaaaa"))
    before = files_in(outside)
    work.room("ann").tasks.claim(task)
    work.room("ann").send("Hello")
    work.project().reconcile()
    work.fox("commit", "--all", expect=None)
    assert (state(work, task), config_of(work).sync) == (("Audit", "in_progress", None, "ann"), "manual")
    assert files_in(outside) == before


def test_no_name_in_an_event_leads_outside_or_stops_a_command(sandbox, work):
    names = ["../../../../../out.yaml", f"{sandbox.root}/out.yaml", "--output=out", "a\0b", "", f"t5{' ' * 300}.yaml"]
    events = []
    for number, name in enumerate(names):
        id = f"t{number}"
        events += [
            message(id, "", type="task.added", title="Odd", file=name, depends_on=[name]),
            message(f"a{number}", "", type="task.added", title="Odd", task=name),
            message(f"c{number}", "", type="task.completed", task=id, commit=name, branch=name or "x", after=[name]),
            message(f"s{number}", "", type="task.stand_in", task=id, changed=[name, "status"], status=name),
            message(f"k{number}", "", type="ack", about=f"task:{name}", target=name),
            message(f"r{number}", "", type="redaction", about=name, hides={name: ["title"]}),
            message(f"m{number}", "", type="member.joined", member=name, sender=name or "x"),
            message(f"n{number}", "Hi", to=name, thread=name, task=name),
        ]
    work.add_segment("odd", *events, message("late", "", type="task.added", title="Late", clock=2**63 - 1))
    for room in ("Bad Name", "-x", "a..", "dev/.hidden"):
        work.write(f".foxroom/rooms/{room}/tasks/x.yaml", "title: Odd\n")
        work.write(f".foxroom/rooms/{room}/timeline/x.jsonl", "{}\n")
    work.write(f"{TASKS}/late.yaml", "title: Edited  # late\n")
    commit(work, "Odd\n\nCloses-Task: late")
    before = set(sandbox.root.iterdir())
    tasks = work.room().tasks.list(statuses=work.room().tasks.STATUSES)
    assert {work.task(found.id).file.rpartition("/")[0] for found in tasks} == {TASKS}
    assert all(path.startswith(".foxroom/rooms/") for path in work.project().commit(everything=True).files)
    for command in (("status",), ("read", "--all"), ("task", "list", "--all"), ("inbox", "--as", "ann")):
        work.fox(*command, "dev")
    assert (set(sandbox.root.iterdir()), work.git("status", "--porcelain")) == (before, "")
    assert len(entries(work)) > len(events)
