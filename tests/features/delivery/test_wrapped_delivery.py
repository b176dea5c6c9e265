"""Messages for a program under `foxroom pane serve`."""

import json
import os
import signal
import socket
import time

import stand_in_agent
import wrapping
from panes import delivering, lines_until, press, settle, texts_until
from sandboxes import wait_for
from wrapping import SERVE, Recording, pid_of

from foxroom.terminals.processes import find_process, foreground
from foxroom.terminals.wrapped import WrappedTerminal

wrappers = wrapping.wrappers
TYPE_INTO = ("--type-into",)


def stop(binding):
    os.kill(pid_of(binding.wrapper), signal.SIGSTOP)
    wait_for(lambda: find_process(pid_of(binding.wrapper)).is_stopped, "the wrapper to stop")


def turns(work, count):
    wait_for(lambda: len(stand_in_agent.logged(work.sandbox, "bob", "turn")) >= count, f"{count} turns")
    return stand_in_agent.logged(work.sandbox, "bob", "turn")


def test_an_agent_with_no_multiplexer_gets_a_message_but_not_at_a_dialog(work, wrappers):
    stand_in_agent.install(work.sandbox)
    wrappers.in_the_background("claude")
    mux = work.project("ann").mux
    with delivering(work) as traces:
        trace = traces.wait(work.room("ann").send("Please ASK first", to="bob"))
        assert (trace.binding.transport_kind, trace.fallback_attempted) == ("socket", False)
        traces.wait(second := work.room("ann").send("And then this", to="bob"), "skipped", "dialog")
        mux.read("bob")
        mux.keys("bob", "Escape")
        traces.wait(second)
    assert ["And then this" in turn for turn in turns(work, 2)] == [False, True]
    assert stand_in_agent.logged(work.sandbox, "bob", "answer") == []


def test_a_pane_that_only_passed_its_variables_on_is_not_taken_for_the_programs_screen(work, wrappers):
    stand_in_agent.install(work.sandbox)
    other = work.sandbox.pane("claude")
    server = work.sandbox.tmux("display", "-p", "#{socket_path},#{pid},0")
    work.start(*SERVE[1:], "--as", "bob", "claude", env={"TMUX": server, "TMUX_PANE": other.id})
    assert wrappers.bound().pane_id == ""


def test_a_wrapped_shell_is_shown_a_message_and_never_runs_it(work, wrappers):
    assert "is a shell" in work.run(*SERVE, "--as", "bob", "--type-into", "bash", "--norc", expect=3).stderr
    pane = wrappers.in_a_pane("bash", "--norc")
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("; touch ran", to="bob"), "skipped", "shell")
    settle(pane)
    assert "; touch ran" in pane.screen
    assert not (work.path / "ran").exists()


def test_the_rest_of_a_long_paste_does_not_reach_the_shell_that_comes_back(work, wrappers):
    pane, binding = wrappers.in_a_pane("bash", "--norc"), wrappers.bound()
    press(pane, "sleep 600", "Enter")
    wait_for(lambda: getattr(foreground(binding.inner_pid, binding.inner_tty), "program", "") == "sleep", "sleep")
    wait_for(lambda: WrappedTerminal(binding.endpoint).obstacle is None, "the typing to be over")
    terminal = WrappedTerminal(binding.endpoint)
    terminal.paste("# padding\n" * 20_000 + "touch ran\n")
    os.kill(foreground(binding.inner_pid, binding.inner_tty).pid, signal.SIGTERM)
    wait_for(lambda: "Terminated" in pane.screen, "the shell")
    terminal.press("")
    settle(pane)
    assert not (work.path / "ran").exists()


def test_without_its_socket_it_is_reached_by_its_pane_until_it_makes_another(work, wrappers):
    program = Recording(work.sandbox, "bob")
    wrappers.in_a_pane(*program.command, options=TYPE_INTO)
    os.unlink((binding := wrappers.bound()).endpoint)
    with delivering(work) as traces:
        trace = traces.wait(work.room("ann").send("one", to="bob"), reason="its socket failed")
        assert trace.fallback_attempted
        assert work.json("status", "dev")["last_delivery_trace"]["fallback_attempted"]
        os.kill(pid_of(binding.wrapper), signal.SIGCONT)
        wait_for(lambda: os.path.exists(binding.endpoint), "a new socket")
        assert not traces.wait(work.room("ann").send("two", to="bob")).fallback_attempted
    assert texts_until(program, "two") == ["one", "two"]


def test_a_stuck_wrapper_delays_no_other_and_gets_its_message_once(work, wrappers):
    bob, ann = Recording(work.sandbox, "bob"), Recording(work.sandbox, "ann")
    wrappers.in_a_pane(*bob.command, options=TYPE_INTO)
    wrappers.in_the_background(*ann.command, member="ann", options=TYPE_INTO)
    stop(stuck := wrappers.bound())
    with delivering(work) as traces:
        waiting = work.room("lead").send("for bob", to="bob")
        traces.wait(work.room("lead").send("for ann", to="ann"))
        traces.wait(waiting, "skipped", "passing no keys on")
        os.kill(pid_of(stuck.wrapper), signal.SIGCONT)
        traces.wait(waiting)
    assert (texts_until(bob, "for bob"), texts_until(ann, "for ann")) == (["for bob"], ["for ann"])


def test_a_paste_whose_enter_came_too_late_is_not_made_twice(work, wrappers):
    program = Recording(work.sandbox, "bob")
    wrappers.in_the_background(*program.command, options=TYPE_INTO)
    terminal = WrappedTerminal(endpoint := wrappers.bound().endpoint)
    terminal.paste("once")
    with socket.socket(socket.AF_UNIX) as late:
        late.connect(endpoint)
        late.sendall(json.dumps({"do": "press", "text": "\r", "deadline": time.time() - 1}).encode() + b"\n")
    for text in ("once", "once", "end"):
        terminal.paste(text)
        terminal.press("\r")
    assert lines_until(program, "end") == ["once", "once", "end"]


def test_a_script_that_becomes_the_program_is_typed_into(work, wrappers):
    program = Recording(work.sandbox, "bob")
    os.mkfifo(work.path / "go")
    wrappers.in_the_background("sh", "-c", 'cat go; exec "$@"', "sh", *program.command, options=TYPE_INTO)
    (work.path / "go").write_text("")
    wait_for(program.log.exists, "the program")
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("hello", to="bob"))
    assert texts_until(program, "hello") == ["hello"]
