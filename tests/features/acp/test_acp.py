"""Agents that speak the Agent Client Protocol."""

import shlex

import acp_agent
import pytest
from sandboxes import wait_for
from stand_in_agent import logged
from stand_in_teams import hears, program, states, type_to

pytestmark = pytest.mark.usefixtures("stand_ins")


def start(work, **how):
    return work.project().agents.spawn(command=acp_agent.COMMAND, name="zed", room="dev", acp=True, **how)


def turns(work):
    return logged(work.sandbox, "zed", "turn")


def screen(work):
    return "\n".join(work.project().agents.screen("zed"))


def rests(work):
    wait_for(lambda: work.project().agents.get("zed").activity == "idle", "its turn to end")


def test_it_gets_each_message_once_when_idle_when_busy_and_after_a_restore_with_no_loop(work):
    start(work)
    work.room("ann").send("first", to="zed")
    hears(work, "zed", "first")
    work.room("ann").send("WORK for long", to="zed")
    hears(work, "zed", "WORK")
    work.room("ann").send("second", to="zed")
    type_to(work, "zed", "C-c")
    hears(work, "zed", "second")
    rests(work)
    assert all(part in screen(work) for part in ("first", "Done \\u001b]0;title", "cancelled", "not of the protocol"))
    work.fox("agent", "stop", "zed")
    work.room("ann").send("third", to="zed")
    work.fox("restore", "dev", "zed")
    hears(work, "zed", "third")
    rests(work)
    assert [
        [word for word in ("first", "WORK", "second", "third", "you are zed") if word in turn] for turn in turns(work)
    ] == [
        ["first", "you are zed"],
        ["WORK"],
        ["second"],
        ["third", "you are zed"],
    ]
    [(new, [tools]), (again, _)] = logged(work.sandbox, "zed", "session")
    assert (new, again, "mcp" in tools["args"]) == ("session/new", "session/load", True)
    assert {"name": "FOXROOM_ACTOR", "value": "zed"} in tools["env"]
    assert "6 wakes and 400 tokens" in work.fox("status").stdout  # two of them were its starts


def test_its_pane_takes_its_users_prompts_and_other_traffic_rides_along(work):
    start(work)
    work.room("ann").send("@bob is the cache warm?")
    type_to(work, "zed", "my own prompt", "Enter")
    hears(work, "zed", "my own prompt")
    assert ["cache warm" in turn for turn in turns(work)] == [True]


def test_a_person_or_its_pane_answers_a_request_and_its_own_talk_needs_no_answer(work):
    start(work, in_pane=True)
    approvals = work.project().approvals
    for number, (command, answer) in enumerate(
        [
            ("rm -r build", approvals.approve),
            ("foxroom send dev hi; id", approvals.deny),
            ("make", None),
            ("foxroom inbox", ""),
        ]
    ):
        work.room("ann").send(f"RUN {command}", to="zed")
        if answer != "":
            [request] = wait_for(approvals.list, "the request")
            assert (request.member, request.summary) == ("zed", f"Shell: {command}")
            answer(request.id) if answer else type_to(work, "zed", "y", "Enter")
        wait_for(lambda number=number: logged(work.sandbox, "zed", "outcome")[number:], "the outcome")
    assert logged(work.sandbox, "zed", "outcome") == ["allow_once", "reject_once", "allow_once", "allow_once"]


@pytest.mark.parametrize(("trouble", "said"), [("is silent", "gives no answer"), ("is logged out", "is not logged in")])
def test_one_that_cannot_start_says_why(work, trouble, said):
    work.git("config", "foxroom.acpTimeout", "3s")
    work.sandbox.outside.write("trouble", trouble)
    assert said in work.fox("agent", "spawn", "--acp", "--room", "dev", "--", *acp_agent.COMMAND, expect=1).stderr


@pytest.mark.parametrize(("trouble", "said"), [("dies", "ended with exit code 1"), ("hangs", "has been silent")])
def test_the_messages_of_one_that_dies_or_hangs_wait(work, trouble, said):
    work.git("config", "foxroom.acpTimeout", "3s")
    start(work)
    work.sandbox.outside.write("trouble", trouble)
    work.room("ann").send("keep this", to="zed")
    wait_for(lambda: states(work)["zed"] == "exited", "it to end")
    assert said in screen(work)
    work.fox("restore", "dev", "zed")
    wait_for(lambda: sum("keep this" in turn for turn in turns(work)) == 2, "the message to come again")


def test_the_messages_of_a_turn_that_fails_come_with_the_next(work):
    start(work)
    work.sandbox.outside.write("trouble", "fails")
    work.room("ann").send("keep this", to="zed")
    wait_for(lambda: "Overloaded" in screen(work), "the failure to show")
    type_to(work, "zed", "try again", "Enter")
    hears(work, "zed", "try again")
    assert ["keep this" in turn for turn in turns(work)] == [True, True]


def test_up_takes_a_known_name_or_a_command_and_a_shift_offers_it_work(work, task):
    assert "npm install -g opencode-ai" in work.fox("up", "opencode", expect=2).stderr
    program(work.sandbox, "opencode", f'[ "$1" = acp ] && exec {shlex.join(acp_agent.COMMAND)}')
    said = work.fox(
        "up", "zed=opencode", f"other=acp:{shlex.join(acp_agent.COMMAND)}", "--worktrees", "--max-turns", "1"
    )
    assert ("zed (opencode) running" in said.stdout, "git commit" in said.stderr) == (True, True)
    wait_for(
        lambda: any(
            f"task claim dev {task}" in turn for name in ("zed", "other") for turn in logged(work.sandbox, name, "turn")
        ),
        "an offer",
    )
