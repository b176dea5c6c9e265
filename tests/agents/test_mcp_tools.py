"""Each CLI starts the server that `setup --mcp` has registered, and its model calls the tools."""

import itertools
import json

import pytest
from mock_model import Step
from rig import CLIS

_GEMINI_POLICY = '[[rule]]\nmcpName = "foxroom"\ntoolName = "*"\ndecision = "allow"\npriority = 100\n'


@pytest.fixture
def approving(rig):
    """The user has said yes to the server and its tools. Codex asks only about tools that may destroy."""
    permissions = {"defaultMode": "default", "allow": ["mcp__foxroom"]}
    claude = {"permissions": permissions, "enabledMcpjsonServers": ["foxroom"]}
    rig.sandbox.outside.write(".claude/settings.json", json.dumps(claude))
    rig.sandbox.outside.write(".gemini/policies/mcp.toml", _GEMINI_POLICY)
    return rig


def result_of(rig, following_step):
    return rig.wait_for(lambda: following_step.request, "the tool's result").news


def wait_for_the_tools(agent):
    """Codex takes a prompt while its servers are still starting."""
    turns = itertools.count()

    def has_them():
        request = agent.prompt(f"are-you-there-{next(turns)}", Step())[0].request
        return "room_join" in json.dumps(request.tools)

    if agent.cli == "codex":
        agent.rig.wait_for(has_them, "its tools")


def is_listening(rig, name):
    return any(one.id == name and one.engagement == "listening" for one in rig.room.status().members)


@pytest.mark.parametrize("cli", CLIS)
def test_an_agent_in_a_worktree_joins_listens_and_answers(approving, cli):
    rig, side = approving, approving.work.worktree("side")
    rig.work.fox("setup", cli, "--mcp")
    agent = rig.by_hand(cli, name="cy", checkout=side)
    wait_for_the_tools(agent)
    _, joined, heard, refused, _ = agent.prompt(
        "take-part",
        Step(call=("room_join", {"room": "dev", "name": "cy"})),
        Step(call=("room_listen", {})),
        Step(call=("room_send", {"text": "Is anyone there?", "to": "nobody"})),
        Step(call=("room_send", {"text": "It is safe.", "wait_for_previous": True})),
        Step(),
    )
    assert '"canISpeakNow":true' in result_of(rig, joined)
    rig.wait_for(lambda: is_listening(rig, "cy"), "it to listen")
    agent.send("is-the-retry-path-safe")
    assert "is-the-retry-path-safe" in result_of(rig, heard)
    assert "room_status(room=dev)" in result_of(rig, refused)
    rig.wait_for(lambda: "It is safe." in rig.work.messages(), "its answer")
    assert rig.room.read()[-1].sender == "cy"


@pytest.mark.parametrize("cli", CLIS)
def test_with_hooks_too_a_message_comes_once_and_escape_loses_none(approving, cli):
    rig = approving
    rig.work.fox("setup", cli, "--mcp")
    [agent] = rig.up(cli)
    wait_for_the_tools(agent)
    _, heard = agent.prompt("listen-twice", Step(call=("room_listen", {})), Step(call=("room_listen", {})))
    rig.wait_for(lambda: is_listening(rig, cli), "it to listen under the name that it was started with")
    agent.send("sent-while-listening")
    assert "sent-while-listening" in result_of(rig, heard)
    rig.wait_for(lambda: is_listening(rig, cli), "it to listen again")
    agent.press("Escape")
    rig.wait_for(lambda: not is_listening(rig, cli), "it to stop listening")
    agent.send("sent-after-escape")
    agent.receives("sent-after-escape")
    assert [agent.times_told(text) for text in ("sent-while-listening", "sent-after-escape")] == [1, 1]
