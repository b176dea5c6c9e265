"""Everyday git carries a room, and the room never gets in git's way."""

import shutil

import pytest
from sandboxes import PATIENCE, Checkout, message

from foxroom.git import checkout as git_checkout


def say(checkout, text, commit=False):
    checkout.room("ann").send(text)
    if commit:
        checkout.commit_all(text)


def git(checkout, *arguments):
    """As on a machine with no merge driver."""
    checkout.git("config", "--remove-section", "merge.foxroom", expect=None)
    return checkout.git(*arguments)


def in_files(checkout):
    return sorted(line for segment in checkout.segments() for line in segment.read_text().splitlines())


def assert_published(sandbox, *texts):
    """A newcomer reads each once, and no commit has changed a segment."""
    newcomer = sandbox.clone()
    assert newcomer.messages() == list(texts)
    assert newcomer.git("log", "--diff-filter=M", "--format=%s", "--", "*.jsonl") == ""
    assert len(in_files(newcomer)) == len(set(in_files(newcomer)))


def push_branch(checkout, name):
    checkout.git("push", "--quiet", "origin", name)


def test_two_clones_chat_and_pull(sandbox, work, other):
    say(work, "one", commit=True)
    say(other, "two", commit=True)
    work.git("push")
    git(other, "pull")
    other.git("push")
    git(work, "pull")
    assert work.messages() == other.messages() == ["one", "two"]
    assert_published(sandbox, "one", "two")


def test_two_branches_chat_and_the_host_merges_them(sandbox, work):
    sandbox.publish(work)
    for branch in ("left", "right"):
        work.git("switch", "-c", branch, "main")
        say(work, branch, commit=True)
        push_branch(work, branch)
    sandbox.merge_on_host("right")
    sandbox.merge_on_host("left")
    assert_published(sandbox, "left", "right")


def test_a_stacked_branch_merges_after_its_base_was_squashed(sandbox, work):
    sandbox.publish(work)
    for branch in ("base", "stacked"):
        work.git("switch", "-c", branch)
        say(work, f"{branch} 1", commit=True)
        say(work, f"{branch} 2", commit=True)
        push_branch(work, branch)
    sandbox.merge_on_host("base", squash=True)
    sandbox.merge_on_host("stacked")
    assert_published(sandbox, "base 1", "base 2", "stacked 1", "stacked 2")


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_pull_with_rebase_and_switch_after_chat(sandbox, work, autocrlf):
    task = work.room("lead").tasks.add("Audit")
    say(work, "old", commit=True)
    sandbox.publish(work)
    other = sandbox.clone("other", "--config", f"core.autocrlf={autocrlf}")
    say(work, "theirs", commit=True)
    work.git("push")
    other.room("bob").tasks.claim(task.id)
    say(other, "committed", commit=True)
    say(other, "uncommitted")

    git(other, "pull", "--rebase")
    say(other, "after the pull")
    git(other, "switch", "--detach", "HEAD~2")
    say(other, "after the switch")
    git(other, "switch", "main")

    assert other.tracked_changes() == []
    assert b"\r" not in b"".join(file.read_bytes() for file in [*other.segments(), other.task_file(task.id)])
    other.commit_all()
    other.git("push")
    assert_published(sandbox, "old", "theirs", "committed", "uncommitted", "after the pull", "after the switch")


def test_cherry_picking_the_second_of_two_chats(sandbox, work):
    work.git("switch", "-c", "side")
    say(work, "left behind", commit=True)
    say(work, "picked", commit=True)
    work.git("switch", "main")
    say(work, "on main", commit=True)
    git(work, "cherry-pick", "side")
    sandbox.publish(work)
    assert_published(sandbox, "picked", "on main")


def test_reverting_an_earlier_chat_undoes_no_event(work):
    say(work, "first", commit=True)
    say(work, "second", commit=True)
    git(work, "revert", "--no-edit", "HEAD~1")
    assert work.messages() == ["first", "second"]
    assert work.git("status", "--porcelain") == ""


def test_stash_pop_after_more_chat(sandbox, work):
    say(work, "stashed")
    work.git("stash", "--include-untracked")
    say(work, "meanwhile", commit=True)
    git(work, "stash", "pop")
    work.commit_all()
    sandbox.publish(work)
    assert sandbox.clone().messages() == ["stashed", "meanwhile"]


