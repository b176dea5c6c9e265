"""What the user has removed is not written back unasked, and nothing is stranded in silence."""

import pytest
from editing import lose_index
from remotes import on_remote, pushed_messages

from foxroom.git import worktrees
from foxroom.git.checkout import find_checkout

WORD = "swordfish"


def amend_it_away(work):
    work.git("rm", "--quiet", *work.git("grep", "-l", WORD).split())
    work.git("commit", "--quiet", "--amend", "--allow-empty", "--no-edit")


def amend_its_line_away(work):
    file = work.path / work.git("grep", "-l", WORD).strip()
    file.write_text("".join(line for line in file.read_text().splitlines(keepends=True) if WORD not in line))
    work.git("commit", "--quiet", "--all", "--amend", "--allow-empty", "--no-edit")


def delete_its_branch(work):
    work.git("switch", "--quiet", "main")
    work.git("branch", "--quiet", "-D", "side")


def rewrite_history(work):
    """As git filter-repo does, it leaves no reflog."""
    work.room().status()
    work.git("reset", "--quiet", "--hard", "HEAD~1")
    work.git("reflog", "expire", "--expire=now", "--all")
    work.git("gc", "--quiet", "--prune=now")


def in_files(work):
    return any(WORD in file.read_text() for file in work.segments())


@pytest.mark.parametrize("remove", [amend_it_away, amend_its_line_away, delete_its_branch, rewrite_history])
def test_what_a_commit_once_held_comes_back_only_when_asked_for(sandbox, work, other, remove):
    work.git("switch", "--quiet", "--create", "side")
    sent = work.room("ann").send(WORD)
    work.commit_all()
    remove(work)
    work.project().install_hooks(pre_commit=True)
    work.room("bob").send("An answer", reply_to=sent.id)
    work.commit_all()
    assert "Left out: 1 event" in work.fox("status", "dev").stdout
    if remove is not amend_its_line_away:
        lose_index(work)
    work.room("bob").send("Another", reply_to=sent.id)
    assert "foxroom commit --all" in work.fox("commit").stdout
    work.project().sync()
    assert (in_files(work), WORD in pushed_messages(sandbox), WORD in work.messages()) == (False, False, True)

    made = work.project().commit(everything=True)
    assert (made.restored, made.left_out, in_files(work)) == ([sent.id], 0, True)


@pytest.mark.parametrize("command", ["clean -fdq", "stash -u"])
def test_what_no_commit_held_is_restored_by_foxroom_commit_alone_and_named(work, command):
    work.project().install_hooks(pre_commit=True)
    sent = work.room("ann").send(WORD)
    work.git(*command.split())
    work.room("bob").send("An answer", reply_to=sent.id)
    work.commit_all()
    assert (in_files(work), work.room().status().left_out_events) == (False, 1)
    assert sent.id in work.fox("commit").stdout
    assert (in_files(work), work.room().status().left_out_events) == (True, 0)


def test_a_removed_worktrees_events_are_counted(work):
    side = work.worktree("side")
    side.room("ann").send(WORD)
    work.git("worktree", "remove", "--force", side.path)
    assert (work.project().commit().left_out, work.room().status().left_out_events) == (1, 1)
    work.project().commit(everything=True)
    assert in_files(work)


@pytest.mark.parametrize("index_is_lost", [False, True])
def test_a_deleted_sync_branch_is_refilled_only_by_hand(sandbox, task, work, other, index_is_lost):
    work.room("ann").send(WORD)
    for clone in (work, other):
        clone.project().sync()
    on_remote(sandbox, "branch", "-D", "foxroom-sync")
    for clone in (work, other) if index_is_lost else ():
        lose_index(clone)
    other.room("bob").send("New")
    other.room("bob").tasks.claim(task, sync=True)
    assert pushed_messages(sandbox) == ["New"]
    assert "deleted or rewritten" in other.fox("status", "dev").stdout
    other.project().sync()
    assert (sorted(pushed_messages(sandbox)), other.room().status().sync.dropped) == (["New", WORD], 0)


@pytest.mark.parametrize("is_initialized_in_main", [True, False])
def test_removing_a_worktree_keeps_its_submodules_commits(sandbox, work, is_initialized_in_main):

    sandbox.outside.git("config", "--global", "protocol.file.allow", "always")
    library = sandbox.repository("library")
    library.commit_all("Library")
    work.git("submodule", "--quiet", "add", library.path, "vendor/library")
    work.commit_all()
    sandbox.publish(work)
    main = work if is_initialized_in_main else sandbox.clone()
    side = main.worktree("side")
    side.git("submodule", "--quiet", "update", "--init")
    side.write("vendor/library/work.txt", "A day's work")
    side.git("-C", "vendor/library", "add", "--all")
    side.git("-C", "vendor/library", "commit", "--quiet", "--message", "Work")
    side.commit_all()
    worktrees.remove(find_checkout(str(main.path)), str(side.path))
    main.git("switch", "--quiet", "side")
    main.git("submodule", "--quiet", "update", "--init")
    assert (main.path / "vendor/library/work.txt").read_text() == "A day's work"
