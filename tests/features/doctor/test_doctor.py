"""`foxroom doctor` finds nothing in a sound clone, and each fix that it gives clears its finding."""

import json
import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from confinement import held_to_permissions
from editing import commit, edit
from panes import listener
from remotes import offline, script
from sandboxes import message, wait_for

import foxroom

CONFIG = ".foxroom/config.yaml"


def cure(checkout, *kinds, env=None):
    """Runs the fixes as a user would paste them."""
    found = examined(checkout, env)
    assert [finding["kind"] for finding in found] == list(kinds), found
    for finding in found:
        checkout.run("sh", "-c", finding["fix"], env=env)
    assert examined(checkout, env) == []


def examined(checkout, env=None):
    if env and "PATH" in env:
        return json.loads(
            checkout.run(sys.executable, "-m", "foxroom", "doctor", "--json", env=env, expect=None).stdout
        )
    return foxroom.to_data(checkout.project().doctor())


def editor(checkout, expression):
    return {"EDITOR": str(script(checkout.sandbox.root / "editor", f'sed -i.old \'{expression}\' "$1"; rm "$1.old"'))}


@pytest.fixture
def bare_path(sandbox):
    """As an editor or a git client has it: without the folder that Foxroom is installed in."""
    folders = sandbox.environment["PATH"].split(os.pathsep)
    return {"PATH": os.pathsep.join(folder for folder in folders if not Path(folder, "foxroom").exists())}


@pytest.mark.parametrize("options", [[], ["--team"], ["--history", "local"]], ids=" ".join)
def test_before_init_it_says_so_and_after_it_all_is_well(sandbox, options):
    work = sandbox.repository()
    assert "  fix: foxroom init\n" in work.fox("doctor", expect=1).stdout
    work.fox("init", *options)
    assert work.fox("doctor").stdout == "All is well.\n"


def test_everyday_use_is_no_finding(sandbox, task, work, other):
    assert other.json("doctor") == []
    work.project().install_hooks(pre_commit=True)
    work.project().setup("claude")
    work.room("ann").send("Not committed yet", to="bob")
    edit(work, task, title="Edited by hand")
    with (work.state_folder / "journal").open("ab") as journal:
        journal.write(b'event\tdev\t.\t{"torn')
    assert examined(work) == examined(work.worktree("side")) == []
    commit(other, f"Done\n\nCloses-Task: {task}")
    other.git("push", "--quiet")
    assert examined(sandbox.clone()) == []


def test_a_config_that_stops_every_command(work):
    work.write(CONFIG, "format: 1\nsync: sometimes\n")
    (finding,) = work.json("doctor", expect=1)
    assert "sync cannot be 'sometimes'" in finding["cause"]
    cure(work, "config")
    work.write(CONFIG, "format: 1\nsync: sometimes\n")
    work.commit_all()
    cure(work, "config", env=editor(work, "s/sometimes/manual/"))


@pytest.mark.parametrize("name", ["journal", "index.sqlite", "lock"])
def test_a_store_that_cannot_be_opened(work, name):
    (work.state_folder / name).unlink()
    (work.state_folder / name).mkdir()
    cure(work, "store")


def test_a_damaged_journal_loses_nothing_to_its_fix(work):
    work.room("ann").send("precious")
    work.git("clean", "-fdx")
    journal = work.state_folder / "journal"
    journal.write_bytes(journal.read_bytes().replace(b'precious"', b"\0" * 9))
    cure(work, "journal", "unplaced")
    assert work.messages() == ["precious"]


def test_damage_to_a_part_of_the_index_that_no_read_has_met(work):
    index = work.state_folder / "index.sqlite"
    with closing(sqlite3.connect(index)) as database:
        ((page, size),) = database.execute(
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'trailers'"
        )
    with index.open("r+b") as file:
        file.seek((page - 1) * size + 7)
        file.write(b"\x30")  # its count of fragmented bytes
    cure(work, "index")


