"""A program under `foxroom pane serve` behaves as it would without."""

import os
import select
import shlex
import signal
import stat
import subprocess
import sys

import pytest
import wrapping
from panes import press, shell
from sandboxes import PATIENCE, wait_for
from wrapping import SERVE, Recording, pid_of

from foxroom.terminals.processes import find_process

wrappers = wrapping.wrappers
pytestmark = pytest.mark.usefixtures("wrappers")
AS_BOB = (*SERVE, "--as", "bob", "--")


def shell_in(work):
    pane = shell(work.sandbox)
    press(pane, f"cd {work.path}; clear", "Enter")
    return pane


def shows(pane, text, times=1):
    wait_for(lambda: pane.screen.count(text) >= times, f"{text!r} on the screen")


def test_the_program_has_a_terminal_an_identity_and_its_own_exit_code_and_errors(work):
    script = 'test -t 0 && test -t 1 && echo "$FOXROOM_ACTOR $FOXROOM_ROOM $1"; echo oops >&2; exit 7'
    done = work.run(*AS_BOB, "sh", "-c", script, "sh", "--json", expect=7)
    assert (done.stdout, done.stderr) == ("bob dev --json\n", "oops\n")


def test_piped_bytes_arrive_as_they_are_and_every_reader_sees_their_end(work):
    data = bytes(range(128)) * 300 + b"x" * 50_000 + "\n\u00e9 with no newline".encode()
    assert work.run(*AS_BOB, "sh", "-c", "cat; cat; echo .", stdin=data).stdout == data.decode() + ".\n"
    assert "42" in work.run(*AS_BOB, "bash", "--norc", "-i", stdin="echo $((6 * 7))\n").stdout


def test_large_output_is_whole_and_a_reader_that_leaves_ends_the_program(work):
    assert work.run(*AS_BOB, "seq", "300000").stdout.split("\n")[:-1] == [str(n) for n in range(1, 300_001)]
    done = work.run("bash", "-c", f'{shlex.join(AS_BOB)} yes | head -1; echo "${{PIPESTATUS[0]}}"')
    assert done.stdout == f"y\n{128 + signal.SIGPIPE}\n"


def test_closed_and_extra_descriptors_do_no_harm(work):
    command = shlex.join([*AS_BOB, "sh", "-c", "echo lost; cat; echo kept >&3"])
    assert work.run("sh", "-c", f"{command} 3>&1 <&- >&-").stdout == "kept\n"


def test_it_dies_by_the_signal_that_the_program_died_by(work):
    work.run(*AS_BOB, "sh", "-c", "kill -9 $$", expect=-signal.SIGKILL)


def test_a_program_that_cannot_run_is_reported(work):
    assert "was not found" in work.run(*AS_BOB, "no-such-program", expect=2).stderr
    work.write("broken", "#!/no/such/interpreter\n").chmod(0o755)
    assert "./broken" in work.run(*AS_BOB, "./broken", expect=1).stderr
    assert not list(work.sandbox.root.glob("foxroom-*/*.sock"))


