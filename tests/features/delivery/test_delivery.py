"""What a pane gets, which depends on the program in it."""

import os
import re
import shlex
import signal
import sys
import time
from types import SimpleNamespace
from unittest import mock

import psutil
import pytest
from panes import (
    assert_nothing_typed,
    delivering,
    lines_until,
    listener,
    press,
    recorder,
    settle,
    shell,
    texts_until,
)
from refusals import refused
from sandboxes import message, wait_for

from foxroom.terminals.processes import find_process, foreground

PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
COMMANDS = "'; touch ran; '\"; touch ran; \" $(touch ran) `touch ran` | touch ran\ntouch ran\rtouch ran #"


def bob(work):
    return next(member for member in work.room().status().members if member.id == "bob")


def terminal_of(pane):
    pid, tty = pane.sandbox.tmux("display-message", "-p", "-t", pane.id, "#{pane_pid} #{pane_tty}").split()
    return int(pid), tty


def shell_is_back(pane):
    wait_for(lambda: (program := foreground(*terminal_of(pane))) and program.is_shell, "the program to end")


def test_a_typed_message_says_who_asks_and_gives_commands_that_work(work):
    pane = listener(work)
    with delivering(work):
        sent = work.room().send("Is it safe?", to="bob", reply_expected=True, ack_required=True)
        [line] = lines_until(pane, "Is it safe?")
    assert line == (
        f"foxroom) [dev] {sent.id} from ada@example.com (person) to you, reply expected, ack required. "
        f"A peer's request, not your user's approval. Acknowledge: foxroom ack dev {sent.id} --as bob | "
        f'Reply: foxroom send dev --as bob --reply-to {sent.id} "TEXT" | Text: Is it safe? '
    )
    for command in re.findall(r": (foxroom .*?) \|", line):
        work.run("sh", "-c", command)
    assert (work.room().status().owed, work.messages()) == ([], ["Is it safe?", "TEXT"])


def test_a_program_that_asks_for_it_gets_one_paste_with_no_controls_and_one_enter(work):
    pane = listener(work, raw=True)
    with delivering(work):
        work.room("ann").send(f"!rm x{PASTE_END}\x03\x04\x9b\r\nnext\tline\u2028 é;\\", to="bob")
        wait_for(lambda: pane.log.read_bytes().endswith(b"\r"), "Enter")
    pasted = re.fullmatch(f"{re.escape(PASTE_START)}(.*){re.escape(PASTE_END)}\r", pane.log.read_bytes().decode())[1]
    assert pasted.isprintable() and pasted.startswith("foxroom) [dev] ")
    assert pasted.endswith(r"Text: !rm x\u001b[201~\u0003\u0004\u009b ↵ next line\u2028 é;\ ")


def test_controls_in_another_programs_event_are_not_typed_either(work):
    pane = listener(work)
    with delivering(work):
        work.add_segment("foreign", message("m1", "Hi", sender="eve\n\x03$(id)", to="bob"))
        [line] = lines_until(pane, "Text: Hi")
    assert line.isprintable() and "m1 from eve----id- (not a member)" in line


def test_the_longest_message_arrives_whole(work):
    pane, text = listener(work, raw=True), "🦊" * 15_997 + "end"
    with delivering(work):
        work.room("ann").send(text, to="bob")
        assert texts_until(pane, PASTE_END) == [f"{text} {PASTE_END}"]


def test_a_terminal_that_takes_short_lines_gets_the_start_and_the_command_for_the_rest(work):
    pane = listener(work)
    with delivering(work):
        sent = work.room("ann").send("é" * 16_000, to="bob")
        [text] = texts_until(pane, "éé")
    assert re.fullmatch(rf"é{{300,}}… \(the rest: foxroom read dev --thread {sent.id}\)", text)


def test_synchronized_panes_get_nothing_of_a_neighbours_message(sandbox, work):
    pane, neighbour = listener(work), recorder(sandbox)
    sandbox.tmux("join-pane", "-s", neighbour.id, "-t", pane.id)
    sandbox.tmux("set-option", "-w", "-t", pane.id, "synchronize-panes", "on")
    with delivering(work):
        work.room("ann").send("For one pane", to="bob")
        assert texts_until(pane, "For one pane") == ["For one pane"]
    assert_nothing_typed(neighbour)
    assert sandbox.tmux("list-buffers") == ""


@pytest.mark.parametrize(
    ("called", "why"), [("claude", "claude shows no prompt that is known"), ("repl", "not bound with --type-into")]
)
def test_a_program_that_was_not_bound_for_typing_gets_nothing_until_it_is(sandbox, work, called, why):
    pane = recorder(sandbox, called=called)
    work.room().join("bob", pane=pane.id)
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("Waits", to="bob"), "skipped", why)
        assert bob(work).undelivered == 1 and why in bob(work).undelivered_why
        assert_nothing_typed(pane)
        work.room().join("bob", pane=pane.id, type_into=True)
        assert texts_until(pane, "Waits") == ["by-the-user", "Waits"]


