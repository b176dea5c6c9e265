"""`foxroom uninstall` leaves a clone as Foxroom found it, and loses nothing."""

import shutil

import pytest
from sandboxes import wait_for
from stand_in_teams import confined, processes, starts


def outside_the_rooms(*checkouts):
    """Every file of the user's and every one of git's that is not about history, and the refs."""
    files = [file for one in checkouts for file in one.path.rglob("*") if file.is_file()]
    files = [file for file in files if not {".git", ".foxroom"} & set(file.parts)]
    git = checkouts[0].path / ".git"
    files += [git / "config", *git.glob("info/*"), *git.glob("hooks*/*"), *git.glob("foxroom*"), *git.glob("refs/fox*")]
    refs = checkouts[0].git("for-each-ref", "--format=%(refname)").split()
    return {str(file): file.is_file() and file.read_bytes() for file in files}, refs


def test_all_that_was_added_goes_and_the_users_own_stays(sandbox):
    work = sandbox.repository()
    work.write("AGENTS.md", "# Our rules\n")
    work.write(".claude/settings.json", '{"model": "opus"}\n')
    work.write(".git/hooks/post-commit", "#!/usr/bin/env python3\nprint('theirs')\n").chmod(0o755)
    work.commit_all()
    sandbox.publish(work)
    tree = work.worktree("tree")
    before = outside_the_rooms(work, tree)
    for line in ("init --team", "create dev", "hooks install --pre-commit", "token add", "sync", "loop start"):
        work.fox(*line.split())
    try:
        for cli in ("claude", "codex", "gemini"):
            work.fox("setup", cli)
            work.fox("setup", cli, "--mcp")
        installed = outside_the_rooms(work, tree)
        assert "Would be stopped: the loop" in work.fox("uninstall", "--dry-run").stdout
        foretold = work.json("uninstall", "--dry-run")
        assert outside_the_rooms(work, tree) == installed != before
        done = work.json("uninstall")
        assert {"id": "the loop", "action": "stopped", "why": None} in done
        for told in (foretold, done):
            hooks = {one["id"].rpartition("/hooks/")[2]: one["action"] for one in told if "/hooks/" in one["id"]}
            assert hooks == {"post-commit": "cleaned", "pre-commit": "removed"}
    finally:
        if work.state_folder.exists():
            work.fox("loop", "stop")
    files, refs = outside_the_rooms(work, tree)
    assert (files, [ref for ref in refs if ref != "refs/remotes/origin/foxroom-sync"]) == before
    assert work.fox("uninstall").stdout == "Nothing to remove.\n"
    assert not work.state_folder.exists()


@pytest.mark.parametrize("history", ["code", "sync-branch", "local"])
def test_events_that_only_the_journal_holds_are_written_first(work, history):
    work.project().init(history=history)
    gone = work.worktree("gone")
    gone.room("ann").send("From a worktree that is gone")
    work.git("worktree", "remove", "--force", gone.path)
    work.room("bob").send("From here")
    assert "Saved:" in work.fox("uninstall").stdout
    assert [file.name for file in work.state_folder.glob("*")] == ["local-only"] * (history == "local")
    assert ("timeline" in work.git("status", "--porcelain", "--untracked-files=all")) == (history == "code")
    assert work.messages() == ["From a worktree that is gone", "From here"]


def test_agents_end_and_their_worktrees_stay(sandbox, work):
    with confined(sandbox):
        work.fox("up", "api=claude", "--worktrees")
        starts(work, "api")
        done = {(one["action"], one["id"]) for one in work.json("uninstall")}
        assert done >= {("stopped", "api"), ("stopped", "the loop")}
        (kept,) = (id for action, id in done if action == "kept")
        assert (sandbox.root / kept / "app.py").exists() and not (sandbox.root / kept / ".claude").exists()
        wait_for(
            lambda: not any("foxroom" in line.replace(str(sandbox.root), "") for line in processes(sandbox).values()),
            "all to end",
        )
    assert not work.state_folder.exists()


def test_a_settings_file_that_cannot_be_read_stops_it_before_any_change(work):
    work.fox("hooks", "install")
    work.fox("setup", "gemini")
    settings = work.path / ".gemini/settings.json"
    settings.write_text(settings.read_text() + "}")
    before = outside_the_rooms(work)
    assert "settings.json was left as it is" in work.fox("uninstall", expect=2).stderr
    assert outside_the_rooms(work) == before


def test_it_works_in_a_clone_that_has_the_committed_hooks_and_no_rooms(sandbox, work):
    work.fox("setup", "claude")
    shutil.rmtree(work.path / ".foxroom")
    work.commit_all()
    sandbox.publish(work)
    clone = sandbox.clone()
    clone.fox("uninstall")
    assert sorted(file.name for file in clone.path.iterdir()) == [".git", "app.py"]
    assert not clone.state_folder.exists()