def test_signals_reach_a_program_whose_output_nobody_reads(work, wrappers):
    with subprocess.Popen([*AS_BOB, "yes"], cwd=work.path, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        try:
            program = wrappers.bound().inner_pid
            wait_for(lambda: select.select([process.stdout], [], [], 0)[0], "some output")
            assert work.project("ann").mux.read("bob", 2).lines == ["y", "y"]
            process.terminate()
            wait_for(lambda: find_process(program) is None, "the program to end")
            process.stdout.read()
            assert process.wait(PATIENCE) == -signal.SIGTERM
        finally:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_the_socket_is_private_and_goes_with_the_program(work, wrappers, number):
    process, binding = wrappers.in_the_background("sleep", "600"), wrappers.bound()
    assert stat.S_IMODE(os.stat(os.path.dirname(binding.endpoint)).st_mode) == 0o700
    process.send_signal(number)
    assert process.wait(PATIENCE) == -number
    wait_for(lambda: not os.path.exists(binding.endpoint) and not find_process(binding.inner_pid), "both to go")


def test_under_nohup_it_outlives_a_hangup_and_still_ends_on_request(work, wrappers):
    deaf = ["sh", "-c", f"trap '' HUP; exec {shlex.join([*AS_BOB, 'sleep', '600'])}"]
    process = subprocess.Popen(deaf, cwd=work.path, env=work.sandbox.environment, stdin=subprocess.DEVNULL)
    try:
        binding = wrappers.bound()
        process.send_signal(signal.SIGHUP)
        work.fox("mux", "read", "bob", "--as", "ann")
        assert process.poll() is None
        assert work.json("agent", "stop", "bob")["state"] == "stopped"
        assert process.wait(PATIENCE) == -signal.SIGTERM
        assert not find_process(binding.inner_pid)
    finally:
        process.terminate()


def test_keys_size_and_ctrl_c_pass_and_the_terminal_is_left_as_it_was(work, wrappers):
    pane = shell_in(work)
    script = (
        "import os, signal\n"
        "show = lambda *_: os.write(1, b'size %dx%d\\n' % os.get_terminal_size()[:])\n"
        "signal.signal(signal.SIGWINCH, show), show()\n"
        "print(input().upper()), input()\n"
    )
    command = shlex.join([*AS_BOB, sys.executable, str(work.write("sized.py", script))])
    press(pane, f"was=$(stty -g); {command}", "Enter")
    shows(pane, "size 250x60")
    work.sandbox.tmux("resize-window", "-t", pane.id, "-x", "100", "-y", "40")
    shows(pane, "size 100x40")
    press(pane, "h\u00e9x", "BSpace", "y", "Enter")
    shows(pane, "H\u00c9Y")
    press(pane, "C-c")
    shows(pane, "KeyboardInterrupt")
    wait_for(lambda: not find_process(pid_of(wrappers.bound().wrapper)), "the wrapper to end")
    press(pane, '[ "$was" = "$(stty -g)" ] && echo as\\ before', "Enter")
    shows(pane, "as before")


def test_ctrl_z_gives_the_shell_back_and_fg_or_kill_work(work, wrappers):
    pane, program = shell_in(work), Recording(work.sandbox, "bob")
    press(pane, shlex.join([*AS_BOB, *program.command]), "Enter")
    wait_for(program.log.exists, "the program")
    binding = wrappers.bound()
    press(pane, "C-z")
    shows(pane, "Stopped")
    assert find_process(binding.inner_pid).is_stopped
    press(pane, "fg", "Enter")
    wait_for(lambda: not find_process(binding.inner_pid).is_stopped, "the program to go on")
    press(pane, "back", "Enter")
    wait_for(lambda: program.typed == "back\n", "the line")
    press(pane, "C-z")
    shows(pane, "Stopped", 2)
    press(pane, "kill %1", "Enter")
    wait_for(lambda: not find_process(pid_of(binding.wrapper)), "the wrapper to end")


def test_redirected_output_has_no_echo_and_no_carriage_returns(work, wrappers):
    pane = shell_in(work)
    press(pane, f"{shlex.join(AS_BOB)} head -1 > out", "Enter")
    assert wrappers.bound().pane_id == ""  # that pane does not show the program
    press(pane, "hello", "Enter")
    shows(pane, "hello\nready>")
    assert (work.path / "out").read_bytes() == b"hello\n"


def test_closing_the_terminal_ends_the_program(work, wrappers):
    pane, binding = wrappers.in_a_pane("sleep", "600"), wrappers.bound()
    work.sandbox.tmux("kill-pane", "-t", pane.id)
    wait_for(lambda: not find_process(binding.inner_pid) and not os.path.exists(binding.endpoint), "both to go")
