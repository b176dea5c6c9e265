"""A new worktree is ready before its agent starts."""

import os
from pathlib import Path

import pytest
from landings import commit, finish, land, tip, with_check
from sandboxes import Checkout
from stand_in_teams import confined, folder_of, hears, processes, states


@pytest.fixture(autouse=True)
def stand_ins(sandbox):
    with confined(sandbox, "basename", "dirname", "sed", "uname", "mkfifo"):
        yield


def up(work, *words, **how):
    return work.fox("up", *(words or ["api=claude"]), "--worktrees", **how)


def test_it_gets_the_ignored_files_that_are_listed_and_no_others(work):
    commit(work, {".gitignore": ".env\n*.pem\nbuild\n", ".worktreeinclude": ".env\nkeys/\ndraft.txt\n.token\n"})
    work.write(".gitignore", ".env\n*.pem\nbuild\n.token\n")
    for name in (".env", "deep/.env", "keys/a b.pem", "build/out", "draft.txt", ".token"):
        work.write(name, name).chmod(0o600)
    assert "does not get .token" in up(work).stderr
    api = Checkout(work.sandbox, folder_of(work, "api"))
    others = [
        name for name in api.git("ls-files", "-z", "--others").split("\0") if not name.startswith((".cl", ".fox"))
    ]
    assert (others, (api.path / ".env").stat().st_mode & 0o777) == ([".env", "deep/.env", "keys/a b.pem", ""], 0o600)


def test_hooks_in_an_ignored_folder_work_there_and_a_failing_one_stops_nothing(work, task):
    work.write(".husky/_/.gitignore", "*\n")
    work.write(".husky/_/post-checkout", "#!/bin/sh\necho no node_modules >&2; exit 1\n").chmod(0o755)
    work.git("config", "core.hooksPath", ".husky/_")
    work.fox("hooks", "install")
    work.commit_all()
    assert "no node_modules" in up(work).stderr
    api = Checkout(work.sandbox, folder_of(work, "api"))
    commit(api, {"a.txt": "one\n"}, f"Work\n\nCloses-Task: {task}")
    assert work.task(task).status == "completed"


def test_set_ups_run_at_once_before_the_agents_and_each_has_a_number_of_its_own(sandbox, work):
    work.run("mkfifo", meeting := sandbox.root / "meeting")
    meet = f'if [ "$FOXROOM_WORKTREE_NUMBER" = 1 ]; then echo >{meeting}; else cat {meeting}; fi'
    setup = f"{meet}; [ ! -e ~/turns-api ] && echo $FOXROOM_WORKTREE_NUMBER >>number"
    assert up(work, "api=claude", "ui=claude", "--setup", setup).stderr.count("Setting up ") == 2
    work.fox("down")
    work.fox("up")
    numbers = {name: (folder_of(work, name) / "number").read_text() for name in ("api", "ui")}
    assert sorted(numbers.values()) == ["1\n", "2\n"]
    environments = [
        Path(f"/proc/{pid}/environ").read_text() for pid, line in processes(sandbox).items() if "bin/claude" in line
    ]
    for name, number in numbers.items():
        [its_own] = [text for text in environments if f"FOXROOM_ACTOR={name}\0" in text]
        assert f"FOXROOM_WORKTREE_NUMBER={number.strip()}\0" in its_own


def test_a_failing_set_up_shows_its_output_starts_no_agent_and_runs_again(work):
    assert "no registry" in up(work, "api=claude", "--setup", "touch half; echo no registry; exit 1", expect=1).stderr
    assert states(work) == {}
    up(work, "api=claude", "--setup", "touch whole")
    assert (folder_of(work, "api") / "whole").exists()


def test_the_folder_and_the_prefix_are_settings(work):
    work.git("config", "foxroom.worktrees", ".trees")
    work.git("config", "foxroom.branchPrefix", "agents/")
    up(work)
    api = Checkout(work.sandbox, folder_of(work, "api"))
    assert (api.path, api.git("branch", "--show-current")) == (work.path / ".trees/api", "agents/api\n")
    assert ".trees" not in work.git("status", "--porcelain")
    work.git("config", "foxroom.branchPrefix", "no good/")
    assert "branchPrefix" in up(work, "ui=claude", expect=2).stderr


def test_an_old_branch_is_not_reused_in_silence(work):
    work.git("branch", "docs")
    commit(work, {"a.txt": "one\n"})
    assert "old branch docs, which is 0 ahead of today's code and 1 behind" in up(work, "docs=claude").stderr


def test_where_work_lands_a_worktree_starts_from_the_base(work):
    work.git("switch", "--quiet", "--create", "mine")
    commit(work, {"a.txt": "one\n"})
    up(work, "api=claude", "--land")
    assert tip(work, "api") == tip(work, "main")


def with_a_submodule(sandbox, outer, inner):
    sandbox.outside.git("config", "--global", "protocol.file.allow", "always")
    outer.git("submodule", "add", "--quiet", inner.path, "lib")
    outer.commit_all()


def test_it_gets_its_submodules(sandbox, work):
    commit(library := sandbox.repository("library"), {"lib.txt": "one\n"})
    with_a_submodule(sandbox, work, library)
    up(work)
    assert (folder_of(work, "api") / "lib/lib.txt").exists()


@pytest.mark.parametrize("layout", ["submodule", "hidden bare", "bare", "odd name"])
def test_any_layout_works(sandbox, work, layout):
    if layout == "submodule":
        with_a_submodule(sandbox, sandbox.repository("shop"), work)
        place, beside = "shop/lib", "shop-lib.worktrees"
    elif layout == "odd name":
        place, beside = "my $hop 'é'", "my $hop 'é'.worktrees"
        os.rename(work.path, sandbox.root / place)
    else:
        bare, place, beside = "shop/.bare" if layout == "hidden bare" else "shop.git", "shop/main", "shop.worktrees"
        sandbox.outside.git("clone", "--quiet", "--bare", "work", bare)
        sandbox.outside.git("-C", bare, "worktree", "add", "--quiet", sandbox.root / place, "main")
    home = Checkout(sandbox, sandbox.root / place)
    up(home)
    api = Checkout(sandbox, folder_of(home, "api"))
    home.room().send("Look at the cache", to="api")
    hears(home, "api", "Look at the cache")
    with_check(home, "true")
    id, _ = finish(home, "ann")
    assert (api.path, land(api)) == (sandbox.root / beside / "api", {id: "landed"})
    assert ((home.path / "ann.txt").exists(), home.tracked_changes()) == (True, [])
