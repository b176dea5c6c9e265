"""Each agent gets each message once, whatever it is doing. One process goes through all cases, as starting is slow."""

import re

import pytest
from mock_model import Step
from rig import CLIS

from foxroom.agent_clis.looking import BUSY, DIALOG, DRAFT, READY


@pytest.mark.parametrize("cli", CLIS)
def test_with_hooks(rig, cli):
    [agent] = rig.up(cli, meanwhile="sent-while-starting")
    agent.receives("sent-while-starting")
    assert "foxroom send" in agent.requests[0].news  # the primer
    idle(agent)
    busy_with_hooks(agent)
    shared_cases(agent, wakes_without_typing=cli == "claude")

    assert agent.times_told("sent-while-starting") == 1

    session = rig.work.project().agents.list()[0].session
    quit_(agent)
    rig.wait_for(lambda: rig.work.project().agents.list()[0].state == "exited", "it to exit")
    agent.send("sent-while-away")
    agent.pane = rig.work.json("restore", "dev", cli)["delivery_binding"]["mux_pane_id"]
    assert "sent-while-idle" in agent.receives("sent-while-away").conversation
    agent.rests()
    assert rig.work.project().agents.list()[0].session == session


@pytest.mark.parametrize("cli", CLIS)
def test_by_typing_alone(rig, cli):
    agent = rig.by_hand(cli, *["--no-daemon"] * (cli == "codex"))
    agent.becomes(READY)
    rig.work.fox("join", "dev", cli, "--pane-id", agent.pane)
    rig.work.loop()
    idle(agent)
    busy_without_hooks(agent)
    shared_cases(agent, wakes_without_typing=False)
    small_pane(agent)

    quit_(agent)
    rig.wait_for(lambda: agent.screen().text.endswith("ready>"), "its shell")
    agent.press("cat > typed")  # whatever is typed now spoils this line
    agent.send("sent-while-away")
    agent.is_held_back("runs a shell")
    agent.press("Enter", "by-the-user", "Enter")
    typed = rig.work.path / "typed"
    rig.wait_for(lambda: typed.exists() and typed.read_text() == "by-the-user\n", "only its user's words")
    assert agent.status().undelivered == 1


def shared_cases(agent, *, wakes_without_typing):
    (draft_beside_a_hook if wakes_without_typing else draft)(agent)
    dialog(agent)
    interrupted(agent)
    texts = burst(agent)
    text_stays_text(agent)
    long_message(agent)
    texts += [f"sent-{when}" for when in ("while-idle", "while-busy", "over-a-draft", "at-a-dialog", "before-escape")]
    texts.append("said-to-the-room")
    assert {text: agent.times_told(text) for text in texts} == dict.fromkeys(texts, 1)


def idle(agent):
    agent.rests()
    sent = agent.send("sent-while-idle")
    assert f"--reply-to {sent.id}" in agent.receives("sent-while-idle").news
    agent.rests()


def busy_with_hooks(agent):
    """What is addressed comes between its steps, and the digest when its turn ends."""
    first, second = agent.prompt("do-two-steps", Step(run="echo one", held=True), Step(held=True))
    agent.rig.room.send("said-to-the-room")
    agent.send("sent-while-busy")
    agent.is_held_back("is working")
    first.released.set()
    request = agent.receives("sent-while-busy")
    assert request.after_a_tool
    assert request is second.request
    assert "said-to-the-room" not in request.conversation
    second.released.set()
    assert "First lines" in agent.receives("said-to-the-room").news
    agent.rests()


def busy_without_hooks(agent):
    [answer] = agent.prompt("think-it-over", Step("the-whole-answer", held=True))
    agent.becomes(BUSY)
    agent.rig.room.send("said-to-the-room")
    agent.send("sent-while-busy")
    agent.is_held_back("is working")
    assert agent.requests[-1] is answer.request
    answer.released.set()
    agent.receives("sent-while-busy")
    agent.receives("said-to-the-room")
    agent.rests()


def draft(agent):
    agent.draft("half a thought")
    agent.send("sent-over-a-draft")
    agent.is_held_back("has a draft")
    assert agent.look()[:2] == (DRAFT, "half a thought")
    assert "half a thoughtfoxroom" not in agent.submit("half a thought").news
    agent.receives("sent-over-a-draft")
    agent.rests()


def draft_beside_a_hook(agent):
    agent.draft("half a thought")
    agent.send("sent-over-a-draft")
    assert "half a thought" not in agent.receives("sent-over-a-draft").conversation
    agent.rig.wait_for(lambda: agent.status().activity == "idle", "its turn to end")
    agent.becomes(DRAFT)
    assert agent.look().draft == "half a thought"
    agent.submit("half a thought")
    agent.rests()


def dialog(agent):
    if agent.cli == "codex":  # else its hook would wait for `foxroom approve`, and hide the dialog
        agent.is_looked_at()
    agent.prompt("make-a-file", Step(run="touch approved", outside_sandbox=True))
    agent.becomes(DIALOG)
    agent.send("sent-at-a-dialog y 1")
    agent.is_held_back("has a dialog open")
    assert (agent.look().state, agent.times_told("sent-at-a-dialog")) == (DIALOG, 0)
    agent.press("Escape")
    agent.receives("sent-at-a-dialog")
    agent.rests()
    assert not (agent.rig.work.path / "approved").exists()


def interrupted(agent):
    """No hook says that such a turn has ended."""
    _, endless = agent.prompt("go-on-for-ever", Step(run="echo one"), Step(held=True))
    agent.rig.wait_for(lambda: endless.request, "its second step")
    agent.becomes(BUSY)
    agent.send("sent-before-escape")
    agent.is_held_back("is working")
    agent.press("Escape")
    agent.receives("sent-before-escape")
    agent.rests()


def burst(agent):
    texts = [f"burst-{number:02}" for number in range(20)]
    for text in texts:
        agent.send(text)
    for text in texts:
        agent.receives(text)
    agent.rests()
    return texts


def text_stays_text(agent):
    for number, text in enumerate(("!touch ran", "/help", "see @app.py or \\@app.py", "ends in \\")):
        agent.send(f"{text}\n{text}", subject=f"odd-{number}")
        request = agent.receives(f"odd-{number}")
        assert re.sub(r"\\+@", "@", request.news).count(text.replace("\\@", "@")) == 2
        agent.rests()
    assert not (agent.rig.work.path / "ran").exists()
    assert agent.times_told("a file that nobody asked for") == 0


def long_message(agent):
    sent = agent.send(f"long-start {'many words ' * 600}long-end")
    assert f"foxroom read dev --thread {sent.id}" in agent.receives("long-start").news
    assert agent.times_told("long-end") == 0
    agent.rests()


def small_pane(agent):
    """A message is taller than the input can be."""
    tmux = agent.rig.sandbox.tmux
    tmux("resize-window", "-t", agent.pane, "-x", "40", "-y", "16")
    for words in (1, 25, 70, 300):
        agent.rests()
        agent.send(f"small-{words:03} {'wörd 語 ' * words}🦊")
        agent.receives(f"small-{words:03}")
    agent.rests()
    tmux("resize-window", "-t", agent.pane, "-x", "100", "-y", "30")
    agent.rests()


def quit_(agent):
    command = "/exit" if agent.cli == "claude" else "/quit"
    agent.draft(command)
    agent.enter()