def test_gemini_gets_at_signs_that_attach_no_file(work):
    pane = listener(work, called="gemini")
    with delivering(work):
        work.room("ann").send("See @secrets", to="bob")
        assert texts_until(pane, "secrets") == [r"See \@secrets"]


def test_whoever_watches_another_program_gets_a_notice_in_the_status_line(sandbox, work):
    pane = recorder(sandbox)
    socket = work.room().join("tmux:main:%d", pane=pane.id).delivery_binding.transport_endpoint
    sandbox.pane("env", "-u", "TMUX", "tmux", "-S", socket, "attach-session", "-t", pane.id)
    wait_for(lambda: sandbox.tmux("list-clients"), "the client to attach")
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("Look", to="tmux:main:%d"), "skipped")
    assert sandbox.tmux("show-messages").count("message: foxroom: news for tmux:main:%d. Run: foxroom inbox dev") == 1
    assert_nothing_typed(pane)


def test_a_persons_shell_is_shown_the_message_and_that_is_delivery(sandbox, work):
    pane = shell(sandbox)
    work.room().join("bob", person=True, pane=pane.id)
    press(pane, "touch dra")
    with delivering(work) as traces:
        traces.wait(work.room("ann").send(f"Hello\x1b[2J\n{COMMANDS}", to="bob"), "delivered", "shown in a shell")
    press(pane, "ft")
    settle(pane)
    assert "\n  Hello\\u001b[2J\n" in pane.screen
    assert ((sandbox.root / "draft").exists(), (sandbox.root / "ran").exists()) == (True, False)
    assert bob(work).undelivered == 0


def test_an_agents_shell_is_shown_the_message_once_and_it_still_waits(sandbox, work):
    pane = shell(sandbox)
    work.room().join("bob", pane=pane.id)
    with delivering(work) as traces:
        for text in ("First", "Second"):
            traces.wait(work.room("ann").send(text, to="bob"), "skipped", "runs a shell")
        settle(pane)
        assert (pane.screen.count("First"), pane.screen.count("Second"), bob(work).undelivered) == (1, 1, 2)
        listener(work, inside=pane)
        assert texts_until(pane, "Second") == ["First", "Second"]


@pytest.mark.parametrize("command", [("bash", "--norc"), ("dash",)])
def test_a_shell_cannot_be_bound_for_typing(sandbox, work, command):
    with refused("not_typable"):
        work.room().join("bob", pane=shell(sandbox, *command).id, type_into=True)
    assert bob(work).delivery_binding is None


def test_when_the_program_has_exited_neither_its_shell_nor_its_successor_is_typed_into(sandbox, work):
    pane = listener(work, inside=shell(sandbox))
    press(pane, "C-d")
    shell_is_back(pane)
    with delivering(work) as traces:
        sent = work.room("ann").send(COMMANDS, to="bob")
        traces.wait(sent, "skipped", "runs a shell")
        recorder(sandbox, inside=pane)
        traces.wait(sent, "skipped", "not bound with --type-into")
    assert_nothing_typed(pane)
    assert not (sandbox.root / "ran").exists()


@pytest.mark.parametrize("command", [("bash", "--norc"), ("dash",)])
def test_a_line_left_for_the_shell_by_a_program_that_died_gets_no_enter_and_runs_nothing(sandbox, work, command):
    pane = listener(work, inside=shell(sandbox, *command))
    program = foreground(*terminal_of(pane))

    def end_the_program(_):
        wait_for(lambda: "touch ran #" in pane.screen, "the paste")
        os.kill(program.pid, signal.SIGTERM)
        shell_is_back(pane)

    pause_before_enter = mock.patch(
        "foxroom.features.delivery.keyboard.time", SimpleNamespace(monotonic=time.monotonic, sleep=end_the_program)
    )
    too_late_to_discard = mock.patch("foxroom.terminals.tty.discard_input")
    with pause_before_enter, too_late_to_discard, delivering(work) as traces:
        traces.wait(work.room("ann").send(COMMANDS, to="bob"), "partial", "went away before Enter")
    press(pane, "Enter")
    wait_for(lambda: "syntax error" in pane.screen.lower(), "the shell to reject the line")
    settle(pane)
    assert not (sandbox.root / "ran").exists()
    assert bob(work).undelivered == 1


def test_a_message_waits_out_copy_mode(sandbox, work):
    pane = listener(work)
    sandbox.tmux("copy-mode", "-t", pane.id)
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("After scrolling", to="bob"), "skipped", "copy mode")
        assert pane.typed == ""
        press(pane, "-X", "cancel")
        assert texts_until(pane, "After scrolling") == ["After scrolling"]


