"""kill -9 loses and doubles nothing, and the next command works. benchmarks/kills.py does far more of the same."""

import os
import signal
from itertools import islice
from random import Random

import pytest
from fault_injection import KILL, KILL_GROUP, launcher
from interrupted_commands import ORDEALS, Send
from remotes import pushed_messages, script


@pytest.fixture
def launch(sandbox):
    with launcher(sandbox) as launch:
        yield launch


def test_a_send_at_every_step(work, launch):
    outcomes = list(Send(work, launch).at_every_step(KILL))
    assert len(outcomes) > 10
    assert all(outcome.was_killed for outcome in outcomes)


@pytest.mark.parametrize("kind", ORDEALS, ids=lambda kind: kind.__name__)
def test_a_sample_of_steps(work, launch, kind):
    ordeal, random = kind(work, launch), Random(9)
    for fault in (KILL, KILL_GROUP):
        assert len(list(islice(ordeal.at_random_steps(fault, random), 3))) == 3
    work.git("fsck", "--no-dangling")


def commit_with_a_hook_that_signals(work, launch, number, then="true"):
    """To Foxroom's process group, while git holds the index's lock."""
    work.room("ann").send("precious")
    script(work.path / ".git/hooks/pre-commit", f'rm "$0"; kill -{number} -$(cat ../group); {then}')
    code = "import os, foxroom; open('../group', 'w').write(str(os.getpgrp()))"
    committing = f"{code}\ntry: foxroom.Project().commit()\nexcept KeyboardInterrupt: os._exit(130)"
    return launch(work, committing)


def test_a_commit_that_is_killed_with_its_group_leaves_git_unlocked(work, launch):
    assert commit_with_a_hook_that_signals(work, launch, signal.SIGKILL.value).was_killed
    work.commit_all()


def test_an_interrupted_commit_takes_git_and_its_hook_along(work, launch):
    head = work.git("rev-parse", "HEAD")
    assert commit_with_a_hook_that_signals(work, launch, signal.SIGINT.value, f"tail -f {os.devnull}").code == 130
    assert work.git("rev-parse", "HEAD") == head
    work.commit_all()


def test_a_kill_while_a_refused_commit_is_undone_leaves_the_users_files_staged(work, launch):
    script(work.path / ".git/hooks/pre-commit", "exit 1")
    work.write("app.py", "staged")
    work.git("add", "app.py")
    work.room("ann").send("precious")
    dying_once_it_has_started = """\
import os, subprocess, foxroom
talk = subprocess.Popen.communicate
subprocess.Popen.communicate = lambda git, *given: os.kill(os.getpid(), 9) if "reset" in git.args else talk(git, *given)
foxroom.Project().commit()
"""
    assert launch(work, dying_once_it_has_started).was_killed
    assert work.git("diff", "--cached", "--name-only") == "app.py\n"


@pytest.mark.parametrize("ref", ["sync", "scratch"])
def test_a_sync_clears_the_lock_that_a_killed_git_left_on_its_ref(sandbox, work, other, ref):
    other.room("ann").send("theirs")
    other.project().sync()
    work.room("ann").send("ours")
    lock = work.write(f".git/refs/foxroom/{ref}.lock", "")
    work.project().sync()
    assert (pushed_messages(sandbox), lock.exists()) == (["ours", "theirs"], False)
