"""Reading and typing into panes by hand, and moving a binding."""

import os
import shutil
import sys

import pytest
import stand_in_agent
import wrapping
from panes import assert_nothing_typed, delivering, lines_until, listener, press, recorder, settle, shell, texts_until
from sandboxes import wait_for

from foxroom.core.errors import FoxroomError

wrappers = wrapping.wrappers


def labelled(pane, label):
    pane.sandbox.tmux("set", "-p", "-t", pane.id, "@name", label)
    return pane


def refusal(action, *arguments):
    with pytest.raises(FoxroomError) as caught:
        action(*arguments)
    return caught.value.code


def agent(work, member, *keys, showing=""):
    pane = work.sandbox.pane("env", f"FOXROOM_ACTOR={member}", "claude")
    wait_for(lambda: "❯" in pane.screen, "the agent")
    work.room().join(member, pane=pane.id)
    press(pane, *keys)
    title = ("display", "-p", "-t", pane.id, "#{pane_title}")
    wait_for(lambda: showing in pane.screen + work.sandbox.tmux(*title), showing)
    return pane


def test_the_manual_cycle_needs_a_read_before_each_action(work):
    pane = labelled(recorder(work.sandbox), "agent-b")
    assert "foxroom mux read" in work.fox("mux", "type", "agent-b", "y", expect=3).stderr
    assert "recording to" in work.fox("mux", "read", "agent-b", "20").stdout
    work.fox("mux", "type", "agent-b", "y")
    work.fox("mux", "keys", "agent-b", "Enter", expect=3)
    work.fox("mux", "read", "agent-b", "20")
    work.fox("mux", "keys", "agent-b", "Enter")
    assert lines_until(pane, "y") == ["y"]


def test_a_read_counts_only_for_its_reader_and_the_program_that_was_seen(work):
    pane, ann, bob = shell(work.sandbox), work.project("ann").mux, work.project("bob").mux
    ann.read(pane.id)
    assert refusal(bob.type, pane.id, "y") == "read_first"
    recorder(work.sandbox, inside=pane)
    assert refusal(ann.type, pane.id, "y") == "read_first"
    ann.read(pane.id)
    ann.type(pane.id, "")
    assert_nothing_typed(pane)


def test_send_has_the_header_and_names_the_senders_pane(work):
    pane, own = listener(work), labelled(shell(work.sandbox), "agent-b")
    press(own, f"cd {work.path}; foxroom mux read bob && foxroom mux send bob 'It looks safe.'", "Enter")
    header = f"[tmux-bridge from=agent-b pane={own.id} reply_to=agent-b]"
    assert lines_until(pane, "safe") == [f"{header} It looks safe. "]
    assert work.messages() == []


def test_a_target_is_a_member_a_label_or_an_id_and_never_a_guess(work):
    pane, mux = labelled(listener(work), "second"), work.project("ann").mux
    [listed] = mux.list()
    assert (listed.participant, listed.label, listed.rooms) == ("bob", "second", ["dev"])
    assert work.json("mux", "list")[0]["mux_session"] == listed.id.split(":")[1]
    assert {mux.read(name).id for name in ("bob", "@Bob", "second", pane.id, listed.id)} == {listed.id}
    labelled(shell(work.sandbox), "second")
    for name in ("second", "bo", "", "0", "%99", f"tmux:elsewhere:{pane.id}", "terminal_0"):
        assert refusal(mux.read, name) in ("unknown_pane", "no_session")


def test_a_listed_id_is_not_taken_for_the_same_id_on_another_server(work, monkeypatch):
    pane = listener(work)
    [listed] = work.project("ann").mux.list()
    monkeypatch.setenv("TMUX", f"{work.sandbox.root}/another,1,0")
    assert f"recording to {pane.log}." in work.project("ann").mux.read(listed.id).lines


def test_send_never_goes_to_a_shell_or_a_repl(work):
    pane, mux = shell(work.sandbox), work.project("ann").mux
    mux.read(pane.id)
    assert refusal(mux.send, pane.id, "; touch ran") == "not_typable"
    settle(pane)
    press(pane, f"{sys.executable} -q", "Enter")
    wait_for(lambda: ">>>" in pane.screen, "the REPL")
    mux.read(pane.id)
    assert refusal(mux.send, pane.id, "hello") == "not_typable"
    assert "tmux-bridge" not in pane.screen


def test_send_waits_for_an_agent_with_no_draft_or_dialog(work):
    stand_in_agent.install(work.sandbox)
    pane, mux = agent(work, "bob", "ASK", showing="ASK"), work.project("ann").mux
    mux.read("bob")
    assert refusal(mux.send, "bob", "hello") == "not_ready"
    mux.keys("bob", "Enter")
    wait_for(lambda: "proceed" in pane.screen, "the dialog")
    mux.read("bob")
    assert refusal(mux.send, "bob", "hello") == "not_ready"
    mux.keys("bob", "Escape")
    wait_for(lambda: "  2. No" not in mux.read("bob", 4).lines, "the prompt")
    mux.send("bob", "hello\n\x1b[201~!ls")
    turns = stand_in_agent.logged(work.sandbox, "bob", "turn")
    assert turns == ["ASK", "[tmux-bridge from=ann pane=none reply_to=ann] hello ↵ \\u001b[201~!ls "]
    assert stand_in_agent.logged(work.sandbox, "bob", "answer") == []


