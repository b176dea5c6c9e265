"""Real agents over the Agent Client Protocol."""

from itertools import count

import pytest
from mock_model import Step
from rig import Agent


def rests(agent):
    agent.rig.wait_for(lambda: (status := agent.status()).activity == "idle" and not status.undelivered, "zed to rest")


def with_its_tools(rig, api):
    """Claude takes prompts while its MCP servers are still starting."""
    agent, numbers = Agent(rig, api, rig.work.project().agents.get("zed").delivery_binding.mux_pane_id, "zed"), count()

    def has_them():
        request = agent.receives(agent.send(f"ping-{next(numbers)}-").body)
        rests(agent)
        return "room_send" in f"{request.tools}{request.conversation}"  # Claude only names them, until one is needed

    rig.wait_for(has_them, "our tools")
    return agent


@pytest.mark.parametrize(("word", "api"), [("opencode", "claude"), ("acp:gemini", "gemini"), ("acp:claude", "claude")])
def test_each_message_comes_once_when_idle_when_busy_and_after_a_restore(rig, word, api):
    rig.work.fox("up", f"zed={word}")
    agent = with_its_tools(rig, api)
    agent.send("sent-while-idle")
    agent.receives("sent-while-idle")
    rests(agent)
    [answer] = rig.model.plan(api, Step(held=True))
    agent.send("think-it-over")
    rig.wait_for(lambda: answer.request, "its turn to begin")
    agent.send("sent-while-busy")
    answer.released.set()
    agent.receives("sent-while-busy")
    rests(agent)
    rig.work.fox("agent", "stop", "zed")
    agent.send("sent-while-away")
    agent.pane = rig.work.json("restore", "dev", "zed")["delivery_binding"]["mux_pane_id"]
    assert "sent-while-idle" in agent.receives("sent-while-away").conversation
    rests(agent)
    assert [agent.times_told(f"sent-while-{when}") for when in ("idle", "busy", "away")] == [1, 1, 1]
    assert agent.status().tokens


@pytest.mark.parametrize("cli", ["gemini", "claude"])
def test_it_talks_unasked_and_a_person_approves_the_rest(rig, cli):
    rig.forget_own_rules()
    rig.work.fox("up", f"zed=acp:{cli}")
    agent = with_its_tools(rig, cli)
    *_, last = rig.model.plan(
        cli,
        Step(run="foxroom send dev by-command"),
        Step(call=("room_send", {"text": "by-tool"})),
        Step(run="touch made"),
        Step(),
    )
    agent.send("get-to-work")
    [request] = rig.wait_for(rig.work.project().approvals.list, "the request")
    assert ("touch made" in request.summary, rig.work.messages()[-2:]) == (True, ["by-command", "by-tool"]), request
    rig.work.fox("approve", request.id)
    rig.wait_for(lambda: last.request, "it to go on")
    assert (rig.work.path / "made").exists()
