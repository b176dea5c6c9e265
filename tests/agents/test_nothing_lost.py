"""Moments at which a CLI drops what a hook says, or gives it to someone else. The message comes all the same."""

import pytest
from mock_model import Step
from rig import CLIS

from foxroom.agent_clis.looking import DIALOG, DRAFT, READY


def times_remembered(agent, text):
    """How often the conversation has it in a later turn."""
    agent.rests()
    [later] = agent.prompt(f"what-do-you-remember-{len(agent.requests)}", Step())
    agent.rests()
    return later.request.conversation.count(text)


def send_during(agent, step, text):
    agent.rig.wait_for(lambda: step.request, "its step")
    sent = agent.send(text)
    step.released.set()
    return sent


@pytest.mark.parametrize("cli", CLIS)
def test_a_message_outlasts_a_failed_tool_a_refusal_and_an_interruption(rig, cli):
    [agent] = rig.up(cli)
    missing = str(rig.work.path / "missing")
    failing = {
        "claude": ("Read", {"file_path": missing}),
        "codex": ("view_image", {"path": missing}),
        "gemini": ("read_file", {"file_path": missing}),
    }
    [step] = agent.prompt("read-a-missing-file", Step(use=failing[cli], held=True))
    send_during(agent, step, "sent-at-a-failure")
    assert times_remembered(agent, "sent-at-a-failure") == 1

    if cli == "codex":  # else its hook would wait for `foxroom approve`, and hide the dialog
        agent.is_looked_at()
    [step] = agent.prompt("make-a-file", Step(run="touch approved", outside_sandbox=True, held=True))
    send_during(agent, step, "sent-before-a-refusal")
    agent.becomes(DIALOG)
    agent.press("Escape")
    agent.receives("sent-before-a-refusal")
    # Codex keeps the first copy, but would not show it to its model before the next prompt.
    assert times_remembered(agent, "sent-before-a-refusal") == (2 if cli == "codex" else 1)

    step, last = agent.prompt("do-two-steps", Step(run="echo one", held=True), Step(held=True))
    send_during(agent, step, "sent-before-escape")
    rig.wait_for(lambda: last.request, "its last step")
    agent.press("Escape")
    agent.becomes(READY, DRAFT)
    agent.clear_draft()
    assert times_remembered(agent, "sent-before-escape") == 1


def test_what_began_a_turn_that_gemini_forgets_comes_with_its_next_turn(rig):
    [agent] = rig.up("gemini")
    [answer] = rig.model.plan("gemini", Step(held=True))
    sent = agent.send("sent-and-escaped")
    rig.wait_for(lambda: answer.request, "its turn")
    agent.press("Escape")
    agent.is_held_back("cut short")
    assert [one.state for one in rig.room.receipt(sent.id).recipients] == ["stored"]
    agent.clear_draft()
    [later] = agent.prompt("go-on", Step())
    assert later.request.conversation.count("sent-and-escaped") == 1
    agent.rests()

    rig.model.plan("gemini", Step(fails=True))
    agent.send("sent-and-failed")
    agent.is_held_back("cut short")
    [later] = agent.prompt("try-again", Step())
    assert later.request.conversation.count("sent-and-failed") == 1


def test_a_command_that_claudes_rules_deny_costs_no_message(rig):
    rig.work.write(".claude/settings.json", '{"permissions": {"deny": ["Bash(touch:*)"]}}')
    [agent] = rig.up("claude")
    [step] = agent.prompt("make-a-file", Step(run="touch denied", held=True))
    send_during(agent, step, "sent-before-a-denial")
    assert times_remembered(agent, "sent-before-a-denial") == 1


def test_a_subagent_of_gemini_gets_none_of_its_messages(rig):
    [agent] = rig.up("gemini")
    _, looking, reporting, back = agent.prompt(
        "delegate",
        Step(use=("invoke_agent", {"agent_name": "generalist", "prompt": "look-around"})),
        Step(use=("list_directory", {"dir_path": "."}), held=True),
        Step(use=("complete_task", {"result": {"response": "Seen."}})),
        Step(),
    )
    send_during(agent, looking, "sent-while-delegating")
    assert agent.receives("sent-while-delegating") is back.request
    assert "delegate" not in reporting.request.conversation.split() and "app.py" in reporting.request.news
    assert times_remembered(agent, "sent-while-delegating") == 1


@pytest.mark.parametrize("cli", CLIS)
def test_a_message_at_each_of_twelve_ends_of_a_turn_arrives_with_no_prompt(rig, cli):
    [agent] = rig.up(cli)
    answers = agent.prompt("say-something", *(Step(held=True) for _ in range(12)))
    for number, answer in enumerate(answers):
        send_during(agent, answer, f"sent-{number}-in-a-row")
        agent.receives(f"sent-{number}-in-a-row")
    agent.rests()
    assert [agent.times_told(f"sent-{number}-in-a-row") for number in range(12)] == [1] * 12


def test_claude_takes_all_of_twenty_automatic_turns(rig):
    autonomous = ("--exec-mode", "autonomous", "--max-auto-turns", "20")
    rig.work.fox("agent", "spawn", "--agent", "claude", "--name", "claude", "--room", "dev", *autonomous)
    requests = rig.model.requests["claude"]
    rig.wait_for(lambda: any("turns left: 0." in request.news for request in requests), "its last turn")
    assert sum("Automatic turns left" in request.news for request in requests) == 20
