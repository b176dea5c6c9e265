"""Installing the post-commit hook beside whatever is there, and taking it out again."""

import os
import sys

import pytest

NOTE = 'echo "$(basename "$0")" >> ran.log'


def script(work, name, text):
    file = work.write(name, text)
    file.chmod(0o755)
    return file


def python_hook(work, folder=".git/hooks"):
    work.write(f"{folder}/word.txt", "post-commit\n")
    code = "import pathlib\nword = pathlib.Path(__file__).with_name('word.txt').read_text()\n"
    script(work, f"{folder}/post-commit", f"#!{sys.executable}\n{code}open('ran.log', 'a').write(word)\n")


def symlinked_hook(work):
    script(work, "scripts/dispatch", f"#!/bin/sh\n{NOTE}\n")
    (work.path / ".git/hooks/post-commit").symlink_to("../../scripts/dispatch")


def husky(work):
    runner = 'theirs="$(dirname "$(dirname "$0")")/$(basename "$0")"\n[ -f "$theirs" ] || exit 0\n'
    work.write(".husky/_/h", f'{runner}sh -e "$theirs"\nexit $?\n')
    work.write(".husky/_/.gitignore", "*")
    script(work, ".husky/_/post-commit", '#!/usr/bin/env sh\n. "$(dirname "$0")/h"')
    work.write(".husky/post-commit", f"{NOTE}\n")
    work.git("config", "core.hooksPath", ".husky/_")


def shared_hooks_path(work):
    python_hook(work, "../my hooks")
    work.git("config", "--global", "core.hooksPath", "~/my hooks")


def linked_hooks_folder(work):
    python_hook(work, "githooks")
    (work.path / ".git/hooks").rename(work.path / ".git/sample-hooks")
    (work.path / ".git/hooks").symlink_to("../githooks")


THEIRS = {
    "a shell hook that exits early": lambda work: script(
        work, ".git/hooks/post-commit", f"#!/bin/bash -eu\n{NOTE}\nexit 1\necho never"
    ),
    "a hook with no shebang": lambda work: script(work, ".git/hooks/post-commit", f"{NOTE}\n"),
    "a Python hook": python_hook,
    "a symlinked hook": symlinked_hook,
    "husky": husky,
    "core.hooksPath": shared_hooks_path,
    "a linked hooks folder": linked_hooks_folder,
}


def snapshot(work):
    """Every file, link and folder that installing might touch."""

    def content(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    changing = {".foxroom", "foxroom", "objects", "refs", "logs", "HEAD", "index", "COMMIT_EDITMSG", "ran.log"}
    paths = [path for path in work.sandbox.root.rglob("*") if changing.isdisjoint(path.parts)]
    return {path: (path.lstat().st_mode, content(path)) for path in paths}


def commit_closing_a_task(work):
    work.git("switch", "--quiet", "-C", "fix")  # on the default branch, a trailer counts without the hook
    task = work.room("lead").tasks.add("Audit")
    work.git("commit", "--allow-empty", "--message", f"Fix it\n\nCloses-Task: {task.id}")
    return work.task(task.id).status


def test_with_no_hook_there(work):
    before = snapshot(work)
    assert [work.json("hooks", "install")[0]["action"] for _ in range(2)] == ["created", "unchanged"]
    assert commit_closing_a_task(work) == "completed"
    assert [work.json("hooks", "uninstall")[0]["action"] for _ in range(2)] == ["removed", "absent"]
    assert snapshot(work) == before
    assert commit_closing_a_task(work) == "pending"


@pytest.mark.parametrize("theirs", THEIRS)
def test_their_hook_still_runs_and_uninstall_restores_every_byte(work, theirs):
    THEIRS[theirs](work)
    before = snapshot(work)
    assert [work.project().install_hooks()[0].action for _ in range(2)] == ["chained", "unchanged"]
    assert commit_closing_a_task(work) == "completed"
    assert (work.path / "ran.log").read_text() == "post-commit\n"
    assert work.project().uninstall_hooks()[0].action == "restored"
    assert snapshot(work) == before


def test_init_moves_the_block_to_where_husky_leaves_it_alone(work):
    work.project().install_hooks()
    block = (work.path / ".git/hooks/post-commit").read_text().split("\n", 2)[2]
    husky(work)
    generated = work.path / ".husky/_/post-commit"
    as_husky_writes_it = generated.read_text()
    generated.write_text(as_husky_writes_it.replace("\n", f"\n{block}", 1))
    assert [(finding.kind, finding.fix) for finding in work.project().doctor()] == [("git_hook", "foxroom init")]
    work.project().init()
    assert (generated.read_text(), work.project().doctor()) == (as_husky_writes_it, [])
    assert commit_closing_a_task(work) == "completed"


def test_a_worktree_where_husky_has_not_run_is_told_so_and_rewrites_task_files(work, task):
    husky(work)
    script(work, ".husky/_/pre-commit", (work.path / ".husky/_/post-commit").read_text())
    work.project().install_hooks(pre_commit=True)
    work.commit_all()
    tree = work.worktree("tree")
    assert {finding.fix for finding in tree.project().doctor()} == {"npx husky"}
    tree.room("ann").tasks.claim(task)
    assert "owner: ann" in tree.task_file(task).read_text()


def test_a_disabled_hook_stays_disabled(work):
    work.write(".git/hooks/post-commit", f"#!/bin/sh\n{NOTE}\n")
    before = snapshot(work)
    work.project().install_hooks()
    assert commit_closing_a_task(work) == "completed"
    assert not (work.path / "ran.log").exists()
    work.project().uninstall_hooks()
    assert snapshot(work) == before


def test_lines_that_the_user_adds_to_our_hook_outlive_it(work):
    work.project().install_hooks()
    hook = work.path / ".git/hooks/post-commit"
    hook.write_text(f"{hook.read_text()}{NOTE}\n")
    work.project().uninstall_hooks()
    assert commit_closing_a_task(work) == "pending"
    assert (work.path / "ran.log").read_text() == "post-commit\n"


def test_installing_over_a_replaced_hook_does_not_destroy_the_one_set_aside(work):
    python_hook(work)
    hook = work.path / ".git/hooks/post-commit"
    first = hook.read_bytes()
    work.project().install_hooks()
    script(work, ".git/hooks/post-commit", f"#!{sys.executable}\nprint('another manager')\n")
    second = hook.read_bytes()
    assert "hooks.before-foxroom/post-commit" in work.fox("hooks", "install", expect=3).stderr
    assert (hook.read_bytes(), (work.path / ".git/hooks.before-foxroom/post-commit").read_bytes()) == (second, first)


def test_install_says_when_it_changed_a_tracked_hook(work):
    script(work, ".githooks/post-commit", "#!/bin/sh\ntrue\n")
    work.git("config", "core.hooksPath", ".githooks")
    work.commit_all()
    assert "Git tracks that file" in work.fox("hooks", "install").stdout
    assert sys.executable not in (work.path / ".githooks/post-commit").read_text()


def test_a_shared_hook_is_silent_in_a_repository_without_foxroom(sandbox, work):
    work.git("config", "--global", "core.hooksPath", "~/hooks")
    work.project().install_hooks()
    done = sandbox.repository("plain").run("git", "commit", "-q", "--allow-empty", "-m", "Closes-Task: abcd")
    assert done.stdout + done.stderr == ""
