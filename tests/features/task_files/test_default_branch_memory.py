"""A process asks git about the default branch once, and again whenever the answer may have changed."""

from foxroom.git.checkout import find_checkout
from foxroom.git.refs import default_branch


def test_git_is_not_asked_twice(work, monkeypatch):
    checkout = find_checkout(str(work.path))
    tip = work.git("rev-parse", "HEAD").strip()
    default_branch(checkout)
    monkeypatch.setenv("PATH", "")
    assert default_branch(checkout) == {"refs/heads/main": tip}


def test_a_commit_a_new_remote_and_its_new_head_are_each_seen(sandbox, work):
    checkout = find_checkout(str(work.path))
    default_branch(checkout)
    work.commit_all()
    tip = work.git("rev-parse", "HEAD").strip()
    assert default_branch(checkout) == {"refs/heads/main": tip}
    sandbox.publish(work)
    work.git("remote", "rename", "origin", "upstream")
    assert default_branch(checkout) == {"refs/heads/main": tip, "refs/remotes/upstream/main": tip}
    work.git("push", "--quiet", "upstream", "main:trunk")
    work.git("remote", "set-head", "upstream", "trunk")
    assert default_branch(checkout) == {"refs/remotes/upstream/trunk": tip}
