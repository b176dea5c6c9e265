"""Where users are. What cannot be had here is simulated."""

import sys

import pytest
from sandboxes import wait_for
from stand_in_teams import hears, make_exit, program

from foxroom.agent_clis import agent_running
from foxroom.terminals import processes


def test_claudes_native_install_is_recognised():
    assert agent_running(["/Users/a b/.local/share/claude/versions/2.1.358", "--resume"]).name == "claude"


@pytest.mark.parametrize(("arguments", "code"), [(["status"], 1), (["agent-hook", "claude"], 0)])
def test_windows_gets_a_plain_message_and_a_silent_hook(work, arguments, code):
    script = "import sys, foxroom.__main__ as program; sys.platform = 'win32'; program.main()"
    said = work.run(sys.executable, "-c", script, *arguments, expect=code).stderr
    assert ("WSL" in said) == bool(code)


@pytest.mark.usefixtures("stand_ins")
@pytest.mark.parametrize(("files", "has_it"), [("n->0x1234\\nn/dev/null", False), ("n/dev/ttys004", True)])
def test_with_no_proc_a_helper_on_pipes_is_not_taken_to_have_the_keyboard(sandbox, files, has_it):
    program(sandbox, "lsof", f"printf 'p1\\n{files}\\n'")
    assert processes._has_terminal(2**22 + 1, "/dev/ttys004") == has_it  # no process has that id, so /proc lacks it


@pytest.mark.usefixtures("stand_ins")
def test_sessions_survive_destroy_unattached_and_leave_no_dead_pane(sandbox, work):
    sandbox.outside.write(".tmux.conf", "set -g destroy-unattached on\nset -g remain-on-exit on\n")
    work.fox("up", "api=claude", "ui=claude")
    work.room().send("Look at the cache", to="api")
    hears(work, "api", "Look at the cache")
    make_exit(work, "ui")
    wait_for(lambda: sandbox.tmux("list-panes", "-a", "-F", "#{@name}") == "api", "the dead pane to go")