def test_damaged_files(task, work):
    work.task_file(task).write_text("title: [\n")
    cure(work, "damaged")
    segment = work.add_segment("from another's program", message("whole1", "Whole"))
    segment.write_text(segment.read_text() + "garbage\n")
    cure(work, "damaged", env=editor(work, "/garbage/d"))
    assert work.messages() == ["Whole"]


def test_a_strangers_file(work, other):
    other.add_segment("strange", message("strange1", "Hello"))
    commit(other, "Please merge", by="mallory")
    other.git("push", "--quiet", "origin", "HEAD:refs/pull/1/head")
    work.git("fetch", "--quiet", "origin", "pull/1/head:pr")
    work.git("switch", "pr")
    cure(work, "held")


def test_events_that_only_the_journal_holds(work):
    work.room("ann").send("cleaned away")
    work.git("clean", "-fdx")
    cure(work, "unplaced")
    side = work.worktree("side")
    side.room("ann").send("last words")
    work.git("worktree", "remove", "--force", side.path)
    cure(work, "unplaced")


@pytest.mark.parametrize("path", [".git/foxroom", ".git/foxroom/journal", ".foxroom/rooms/dev"])
def test_what_cannot_be_written(work, path):
    work.run("chmod", "-R", "a-w", path)
    (finding,) = json.loads(held_to_permissions(work, "foxroom", "doctor", "--json", expect=1).stdout)
    assert finding["kind"] == "permissions"
    held_to_permissions(work, "sh", "-c", f"{finding['fix']} && foxroom doctor")


def test_a_sync_that_failed(work, other):
    with offline(work):
        work.fox("sync", expect=1)
    cure(work, "sync")


def test_the_merge_driver(work, bare_path):
    work.git("config", "--remove-section", "merge.foxroom")
    cure(work, "driver")
    (work.path / ".foxroom/.gitattributes").unlink()
    cure(work, "driver")
    moved = work.git("config", "merge.foxroom.driver").strip().replace(sys.executable, "/gone/python")
    work.git("config", "merge.foxroom.driver", moved)
    assert examined(work) == []
    cure(work, "driver", env=bare_path)


def test_git_hooks_that_cannot_run(work, bare_path):
    work.project().install_hooks(pre_commit=True)
    (work.path / ".git/hooks/post-commit").chmod(0o644)
    cure(work, "git_hook")
    script(work.path / ".git/hooks/pre-commit", "echo another tool wrote this")
    cure(work, "git_hook")
    work.git("config", "core.hooksPath", ".husky")
    cure(work, "git_hook", "git_hook")
    work.git("config", "foxroom.python", shutil.which("false"))  # as when it has been uninstalled from there
    cure(work, "git_hook", "git_hook")
    work.git("config", "foxroom.python", "/gone/python")
    cure(work, "git_hook", "git_hook", env=bare_path)


@pytest.mark.parametrize("mcp", [False, True])
def test_an_agents_settings_that_cannot_run(work, bare_path, mcp):
    work.project().setup("claude", mcp=mcp)
    work.git("config", "foxroom.program", "/gone/foxroom")
    cure(work, "agent_hook", env=bare_path)
    settings = work.path / (".mcp.json" if mcp else ".claude/settings.json")
    settings.write_text(f"<<<<<<< ours\n{settings.read_text()}")
    cure(work, "agent_hook", env=editor(work, "/<<<<<<</d"))


def test_a_pane_with_no_loop_a_suspended_loop_and_a_pane_that_is_gone(sandbox, work):
    sandbox.pane("cat")  # keeps the server up
    pane = listener(work)
    try:
        cure(work, "loop")
        os.kill(work.project().loop_status().pid, signal.SIGSTOP)
        wait_for(lambda: "suspended" in str(examined(work)), "the loop to stop")
        cure(work, "loop")
    finally:
        work.project().stop_loop()
    sandbox.tmux("kill-pane", "-t", pane.id)
    cure(work, "binding")