def test_foxroom_neither_commits_nor_stages_nor_hides(work):
    def gits_own():
        return work.git("for-each-ref"), work.git("ls-files", "--stage", "-v"), sorted(work.path.glob(".git/hooks/*"))

    before = gits_own()
    say(work, "hello")
    work.room("ann").tasks.claim(work.room("lead").tasks.add("Audit").id)
    work.room("bob").read()
    work.room().status()
    assert gits_own() == before
    assert work.tracked_changes() == []


def test_chat_shares_one_segment_until_git_may_have_seen_it(work):
    before = len(work.segments())
    say(work, "one")
    say(work, "two")
    assert len(work.segments()) == before + 1
    work.git("add", "--all")
    say(work, "three")
    assert len(work.segments()) == before + 2
    assert work.git("diff", "--name-only") == ""


def test_a_pushed_commit_is_reset_and_chat_goes_on(sandbox, work):
    sandbox.publish(work)
    say(work, "pushed", commit=True)
    work.git("push")
    work.git("reset", "HEAD~1")
    say(work, "later", commit=True)
    git(work, "pull")
    work.git("push")
    assert_published(sandbox, "pushed", "later")


def test_chat_while_git_holds_its_index_lock_leaves_every_segment_alone(work):
    say(work, "before")
    lock = work.write(".git/index.lock", "")
    for text in ("during", "still during"):
        seen = {segment: segment.read_bytes() for segment in work.segments()}
        say(work, text)
        assert {segment: segment.read_bytes() for segment in seen} == seen
    lock.unlink()
    assert work.messages() == ["before", "during", "still during"]


@pytest.mark.parametrize("moment", ["before the line is written", "after the line is written"])
@pytest.mark.parametrize("then", [[], ["commit --quiet --message Quick"]], ids=["add", "add and commit"])
def test_git_add_gets_in_while_a_line_is_appended(sandbox, work, monkeypatch, moment, then):
    say(work, "first")
    real_stamp, looks = git_checkout.Checkout.index_stamp, []

    def run_git():
        for command in ["add --all", *then]:
            work.git(*command.split())

    def stamp_and_interfere(self):
        looks.append(moment)
        if (len(looks), moment) == (2, "after the line is written"):
            run_git()
        stamp = real_stamp(self)
        if (len(looks), moment) == (1, "before the line is written"):
            run_git()
        return stamp

    with monkeypatch.context() as patch:
        patch.setattr(git_checkout.Checkout, "index_stamp", stamp_and_interfere)
        say(work, "racing")
    say(work, "last")

    assert work.git("grep", "--cached", "--count", '"first"') != ""
    assert work.git("diff", "--name-only") == ""
    work.commit_all()
    sandbox.publish(work)
    assert_published(sandbox, "first", "racing", "last")


@pytest.fixture
def copy(sandbox, work):
    """Made while `work` has a segment open."""
    sandbox.publish(work)
    say(work, "shared")
    shutil.copytree(work.path, sandbox.root / "copy", symlinks=True)
    return Checkout(sandbox, sandbox.root / "copy")


def test_a_copied_checkout_is_a_new_writer(sandbox, work, copy):
    say(work, "original", commit=True)
    say(copy, "copy", commit=True)
    work.git("push")
    git(copy, "pull")
    copy.git("push")
    assert sandbox.clone().messages() == ["shared", "original", "copy"]


def test_a_copied_checkout_whose_first_act_is_foxroom_commit(sandbox, work, copy):
    copy.project().commit()
    copy.git("push")
    say(work, "original", commit=True)
    git(work, "pull")
    work.git("push")
    assert sandbox.clone().messages() == ["shared", "original"]


def test_worktrees_share_one_live_room(work):
    side = work.worktree("side")
    task = side.room("lead").tasks.add("Audit")
    assert work.room("ann").tasks.claim(task.id).title == "Audit"
    assert side.task(task.id).owner == "ann"
    assert side.task_file(task.id).exists()
    assert not work.task_file(task.id).exists()


def test_a_worktree_whose_branch_has_no_foxroom_joins_in_and_merges(sandbox):
    sandbox.repository().commit_all("Before Foxroom")
    work = sandbox.team()
    old = work.worktree("old", "HEAD~1")
    say(work, "from main")
    assert old.messages() == ["from main"]
    assert not (old.path / ".foxroom").exists()

    say(old, "from the old branch")
    assert work.messages() == ["from main", "from the old branch"]
    assert old.project().init().created == []
    old.project().commit()
    git(old, "merge", "--no-edit", "main")
    assert old.git("status", "--porcelain") == ""


