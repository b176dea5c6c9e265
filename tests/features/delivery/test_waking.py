"""When the loop types into an agent CLI that has no hooks, and when it waits."""

import pytest
import stand_in_agent
from panes import delivering, press
from sandboxes import wait_for

from foxroom.core import clock
from foxroom.features.delivery.parcels import DELIVERING
from foxroom.features.members import presence


def agent(work, cli="claude"):
    stand_in_agent.install(work.sandbox, cli)
    pane = work.sandbox.pane("env", "FOXROOM_ACTOR=bob", work.sandbox.root / "bin" / cli)
    wait_for(lambda: stand_in_agent.logged(work.sandbox, "bob", "arguments"), "it to start")
    work.room("bob").read()
    work.room().join("bob", pane=pane.id)
    return pane


def turns(work):
    return [turn.rpartition("Text: ")[2].strip() for turn in stand_in_agent.logged(work.sandbox, "bob", "turn")]


def send(work, text):
    return work.room("ann").send(text, to="bob")


def why(work):
    return next(member.undelivered_why for member in work.room().status().members if member.id == "bob")


def test_an_idle_agent_gets_one_turn(work):
    agent(work)
    with delivering(work) as traces:
        traces.wait(send(work, "!ls /help @file \x1b[201~ \\"), reason="which took it")
    [turn] = stand_in_agent.logged(work.sandbox, "bob", "turn")
    assert turn.startswith("foxroom) [dev] ")
    assert "!ls /help \\@file" in turn
    assert turn.endswith("\\ ")
    assert "\x1b" not in turn


def test_a_senders_address_cannot_attach_a_file(work):
    agent(work)
    work.room().join()
    with delivering(work) as traces:
        traces.wait(work.room().send("for bob", to="bob"))
        traces.wait(work.room().send("for all"))
    typed = stand_in_agent.logged(work.sandbox, "bob", "turn")
    assert [("ada\\@example.com" in turn, "ada@" in turn) for turn in typed] == [(True, False)] * 2


@pytest.mark.parametrize("cli", ["claude", "droid"])
@pytest.mark.parametrize(
    ("keys", "sign", "reason", "release"),
    [
        (["mine"], "mine", "has a draft in its input", "Enter"),
        (["WORK", "Enter"], "esc to interrupt", "is working", "Escape"),
        (["ASK", "Enter"], "1. Yes", "has a dialog open", "Escape"),
    ],
    ids=["draft", "busy", "dialog"],
)
def test_it_waits_and_status_says_why(work, cli, keys, sign, reason, release):
    pane = agent(work, cli)
    press(pane, *keys)
    wait_for(lambda: sign in pane.screen, sign)
    with delivering(work) as traces:
        traces.wait(sent := send(work, "hello"), "skipped", f"{cli} {reason}")
        assert f"1 undelivered: {cli} {reason}" in work.fox("status", "dev").stdout
        press(pane, release)
        traces.wait(sent)
    assert turns(work) == [keys[0], "hello"]
    assert stand_in_agent.logged(work.sandbox, "bob", "answer") == []


def test_nothing_is_typed_into_gemini_before_it_has_taken_up_its_first_prompt(work):
    agent(work, "gemini")
    local = work.project()._store.local
    presence.expect_first_turn(local, "bob")
    with delivering(work) as traces:
        traces.wait(sent := send(work, "hello"), "skipped", "gemini is starting")
        presence.set_activity(local, "bob", presence.BUSY, clock.now_ms())
        traces.wait(sent, "skipped", "gemini is working")
    assert turns(work) == []


def test_it_waits_in_copy_mode(work):
    pane = agent(work)
    work.sandbox.tmux("copy-mode", "-t", pane.id)
    with delivering(work) as traces:
        traces.wait(sent := send(work, "hello"), "skipped", "copy mode")
        assert "copy mode" in why(work)
        press(pane, "-X", "cancel")
        traces.wait(sent)
    assert turns(work) == ["hello"]


@pytest.mark.parametrize("state", ["busy", "dialog"])
def test_a_paste_that_came_too_late_gets_no_enter_and_blocks_nothing(work, state):
    pane = agent(work)
    stand_in_agent.turns_at_the_next_paste(work.sandbox, state)
    with delivering(work) as traces:
        traces.wait(sent := send(work, "hello"), "partial")
        assert turns(work) == []
        press(pane, "Escape")
        traces.wait(sent)
    [turn] = stand_in_agent.logged(work.sandbox, "bob", "turn")
    assert turn.count("hello") == 1
    assert stand_in_agent.logged(work.sandbox, "bob", "answer") == []


def test_a_paste_that_came_too_late_is_removed_though_nothing_waits_any_more(work):
    pane = agent(work)
    stand_in_agent.turns_at_the_next_paste(work.sandbox, "dialog")
    with delivering(work) as traces:
        traces.wait(send(work, "hello"), "partial")
        with work.project()._store.local.lock(DELIVERING, "bob", wait=True):  # as the agent's own hook holds it
            work.room("bob").read()
            press(pane, "Escape")
            wait_for(lambda: "hello" in pane.visible, "the paste to show in the input")
        wait_for(lambda: "hello" not in pane.visible, "an empty input")
    assert turns(work) == []


def test_a_paste_that_its_user_has_added_to_is_theirs(work):
    pane = agent(work)
    stand_in_agent.turns_at_the_next_paste(work.sandbox, "dialog")
    with delivering(work) as traces:
        traces.wait(sent := send(work, "hello"), "partial")
        press(pane, "Escape", "mine")
        traces.wait(sent, "skipped", "has a draft")
        assert "hello mine" in pane.screen


def test_a_burst_that_waited_is_one_turn(work):
    work.allow_floods()
    agent(work)
    sent = [send(work, f"burst-{number:02}") for number in range(20)]
    with delivering(work) as traces:
        traces.wait(sent[-1])
    [turn] = stand_in_agent.logged(work.sandbox, "bob", "turn")
    assert [line.rpartition("Text: ")[2].strip() for line in turn.split("\n")] == [entry.body for entry in sent]


def test_a_long_message_comes_as_its_start_and_the_command_for_the_rest(work):
    agent(work)
    with delivering(work) as traces:
        traces.wait(send(work, text := f"the start {'and more ' * 700}the end"))
    start, _, command = turns(work)[0].removesuffix(")").partition("… (the rest: foxroom ")
    assert text.startswith(start)
    assert 3000 < len(start) < 4000
    assert "the end" in work.fox(*command.split(), "--as", "bob").stdout
