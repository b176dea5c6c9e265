"""Where history goes, changing that later, and the set-up for a team."""

import pytest
from refusals import refused
from remotes import pushed, pushed_messages

CONFIG = ".foxroom/config.yaml"


def changes(checkout):
    return checkout.git("status", "--porcelain", "--untracked-files=all").splitlines()


def busy_day(checkout, text):
    room = checkout.room("ann")
    room.send(text)
    return room.tasks.claim(room.tasks.add(f"Task of {text}").id).id


def share(checkout, **how):
    checkout.project().commit(**how)
    checkout.git("push", "--quiet")


def test_by_default_history_goes_with_the_code(sandbox, work, other):
    assert work.project().init().history == "code"
    task = busy_day(work, "hello")
    share(work)
    other.git("pull", "--quiet")
    assert (other.messages(), other.task(task).owner, pushed(sandbox)) == (["hello"], "ann", [])


def test_on_the_sync_branch_only_commits_get_nothing_but_the_settings(sandbox, work, other):
    before = busy_day(work, "before")
    assert work.json("init", "--history", "sync-branch")["changed"] == {"history": "sync-branch"}
    task = busy_day(work, "after")
    work.room("ann").tasks.complete(before)
    assert changes(work) == [f" M {CONFIG}"]
    assert work.project().commit().files == [CONFIG]
    work.git("push", "--quiet")
    other.git("pull", "--quiet")
    busy_day(other, "theirs")
    for checkout in (work, other, work):
        checkout.project().sync()
    assert changes(work) == changes(other) == []
    assert work.messages() == other.messages() == ["before", "after", "theirs"]
    assert (other.task(before).status, other.task(task).owner) == ("completed", "ann")


def test_a_clone_that_pulls_the_change_to_the_sync_branch_loses_nothing(sandbox, work, other):
    busy_day(other, "before the news")
    work.project().init(history="sync-branch")
    share(work)
    other.git("pull", "--quiet")
    busy_day(other, "after the news")
    assert changes(other) == []
    other.git("clean", "-fdxq")
    other.project().sync()
    assert pushed_messages(sandbox) == ["after the news", "before the news"]


def test_local_only_leaves_no_trace_in_a_repository_that_is_not_yours(sandbox):
    guest = sandbox.repository()
    guest.commit_all()
    sandbox.publish(guest)
    config = (guest.path / ".git/config").read_text()
    assert "stay in this clone" in guest.fox("init", "--history", "local").stdout
    guest.project("ann").create_room("dev")
    task = busy_day(guest, "private")
    assert guest.project().init().history == "local", "a plain init keeps the choice"
    for operation in (guest.project().sync, guest.project().commit, guest.project().loop(sync=True).run):
        with refused("local_only"):
            operation()
    assert [path.name for path in guest.path.iterdir()] == [".git"]
    assert (guest.path / ".git/config").read_text() == config
    assert guest.worktree("side").task(task).owner == "ann"


def test_local_only_in_a_teams_repository_still_hears_what_is_pulled(sandbox, work, other):
    task = work.room("lead").tasks.add("Audit").id
    work.project().init(team=True)
    share(work)
    other.git("pull", "--quiet")
    other.project().init(history="local")
    other.room("bob").tasks.claim(task)
    other.room("bob").send("private")
    work.room("ann").send("public")
    share(work)
    other.git("pull", "--quiet")
    assert (other.messages(), changes(other), pushed(sandbox)) == (["private", "public"], [], [])


@pytest.mark.parametrize("away", ["sync-branch", "local"])
def test_going_back_to_the_code_brings_everything_along(sandbox, work, other, away):
    first = busy_day(work, "one")
    work.project().init(history=away)
    second = busy_day(work, "two")
    assert "foxroom commit --all" in work.fox("init", "--history", "code").stdout
    busy_day(work, "three")
    share(work, everything=True)
    assert changes(work) == []
    other.git("pull", "--quiet")
    assert other.messages() == ["one", "two", "three"]
    assert all("owner: ann" in other.task_file(task).read_text() for task in (first, second))


def test_local_rooms_can_move_to_the_sync_branch(sandbox, work, other):
    work.project().init(history="local")
    busy_day(work, "one")
    work.project().init(history="sync-branch")
    work.project().sync()
    assert (pushed_messages(sandbox), changes(work)) == (["one"], [f" M {CONFIG}"])


def test_every_clone_inherits_the_team_set_up(sandbox, work, other):
    task = work.room("lead").tasks.add("Audit").id
    comments = [line for line in (work.path / CONFIG).read_text().splitlines() if line.startswith("#")]
    changed = work.json("init", "--team")["changed"]
    assert changed == {"sync": "live", "claims": "confirmed", "task_files": "on-commit"}
    assert set(comments) <= set((work.path / CONFIG).read_text().splitlines())
    assert work.project().init(team=True).changed == work.project().init().changed == {}
    share(work)
    clone = sandbox.clone()
    clone.room("bob").tasks.claim(task)
    assert [event["confirmed"] for event in pushed(sandbox) if event["type"] == "task.claimed"] == [True]
    assert clone.tracked_changes() == []
    clone.project().commit()
    assert "owner: bob" in clone.task_file(task).read_text()


def test_a_team_cannot_be_local_and_is_told_that_it_needs_a_remote(work):
    with refused("bad_setting", 2):
        work.project().init(history="local", team=True)
    work.project().init(team=True)
    assert ["git remote add" in warning for warning in work.warnings] == [True]


def test_plain_init_mentions_the_team_set_up_where_there_is_a_remote(sandbox):
    checkout = sandbox.repository()
    assert "--team" not in checkout.fox("init").stdout
    checkout.git("remote", "add", "origin", sandbox.remote.as_uri())
    assert "foxroom init --team" in checkout.fox("init").stdout
    checkout.project().init(team=True)
    assert "--team" not in checkout.fox("init").stdout


def test_a_worktree_from_before_the_team_set_up_follows_it(task, work, other):
    old = work.worktree("old")
    work.project().init(team=True)
    work.project().commit()
    old.room("bob").tasks.claim(task)
    other.project().sync()
    assert (other.task(task).owner, old.tracked_changes()) == ("bob", [])


def test_a_branch_that_changes_the_settings_itself_keeps_them(task, work):
    old = work.worktree("old")
    old.write(".foxroom/config.yaml", "format: 1\nclaims: local\n")
    work.project().init(team=True)
    work.project().commit()
    assert old.room("bob").tasks.claim(task).owner == "bob"  # there is no remote that could confirm it


def test_committing_everything_blocks_no_pull_of_the_clone_that_made_a_task(work, other):
    made = work.room("ann").tasks.add("New")
    for clone in (work, other):
        clone.project().sync()
    other.project().commit(everything=True)
    other.git("push")
    work.git("pull", "--rebase")
    assert (work.task_file(made.id).exists(), other.task_file(made.id).exists()) == (True, False)


def test_init_makes_no_files_that_would_block_a_teammates_open_set_up(sandbox):
    first = sandbox.repository("first")
    first.commit_all()
    sandbox.publish(first)
    first.git("switch", "--create", "setup")
    first.project().init(team=True)
    first.project().commit()
    first.git("push", "origin", "setup")
    second = sandbox.clone()
    assert "foxroom sync" in second.fox("init").stderr
    sandbox.merge_on_host("setup")
    second.git("pull")
    assert second.git("status", "--porcelain") == ""