@pytest.mark.parametrize("wrapped", [False, True])
def test_cursor_keys_are_spelled_as_the_program_asked(work, wrappers, wrapped):
    command = ("sh", "-c", r"stty raw -echo; printf '\033[?1hready'; exec cat > keys")
    if wrapped:
        wrappers.in_a_pane(*command)
    else:
        work.room().join("bob", pane=work.sandbox.pane("-c", work.path, *command).id)
    mux, keys = work.project("ann").mux, work.path / "keys"
    wait_for(lambda: [pane.program for pane in mux.list()] == ["cat"] and mux.read("bob").lines == ["ready"], "cat")
    assert refusal(mux.keys, "bob", "Entre") == "unknown_key"
    mux.keys("bob", "Up", "PageDown", "C-a")
    wait_for(lambda: keys.read_bytes() == b"\x1bOA\x1b[6~\x01", "the keys")


_TMUX_THAT_ESCAPES = """\
#!{python} -S
import os, sys
from pathlib import Path
words = sys.argv[1:]
if "list-commands" in words:
    print("paste-buffer (pasteb) [-dprS] [-s separator] [-b buffer-name] [-t target-pane]")
    sys.exit()
if "paste-buffer" in words and "-S" in words:
    words.remove("-S")
elif "paste-buffer" in words:
    pasted = Path(words[words.index(";") - 1])
    pasted.write_bytes(pasted.read_bytes().replace(b"\\x1b", b"^[").replace(b"\\x7f", b"^?"))
os.execv("{tmux}", ["tmux", *words])
"""


def test_keys_stay_keys_in_a_tmux_that_escapes_what_is_pasted(work, monkeypatch):
    pane, mux = recorder(work.sandbox, raw=True), work.project("ann").mux
    script = _TMUX_THAT_ESCAPES.format(python=sys.executable, tmux=shutil.which("tmux"))
    newer = work.sandbox.outside.write("newer/tmux", script)
    newer.chmod(0o755)
    monkeypatch.setenv("PATH", f"{newer.parent}:{os.environ['PATH']}")
    mux.read(pane.id)
    mux.keys(pane.id, "Escape", "Down", "BSpace")
    wait_for(lambda: pane.log.read_bytes() == b"\x1b\x1b[B\x7f", "the keys")


def test_reading_a_wrapper_reaches_back_past_its_screen(work, wrappers):
    wrappers.in_the_background("sh", "-c", "seq 300; exec sleep 600")
    expected = [str(number) for number in range(101, 301)]
    wait_for(lambda: work.project("ann").mux.read("bob", 200).lines == expected, "the lines")


def test_observe_records_a_fact_and_none_of_the_pane(work):
    pane = labelled(recorder(work.sandbox), "agent-b")
    assert "recording to" in work.fox("mux", "observe", "agent-b", "--lines", "80").stdout
    work.fox("mux", "observe", "agent-b", "--statement", "agent-b is reviewing ack semantics")
    stated, chosen = work.messages()
    assert stated.startswith("agent-b runs python")
    assert chosen == "agent-b is reviewing ack semantics"
    stored = "".join(file.read_text() for file in work.segments())
    assert "recording" not in stored
    assert pane.id not in stored


def test_a_whole_room_is_submitted_or_interrupted_but_no_dialog_is_answered(work):
    stand_in_agent.install(work.sandbox)
    agent(work, "ann", "a draft", showing="a draft")
    busy = agent(work, "bob", "WORK", "Enter", showing="working")
    agent(work, "cy", "ASK", "Enter", showing="proceed")
    work.room().join("di", pane=shell(work.sandbox).id)

    def pressed(command):
        results = work.json("mux", command, "--room", "dev", "--workspace", ".")
        return [result["id"] for result in results if result["pressed"]]

    assert pressed("submit-all") == ["ann"]
    wait_for(lambda: stand_in_agent.logged(work.sandbox, "ann", "turn") == ["a draft"], "the turn")
    assert pressed("interrupt-all") == ["bob", "cy"]
    wait_for(lambda: "✳" in work.sandbox.tmux("display", "-p", "-t", busy.id, "#{pane_title}"), "the turn to stop")
    assert stand_in_agent.logged(work.sandbox, "cy", "answer") == []


def test_rebind_moves_a_member_and_what_waits_for_them(work):
    old, new = listener(work), labelled(recorder(work.sandbox), "moved")
    sent = work.room("ann").send("waiting", to="bob")
    work.fox("rebind", "dev", "bobb", "--pane-id", new.id, expect=2)
    work.fox("rebind", "dev", "bob", "--backend", "tmux", "--session", "wrong", "--pane-id", new.id, expect=2)
    place = ("--backend", "tmux", "--session", "1", "--pane-id", "moved", "--type-into")
    assert work.json("room", "rebind", "dev", "bob", *place)["delivery_binding"]["mux_pane_id"] == new.id
    with delivering(work) as traces:
        traces.wait(sent)
    assert texts_until(new, "waiting") == ["waiting"]
    assert_nothing_typed(old)