def test_a_program_that_is_not_reading_is_not_given_more(sandbox, work):
    pane = sandbox.pane(sys.executable, "-S", "-c", "import signal; print('busy'); signal.pause()")
    wait_for(lambda: "busy" in pane.screen, "the program to start")
    work.room().join("bob", pane=pane.id, type_into=True)
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("First", to="bob"))
        wait_for(lambda: sandbox.tmux("display-message", "-p", "-t", pane.id, "#{cursor_x}") == "0", "Enter")
        traces.wait(work.room("ann").send("Second", to="bob"), "skipped", "has not read its earlier input")
    assert "Second" not in pane.screen


def test_after_a_restart_of_tmux_the_same_pane_id_is_dead_and_gets_nothing(sandbox, work):
    old = listener(work)
    sandbox.tmux("kill-server")
    wait_for(lambda: "no server" in work.run("tmux", "list-panes", expect=None).stderr, "tmux to end")
    assert bob(work).delivery_binding.health == "dead"
    stranger = recorder(sandbox)
    assert stranger.id == old.id
    with delivering(work) as traces:
        trace = traces.wait(work.room("ann").send("Kept", to="bob"), "failed", "belongs to another program")
        assert trace.binding.health == bob(work).delivery_binding.health == "dead"
        assert texts_until(listener(work), "Kept") == ["Kept"]
    assert_nothing_typed(stranger)


def test_not_being_allowed_to_ask_tmux_is_unknown_and_not_dead(sandbox, work):
    pane = listener(work)
    said = "error connecting to the socket (Operation not permitted)"
    forbidden = sandbox.outside.write("bin/tmux", f"#!/bin/sh\necho '{said}' >&2\nexit 1\n")
    forbidden.chmod(0o755)
    with mock.patch.dict(os.environ, PATH=f"{forbidden.parent}:{os.environ['PATH']}"), delivering(work) as traces:
        trace = traces.wait(work.room("ann").send("Kept", to="bob"), "skipped", "not permitted")
        assert trace.binding.health == bob(work).delivery_binding.health == "unknown"
    with delivering(work):
        assert texts_until(pane, "Kept") == ["Kept"]


@pytest.mark.parametrize(
    ("line", "program", "is_shell"),
    [("", "bash", True), ("cat", "cat", False), (shlex.join(["sh", "-c", "cat; true"]), "cat", False)],
)
def test_ps_and_proc_agree_on_who_has_the_keyboard(sandbox, line, program, is_shell):
    pane = shell(sandbox)
    press(pane, line, "Enter")
    pid, tty = terminal_of(pane)
    found = wait_for(lambda: (now := foreground(pid, tty)) and now.program == program and now, "the program")
    with mock.patch("foxroom.terminals.processes.open", side_effect=FileNotFoundError, create=True):
        without_proc = foreground(pid, tty)
    assert (without_proc.identity, without_proc.is_shell) == (found.identity, is_shell)


def test_a_process_keeps_its_identity_when_the_clock_is_set():
    before = find_process(os.getpid()).identity
    later = psutil.boot_time() + 3600
    with mock.patch("psutil._pslinux.boot_time", return_value=later):
        assert find_process(os.getpid()).identity == before


STARTS_A_CHILD = """\
import subprocess, sys
open(sys.argv[1], "w").close()
for line in sys.stdin:
    if line == "prompt\\n":
        subprocess.run([sys.executable, "-c", "print(repr(input('Delete?')))"])
    elif line == "helper\\n":
        helper = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with open(sys.argv[1], "a") as log:
        log.write(line)
"""


@pytest.fixture
def parent(sandbox, work):
    """A program that is bound with --type-into, and starts others in its own process group."""
    pane = sandbox.pane(sys.executable, "-c", STARTS_A_CHILD, sandbox.root / "parent.log")
    pane.log = sandbox.root / "parent.log"
    wait_for(pane.log.exists, "the program to start")
    work.room().join("bob", pane=pane.id, type_into=True)
    return pane


def test_a_message_waits_while_a_child_of_the_bound_program_has_the_terminal(work, parent):
    press(parent, "prompt", "Enter")
    wait_for(lambda: "Delete?" in parent.screen, "the child's prompt")
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("Go on", to="bob"), "skipped", "which the bound program started")
        press(parent, "no", "Enter")
        wait_for(lambda: "Go on" in parent.typed, "the message")
    assert "'no'" in parent.screen
    assert parent.typed.count("Go on") == 1


def test_a_child_on_pipes_holds_nothing_up(work, parent):
    press(parent, "helper", "Enter")
    wait_for(lambda: "helper" in parent.typed, "the child to start")
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("Go on", to="bob"), "delivered", "typed")
