"""Reaching an agent other than by the loop and a pane of its own."""

import pytest
from mock_model import Step
from rig import CLIS, Agent

from foxroom.agent_clis.looking import DIALOG, DRAFT, READY


@pytest.mark.parametrize("cli", CLIS)
def test_a_headless_worker_answers(rig, cli):
    [answer] = rig.model.plan(cli, Step("It is safe."))
    rig.work.start("agent", "run", "oracle", "--agent", cli)
    asked = rig.work.fox("agent", "ask", "oracle", "--question", "Is @app.py safe?", "--wait", "--timeout", "90")
    assert asked.stdout.strip().endswith("It is safe.")
    assert "app.py safe?" in answer.request.news
    assert "a file that nobody asked for" not in answer.request.conversation


@pytest.mark.parametrize("cli", CLIS)
def test_an_agent_with_no_pane_is_woken(rig, cli):
    rig.work.fox("agent", "spawn", "--agent", cli, "--name", cli, "--room", "dev")
    rig.work.fox("loop", "start")
    agent = Agent(rig, cli, None)
    agent.trust_hooks()
    agent.receives(f"You are {cli}")
    agent.rests()
    agent.send("sent-while-idle")
    agent.receives("sent-while-idle")
    agent.rests()

    # After a refusal no hook is left waiting, so even Claude Code is typed to.
    rig.model.plan(cli, Step(run="touch approved", outside_sandbox=True))
    agent.send("make-a-file")
    if cli == "codex":  # its hook hides the dialog
        [request] = rig.wait_for(lambda: [one for one in rig.work.json("approvals") if one["answerable"]], "a request")
        agent.send("sent-at-a-dialog")
        rig.work.fox("deny", request["id"])
    else:
        agent.becomes(DIALOG)
        agent.send("sent-at-a-dialog")
        agent.is_held_back("has a dialog open")
        agent.press("Escape")
    agent.receives("sent-at-a-dialog")
    agent.rests()
    assert [agent.times_told(text) for text in ("sent-while-idle", "sent-at-a-dialog")] == [1, 1]
    assert not (rig.work.path / "approved").exists()


def test_a_waiting_hook_wakes_claude_with_no_loop(rig):
    rig.work.fox("setup", "claude")
    agent = rig.by_hand("claude")
    agent.prompt("join-the-room", Step(run="foxroom join dev claude"))
    rig.wait_for(lambda: len(agent.requests) > 1, "it to join")
    for text in ("sent-first", "sent-second"):
        agent.rests()
        agent.send(text)
        agent.receives(text)
    agent.rests()
    assert [agent.times_told(text) for text in ("sent-first", "sent-second")] == [1, 1]
    assert "error" not in agent.requests[-1].news
    assert not rig.room.status().loop.running


def test_two_sessions_of_one_codex_daemon_are_told_apart_and_queued_to(rig):
    rig.work.fox("setup", "codex")
    agents = {}
    for name in ("ann", "bob"):
        agents[name] = agent = rig.by_hand("codex", name=name)
        if name == "ann":
            agent.trust_hooks()
        _, joined = agent.prompt(f"join-as-{name}", Step(run=f"foxroom join dev {name}"), Step())
        rig.wait_for(lambda step=joined: step.request, "it to join")
        agent.rests()
    rig.work.loop()

    for name, agent in agents.items():
        agent.draft("half a thought")
        _, told = rig.model.plan("codex", Step(run="foxroom whoami"), Step())
        agent.send(f"sent-to-{name}")
        assert f"join-as-{name}" in agent.receives(f"sent-to-{name}").conversation
        assert f"{name} (agent, from this agent's session)" in rig.wait_for(lambda step=told: step.request, "it").news
        rig.wait_for(lambda agent=agent: agent.status().activity == "idle", "its turn to end")
        agent.becomes(DRAFT)
        assert rig.room.status().last_delivery_trace["reason"] == "queued with codex"
        assert (agent.look().draft, agent.times_told(f"sent-to-{name}")) == ("half a thought", 1)


@pytest.mark.parametrize("cli", CLIS)
def test_set_up_hooks_work_in_a_linked_worktree_before_any_merge(rig, cli):
    side = rig.work.worktree("side")
    rig.work.fox("setup", cli)
    side.fox("join", "dev", cli)
    agent = rig.by_hand(cli, *["--no-daemon"] * (cli == "codex"), checkout=side)
    agent.trust_hooks()
    first, second = agent.prompt("do-two-steps", Step(run="echo one", held=True), Step())
    assert f"you are {cli}" in first.request.conversation
    agent.send("sent-while-busy")
    first.released.set()
    assert agent.receives("sent-while-busy") is second.request
    agent.becomes(READY)
    assert agent.times_told("sent-while-busy") == 1


@pytest.mark.parametrize("cli", CLIS)
def test_an_agent_in_a_worktree_of_its_own_has_hooks(rig, cli):
    (agent,) = rig.up(cli, options=["--worktrees"])
    assert f"you are {cli}" in agent.receives(f"You are {cli}").conversation
    assert rig.work.project().agents.get(cli).session
    assert rig.work.tracked_changes() == []


@pytest.mark.parametrize(("cli", "flag"), [("claude", "--print"), ("gemini", "--prompt")])
def test_hooks_do_not_keep_a_single_prompt_from_ending(rig, cli, flag):
    rig.work.fox("setup", cli)
    rig.work.fox("join", "dev", cli)
    [answer] = rig.model.plan(cli, Step("All done."))
    assert "All done." in rig.work.run(cli, flag, "hello", env={"FOXROOM_ACTOR": cli}).stdout
    assert f"you are {cli}" in answer.request.conversation