def test_a_pull_in_one_worktree_is_seen_in_another(work, other):
    side = work.worktree("side")
    assert side.messages() == []
    say(other, "from afar", commit=True)
    other.git("push")
    work.git("pull")
    assert side.messages() == ["from afar"]


def test_a_commit_in_a_linked_worktree_leaves_the_main_checkout_alone(work):
    task = work.room("lead").tasks.add("Audit")
    work.commit_all()
    side = work.worktree("side")
    side.room("ann").tasks.claim(task.id)
    side.project().commit()
    assert work.task(task.id).owner == "ann"
    assert work.git("status", "--porcelain") == ""


def test_a_worktree_that_only_chatted_commits_no_task_file(work):
    old = work.room("lead").tasks.add("Old")
    work.commit_all()
    side = work.worktree("side")
    work.room("ann").tasks.claim(old.id)
    work.room("lead").tasks.add("New")
    say(side, "only talking")
    side.room("bob").tasks.comment(old.id, "Good luck")
    assert [path.rpartition(".")[2] for path in side.project().commit().files] == ["jsonl"]


def test_a_completed_task_stays_so_when_stash_pop_brings_its_older_file(work):
    task = work.room("lead").tasks.add("Audit")
    work.commit_all()
    work.room("ann").tasks.claim(task.id)
    work.git("stash")
    work.room("ann").tasks.complete(task.id)
    work.git("restore", work.task_file(task.id))
    work.git("stash", "pop")
    assert "status: in_progress" in work.task_file(task.id).read_text()
    assert work.task(task.id).status == "completed"
    work.project().commit()
    assert "status: completed" in work.task_file(task.id).read_text()


def test_the_winner_keeps_a_task_that_the_loser_abandons(work, other):
    task = work.room("lead").tasks.add("Audit")
    work.commit_all()
    work.git("push")
    other.git("pull")
    work.room("ann").tasks.claim(task.id)
    other.room("bob").tasks.claim(task.id)
    other.room("bob").tasks.abandon(task.id)
    work.commit_all()
    other.commit_all()
    work.git("push")
    other.git("pull")
    assert (other.task(task.id).status, other.task(task.id).owner) == ("in_progress", "ann")
    assert "owner: ann" in other.task_file(task.id).read_text()


def test_checking_out_an_old_branch_deletes_nothing(work):
    task = work.room("lead").tasks.add("Audit")
    say(work, "recent", commit=True)
    work.git("switch", "-c", "old", "HEAD~1")
    assert (work.messages(), work.room().tasks.list()) == (["recent"], [task])
    assert work.git("status", "--porcelain") == ""


def test_two_clones_each_add_a_task_offline(work, other):
    ids = [checkout.room("lead").tasks.add("Audit").id for checkout in (work, other)]
    work.commit_all()
    other.commit_all()
    work.git("push")
    git(other, "pull")
    assert [task.id for task in other.room().tasks.list()] == ids
    assert len(set(ids)) == 2


def test_twenty_processes_claim_one_task(work):
    task = work.room("lead").tasks.add("Audit")
    claims = {f"agent{n}": work.start("task", "claim", "dev", task.id, "--as", f"agent{n}") for n in range(20)}
    codes = {name: process.wait(4 * PATIENCE) for name, process in claims.items()}
    owner = work.task(task.id).owner
    assert codes == {name: 0 if name == owner else 3 for name in claims}
    assert [name for name, process in claims.items() if f"{owner} owns it" not in process.output] == [owner]


def test_a_late_message_from_a_slow_clock_is_still_news(work):
    last_seen = work.room("ann").send("recent")
    work.room("bob").read()
    work.add_segment("pulled", message("late1", "from long ago", to="bob"))
    assert [entry.id for entry in work.room("bob").inbox().entries] == ["late1"]
    assert [entry.id for entry in work.room("bob").read(after=last_seen.id)] == ["late1"]


def test_everyday_commands_ask_git_nothing_however_many_branches(sandbox, work):
    work.git("update-ref", "--stdin", stdin="".join(f"create refs/heads/b{number} HEAD\n" for number in range(500)))
    say(work, "warm")
    trace = sandbox.root / "trace"
    trace.touch()
    for command in ("send dev hello", "read dev", "inbox dev", "task list dev"):
        work.fox(*command.split(), "--as", "ann", env={"GIT_TRACE": str(trace)})
    assert trace.read_text() == ""
