"""`foxroom demo`."""

import json
import shutil
import signal
import sys

import pytest
from sandboxes import PATIENCE, wait_for


def test_the_demo_runs_apart_from_the_callers_git_tmux_and_agent(sandbox, work, scratch):
    pane, head = sandbox.keylogger(), work.git("rev-parse", "HEAD")
    inherited = {
        "TMPDIR": str(scratch),
        "TMUX": sandbox.tmux("display-message", "-p", "#{socket_path},#{pid},0"),
        "TMUX_PANE": pane.id,
        "GIT_DIR": str(work.path / ".git"),
        "FOXROOM_ACTOR": "someone-else",
        "CLAUDECODE": "1",
    }
    done = work.fox("demo", env=inherited)
    assert "ok: both clones have the same timeline" in done.stdout
    assert "someone-else" not in done.stdout
    assert sandbox.tmux("list-panes", "-a", "-F", "#{pane_id}") == pane.id
    assert (pane.typed, work.git("rev-parse", "HEAD"), work.git("status", "--porcelain")) == ("", head, "")


@pytest.mark.parametrize("stopping", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_the_demo_cleans_up_when_it_is_stopped(sandbox, scratch, stopping):
    story = "clone.start('foxroom loop', ready='watching'); print('under way', flush=True); clone.show('sleep 600')"
    demo = sandbox.spawn(_short_demo(story), sandbox.root, {**sandbox.environment, "TMPDIR": str(scratch)})
    wait_for(lambda: "under way" in demo.output, "the demo to start its pane and its loop")
    demo.send_signal(stopping)
    assert demo.wait(PATIENCE) == 130
    assert "Traceback" not in demo.output


def test_the_demo_cleans_up_when_a_check_fails(sandbox, scratch):
    story = "clone.start('foxroom loop', ready='watching'); stage.check('pigs fly', False)"
    done = sandbox.outside.run(*_short_demo(story), env={"TMPDIR": str(scratch)}, expect=1)
    assert "this does not hold: pigs fly" in done.stderr


def test_the_demo_needs_no_foxroom_on_path_and_no_short_tmpdir_and_keeps_its_json_apart(sandbox):
    (deep := sandbox.root / ("deep" * 30)).mkdir()
    bare = sandbox.path_with("git", "tmux", "sh")
    done = sandbox.outside.run(*_short_demo("pass"), "--json", env={"TMPDIR": str(deep), **bare})
    assert json.loads(done.stdout) == {"id": "demo", "passed": True}
    assert "stand-in: ready" in done.stderr


def test_without_tmux_the_demo_says_how_to_get_it(sandbox):
    bare = sandbox.path_with("git")
    (sandbox.root / "bare/dnf").symlink_to(shutil.which("false"))
    done = sandbox.outside.run(sys.executable, "-m", "foxroom", "demo", env=bare, expect=1)
    assert done.stdout == "" and done.stderr.endswith("run this again: sudo dnf install tmux\n")


def _short_demo(ending):
    """The demo's own opening, with a pane, and then another ending."""
    program = f"""\
from foxroom.cli import main
from foxroom.demo import stage, tour
def story(scene):
    clone, _ = tour.open_a_room(scene)
    clone.open_pane(*tour.STAND_IN).show_once_it_says("ready")
    {ending}
tour.story = story
main.main()
"""
    return [sys.executable, "-c", program, "demo"]
